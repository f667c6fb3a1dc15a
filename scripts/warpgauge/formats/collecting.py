"""Makes one configuration of its rows, in warpgauge's files and in Google Benchmark's."""

from collections import Counter
from functools import cache, lru_cache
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


class Collector:
    def __init__(self, configuration: Configuration, method: Method, gate: str | None) -> None:
        """`method` is what the file says of all its rows."""
        self._configuration, self._method, self._gate = configuration, method, gate
        self._by_process: dict[str, list[Measurement]] = {}
        self._verifications: set[str | None] = set()
        self._warnings: dict[str, None] = {}
        self._failure = self._skip_message = ""
        self._rows = 0
        self._launches: list[int | None] = []

    def add(self, row: schema.Row) -> None:
        if row.time_unit not in schema.MICROSECONDS:
            raise FormatError(
                f'{row.name}: "time_unit" must be ns, us, ms or s, not {row.time_unit!r:.20}'
            )
        time_us = (row.real_time or 0.0) * schema.MICROSECONDS[row.time_unit]
        self._rows += 1
        self._configuration.part = row.part
        self._configuration.includes_setup = row.includes_setup
        self._launches.append(row.launches)
        self._verifications.add(row.verification)
        if row.warnings:
            self._warnings |= dict.fromkeys(row.warnings)
        if row.skipped:
            self._skip_message = row.skip_message or "skipped"
        elif failure := _failure(row, time_us):
            self._configuration.failures += 1
            # Wrong output is the failure to tell of, since no other failure excuses it.
            is_first = not self._failure or row.verification == "failed"
            self._failure = failure if is_first else self._failure
        else:
            found = self._measurement(row, time_us)
            self._by_process.setdefault(found.process_id, []).append(found)

    def finish(self) -> Configuration:
        configuration = self._configuration
        for first, *repetitions in self._by_process.values():
            if repetitions:
                first.values[TIME.name] = median(each.time_us for each in (first, *repetitions))
        configuration.take_measurements([each[0] for each in self._by_process.values()])
        # The first process may do more to fill caches, so it counts only where it must.
        configuration.launches_vary = len(set(self._launches[len(self._launches) > 2 :])) > 1
        configuration.warnings = tuple(self._warnings)
        configuration.check = _check(frozenset(self._verifications), configuration.warnings)
        if self._failure:
            configuration.status, configuration.message = Status.FAILED, self._failure
        elif not self._by_process:
            configuration.status, configuration.message = Status.SKIPPED, self._skip_message
        return configuration

    def _measurement(self, row: schema.Row, time_us: float) -> Measurement:
        origin = self._configuration.origin
        values = {TIME.name: time_us}
        for name, key in _TIMES.items():
            if (value := getattr(row, key)) and is_usable_time(value):
                values[name] = value
        for name, key in _AMOUNTS.items():
            if (value := getattr(row, key)) is not None:
                values[name] = value
        # A row without an id, such as an aggregate, is known by its content, as a copy is too.
        process_id = row.process_id or (origin.context.get("date"), self._rows, time_us)
        return Measurement(
            str(process_id),
            values,
            _method(
                Method(row.tool) if row.tool else self._method, row.timer, row.timing, row.cache
            ),
            origin.card,
            (self._gate, row.gate_round) if self._gate and row.gate_round else None,
            row.below_resolution,
            row.sm_clock_mhz,
            row.throttled_rounds > 0,
            row.contended_rounds > 0,
            row.timer_fallback,
            row.outputs,
            row.inputs_hash,
        )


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
