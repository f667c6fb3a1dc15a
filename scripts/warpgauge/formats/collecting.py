"""Makes one configuration of its rows, in warpgauge's files and in Google Benchmark's."""

from collections import Counter
from functools import cache, lru_cache
from operator import attrgetter
from statistics import median

from warpgauge.formats import schema
from warpgauge.formats.fields import FormatError, is_usable_time
from warpgauge.model import metric
from warpgauge.model.configuration import Check, Configuration, Status
from warpgauge.model.measurement import Measurement, Method
from warpgauge.model.metric import TIME

# A row's fields, by the name of their metric.
_TIMES = {
    metric.MEAN_TIME.name: "mean_us",
    metric.BATCH_TIME.name: "batch_us",
    metric.SPAN.name: "span_us",
    metric.LAUNCH_TIME.name: "launch_us",
    metric.HOST_TIME.name: "host_us",
    metric.HOST_CONTROL.name: "host_control_us",
    metric.LOOP_TIME.name: "loop_us",
}
_AMOUNTS = {each.name: each.name for each in metric.EXACT_COSTS} | {
    metric.PEAK_MEMORY.name: "peak_memory_bytes",
    metric.LEAK.name: "leaked_bytes",
}
_amounts_in = attrgetter(*_AMOUNTS.values())


def collect(
    configuration: Configuration, rows: list[schema.Row], method: Method, gate: str | None
) -> Configuration:
    """`method` is what the file says of all its rows."""
    by_process: dict[str, Measurement] = {}
    repetitions_us: dict[str, list[float]] = {}
    failure = skip_message = ""
    for number, row in enumerate(rows, 1):
        time_us = _time_us(row)
        if row.skipped:
            skip_message = row.skip_message or "skipped"
        elif message := _failure(row, time_us):
            configuration.failures += 1
            # Wrong output is the failure to tell of, since no other failure excuses it.
            failure = message if not failure or row.verification == "failed" else failure
        else:
            origin = configuration.origin
            # A row without an id, such as an aggregate, is known by its content, as a copy is too.
            process = str(row.process_id or (origin.context.get("date"), number, time_us))
            if first := by_process.get(process):
                repetitions_us.setdefault(process, [first.time_us]).append(time_us)
            else:
                by_process[process] = _measurement(row, process, time_us, method, origin.card, gate)
    for process, times_us in repetitions_us.items():
        by_process[process].values[TIME.name] = median(times_us)
    configuration.take_measurements(list(by_process.values()))
    configuration.part, configuration.includes_setup = rows[-1].part, rows[-1].includes_setup
    # The first process may do more to fill caches, so it counts only where it must.
    configuration.launches_vary = len({row.launches for row in rows[len(rows) > 2 :]}) > 1
    configuration.warnings = tuple({text: None for row in rows for text in row.warnings})
    verifications = frozenset([row.verification for row in rows])
    configuration.check = _check(verifications, configuration.warnings)
    if failure:
        configuration.status, configuration.message = Status.FAILED, failure
    elif not by_process:
        configuration.status, configuration.message = Status.SKIPPED, skip_message
    return configuration


def _time_us(row: schema.Row) -> float:
    if row.time_unit not in schema.MICROSECONDS:
        raise FormatError(
            f'{row.name}: "time_unit" must be ns, us, ms or s, not {row.time_unit!r:.20}'
        )
    return (row.real_time or 0.0) * schema.MICROSECONDS[row.time_unit]


def _measurement(
    row: schema.Row,
    process: str,
    time_us: float,
    method: Method,
    card: str | None,
    gate: str | None,
) -> Measurement:
    values = _known_amounts(_amounts_in(row)).copy()
    values[TIME.name] = time_us
    for name, key in _TIMES.items():
        if (value := getattr(row, key)) and is_usable_time(value):
            values[name] = value
    return Measurement(
        process,
        values,
        _method(Method(row.tool) if row.tool else method, row.timer, row.timing, row.cache),
        card,
        (gate, row.gate_round) if gate and row.gate_round else None,
        row.below_resolution,
        row.sm_clock_mhz,
        row.throttled_rounds > 0,
        row.contended_rounds > 0,
        row.timer_fallback,
        row.outputs,
        row.inputs_hash,
    )


# Most rows repeat the next three, and so share them.
@lru_cache(maxsize=256)
def _known_amounts(amounts: tuple[float | None, ...]) -> dict[str, float]:
    return {name: each for name, each in zip(_AMOUNTS, amounts, strict=True) if each is not None}


@cache
def _method(of_file: Method, timer: str, timing: str | None, cache: str | None) -> Method:
    return of_file._replace(timer=timer, unheld=timing == "unheld", cache=cache or of_file.cache)


@lru_cache(maxsize=256)
def _check(verifications: frozenset[str | None], warnings: tuple[str, ...]) -> Check:
    gaps = Counter(gap for text in warnings for gap in schema.GAPS if gap in text)
    verified = "passed" in verifications if verifications != {None} else None
    changed_inputs = sum(schema.CHANGED_INPUT in text for text in warnings)
    return Check(verified, "failed" in verifications, gaps, changed_inputs)


def _failure(row: schema.Row, time_us: float) -> str | None:
    if row.error_occurred or row.verification == "failed":
        return row.error_message or ("wrong output" if row.verification == "failed" else "error")
    if not is_usable_time(time_us):
        stated = "missing" if row.real_time is None else row.real_time
        return f"no finite, positive time: real_time is {stated}"
    return None
