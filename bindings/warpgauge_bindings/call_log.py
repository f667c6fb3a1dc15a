"""Tells a gate what each call of do_bench measured.

The gate names a file in WARPGAUGE_CALL_LOG, which gets a line of JSON for each call.
scripts/warpgauge/drivers/do_bench.py is the other end.
"""

import functools
import inspect
import json
import os
from pathlib import Path
from types import FrameType

from warpgauge_bindings import _native
from warpgauge_bindings.identity import describe_script, is_installed, own_sources, script_path

# A gate has many processes, so each may be brief.
GATED_WARMUP_MS, GATED_REP_MS = 5, 20
_LONGEST_LABEL = 40


def is_gated(caller: FrameType) -> bool:
    """The calls of an installed package, such as Triton's autotuner, are no benchmarks."""
    if "WARPGAUGE_CALL_LOG" not in os.environ or is_installed(caller.f_code.co_filename):
        return False
    _describe_once()
    return True


def log_call(caller: FrameType, session: _native.Session) -> None:
    document, script = json.loads(session.document()), script_path()
    caller = _function_around(caller)
    call = {
        # The script's name and the line may differ between the sides.
        "caller": "do_bench" if _is_module(caller) else caller.f_code.co_name,
        "arguments": _plain_arguments(caller),
        "row": document["benchmarks"][0],
        "context": document["context"],
        "script": str(script.resolve()) if script else "",
        "sources": own_sources(),
    }
    with Path(os.environ["WARPGAUGE_CALL_LOG"]).open("a") as log:
        log.write(json.dumps(call) + "\n")


@functools.cache
def _describe_once() -> None:
    describe_script()


def _function_around(frame: FrameType) -> FrameType:
    """A lambda or a comprehension has no name."""
    while frame.f_back and frame.f_code.co_name.startswith("<") and not _is_module(frame):
        frame = frame.f_back
    return frame


def _is_module(frame: FrameType) -> bool:
    return frame.f_code.co_name == "<module>"


def _plain_arguments(frame: FrameType) -> dict[str, int | str]:
    """Those that are sizes or words. Any other may differ between processes."""
    described = inspect.getargvalues(frame)
    values = {name: described.locals.get(name) for name in described.args}
    return {
        name: value if type(value) is int else str(value)
        for name, value in values.items()
        if isinstance(value, int)
        or (isinstance(value, str) and len(value) <= _LONGEST_LABEL and "/" not in value)
    }
