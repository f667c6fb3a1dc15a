"""A stand-in for a benchmark binary, with its public flags. Its times are made up.

`install` writes an executable that runs `main` on a description of the benchmarks.
"""

import argparse
import json
import os
import random
import re
import signal
import sys
import time
from pathlib import Path

import synthetic


def install(path, times, **behaviour):
    """`times` maps `benchmark/block` to µs, or to a message with which the row fails.

    A list gives one of these for each call, the last for all later ones. `8x32` is a 2-D block.
    """
    description = {"times": times, "name": path.name, "log": str(path.parent / "calls.log")}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        f"#!{sys.executable} -S\n"
        "# It takes --out-dir, and writes warpgauge_schema 1.\n"
        f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!r})\n"
        f"import fake_binary; sys.exit(fake_binary.main(**{description | behaviour!r}))\n"
    )
    path.chmod(0o755)
    return str(path)


def calls(directory):
    """Every call so far: the binary's `name`, its `flags`, and the `measured` keys of `times`."""
    log = directory / "calls.log"
    return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


def main(
    times,
    name,
    log,
    noise=None,
    shipped=None,
    heuristic=None,
    stop=None,
    uncapturable=None,
    code=None,
    **context,
):
    """`noise` maps keys to a relative deviation. `stop` is (the call's number, an exit code).

    In place of the exit code, the name of a signal is sent to the parent.

    With `uncapturable` the binary has --timer. It maps keys to the call from which they fall back.

    With `code` it has --kernels-only. It maps each benchmark to its kernel's fingerprint, or to
    None if its trace is empty.
    """
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--out-dir", type=Path)
    parser.add_argument("--processes", choices=["1"])
    parser.add_argument("--benchmark_list_tests", action="store_true")
    parser.add_argument("--benchmark_filter", default=".")
    parser.add_argument("--shard", default="1/1")
    parser.add_argument("--devices")
    parser.add_argument("--no-kernels", action="store_true")
    parser.add_argument("--cache", default="cold")
    if uncapturable is not None:
        parser.add_argument("--timer", default="events")
        parser.add_argument("--events-for", default="^$")
    if code is not None:
        parser.add_argument("--kernels-only", action="store_true")
    args = parser.parse_args()
    number = 1 + sum(call["name"] == name for call in calls(Path(log).parent))
    index, count = map(int, args.shard.split("/"))
    listed = [key for key in times if key != heuristic]
    keys = [key for key in listed if re.search(args.benchmark_filter, _rows(key, 1)[0]["name"])]
    keys = keys[index - 1 :: count]
    if args.benchmark_list_tests:
        sys.stdout.writelines(_rows(key, 1)[0]["name"] + "\n" for key in keys)
        return 0
    assert args.processes or "racy" in args.benchmark_filter  # Only that runs with the defaults.
    if heuristic and all(k in keys for k in listed if k.split("/")[0] == heuristic.split("/")[0]):
        keys.append(heuristic)
    with Path(log).open("a") as stream:
        print(json.dumps({"name": name, "flags": sys.argv[1:], "measured": keys}), file=stream)
    if stop and number == stop[0]:
        print("the cause", file=sys.stderr, flush=True)
        if isinstance(stop[1], str):
            os.kill(os.getppid(), signal.Signals[stop[1]])
            time.sleep(60)
        if stop[1] < 0:
            os.kill(os.getpid(), -stop[1])
        return stop[1]
    if not keys:
        return 3
    rows = []
    for key in keys:
        fields = {
            "cache": args.cache,
            "shipped": key == shipped,
            "heuristic_only": key == heuristic,
        }
        outcomes = times[key] if isinstance(times[key], list) else [times[key]]
        outcome = outcomes[min(number, len(outcomes)) - 1]
        if isinstance(outcome, str):
            rows += _rows(key, 0, error_occurred=True, error_message=outcome)
            continue
        if uncapturable is not None:
            fields |= _timer_fields(args, key, number >= uncapturable.get(key, number + 1))
        error = random.Random(f"{name}/{number}/{key}").gauss(0, (noise or {}).get(key, 1e-4))
        offset_us = 0.15 if fields.get("timer") == "graph" else 0
        rows += _rows(key, outcome * (1 + error) - offset_us, **fields)
    shard = {"index": index, "count": count, "plan": args.benchmark_filter}
    context = {"binary_hash": name, "processes": 1, "shard": shard, "timing_method": 2} | context
    document = synthetic.document(rows, **context)
    if code is not None and args.kernels_only:
        document["inventory"] = _inventory(rows, code)
    is_plain = all(key.startswith("plain/") for key in keys)
    if is_plain:
        del document["context"]["gpu_name"], document["context"]["gpu_uuid"]
    stem = ("plain" if is_plain else "gpu") + (f"-shard{index}" if count > 1 else "")
    synthetic.write_json(args.out_dir / f"{stem}.json", document)
    return 3 if any(row.get("error_occurred") for row in rows) else 0


def _inventory(rows, code):
    facts = {"registers": 16, "static_shared_bytes": 0, "local_bytes": 0}
    launch = {"kind": "launch", "count": 1}
    return {
        "kernels": [facts | {"name": n, "symbol": n, "fingerprint": f} for n, f in code.items()],
        "configurations": [
            {
                "run_name": row["name"],
                "operations": [launch | {"kernel": [*code].index(row["benchmark"])}]
                * (code[row["benchmark"]] is not None),
            }
            for row in rows
        ],
    }


def _timer_fields(args, key, falls_back):
    if args.timer == "events" or re.search(args.events_for, _rows(key, 1)[0]["name"]):
        return {"timer": "events"}
    if falls_back:
        return {"timer": "events", "timer_fallback": "it launches on another stream"}
    return {"timer": "graph"}


def _rows(key, time_us, **fields):
    benchmark, block = key.split("/")
    sizes = list(map(int, block.split("x")))
    tuning = dict(zip(["block"] if len(sizes) == 1 else ["columns", "rows"], sizes, strict=True))
    return synthetic.rows([time_us], benchmark, tuning=tuning, block_axes=list(tuning), **fields)
