"""The folder that `ci-measure` fills, and which of its files an earlier job left there."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from warpgauge import outputs
from warpgauge.ci.comment import SUMMARY_FILE
from warpgauge.gate.kept_files import SIDES
from warpgauge.outputs import Purpose

VERDICTS_FILE = "verdicts.json"
REPORT_FOLDER = "report"
# In the context of results that a job measured without a baseline, which no gate has marked.
MEASURED_ALONE = "ci_measure"


def clear_job_folder(out: Path, others: outputs.Outputs, inputs: outputs.Inputs) -> None:
    """A runner that is kept between jobs still has the last one's. Removes all or nothing.

    The three folders are read and published whole, so any other file in them is refused.
    """
    named = [(out / SUMMARY_FILE, outputs.COMMENT), (out / VERDICTS_FILE, outputs.VERDICTS)]
    named += [(path, purpose) for path, purpose in others if path]
    taken = {path.resolve() for path, _ in named}
    found = [(path, purpose) for path, purpose in _contents(out) if path.resolve() not in taken]
    for path, purpose in found:
        if path.is_symlink() or not purpose.owns(path):
            raise outputs.in_the_way(path, "the output of an earlier ci-measure")
    outputs.clear(named + found, inputs)
    for name in (*SIDES, REPORT_FOLDER):
        with suppress(OSError):
            (out / name).rmdir()


def _contents(out: Path) -> Iterator[tuple[Path, Purpose]]:
    summary, page = out / SUMMARY_FILE, out / REPORT_FOLDER / outputs.PAGE_FILE
    had_job = outputs.COMMENT.owns(summary)
    # Earlier releases left no mark in such results.
    was_alone = (
        had_job
        and outputs.starting(rb"### warpgauge: (Measured|Broken): ")(summary)
        and outputs.REPORT_PAGE.owns(page)
        and not (out / VERDICTS_FILE).exists()
    )

    def is_jobs(path: Path) -> bool:
        return (
            (had_job and outputs.GATE_RESULTS.owns(path))
            or outputs.json_with(MEASURED_ALONE, within="context")(path)
            or (was_alone and path.parent.name == SIDES[1] and outputs.RESULTS.owns(path))
        )

    results = Purpose("a job's results", is_jobs)
    for side in SIDES:
        yield from ((path, results) for path in sorted((out / side).glob("[!.]*")))
    for path in sorted(page.parent.glob("[!.]*")):
        yield path, outputs.REPORT_PAGE if path == page else outputs.PLOT
