"""The gates that the scorecard runs, and what it keeps of each."""

from dataclasses import dataclass
from enum import Enum

from warpgauge.drivers.flags import literal

# Percent of extra work in the programs `extra_<N>`.
EXTRA_WORK = (0, 1, 2, 3, 5, 10)
# Programs whose measured kernels and work are those of `extra_0`.
HARMLESS_EDITS = tuple(f"edit_{number}" for number in range(1, 9))
# Its benchmark `steady` stalls, and `racy` has a race.
FAULTY = "faulty"
STALLING_BENCHMARK = "steady"

# A gate runs one suite. `unrelated` is in some of the harmless edits.
SUITES = {
    "reference": ("unrelated", "vector_add", "reduce_sum", "saxpy"),
    "short": (
        *("unrelated", "spin", STALLING_BENCHMARK),
        *(f"{kernel}_{cache}" for kernel in ("add", "total", "blur") for cache in ("cold", "hot")),
    ),
}


class Change(str, Enum):
    """What the candidate has beside a harmless edit."""

    NOTHING = "nothing"
    # One kernel does enough extra work to be slower by at least the scenario's percentage.
    MORE_WORK = "more work"
    # One kernel's recorded times are multiplied, so that it is slower by just that percentage.
    SCALED_TIMES = "scaled times"
    STALL = "stall"


@dataclass(frozen=True)
class Scenario:
    change: Change = Change.NOTHING
    # None for the gate's default.
    threshold_percent: float | None = None
    slowdown_percent: int = 0
    # Kernels that take this long are slowed in turn.
    from_us: float = 0.0


TWO_PERCENT = Scenario(Change.MORE_WORK, None, 2, from_us=1.5)
ONE_PERCENT = Scenario(Change.MORE_WORK, 0.5, 1, from_us=3.0)
STALL = Scenario(Change.STALL)


@dataclass
class Trial:
    scenario: Scenario
    suite: str
    exit_code: int
    seconds: float
    # The run names that the gate called regressions.
    regressed: list[str]
    # Whether it left any configuration inconclusive. Earlier releases did not record that.
    inconclusive: bool | None = None
    # The run name of the one kernel that changed, and its slowdown as the whole pool measured it.
    subject: str | None = None
    slowdown: float | None = None

    @classmethod
    def of(
        cls,
        scenario: Scenario,
        suite: str,
        exit_code: int,
        seconds: float,
        verdicts: dict[str, str],
    ) -> "Trial":
        """`verdicts` are by run name."""
        regressed = [name for name, verdict in verdicts.items() if verdict == "regression"]
        inconclusive = "inconclusive" in verdicts.values()
        return cls(scenario, suite, int(exit_code), seconds, regressed, inconclusive)


def extra_program(percent: int) -> str:
    return f"extra_{percent}"


def suite_of(benchmark: str) -> str:
    return "reference" if benchmark in SUITES["reference"] else "short"


def filter_for(benchmarks: tuple[str, ...]) -> str:
    return f"--benchmark_filter=^({'|'.join(map(literal, benchmarks))})/"
