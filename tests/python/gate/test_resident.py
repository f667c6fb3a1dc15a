"""A gate on programs that stay alive between its rounds. Their times are made up."""

import shlex
from contextlib import suppress
from pathlib import Path

import pytest
from programs import program

import gated_program
from gated import TIMES, kept
from judged import judge
from warpgauge.drivers.command import Command
from warpgauge.drivers.flags import BinaryFlags
from warpgauge.drivers.harness_pairs import harness_pairs

pytestmark = pytest.mark.usefixtures("without_ncu")


def wrapped(tmp_path, line):
    """A script that notes each start, and runs `line` with the runner's command in it."""
    command = gated_program.command(tmp_path / "ran", TIMES)
    path = tmp_path / "bench.sh"
    path.write_text(f'#!/bin/sh\necho "$@" >>{tmp_path}/starts\n{line.format(command)}\n')
    path.chmod(0o755)
    return path


def gate(tmp_path, old, new, *flags):
    return judge(
        tmp_path, "gate", old, new, "--as=warpgauge", "--out-dir", tmp_path / "kept", *flags
    )


def children_of(pid):
    found = []
    for status in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError):
            found += [int(status.parent.name)] * (f"\nPPid:\t{pid}\n" in status.read_text())
    return found


def test_a_program_starts_once_and_each_round_has_a_process_of_its_own(tmp_path):
    path = wrapped(tmp_path, 'exec env {} "$@"')
    result = gate(tmp_path, path, path, "--", "--cache", "hot")
    assert (result.code, result.verdicts) == (0, ["same"] * 3)
    starts = (tmp_path / "starts").read_text().splitlines()
    assert starts == ["--benchmark_list_tests --cache hot"] * 2
    rows = [row for row in kept(tmp_path, "candidate")["benchmarks"] if "process_id" in row]
    assert len({row["process_id"] for row in rows}) == 5
    assert {row["cache"] for row in rows} == {"hot"}


def test_a_launcher_that_holds_a_lock_gets_it_for_each_run(tmp_path):
    path = wrapped(tmp_path, f'exec flock {tmp_path}/lock env {{}} "$@"')
    assert gate(tmp_path, path, path).code == 0
    assert (tmp_path / "starts").read_text().count("--out-dir") == 10


def test_plain_benchmarks_outlast_many_requests(tmp_path):
    times = TIMES | {"plain/1": 9.0}
    old = gated_program.command(tmp_path / "ran", times)
    result = gate(tmp_path, old, gated_program.command(tmp_path / "ran", times | {"plain/1": 12.0}))
    assert (result.code, result.verdicts) == (1, ["regression", "same", "same", "same"])
    assert result.worst["processes"] == [5, 5]


def test_a_worker_that_crashes_fails_only_its_row(tmp_path):
    bench = program("tests/scripted_bench")
    chosen = "--benchmark_filter=^fault/kind:(before|crash|after)"
    result = gate(tmp_path, bench, bench, "--", chosen)
    assert result.verdicts.count("same") == 2
    assert "crashed" in str(result.document["verdicts"])


def test_the_next_worker_is_there_before_it_is_asked_for_and_ends_with_the_gate(tmp_path):
    command = Command.of_words(shlex.split(gated_program.command(tmp_path / "ran", TIMES)))
    with harness_pairs(command, command, [BinaryFlags()], 60) as (drivers,):
        supervisor = drivers.candidate.program.resident.process.pid
        drivers.candidate.measure(None)
        (first,) = children_of(supervisor)
        drivers.candidate.measure(None)
        (second,) = children_of(supervisor)
    assert first != second
    assert not any(Path(f"/proc/{each}").exists() for each in (supervisor, first, second))
