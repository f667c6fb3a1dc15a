"""Keeps an autotuner's luck from being taken for a change.

A tuner's timer is coarser than the gate's, so it picks by chance among configurations that the gate
tells apart, and a side keeps that pick in all its processes. So the first winner of a contest gets
a head start whenever another kernel, such as the edited one, holds the same contest.
"""

import functools
import hashlib
import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

# A gate names one folder for both sides, and gives each side a name of its own.
FOLDER_VARIABLE, SIDE_VARIABLE = "WARPGAUGE_TUNING_DIR", "WARPGAUGE_SIDE"
# The share of its time that the first winner is let off. A rival must be faster by more.
_HEAD_START = 0.03
# About 0.2 ms, several times what a slow host needs to queue one timed launch.
_CYCLES_TO_QUEUE_A_LAUNCH = 400_000


def weight_of(time: float, config: object, contest: object, tuner: object) -> float:
    """What `tuner` should multiply the time of `config` by.

    The repr of `contest` tells what is tuned for, and must outlast an edit to the kernel.
    """
    if SIDE_VARIABLE not in os.environ:
        return 1
    entry = {"tuner": [os.getpid(), id(tuner)], "config": str(config), "time": time}
    file = Path(os.environ[FOLDER_VARIABLE], hashlib.sha256(repr(contest).encode()).hexdigest())
    with suppress(OSError, ValueError):
        leader = json.loads(file.read_text()) if file.exists() else None
        if leader and leader["tuner"] != entry["tuner"]:
            return 1 - _HEAD_START if leader["config"] == entry["config"] else 1
        if not leader or time < leader["time"]:
            file.write_text(json.dumps(entry))
    return 1


@functools.cache
def steady_torch_compile() -> None:
    """In a gate only. It imports nothing of PyTorch, and takes effect once the program does."""
    if SIDE_VARIABLE in os.environ:
        from wrapt import when_imported

        when_imported("torch._inductor.runtime.benchmarking")(_keep_the_host_out_of_its_times)
        when_imported("torch._inductor.runtime.triton_heuristics")(_weigh_its_times)


def _keep_the_host_out_of_its_times(module: ModuleType) -> None:
    """Its timer lets the GPU catch up with the host, and then reads the host's delays.

    It makes its events just before each timed loop, so a wait queued then lets the host get ahead.
    """
    timer: Any = getattr(module, "InductorBenchmarker", None)
    if not hasattr(timer, "get_event_pairs"):
        return
    get_event_pairs = timer.get_event_pairs

    def after_a_wait(self: object, iters: int) -> object:
        events = get_event_pairs(self, iters)
        sys.modules["torch"].cuda._sleep(iters * _CYCLES_TO_QUEUE_A_LAUNCH)
        return events

    timer.get_event_pairs = after_a_wait


def _weigh_its_times(module: ModuleType) -> None:
    """Its kernels are named after their operations, so a contest is known by sizes and entrants."""
    autotuner: Any = getattr(module, "CachingAutotuner", None)
    if not hasattr(autotuner, "bench"):
        return
    bench = autotuner.bench

    def weighing(tuner: Any, launcher: Any, *args: object, **keywords: object) -> float:
        time: float = bench(tuner, launcher, *args, **keywords)
        with suppress(AttributeError):  # Another version of PyTorch.
            entrants = [str(each.config) for each in tuner.launchers]
            contest = tuner.device_props, tuner.size_hints, entrants
            time *= weight_of(time, launcher.config, contest, tuner)
        return time

    autotuner.bench = weighing
