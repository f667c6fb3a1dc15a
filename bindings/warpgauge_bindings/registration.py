"""The decorator: what is swept. Case describes what one configuration does."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias, overload

from warpgauge_bindings import _native, frameworks
from warpgauge_bindings.axes import Axes, AxisValues, Pairs, listed
from warpgauge_bindings.case import Case
from warpgauge_bindings.failures import Guard
from warpgauge_bindings.identity import describe_script
from warpgauge_bindings.results import Results
from warpgauge_bindings.seeds import seeded

Body: TypeAlias = Callable[[Case], object]
Settings: TypeAlias = Mapping[str, Any]
OneOrMore: TypeAlias = Settings | Iterable[Settings]

# In the order of the script.
registered: list["Benchmark"] = []


@dataclass(repr=False, eq=False)
class Benchmark:
    """A function that `benchmark` has decorated."""

    name: str
    _body: Body
    _axes: Axes
    _where: Callable[[Settings], object] | None = None
    _shipped: list[tuple[str, Pairs]] = field(default_factory=list)
    _marks: list[tuple[str, Pairs]] = field(default_factory=list)
    _reference_for: list[str] = field(default_factory=list)
    _hot: bool = False
    _heuristic: bool = True
    #: Free memory is overwritten, and writes next to an array are looked for.
    _watches_memory: bool = True

    def __call__(self, case: Case) -> object:
        """Lets one benchmark's body be part of another's."""
        return self._body(case)

    def __repr__(self) -> str:
        return f"<benchmark {self.name}>"

    def run(self, *flags: str) -> Results:
        """Sweeps it in this process, as a notebook would. It takes a script's flags for timing."""
        describe_script()
        session = _native.Session(flags)
        self._measure_in(session, Guard())
        return Results(session)

    def _measure_in(self, session: _native.Session, guard: Guard) -> None:
        session.measure([self._definition(guard)])
        if guard.interrupted:
            raise KeyboardInterrupt

    def _definition(self, guard: Guard, seeds: bool = False) -> _native.Definition:
        """It `seeds` the random numbers only in a process that is not the user's own."""

        def body(case: Case) -> None:
            with seeded() if seeds else nullcontext():
                self._body(case)

        def describe(pairs: Pairs, handle: _native.CaseHandle) -> None:
            case = Case(self._axes.values_of(pairs), handle, guard)
            case._describe_with(body, self._watches_memory)

        definition = _native.Definition(self.name, frameworks.versions(), guard.around(describe))
        self._axes.declare_in(definition)
        if where := self._where:
            definition.restrict_to(guard.around(lambda p: bool(where(self._axes.values_of(p)))))
        for gpu, configuration in self._shipped:
            definition.ship_on(gpu, configuration)
        for label, settings in self._marks:
            definition.mark(label, settings)
        if self._hot:
            definition.keep_cache_hot()
        definition.reference_for = self._reference_for
        definition.heuristic = self._heuristic
        return definition


@overload
def benchmark(body: Body, /) -> Benchmark: ...
@overload
def benchmark(
    *,
    name: str | None = None,
    workload: AxisValues | None = None,
    tune: AxisValues | None = None,
    where: Callable[[Settings], object] | None = None,
    ship: OneOrMore = (),
    ship_on: Mapping[str, OneOrMore] | None = None,
    marks: Mapping[str, Settings] | None = None,
    reference_for: str | Benchmark | Iterable[str | Benchmark] = (),
    cache: Literal["cold", "hot"] = "cold",
    heuristic: bool = True,
) -> Callable[[Body], Benchmark]: ...
def benchmark(
    body: Body | None = None,
    /,
    *,
    name: str | None = None,
    workload: AxisValues | None = None,
    tune: AxisValues | None = None,
    where: Callable[[Settings], object] | None = None,
    ship: OneOrMore = (),
    ship_on: Mapping[str, OneOrMore] | None = None,
    marks: Mapping[str, Settings] | None = None,
    reference_for: str | Benchmark | Iterable[str | Benchmark] = (),
    cache: Literal["cold", "hot"] = "cold",
    heuristic: bool = True,
) -> Benchmark | Callable[[Body], Benchmark]:
    """Registers a function of one Case, for `main` to sweep.

    `workload` has the axes that change the job, and `tune` those that change how it is done.
    `where` keeps the configurations that it accepts. `ship` is the configuration that the
    application uses, and `ship_on` the same by GPU name. `marks` labels configurations.
    `reference_for` makes this a line on other benchmarks' curves.
    """
    if body is not None and not callable(body):
        raise TypeError("benchmark() takes keywords, such as name= and tune=")
    if cache not in ("cold", "hot"):
        raise ValueError(f"cache is 'cold' or 'hot', not {cache!r}")
    axes = Axes(workload, tune)
    shipped = [
        (gpu, axes.labels_of(each))
        for gpu, given in {"": ship, **(ship_on or {})}.items()
        for each in listed(given)
    ]
    marked = [(label, axes.labels_of(settings)) for label, settings in (marks or {}).items()]
    curves = [each.name if isinstance(each, Benchmark) else each for each in listed(reference_for)]
    if not all(isinstance(each, str) for each in curves):
        raise TypeError("reference_for takes benchmarks, or their names")

    def register(body: Body) -> Benchmark:
        own_name = body.__name__ if name is None else name
        hot = cache == "hot"
        registered.append(
            Benchmark(own_name, body, axes, where, shipped, marked, curves, hot, heuristic)
        )
        return registered[-1]

    return register if body is None else register(body)
