"""Measures the working tree, against a base commit if there is one, and writes the outputs."""

import json
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from warpgauge import markdown, outputs
from warpgauge.builds.git import checked_out
from warpgauge.builds.recipes import AnyRecipe, build_base
from warpgauge.ci.job_folder import MEASURED_ALONE, REPORT_FOLDER, VERDICTS_FILE
from warpgauge.drivers.command import Command
from warpgauge.errors import ExitCode, WarpgaugeError
from warpgauge.formats.folders import result_files
from warpgauge.formats.loading import load_results
from warpgauge.formats.reading import read_document
from warpgauge.judge.findings import Comparison, Options
from warpgauge.log import run_aloud
from warpgauge.show.comment import render_comment
from warpgauge.show.report.writing import write_report
from warpgauge.show.verdict_file import verdict_document


@dataclass(frozen=True)
class Outcome:
    exit_code: ExitCode
    summary: str  # Markdown
    comparison: Comparison | None = None


@dataclass(frozen=True)
class Job:
    recipe: AnyRecipe
    base_recipe: AnyRecipe
    flags: Sequence[str]
    options: Options
    # Makes the gate, and refuses the flags that only a job without one may have.
    make_gate: Callable[[], Callable[[Command, Command], Comparison]]
    out: Path

    def measure_in_place(self) -> Outcome:
        """Without a base commit, only a command of its own makes a baseline."""
        gate = self.make_gate() if self.base_recipe != self.recipe else None
        head = self.recipe.build_benchmark(Path(), "head")
        if gate is None:
            return self._alone(head, "")
        base = replace(self.base_recipe, command="").build_benchmark(Path(), "base")
        return self._publish(gate(base, head))

    def measure_against(self, commit: str) -> Outcome:
        gate = self.make_gate()
        head = self.recipe.build_benchmark(Path(), "head")
        with checked_out(commit) as tree:
            base = build_base(self.base_recipe, tree, self.flags)
            if base is None:
                return self._alone(head, f"The base, {commit[:12]}, has no benchmarks to run yet.")
            comparison = gate(base, head)
        comparison.notes.append(f"The base is {commit[:12]}.")
        return self._publish(comparison)

    def _publish(self, comparison: Comparison) -> Outcome:
        outputs.VERDICTS.write_json(self.out / VERDICTS_FILE, verdict_document(comparison))
        baseline, candidate = (load_results(self.out / side) for side in ("baseline", "candidate"))
        write_report(candidate, self.out / REPORT_FOLDER, baseline, self.options)
        return Outcome(comparison.exit_code, render_comment(comparison), comparison)

    def _alone(self, command: Command, note: str) -> Outcome:
        results = self.out / "candidate"
        status = _measure_into(results, command, self.flags)
        if status in (ExitCode.USAGE, ExitCode.NO_GPU):
            cause = "found no usable GPU" if status == ExitCode.NO_GPU else "refused its flags"
            raise WarpgaugeError(f"{self.recipe.name} {cause}", ExitCode(status))
        if not results.is_dir() or not result_files(results):
            raise WarpgaugeError(f"{self.recipe.name} measured nothing", ExitCode.BROKEN)
        report = write_report(load_results(results), self.out / REPORT_FOLDER, None, self.options)
        outcome = "Broken" if status else "Measured"
        summary = f"### warpgauge: {outcome}: {markdown.escape(report.headline.text)}\n\n{note}\n"
        return Outcome(ExitCode.BROKEN if status else ExitCode.PASSED, summary)


def _measure_into(results: Path, command: Command, flags: Sequence[str]) -> int:
    """The program writes elsewhere first, since even a killed job publishes `results`."""
    with tempfile.TemporaryDirectory(prefix="warpgauge-") as scratch:
        status = run_aloud([*command.words, *flags, "--out-dir", scratch], None, command.settings)
        for file in result_files(Path(scratch)):
            document = command.settings.hidden_in_results(read_document(file))
            document.setdefault("context", {})[MEASURED_ALONE] = True
            outputs.RESULTS.write(results / file.name, json.dumps(document, indent=2) + "\n")
    return status
