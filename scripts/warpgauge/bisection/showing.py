"""A search's result, for the terminal."""

from collections.abc import Iterator
from dataclasses import replace

from warpgauge.bisection.lines import Version
from warpgauge.bisection.result import Outcome, Result, Span, Step
from warpgauge.judge.findings import Comparison
from warpgauge.show.terminal import print_comparison
from warpgauge.text import counted, format_change, printable, some_of

_MOST_CANDIDATES, _MOST_CAUSES = 10, 3


def print_result(result: Result, everything: bool) -> None:
    """The gates that bear it out, and then the answer."""
    gates = [(each.before, each.after, each.gate) for each in result.steps]
    for before, after, gate in gates or [(result.good, result.bad, result.ends)]:
        print(f"The gate of {after.label} against {before.label}:")
        print_comparison(_without_command(gate), everything)
        print()
    print("\n".join(map(printable, _answer(result))))


def _without_command(gate: Comparison) -> Comparison:
    """One for measuring again would not work outside the search's own trees."""
    return replace(gate, gate_command=lambda chosen: [])


def _answer(result: Result) -> Iterator[str]:
    if result.skipped:
        names = some_of([each.label for each in result.skipped])
        yield f"Stepped over {names}, which could not be built or measured."
    if result.outcome is Outcome.NO_REGRESSION:
        yield f"Nothing to find: no regression from {result.good.label} to {result.bad.label}."
    if len(result.steps) > 1:
        yield f"There are {len(result.steps)} steps."
    for step in result.steps:
        yield from _step(step)
    for span in result.spans:
        yield (
            f"No single step was confirmed for {_change(span)}. It builds up over the "
            f"{counted(len(span.candidates), 'candidate')} after {span.before.label}, up to "
            f"{span.after.label}. A lower --threshold or a larger --budget finds smaller steps."
        )
    told = {each.subject for each in result.spans}
    rests = [f"{format_change(c)} in {s}" for s, c in result.unexplained.items() if s not in told]
    if rests:
        yield f"No step that was found accounts for {some_of(rests)}."


def _step(step: Step) -> Iterator[str]:
    if len(step.candidates) == 1:
        yield f"{'Culprit' if step.change > 0 else 'Faster again'}: {_titled(step.after)}"
    else:
        yield (
            f"{'The culprit is' if step.change > 0 else 'Faster again at'} one of these "
            f"{len(step.candidates)}, of which only the last could be measured:"
        )
        if (hidden := len(step.candidates) - _MOST_CANDIDATES) > 0:
            yield f"  {hidden:,} earlier ones, and"
        yield from (f"  {_titled(each)}" for each in step.candidates[-_MOST_CANDIDATES:])
    yield f"  {_change(step)}, against {step.before.label}"
    if step.merged_by:
        yield f"  merged by {_titled(step.merged_by)}"
    if step.causes:
        yield f"  why: {'; '.join(step.causes[:_MOST_CAUSES])}"


def _change(span: Span) -> str:
    return f"{format_change(span.change)} in {span.subject}"


def _titled(version: Version) -> str:
    return f"{version.label} {version.title}"
