"""Reading ncu's output. data/h200_ncu.csv is a real one, without its unused columns."""

from pathlib import Path

import pytest

from warpgauge.code.model import Samples
from warpgauge.code.stalls import Wait, costly_waits
from warpgauge.errors import WarpgaugeError
from warpgauge.explain import profiler
from warpgauge.explain.counters import METRICS, counter_causes

RECORDED = Path(__file__).parents[1] / "data" / "h200_ncu.csv"
NAMES = ("added_launch/manual_time", "inner_kernel/manual_time")


def test_each_kernel_is_filed_under_its_configuration():
    found = profiler.read_profile(RECORDED.read_text().splitlines(), NAMES)
    assert [name for name, _ in found] == [NAMES[0]] * 2 + [NAMES[1]] * 3
    assert all(set(each.counters) == set(METRICS) for each in found.values())
    # 2²² floats are read, in sectors of 32 bytes.
    assert (
        next(iter(found.values())).counters["l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"]
        == 2**19
    )


def test_a_refusal_says_how_to_get_counters(tmp_path, monkeypatch):
    ncu = tmp_path / "ncu"
    ncu.write_text(
        '#!/bin/sh\necho "$@" > "$0.flags"\nwhile [ "$1" != --log-file ]; do shift; done\n'
        'echo "==ERROR== ERR_NVGPUCTRPERM - The user does not have permission" > "$2"\nexit 1\n'
    )
    ncu.chmod(0o755)
    monkeypatch.setattr(profiler, "installations", lambda tool: [ncu])
    with pytest.raises(WarpgaugeError, match="administrator"):
        profiler.profile(["bench"], NAMES, tmp_path / "p.ncu-rep")
    assert "--clock-control none" in (tmp_path / "ncu.flags").read_text()


@pytest.mark.parametrize("lacking", ["prints n/a", "refuses the run"])
def test_a_german_locale_and_a_missing_metric_cost_only_that_metric(tmp_path, monkeypatch, lacking):
    output = tmp_path / "output.csv"
    output.write_text(RECORDED.read_text().replace('"17,245,696"', '"n/a"'))
    refusal = r"==ERROR== Failed to find metric regex:^dram__bytes\.sum$"
    ncu = tmp_path / "ncu"
    ncu.write_text(
        '#!/bin/sh\nflags="$*"\nwhile [ "$1" != --log-file ]; do shift; done\n'
        + f"case $flags in *dram__*) echo '{refusal}' > \"$2\"; exit 1;; esac\n"
        * (lacking == "refuses the run")
        + '[ "$LC_ALL" = C ] || german=\'/^"[0-9]/ s/\\([0-9]\\),\\([0-9]\\)/\\1.\\2/g\'\n'
        + f'sed "$german" {output} > "$2"\n'
    )
    ncu.chmod(0o755)
    monkeypatch.setattr(profiler, "installations", lambda tool: [ncu])
    monkeypatch.setenv("LC_ALL", "de_DE.UTF-8")
    before = next(
        iter(profiler.profile(["bench"], NAMES, tmp_path / "p.ncu-rep").values())
    ).counters
    assert set(METRICS) - set(before) == {"dram__bytes.sum"}
    assert before["smsp__inst_executed.sum"] == 2_490_368
    after = before | {"smsp__inst_executed.sum": 5e6, "dram__bytes.sum": 1e9}
    assert [each.what for each in counter_causes(before, after, True)] == ["instructions executed"]


@pytest.mark.parametrize("missing", METRICS)
def test_any_one_metric_may_be_missing(missing):
    before = dict.fromkeys(set(METRICS) - {missing}, 50.0)
    assert not list(counter_causes(before, before, True))


def test_only_the_waits_that_grew_can_explain_the_added_time():
    before = Samples({}, {"long_scoreboard": {0: 500}, "barrier": {16: 500}}, 100)
    after = Samples({}, {"long_scoreboard": {0: 725}, "barrier": {16: 275}}, 200)
    assert costly_waits(before, after) == {Wait.MEMORY}
    assert costly_waits(before, after._replace(duration=100)) == set(Wait)
