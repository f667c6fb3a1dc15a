"""Programs for the gate's tests: the real runner, as gated_bench, with made-up outcomes.

`install` writes an executable that tells the runner what to report in this call, and starts it.
"""

import json
import os
import random
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import stand_in

_MEASURES_NOTHING = {"--help", "--benchmark_list_tests", "--kernels-only"}


def install(path, times, runner=None, **behaviour):
    """`times` maps `benchmark/block` to µs, to a message with which the row fails, or to a step
    as gated_bench.cpp reads it. `plain/1` is a plain BENCHMARK().

    A list gives one of these for each call, the last for all later ones. None leaves the row out.
    """
    from programs import program

    runner = runner or program("tests/gated_bench")
    description = {"runner": runner, "path": str(path), "times": times} | behaviour
    return stand_in.install(path, __name__, description)


def command(log, times, cards=("GPU", "GPU"), **marks):
    """The runner itself, which stays for the whole gate. `log` gets each key that it runs."""
    from programs import program

    steps = {key: _step(outcome, key, 0) for key, outcome in times.items()}
    script = {"log": str(log), "steps": steps, "cards": list(cards)}
    script["benchmarks"] = _benchmarks(steps, **marks)
    return shlex.join([f"GATED_SCRIPT={json.dumps(script)}", program("tests/gated_bench")])


def calls(directory):
    """Every call that measured or traced: the program's `name`, its `flags`, and what it ran."""
    log = directory / "calls.log"
    found = [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []
    return [
        call | {"measured": ran.read_text().split() if ran.exists() else []}
        for call in found
        for ran in [Path(call["log"])]
    ]


def main(runner, path, times, noise=None, stop=None, hides=None, status=None, **marks):
    """`noise` maps keys to a relative deviation. `hides` is a flag that --help leaves out.

    `stop` is a call's number and what happens in its place: an exit code, a signal's name to send
    to the gate, "hang" or "flood". Call 0 is --help. `status` replaces the runner's exit code.
    """
    path, flags = Path(path), sys.argv[1:]
    earlier = [each for each in calls(path.parent) if each["name"] == path.name]
    number = sum("--kernels-only" not in each["flags"] for each in earlier) + 1
    log = f"{path}.{len(earlier)}.ran"
    if not {"--help", "--benchmark_list_tests"} & {*flags}:
        with (path.parent / "calls.log").open("a") as stream:
            print(json.dumps({"name": path.name, "flags": flags, "log": log}), file=stream)
    measures = not _MEASURES_NOTHING & {*flags}
    if stop and (number == stop[0] if measures else stop[0] == 0 and "--help" in flags):
        _act_out(stop[1], path)
    steps = {
        key: _step(outcome, f"{path.name}/{number}/{key}", (noise or {}).get(key, 1e-4))
        for key, each in times.items()
        for outcome in [each[min(number, len(each)) - 1] if isinstance(each, list) else each]
        if outcome is not None
    }
    script = {"log": log, "steps": steps, "benchmarks": _benchmarks(steps, **marks)}
    os.environ["GATED_SCRIPT"] = json.dumps(script)
    # Each call has a script of its own, so the runner must not stay.
    os.environ.pop("WARPGAUGE_GATE_SOCKET", None)
    if hides and "--help" in flags:
        print(subprocess.check_output([runner, *flags], text=True).replace(hides, ""))
    elif status and measures:
        subprocess.call([runner, *flags])
        _act_out(status, path)
    else:
        os.execv(runner, [runner, *flags])


def _step(outcome, seed, noise):
    if isinstance(outcome, str):
        return {"error": outcome}
    step = outcome if isinstance(outcome, dict) else {"time_us": outcome}
    return step | {"time_us": step.get("time_us", 1) * (1 + random.Random(seed).gauss(0, noise))}


def _benchmarks(keys, shipped=None, heuristic=None, code=None):
    """`shipped` and `heuristic` are keys. `code` maps benchmarks to their kernels' fingerprints."""
    benchmarks = {}
    for key in keys:
        name, block = key.split("/")
        each = benchmarks.setdefault(name, {"blocks": [], "fingerprint": (code or {}).get(name)})
        if key == heuristic:
            each["heuristic"] = int(block)
        else:
            each["blocks"].append(int(block))
        if key == shipped:
            each["shipped"] = int(block)
    return benchmarks


def _act_out(what, path):
    print("the cause", file=sys.stderr, flush=True)
    if what == "flood":
        sys.stderr.buffer.writelines([b"x" * 2**20 + b"\n"] * 64 + [b"the end\n"])
        sys.exit(1)
    if isinstance(what, str):
        path.with_suffix(".pid").write_text(str(os.getpid()))
        if what != "hang":
            os.kill(os.getppid(), signal.Signals[what])
        time.sleep(60)
    if what < 0:
        os.kill(os.getpid(), -what)
    sys.exit(what)
