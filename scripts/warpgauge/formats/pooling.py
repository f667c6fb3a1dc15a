"""Pools the runs of one GPU model."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from warpgauge.errors import WarpgaugeError
from warpgauge.model.configuration import Configuration, Status
from warpgauge.model.environment import differences
from warpgauge.model.run import Group, Run
from warpgauge.text import format_time, some_of

_FAR_APART_RATIO = 1.5


def pool_runs(runs: Iterable[Run]) -> list[Group]:
    """Groups by GPU name, counting each process once. Refuses to pool unlike runs."""
    by_gpu: dict[str | None, list[Run]] = defaultdict(list)
    for run in runs:
        by_gpu[run.gpu_name].append(run)
    return [_pool(gpu_name, members) for gpu_name, members in by_gpu.items()]


def _pool(gpu_name: str | None, runs: list[Run]) -> Group:
    if len(runs) == 1:
        return Group.of(runs[0])
    pooled: dict[str, Configuration] = {}
    origins: dict[str, int] = {}
    first_of_program: dict[str | None, Run] = {}
    unlike: dict[str, str] = {}
    for index, run in enumerate(runs):
        _require_equal("timing_method", "timing methods", runs[0], run)
        _require_equal("binary_hash", "builds", first_of_program.setdefault(run.program, run), run)
        for origin in {origins.setdefault(name, index) for name in run.configurations} - {index}:
            _require_equal("binary_hash", "builds", runs[origin], run)
            if runs[origin].sustained_seconds != run.sustained_seconds:
                _require_equal("sustained_seconds", "--sustained settings", runs[origin], run)
            unlike = _what_differs(runs[origin], run) | unlike
        for name, configuration in run.configurations.items():
            earlier = pooled.get(name)
            pooled[name] = _merge(earlier, configuration, run) if earlier else configuration
    if not runs[0].native:
        unlike = _far_apart(pooled.values()) | unlike
    if unlike:
        listed = some_of(list(unlike.values()))
        note = f"Files that were pooled as runs of one benchmark differ: {listed}."
        runs = [replace(runs[0], notes=[*runs[0].notes, note]), *runs[1:]]
    return Group(gpu_name, runs, pooled)


def _require_equal(key: str, what: str, first: Run, second: Run) -> None:
    if first.context.get(key) != second.context.get(key):
        raise WarpgaugeError(
            f"{first.path} and {second.path} come from different {what} ({key} "
            f"{first.context.get(key, 'absent')} and {second.context.get(key, 'absent')}), "
            "so they cannot be pooled"
        )


def _what_differs(first: Run, second: Run) -> dict[str, str]:
    """Another tool's files have no hash of their build, so these are the only signs of a mix-up."""
    if first.native:
        return {}
    found = differences(first.environment, second.environment)
    paths = first.context.get("executable"), second.context.get("executable")
    if all(paths) and paths[0] != paths[1]:
        found = {"executable": (str(paths[0]), str(paths[1]))} | found
    return {label: f"{label} {values[0]} and {values[1]}" for label, values in found.items()}


def _far_apart(configurations: Iterable[Configuration]) -> dict[str, str]:
    """What shows of two programs whose files do not name them, or of one run with other flags."""
    for each in configurations:
        if (times := each.times_us) and max(times) > _FAR_APART_RATIO * min(times):
            return {
                "time": f"{each.name} takes {format_time(min(times))} and {format_time(max(times))}"
            }
    return {}


def _merge(earlier: Configuration, later: Configuration, run: Run) -> Configuration:
    modes = {earlier.method.cache, later.method.cache}
    if {"cold", "hot"} <= modes:
        raise WarpgaugeError(
            f"{run.path}: {later.name} has another cache mode than in the files beside it; "
            "cold and hot results cannot be pooled"
        )
    before, after = (each.measurements + each.left_out for each in (earlier, later))
    known = {each.process_id for each in before}
    # A failure outranks a measurement, which outranks a skip.
    rank = (Status.SKIPPED, Status.MEASURED, Status.FAILED).index
    merged = replace(later if rank(later.status) > rank(earlier.status) else earlier)
    merged.operations = earlier.operations or later.operations
    merged.origin, merged.check = earlier.origin, earlier.check | later.check
    merged.failures = earlier.failures + later.failures
    merged.warnings = tuple(dict.fromkeys(earlier.warnings + later.warnings))
    merged.take_measurements(before + [each for each in after if each.process_id not in known])
    return merged
