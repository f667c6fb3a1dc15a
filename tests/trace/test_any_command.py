"""Gates plain commands through the real injected library, on a pretended driver and CUPTI."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from programs import BUILD, program

from schemas import mismatches
from warpgauge.drivers import starting, tracer
from warpgauge.drivers.command import Command
from warpgauge.drivers.injected import traced_command
from warpgauge.errors import ExitCode, WarpgaugeError
from warpgauge.history.timeline import load_timelines


@pytest.fixture(autouse=True)
def pretended(monkeypatch, tmp_path, private_locks):
    monkeypatch.setenv(tracer.LIBRARY_VARIABLE, program(tracer.LIBRARY))
    monkeypatch.chdir(tmp_path)


def line(steps):
    libraries = f"LD_LIBRARY_PATH={BUILD.absolute() / 'tests/pretend_cuda'}"
    return f"{shlex.join([libraries, program('tests/pretend_program')])} {steps}"


def rows(steps, only_range=None):
    with traced_command(Command.parse(line(steps)), [], 60, only_range) as driver:
        (output,) = driver.measure(None)
    assert mismatches("results", output.document) == []
    return {row["name"]: row for row in output.document["benchmarks"]}


def times(steps, only_range=None):
    return {name: row["real_time"] for name, row in rows(steps, only_range).items()}


def warpgauge(*words):
    command = [sys.executable, "-m", "warpgauge", *words]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def gate(before, after, *flags):
    """The exit code, and the verdicts by name, worst first."""
    ended = warpgauge("gate", line(before), line(after), "--json", "verdicts.json", *flags)
    assert Path("verdicts.json").exists(), ended.stderr
    verdicts = json.loads(Path("verdicts.json").read_text())["verdicts"]
    return ended.returncode, {each["name"]: each for each in verdicts}


def causes(verdict):
    return [each["what"] for each in verdict["causes"]]


def test_a_run_has_rows_for_the_whole_its_ranges_and_its_kernels():
    found = rows("load:500 push:step f:10:3:32 idle:70 start:inner _Z1gPf:5 end pop push:empty pop")
    assert {name: (row["real_time"], row.get("span_us")) for name, row in found.items()} == {
        "command": (535, 605),
        "range/step": (35, None),
        "range/inner": (5, None),
        "kernel/load": (500, None),
        "kernel/f": (30, None),
        next(name for name in found if name.startswith("kernel/g#")): (5, None),
    }
    small = found["kernel/f"]
    assert (small["launches"], small["block"]) == (3, [32, 1, 1])
    assert (small["occupancy"], small["occupancy_limit"]) == (0.5, "blocks")


def test_the_waits_in_a_range_count_from_its_second_visit():
    found = rows("push:a f:1 idle:900 f:1 pop idle:70 push:a f:1 idle:5 f:1 pop")["range/a"]
    assert (found["real_time"], found["span_us"]) == (4, 7)


def test_a_range_can_be_the_whole():
    found = rows("load:500 push:step1 f:10 pop idle:99 load:1 push:step2 f:10 pop", "step*")
    assert set(found) == {"range/step*", "kernel/f"}
    assert found["range/step*"]["real_time"] == found["range/step*"]["span_us"] == 20


def costs(row):
    counts = row["synchronisations"], row["allocations"], row["compilations"]
    return row["host_us"], row["peak_memory_bytes"] / 2**20, *counts


def test_the_whole_has_its_costs_from_the_first_work_to_the_last():
    steps = "alloc:8 idle:900 module f:10 idle:30 alloc:4 free sync alloc:2 f:10 idle:900 free"
    assert costs(rows(steps)["command"]) == (30, 12, 1, 3, 1)
    assert costs(rows(f"fork {steps} _exit {steps}")["command"]) == (60, 24, 2, 6, 2)


def test_a_range_costs_what_happens_in_it_and_the_memory_that_is_held():
    step = "push:step idle:5 f:10 sync idle:2 pop idle:900"
    steps = f"module alloc:8 alloc:64 f:1 sync free idle:900 {step} {step} alloc:64 f:1"
    assert costs(rows(steps, "step")["range/step"]) == (14, 8, 2, 0, 0)


@pytest.mark.parametrize("end", ["_exit", "term"])
def test_children_count_however_they_end(end):
    assert times(f"fork f:7 {end} f:1")["command"] == 8


def test_a_child_that_is_forked_later_repeats_nothing():
    assert times("f:1 fork push:a pop _exit fork term f:2 _exit")["command"] == 3


def test_many_launches_in_many_buffers_add_up():
    assert rows("f:1:100000")["command"]["launches"] == 100_000


def test_endless_names_of_ranges_are_cut_off():
    steps = " ".join(f"push:step{index} f:1 pop" for index in range(250))
    found = times(steps)
    assert (found["command"], len(found)) == (250, 202)


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ("f:1 exit:7", "exited with 7"),
        ("'sh:echo no memory; false'", "exited with 1: no memory"),
        ("'sh:echo no memory >&2; echo step; false'", "exited with 1: no memory$"),
        ("f:1 term", "killed by signal 15"),
        ("sync", "launched no CUDA kernel"),
        ("f:1 drop", "lost 1 of its records"),
        ("f:1 profile f:1", "uses CUPTI itself"),
        ("fork f:1 kill f:1", "was killed or replaced"),
    ],
)
def test_a_run_that_is_not_whole_is_broken(steps, message):
    with pytest.raises(WarpgaugeError, match=message) as raised:
        rows(steps)
    assert raised.value.exit_code is ExitCode.BROKEN


def test_an_attached_profiler_is_named(monkeypatch):
    monkeypatch.setenv("PRETEND_PROFILER", "1")
    with pytest.raises(WarpgaugeError, match="is a profiler attached"):
        rows("f:1")


def test_a_mistyped_range_lists_the_others():
    with pytest.raises(WarpgaugeError, match=r"range stpe; its other ranges: step$"):
        rows("push:step f:1 pop", "stpe")


def test_without_the_library_one_line_says_what_to_install(monkeypatch):
    monkeypatch.delenv(tracer.LIBRARY_VARIABLE)
    monkeypatch.setattr(tracer, "_folders", list)
    with pytest.raises(WarpgaugeError, match=r"^[^\n]*pip install[^\n]*$"):
        rows("f:1")


def test_the_library_needs_only_libc_and_shows_only_its_entry_points():
    def read(*words):
        return subprocess.check_output([*words, program(tracer.LIBRARY)], text=True)

    needed = re.findall(r"NEEDED.*\[(.*?)\.so", read("readelf", "-d"))
    assert {each for each in needed if not each.startswith("ld-")} <= {
        *("libc", "libm", "libdl", "libpthread")
    }
    assert set(read("nm", "-D", "--defined-only").split()[2::3]) == {
        *("InitializeInjection", "InitializeInjectionNvtx2", "_exit", "_Exit")
    }


def test_a_replaced_kernel_passes_and_nothing_claims_a_check():
    code, verdicts = gate("f:100:50 old:10", "f:100:50 new:10")
    assert code == 0
    assert {name: each["verdict"] for name, each in verdicts.items()} == {
        "command": "same",
        "kernel/f": "same",
        "kernel/old": "gone",
        "kernel/new": "new",
    }
    assert verdicts["command"]["warnings"] == ["its output is not checked"]


def test_added_kernels_fail_the_whole_and_are_named_longest_first():
    code, verdicts = gate("f:100:50 g:1:10", "f:100:50 g:1:20 a:40 b:60")
    assert (code, next(iter(verdicts))) == (1, "command")
    assert [each.split()[4] for each in causes(verdicts["command"])] == ["b", "a", "g"]
    assert (
        warpgauge("compare", "warpgauge-gate/baseline", "warpgauge-gate/candidate").returncode == 1
    )


def test_an_added_wait_fails_although_the_gpu_works_no_longer():
    code, verdicts = gate("f:100:5 f:100:5", "f:100:5 sync idle:200 f:100:5")
    assert (code, verdicts["command"]["overruled_by"]["metric"]) == (1, "span")
    assert causes(verdicts["command"]) == ["added 1 synchronisation", "the GPU's wait for the host"]


def test_a_kernel_has_a_wider_tolerance_than_the_whole():
    code, verdicts = gate(
        "big:10000 nudged:100 slowed:100 tiny:1", "big:10000 nudged:104 slowed:130:1:32 tiny:3"
    )
    assert code == 1
    assert [name for name, each in verdicts.items() if each["verdict"] != "same"] == [
        "kernel/slowed"
    ]
    assert "block" in causes(verdicts["kernel/slowed"])


def test_work_that_moves_between_kernels_is_judged_as_a_whole():
    code, verdicts = gate("gemm:100:10 bias:30:10", "gemm:115:10")
    assert (code, verdicts["command"]["verdict"]) == (0, "improvement")
    assert (verdicts["kernel/gemm"]["verdict"], verdicts["kernel/gemm"]["gated"]) == (
        "regression",
        False,
    )


@pytest.mark.parametrize(
    ("before", "after", "metric"),
    [
        ("alloc:100 f:100", "alloc:100 alloc:2 module sync f:100", None),
        ("alloc:100 f:100", "alloc:110 f:100", "peak_memory"),
        ("f:100 " * 20, "f:100 sync " * 20, "synchronisations"),
        ("f:9000 idle:100 f:9000", "f:9000 idle:120 f:9000", "host_time"),
    ],
)
def test_a_cost_fails_the_command_unless_it_is_a_little_more_setting_up(before, after, metric):
    code, verdicts = gate(before, after)
    assert code == bool(metric)
    assert (verdicts["command"].get("overruled_by") or {}).get("metric") == metric


def test_in_a_range_one_more_synchronisation_fails():
    assert gate("push:a f:100 pop", "push:a f:100 sync pop", "--range", "a")[0] == 1


def repeating(us, more=""):
    # A few repetitions more in each process.
    count = f"$((6000 / {us} + $(echo >>log{us}; wc -l <log{us}) % 3))"
    return line(f"$(seq {count} | sed 's/.*/f:{us} {more} sync/')")


@pytest.mark.parametrize(("us", "code", "verdict"), [(12, 1, "regression"), (5, 0, "improvement")])
def test_work_that_is_repeated_for_a_set_time_is_judged_by_the_launch(us, code, verdict):
    Path("old.sh").write_text(repeating(10))
    Path("new.sh").write_text(repeating(us))
    ended = warpgauge("gate", "sh old.sh", "sh new.sh", "--json", "verdicts.json")
    assert ended.returncode == code, ended.stdout + ended.stderr
    found = {e["name"]: e for e in json.loads(Path("verdicts.json").read_text())["verdicts"]}
    assert found["command"]["verdict"] == "same"
    assert found["kernel/f"]["verdict"] == verdict
    assert found["kernel/f"]["candidate_us"] == pytest.approx(us)


def test_a_kernel_that_is_added_to_such_work_is_no_pass():
    Path("old.sh").write_text(repeating(10))
    Path("new.sh").write_text(repeating(10, "g:2").replace("6000", "5000"))
    ended = warpgauge("gate", "sh old.sh", "sh new.sh", "--markdown=pr.md", "--junit=tests.xml")
    assert (ended.returncode, ended.stdout.splitlines()[-1][:13]) == (0, "Inconclusive:")
    assert "repeats for a set time" in Path("pr.md").read_text()
    sides = "warpgauge-gate/candidate", "--baseline", "warpgauge-gate/baseline"
    assert "Inconclusive" in warpgauge("report", *sides, "--out=report").stdout


def test_a_gate_of_one_range_ignores_the_loading():
    assert (
        gate("load:10 push:step f:10 pop", "load:99 push:step f:10 pop", "--range", "step")[0] == 0
    )


def test_bisect_follows_the_whole_through_kernels_that_come_and_go():
    steps = ["f:100 g:50", "f:100 renamed:50", "f:130 renamed:50", "f:130 g:50"]
    flags = ["--json", "found.json", "--work-dir", "work"]
    ended = warpgauge("bisect", "--commands", *map(line, steps), *flags)
    assert ended.returncode == 0, ended.stderr
    (step,) = json.loads(Path("found.json").read_text())["steps"]
    assert (step["name"], [each["place"] for each in step["candidates"]]) == ("command", [3])
    assert step["causes"]


def test_the_report_of_a_recording_ranks_the_kernels():
    words = shlex.split(line("'a<b>:1' small:10:5:32 large:100:3"))
    assert warpgauge("record", "--out-dir", "results", "--", *words).returncode == 0
    assert warpgauge("report", "results", "--out", "page").returncode == 0
    page = Path("page/index.html").read_text()
    table = page[page.index('id="kernels"') :].partition("</table>")[0]
    cells = [re.findall(r"<td.*?>(.*?)</td>", row) for row in table.split("<tr>")[2:]]
    assert cells[:2] == [
        ["large", "85.5%", "300 µs", "3", "256", "32", "100%", "warps"],
        ["small", "14.2%", "50 µs", "5", "32", "32", "50%", "blocks"],
    ]
    assert cells[2][0] == "a&lt;b&gt;"


def test_equal_kernels_do_not_vouch_for_the_host():
    with traced_command(Command.parse(line("f:1")), [], 60, None) as driver:
        driver.measure(None)
        assert driver.trace(None) == []
        assert driver.trace({"command"})[0].run.configurations["command"].operations


def test_history_follows_the_whole_and_its_ranges():
    words = shlex.split(line("push:step f:10 pop"))
    assert warpgauge("record", "--processes=2", "--out-dir=results", "--", *words).returncode == 0
    (timeline,) = load_timelines(Path("results"))
    assert {each.name for each in timeline.series.values()} == {"command", "range/step"}


class TestStartingAhead:
    @pytest.fixture(autouse=True)
    def always(self, monkeypatch):
        monkeypatch.setattr(starting, "_WORTHWHILE_START_UP_S", -1)
        monkeypatch.setattr(starting, "_available_bytes", lambda: 2**50)
        monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8))

    def measure(self, steps, runs):
        with traced_command(Command.parse(line(steps)), [], 60, None) as driver:
            for _ in range(runs):
                driver.measure(None)
            return driver.starter.hindrance

    def test_runs_start_together_and_work_in_turn(self):
        assert not self.measure("'sh:printf s >>log' f:1 'sh:printf w >>log'", 3)
        assert Path("log").read_text() == "sw" + "ssss" + "ww"

    def test_it_can_be_turned_off(self, monkeypatch):
        monkeypatch.setenv(starting.SWITCH_VARIABLE, "0")
        self.measure("'sh:printf s >>log' f:1 'sh:printf w >>log'", 3)
        assert Path("log").read_text() == "swswsw"

    def test_runs_that_collide_at_their_end_start_one_at_a_time(self):
        assert "fails" in self.measure("'sh:touch scratch' f:1 'sh:rm scratch'", 5)

    def test_runs_that_collide_at_their_start_do_too(self):
        # Like a port, the lock is free again when its holder has ended.
        command = Command.parse(f"flock --nonblock port env {line('f:1')}")
        with traced_command(command, [], 60, None) as driver:
            assert all(driver.measure(None) for _ in range(3))
            assert "as far as the GPU" in driver.starter.hindrance

    def test_a_program_that_fails_once_has_failed(self):
        with pytest.raises(WarpgaugeError, match="exited with 1"):
            self.measure("f:1 'sh:echo >>log && test $(wc -l <log) != 3'", 5)

    def test_an_abandoned_run_does_not_go_on(self):
        with ExitStack() as stack:
            run = tracer.TracedRun(stack, Command.parse(line("f:1 'sh:touch worked'")), [], 60)
            assert run.waits_within(60)
            run._turn.close()  # As when the gate is killed.
            assert run._wait().status not in (0, -signal.SIGTERM)
        assert not Path("worked").exists()
