"""Builds small files in the formats of Google Benchmark and NVBench. Their times are made up."""


def repetitions(name, times, unit="us", **fields):
    return [
        {"name": name, "run_name": name, "run_type": "iteration", "iterations": 100}
        | {"real_time": time, "cpu_time": time, "time_unit": unit}
        | fields
        for time in times
    ]


def instance(name, times, family, index=0, **fields):
    """As written since 2021: with the indices of the family, the instance and each repetition."""
    fields |= {"family_index": family, "per_family_instance_index": index}
    rows = repetitions(name, times, repetitions=len(times), **fields)
    return [row | {"repetition_index": number} for number, row in enumerate(rows)]


def aggregate(name, kind, time):
    fields = {"run_name": name, "run_type": "aggregate", "aggregate_name": kind}
    return repetitions(f"{name}_{kind}", [time], **fields)


def old_rows(times_by_name):
    """As written in 2017: no run_name and no run_type."""
    return [
        {"name": name, "iterations": 9, "real_time": time, "cpu_time": time, "time_unit": "ns"}
        for name, time in times_by_name
    ]


def google_benchmark(rows, **context):
    return {"context": context, "benchmarks": rows}


def nvbench_state(device, block, seconds=None, skip_reason=None):
    value = {"name": "value", "type": "float64", "value": str(seconds)}
    return {
        "name": f"Device={device} BlockSize={block}",
        "device": device,
        "axis_values": [{"name": "BlockSize", "type": "int64", "value": str(block)}],
        "summaries": None if skip_reason else [{"tag": "nv/cold/time/gpu/mean", "data": [value]}],
        "is_skipped": bool(skip_reason),
        "skip_reason": skip_reason,
    }


def nvbench(devices, states, program=None):
    return {
        "meta": {"argv": [program]} if program else {},
        "devices": [{"id": index, "name": name} for index, name in devices.items()],
        "benchmarks": [{"name": "copy", "axes": None, "states": states}],
    }
