"""Measures the working tree, against a base commit if there is one, and writes the outputs."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from warpgauge import markdown, outputs
from warpgauge.builds.git import checked_out
from warpgauge.builds.recipes import AnyRecipe, build_base
from warpgauge.builds.tracing_library import tracing_library
from warpgauge.ci.job_folder import MEASURED_ALONE, REPORT_FOLDER, VERDICTS_FILE
from warpgauge.drivers.choosing import Driving
from warpgauge.drivers.command import Command
from warpgauge.drivers.kind import Kind
from warpgauge.errors import ExitCode
from warpgauge.formats.loading import load_results
from warpgauge.gate.alone import record
from warpgauge.judge.findings import Comparison, Options
from warpgauge.show.comment import render_comment
from warpgauge.show.report.writing import write_report
from warpgauge.show.verdict_file import verdict_document


@dataclass(frozen=True)
class Outcome:
    exit_code: ExitCode
    summary: str  # Markdown
    comparison: Comparison | None = None
    # Plain text, where there is no comparison.
    headline: str = ""


@dataclass(frozen=True)
class Job:
    recipe: AnyRecipe
    base_recipe: AnyRecipe
    driving: Driving
    options: Options
    # Makes the gate, and refuses the flags that only a job without one may have.
    make_gate: Callable[[], Callable[[Command, Command], Comparison]]
    out: Path

    def measure_in_place(self) -> Outcome:
        """Without a base commit, only a command of its own makes a baseline."""
        gate = self.make_gate() if self.base_recipe != self.recipe else None
        head = self.recipe.build_benchmark(Path(), "head")
        with self._tools_for(head):
            if gate is None:
                return self._alone(head, "")
            base = replace(self.base_recipe, command="").build_benchmark(Path(), "base")
            return publish_gate(gate(base, head), self.options, self.out)

    def measure_against(self, commit: str) -> Outcome:
        gate = self.make_gate()
        head = self.recipe.build_benchmark(Path(), "head")
        with checked_out(commit) as tree, self._tools_for(head):
            base = build_base(self.base_recipe, tree, self.driving, self.driving.kind_of(head))
            if base is None:
                return self._alone(head, f"The base, {commit[:12]}, has no benchmarks to run yet.")
            comparison = gate(base, head)
        comparison.notes.append(f"The base is {commit[:12]}.")
        return publish_gate(comparison, self.options, self.out)

    def _tools_for(self, head: Command) -> AbstractContextManager[None]:
        return tracing_library() if self.driving.kind_of(head) is Kind.COMMAND else nullcontext()

    def _alone(self, command: Command, note: str) -> Outcome:
        results = self.out / "candidate"
        status = record(command, self.driving, results, marks={MEASURED_ALONE: True}).exit_code
        report = write_report(load_results(results), self.out / REPORT_FOLDER, None, self.options)
        outcome = "Broken" if status else "Measured"
        summary = f"### warpgauge: {outcome}: {markdown.escape(report.headline.text)}\n\n{note}\n"
        return Outcome(status, summary, headline=f"{outcome}: {report.headline.text}")


def publish_gate(comparison: Comparison, options: Options, out: Path) -> Outcome:
    """Writes the verdict file and the report beside the two sides' results in `out`."""
    outputs.VERDICTS.write_json(out / VERDICTS_FILE, verdict_document(comparison))
    baseline, candidate = (load_results(out / side) for side in ("baseline", "candidate"))
    write_report(candidate, out / REPORT_FOLDER, baseline, options, problems=comparison.problems)
    return Outcome(comparison.exit_code, render_comment(comparison), comparison)
