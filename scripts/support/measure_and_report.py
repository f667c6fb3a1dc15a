"""What scripts/run does once the suite is built.

Usage: measure_and_report.py BINARY REPORTS_DIR [FLAG...]
"""

import os
import shlex
import signal
import sys
from dataclasses import replace
from pathlib import Path

from warpgauge import cli, outputs
from warpgauge.errors import ExitCode, WarpgaugeError
from warpgauge.explain.causes import explain
from warpgauge.formats.folders import result_files
from warpgauge.formats.loading import load_results
from warpgauge.formats.pooling import pool_runs
from warpgauge.formats.reading import read_runs
from warpgauge.judge.comparison import compare
from warpgauge.judge.findings import Options
from warpgauge.log import guard_standard_streams, run_aloud
from warpgauge.model.run import Group
from warpgauge.show.report.writing import write_report
from warpgauge.show.terminal import print_comparison
from warpgauge.show.verdict_file import verdict_document
from warpgauge.text import printable

MEASURE_NOTHING = {"-h", "--help", "--version", "--benchmark_list_tests"}
SELECT_A_PART = {"--benchmark_filter", "--shard", "--axis", "--no-heuristic"}


def say(message: str) -> None:
    print(f"warpgauge: {printable(message)}", file=sys.stderr)


def call(command: list[str]) -> int:
    """Ctrl-C reaches the binary too, which needs a moment to save what it has."""
    previous = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        status = run_aloud(command)
    finally:
        signal.signal(signal.SIGINT, previous)
    return status if status >= 0 else 128 - status


def has_results(directory: Path) -> bool:
    return directory.is_dir() and bool(result_files(directory))


def measured_in(latest: Path) -> list[Path]:
    """Folders in it, such as the scorecard's, and other files are not this script's."""
    return [path for path in sorted(latest.glob("*.json")) if outputs.RESULTS.owns(path)]


def clear_last_run(latest: Path, recorded: Path) -> None:
    earlier = [
        (path, purpose)
        for pattern, purpose in (
            ("*.json", outputs.RESULTS),
            ("*.json.previous", outputs.RESULTS),
            ("*.png", outputs.PLOT),
        )
        for path in latest.glob(pattern)
        if purpose.owns(path)
    ]
    if links := [path for path, _ in earlier if path.is_symlink()]:
        raise outputs.in_the_way(links[0], "a part of the last run")
    earlier += [
        (latest / "verdicts.json", outputs.VERDICTS),
        (latest / outputs.PAGE_FILE, outputs.REPORT_PAGE),
    ]
    outputs.clear(earlier, result_files(recorded))


def draw_recorded(recorded: Path, latest: Path) -> int:
    if not has_results(recorded):
        raise WarpgaugeError(f"there is no GPU, and {recorded} has no results", ExitCode.NO_GPU)
    say(f"nothing was measured, as there is no GPU; drawing the results recorded in {recorded}")
    return cli.main(["report", str(recorded), "--recorded", "--out", str(latest)])


def baseline_for(measured: list[Group], recorded: Path, latest: Path, part: bool) -> list[Group]:
    """The same GPU models' recorded results. For a `part` of the suite, that part of them."""
    stored = load_results(recorded) if has_results(recorded) else []
    by_gpu = {group.gpu_name: group for group in stored}
    baseline = []
    for group in measured:
        before = by_gpu.get(group.gpu_name)
        if before is None:
            file = group.runs[0].path
            how = f"cp {shlex.quote(str(file))} {shlex.quote(str(recorded))}/"
            if part:
                how = f"run the whole suite, then copy its file from {latest} to {recorded}"
            say(f"{group.label} has no baseline, so no verdicts. To record one: {how}")
        elif not part:
            baseline.append(before)
        elif shared := {
            name: each
            for name, each in before.configurations.items()
            if name in group.configurations
        }:
            baseline.append(replace(before, configurations=shared))
        else:
            say(f"the baseline of {group.label} has none of these configurations, so no verdicts")
    return baseline


def judge_and_draw(recorded: Path, latest: Path, part: bool) -> int:
    measured = pool_runs([run for path in measured_in(latest) for run in read_runs(path)])
    options = Options(expect_all_shards=not part)
    status = ExitCode.PASSED
    try:
        if baseline := baseline_for(measured, recorded, latest, part):
            comparison = explain(compare(baseline, measured, options))
            outputs.VERDICTS.write_json(latest / "verdicts.json", verdict_document(comparison))
            print_comparison(comparison)
            status = comparison.exit_code
    except WarpgaugeError as error:
        say(f"no verdicts: {error}")  # The measurements are still worth drawing.
        baseline, status = [], error.exit_code
    print(f"Report: {write_report(measured, latest, baseline or None, options).page}")
    return status


def run(binary: str, reports: Path, flags: list[str]) -> int:
    names = {flag.partition("=")[0] for flag in flags}
    if names & MEASURE_NOTHING:
        return call([binary, *flags])
    recorded, latest = reports / "baseline", reports / "latest"
    if "--out-dir" in names:
        raise WarpgaugeError(f"scripts/run writes to {latest}; for --out-dir, run {binary}")
    clear_last_run(latest, recorded)

    status = call([binary, "--out-dir", str(latest), *flags])
    if status == ExitCode.NO_GPU and not measured_in(latest):
        # With --devices the GPU that is absent is one that the user asked for.
        return status if "--devices" in names else draw_recorded(recorded, latest)
    if status not in (ExitCode.PASSED, ExitCode.BROKEN) or not measured_in(latest):
        return status
    part = bool(names & SELECT_A_PART or os.environ.get("BENCHMARK_FILTER"))
    return max(status, judge_and_draw(recorded, latest, part))


def main(binary: str, reports: str, *flags: str) -> int:
    guard_standard_streams()
    try:
        return run(binary, Path(reports), list(flags))
    except WarpgaugeError as error:
        say(str(error))
        return error.exit_code
    except OSError as error:
        say(str(error))
        return ExitCode.USAGE
    except KeyboardInterrupt:
        return ExitCode.INTERRUPTED


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
