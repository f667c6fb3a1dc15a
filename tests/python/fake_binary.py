"""A stand-in for a benchmark binary, with its public flags. Its times are made up.

It serves the tests of what is built around a gate, which then need no C++ build. The gate's own
tests run the real runner, through gated_program.py.
"""

import argparse
import json
import os
import random
import re
import sys
from pathlib import Path

import stand_in
import synthetic


def install(path, times, **behaviour):
    """`times` maps `benchmark/block` to µs, or to a message with which the row fails.

    A list gives one of these for each call, the last for all later ones.
    """
    description = {"times": times, "name": path.name, "log": str(path.parent / "calls.log")}
    return stand_in.install(path, __name__, description | behaviour)


def calls(directory):
    """Every call so far: the binary's `name`, its `flags`, and the `measured` keys of `times`."""
    log = directory / "calls.log"
    return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


def main(times, name, log, shipped=None, stop=None, code=None, leaves=None, opens=None, **context):
    """`stop` is the number of a call, and the code with which it exits.

    With `code` it has --kernels-only. It maps each benchmark to its kernel's fingerprint, or to
    None if its trace is empty. A trace `leaves` that cubin for the gate. It `opens` that library.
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
    if code is not None:
        parser.add_argument("--kernels-only", action="store_true")
    args = parser.parse_args()
    number = 1 + sum(call["name"] == name for call in calls(Path(log).parent))
    index, count = map(int, args.shard.split("/"))
    keys = [key for key in times if re.search(args.benchmark_filter, _rows(key, 1)[0]["name"])]
    keys = keys[index - 1 :: count]
    if args.benchmark_list_tests:
        sys.stdout.writelines(_rows(key, 1)[0]["name"] + "\n" for key in keys)
        return 0
    assert args.processes or "racy" in args.benchmark_filter  # Only that runs with the defaults.
    with Path(log).open("a") as stream:
        print(json.dumps({"name": name, "flags": sys.argv[1:], "measured": keys}), file=stream)
    if stop and number == stop[0]:
        print("the cause", file=sys.stderr, flush=True)
        return stop[1]
    if not keys:
        return 3
    rows = []
    for key in keys:
        outcomes = times[key] if isinstance(times[key], list) else [times[key]]
        outcome = outcomes[min(number, len(outcomes)) - 1]
        if isinstance(outcome, str):
            rows += _rows(key, 0, error_occurred=True, error_message=outcome)
            continue
        error = random.Random(f"{name}/{number}/{key}").gauss(0, 1e-4)
        rows += _rows(key, outcome * (1 + error), cache=args.cache, shipped=key == shipped)
    shard = {"index": index, "count": count, "plan": args.benchmark_filter}
    context = {"binary_hash": name, "processes": 1, "shard": shard, "timing_method": 2} | context
    document = synthetic.document(rows, **context)
    if code is not None and args.kernels_only:
        document["inventory"] = _inventory(rows, code)
        if leaves:
            kept = Path(os.environ["WARPGAUGE_CODE_DIR"], "module.cubin")
            kept.write_bytes(Path(leaves).read_bytes())
            kept.with_suffix(".kernels").write_text("".join(f"own {n}\n" for n in code))
            for fingerprint in code.values():
                kept.with_name(f"{fingerprint}.launched").write_text("own")
    if opens:
        Path(os.environ["WARPGAUGE_CODE_DIR"], "libraries").write_text(f"\n{opens}\n")
    stem = "gpu" + (f"-shard{index}" if count > 1 else "")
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


def _rows(key, time_us, **fields):
    benchmark, block = key.split("/")
    tuning = {"block": int(block)}
    return synthetic.rows([time_us], benchmark, tuning=tuning, block_axes=["block"], **fields)
