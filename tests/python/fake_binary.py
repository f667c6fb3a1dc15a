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
    """`times` maps `benchmark/block` to µs, or to a message with which the row fails."""
    description = {"times": times, "name": path.name, "log": str(path.parent / "calls.log")}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        f"#!{sys.executable} -S\n"
        f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!r})\n"
        f"import fake_binary; sys.exit(fake_binary.main(**{description | behaviour!r}))\n"
    )
    path.chmod(0o755)
    return str(path)


def calls(directory):
    """Every call so far: the binary's `name`, its `flags`, and the `measured` keys of `times`."""
    log = directory / "calls.log"
    return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


def main(times, name, log, noise=None, shipped=None, heuristic=None, stop=None, **context):
    """`noise` maps keys to a relative deviation. `stop` is (the call's number, an exit code)."""
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--out-dir", type=Path)
    parser.add_argument("--processes", choices=["1"])
    parser.add_argument("--benchmark_list_tests", action="store_true")
    parser.add_argument("--benchmark_filter", default=".")
    parser.add_argument("--shard", default="1/1")
    parser.add_argument("--devices")
    parser.add_argument("--cache", default="cold")
    args = parser.parse_args()
    number = 1 + sum(call["name"] == name for call in calls(Path(log).parent))
    index, count = map(int, args.shard.split("/"))
    listed = [key for key in times if key != heuristic]
    keys = [key for key in listed if re.search(args.benchmark_filter, _rows(key, 1)[0]["name"])]
    keys = keys[index - 1 :: count]
    if args.benchmark_list_tests:
        sys.stdout.writelines(_rows(key, 1)[0]["name"] + "\n" for key in keys)
        return 0
    assert args.processes
    if heuristic and all(k in keys for k in listed if k.split("/")[0] == heuristic.split("/")[0]):
        keys.append(heuristic)
    with Path(log).open("a") as stream:
        print(json.dumps({"name": name, "flags": sys.argv[1:], "measured": keys}), file=stream)
    if stop and number == stop[0]:
        print("the cause", file=sys.stderr, flush=True)
        if stop[1] == "terminate the parent":
            os.kill(os.getppid(), signal.SIGTERM)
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
        if isinstance(times[key], str):
            rows += _rows(key, 0, error_occurred=True, error_message=times[key])
        else:
            error = random.Random(f"{name}/{number}/{key}").gauss(0, (noise or {}).get(key, 1e-4))
            rows += _rows(key, times[key] * (1 + error), **fields)
    shard = {"index": index, "count": count, "plan": args.benchmark_filter}
    context = {"binary_hash": name, "processes": 1, "shard": shard} | context
    document = synthetic.document(rows, **context)
    is_plain = all(key.startswith("plain/") for key in keys)
    if is_plain:
        del document["context"]["gpu_name"], document["context"]["gpu_uuid"]
    stem = ("plain" if is_plain else "gpu") + (f"-shard{index}" if count > 1 else "")
    synthetic.write_json(args.out_dir / f"{stem}.json", document)
    return 3 if any(row.get("error_occurred") for row in rows) else 0


def _rows(key, time_us, **fields):
    benchmark, block = key.split("/")
    return synthetic.rows([time_us], benchmark, tuning={"block": int(block)}, **fields)
