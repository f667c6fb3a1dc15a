"""Joins the result files of single processes into one (docs/reference/results.md)."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from statistics import fmean, median
from typing import Any

from warpgauge.formats.own import read_ours
from warpgauge.formats.warnings import summed
from warpgauge.model.configuration import Configuration, Workload
from warpgauge.model.estimator import variance
from warpgauge.model.run import Group, Run

# A filter renumbers the benchmarks, so every row takes these from its configuration's first.
_INDICES = ("family_index", "per_family_instance_index")
# What an aggregate repeats of its rows. A test holds this and `_averaged` to the binary's own.
_IDENTITY = (
    *("run_name", *_INDICES, "threads", "time_unit", "label", "tool"),
    *("benchmark", "workload", "tuning", "block_axes", "cache", "marks", "reference_for"),
    *("heuristic", "heuristic_only", "dropped", "shipped", "part"),
)
_AVERAGED = ("real_time", "cpu_time", "bytes_per_second", "flops_per_second", "items_per_second")

Row = dict[str, Any]


def merge_documents(documents: Sequence[Row], added_context: Mapping[str, Any]) -> Row:
    merged: Row = {
        "context": merged_context([each["context"] for each in documents]) | dict(added_context),
        "benchmarks": merged_rows(each["benchmarks"] or [] for each in documents),
    }
    return merged | {"workloads": workload_summaries(read_ours(merged, Path()))}


def merged_rows(processes: Iterable[Iterable[Row]]) -> list[Row]:
    # Plain benchmarks can share a name, and are then told apart by their order.
    by_name: dict[tuple[str, int], list[Row]] = defaultdict(list)
    for process in processes:
        namesakes: dict[str, dict[object, int]] = defaultdict(dict)
        for row in process:
            if row.get("run_type") != "aggregate":
                name = str(row.get("run_name", row["name"]))
                seen = namesakes[name]
                order = seen.setdefault(tuple(map(row.get, _INDICES)), len(seen))
                by_name[name, order].append(row)
    return [_strict(row) for rows in by_name.values() for row in _with_aggregates(rows)]


def workload_summaries(run: Run) -> list[Row]:
    return [
        _summary(each, best)
        for each in Group.of(run).workloads()
        if (best := each.best) and "benchmark" in best.details
    ]


def merged_context(contexts: Sequence[Row]) -> Row:
    """The first process covers the whole selection, so its shard and plan are the result's."""
    phases: Counter[str] = Counter()
    for each in contexts:
        if isinstance(seconds := each.get("phase_seconds"), dict):
            phases.update(seconds)
    return {
        **contexts[0],
        **({"phase_seconds": {k: round(v, 3) for k, v in phases.items()}} if phases else {}),
        "completed": all(context.get("completed", True) for context in contexts),
        "warnings": summed(text for each in contexts for text in each.get("warnings") or []),
    }


def _with_aggregates(rows: list[Row]) -> list[Row]:
    """One configuration's rows, numbered as repetitions and followed by their aggregates."""
    indices = {key: rows[0][key] for key in _INDICES if key in rows[0]}
    numbered = [
        row | indices | {"repetitions": len(rows), "repetition_index": index}
        for index, row in enumerate(rows)
    ]
    if len(rows) < 2 or any(row.get("error_occurred") or row.get("skipped") for row in rows):
        return numbered
    columns = {
        key: values
        for key in _averaged(rows[0])
        if (values := [row[key] for row in rows if isinstance(row.get(key), int | float)])
    }
    statistics: dict[str, Callable[[Sequence[float]], float]] = {
        "mean": fmean,
        "median": median,
        "stddev": _deviation,
        "cv": _variation,
    }
    return numbered + [
        {
            "name": f"{rows[0]['name']}_{name}",
            **{key: rows[0][key] for key in _IDENTITY if key in rows[0]},
            "run_type": "aggregate",
            "repetitions": len(rows),
            "aggregate_name": name,
            "aggregate_unit": "percentage" if name == "cv" else "time",
            "iterations": len(rows),
            **{key: statistic(values) for key, values in columns.items()},
        }
        for name, statistic in statistics.items()
    ]


def _averaged(row: Row) -> Sequence[str]:
    """Google Benchmark averages a plain benchmark's counters too, which it writes as floats."""
    if "benchmark" in row:
        return _AVERAGED
    return [key for key, value in row.items() if key in _AVERAGED or isinstance(value, float)]


def _deviation(values: Sequence[float]) -> float:
    return math.sqrt(variance(values))


def _variation(values: Sequence[float]) -> float:
    return _deviation(values) / fmean(values) if fmean(values) else 0.0


def _strict(row: Row) -> Row:
    """A plain BENCHMARK() may count NaN, which strict JSON cannot hold."""
    return {
        key: None if isinstance(value, float) and not math.isfinite(value) else value
        for key, value in row.items()
    }


def _summary(workload: Workload, best: Configuration) -> Row:
    worst = max(workload.measured, key=lambda each: each.time_us)
    summary = {
        "benchmark": workload.benchmark,
        "workload": workload.axes,
        "best": best.name,
        "worst": worst.name,
        "speedup": worst.time_us / best.time_us,
        "plateau": [c.name for c in workload.measured if c.estimate.ties_with(best.estimate)],
    }
    if heuristics := [each for each in workload.measured if each.heuristic]:
        fastest = min(heuristics, key=lambda each: each.time_us)
        summary |= {"heuristic": fastest.name, "heuristic_cost": fastest.time_us / best.time_us - 1}
    return summary
