"""Reading ncu's output. data/h200_ncu.csv is a real one, without its unused columns."""

from pathlib import Path

import pytest

from warpgauge.causes.counters import METRICS
from warpgauge.errors import WarpgaugeError
from warpgauge.gate import profiler

RECORDED = Path(__file__).parents[1] / "data" / "h200_ncu.csv"
NAMES = ("added_launch/manual_time", "inner_kernel/manual_time")


def test_each_kernel_is_filed_under_its_configuration():
    found = profiler.read_profile(RECORDED.read_text().splitlines(), NAMES)
    assert [name for name, _ in found] == [NAMES[0]] * 2 + [NAMES[1]] * 3
    assert all(set(counters) == set(METRICS) for counters in found.values())
    # 2²² floats are read, in sectors of 32 bytes.
    assert next(iter(found.values()))["l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"] == 2**19


def test_a_refusal_says_how_to_get_counters(tmp_path, monkeypatch):
    ncu = tmp_path / "ncu"
    ncu.write_text(
        '#!/bin/sh\necho "$@" > "$0.flags"\nwhile [ "$1" != --log-file ]; do shift; done\n'
        'echo "==ERROR== ERR_NVGPUCTRPERM - The user does not have permission" > "$2"\nexit 1\n'
    )
    ncu.chmod(0o755)
    monkeypatch.setattr(profiler, "installations", lambda tool: [ncu])
    with pytest.raises(WarpgaugeError, match="administrator"):
        profiler.profile(["bench"], NAMES)
    assert "--clock-control none" in (tmp_path / "ncu.flags").read_text()
