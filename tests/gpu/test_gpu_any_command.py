"""The injected library under the real driver and CUPTI. Kernels spin for a stated time."""

import re
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from programs import cuda_only, program

from warpgauge.cli import main
from warpgauge.drivers import tracer
from warpgauge.drivers.command import Command
from warpgauge.errors import WarpgaugeError

pytestmark = [cuda_only, pytest.mark.usefixtures("needs_cupti")]
TORCH_PROGRAM = str(Path(__file__).with_name("scripts") / "plain_torch.py")


@pytest.fixture(autouse=True)
def library(monkeypatch):
    monkeypatch.setenv(tracer.LIBRARY_VARIABLE, program(tracer.LIBRARY))


def traced(*words, only_range=None):
    with ExitStack() as stack:
        return tracer.TracedRun(stack, Command("it", words), [], 120, only_range).finish()


def plain(*words, **options):
    return traced(program("tests/plain_program"), *words, **options)


def counts(account):
    return {each.kind: each.count for each in account.operations}


def test_launches_copies_and_waits_are_counted():
    trace = plain("transfers")
    assert counts(trace.whole) == {
        "launch": 10,
        "copy": 2,
        "fill": 1,
        "synchronisation": 2,
        "allocation": 1,
    }
    (launch,) = (each for each in trace.whole.operations if each.kernel)
    assert (launch.kernel.short_name, launch.block) == ("spin<0>", (64, 1, 1))
    assert launch.kernel.fingerprint
    assert launch.occupancy > 0
    assert launch.time_us >= 900
    assert (trace.costs.peak_memory_bytes, trace.costs.host_copies) == (2 << 20, 1)
    assert trace.cards[0].uuid.startswith("GPU-")


def test_a_host_that_waits_for_room_in_the_queue_is_not_busy():
    trace = plain("floods")
    assert 0 < trace.costs.host_ns < trace.whole.busy_ns / 4


def test_a_graph_counts_when_it_runs_and_not_when_it_is_captured():
    trace = plain("graph", "3")
    assert trace.whole.launches == trace.ranges["replay"].launches == 9


def test_streams_that_overlap_count_once():
    whole = plain("streams").whole
    assert 49e6 < whole.busy_ns <= whole.span_ns
    assert whole.busy_ns < 0.9e3 * sum(each.time_us for each in whole.operations)


def test_a_range_has_what_was_launched_in_it_from_any_thread():
    step = plain("ranges", "5").ranges["step"]
    assert (step.visits, step.launches) == (5, 10)
    assert [each.kernel.short_name for each in step.operations] == ["spin<0>"]
    assert plain("ranges", "5", only_range="step").whole.launches == 10


@pytest.mark.parametrize("case", ["returns", "_exit", "resets", "forks"])
def test_no_launch_is_lost_however_a_process_ends(case):
    assert plain(case).whole.launches == 10


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["profiles", "0"], "CUPTI itself"),
        (["profiles", "10"], "CUPTI itself"),
        (["ends_cupti"], "CUPTI itself"),
        (["killed"], "was killed"),
        (["idle"], "no CUDA kernel"),
    ],
)
def test_a_trace_that_is_not_whole_is_an_error(words, message):
    with pytest.raises(WarpgaugeError, match=message):
        plain(*words)


def test_memory_does_not_grow_with_the_launches(tmp_path):
    def peak_kib(launches):
        # The shell forks, so that the peak is not inherited from this process.
        script = f'"$0" many {launches} >"$1" && true'
        trace = traced("sh", "-c", script, program("tests/plain_program"), str(tmp_path / "out"))
        assert trace.ranges["each"].visits == trace.whole.launches == launches
        return int(re.search(r"\d+", (tmp_path / "out").read_text())[0])

    assert peak_kib(900_000) < peak_kib(300_000) + 16 * 1024


def test_a_run_waits_for_its_turn_before_it_has_a_context():
    with ExitStack() as stack:
        run = tracer.TracedRun(
            stack, Command("it", (program("tests/plain_program"), "idle")), [], 60
        )
        assert run.waits_within(60)


def test_a_gate_finds_a_slower_kernel(tmp_path, capsys):
    sides = [f"{program('tests/plain_program')} spin {us}" for us in (100, 300)]
    assert main(["gate", *sides, "--out-dir", str(tmp_path)]) == 1
    assert "kernel/spin<0>" in capsys.readouterr().out


def test_every_rank_of_torchrun_counts(needs_frameworks):
    launcher = ["-m", "torch.distributed.run", "--standalone", "--nproc-per-node=2"]
    step = traced(sys.executable, *launcher, TORCH_PROGRAM).ranges["step"]
    assert step.visits == 2
    backward = [e for e in step.operations if e.kernel and "GeluBackward" in e.kernel.name]
    assert [each.count for each in backward] == [2]


def test_a_pool_of_workers_counts(needs_frameworks):
    assert traced(sys.executable, TORCH_PROGRAM, "pool").ranges["step"].visits == 2


def test_torch_profiler_gives_way(needs_frameworks):
    """It finds CUPTI taken, warns, and records no kernels of its own."""
    step = traced(sys.executable, TORCH_PROGRAM, "profile").ranges["step"]
    assert step.visits == 3
    assert [e.count for e in step.operations if e.kernel and "GeluBackward" in e.kernel.name] == [3]
