"""Takes a search from the gate of its two ends to its result, on real builds and gates."""

import math
import sys
from collections import Counter
from dataclasses import replace

from warpgauge.bisection.gates import Gates, regressions
from warpgauge.bisection.lines import Line, Version
from warpgauge.bisection.readings import Journal, Readings, readings_of, subject_of
from warpgauge.bisection.result import Result, Span, Step
from warpgauge.bisection.search import Gap, Reading, search
from warpgauge.errors import ExitCode, WarpgaugeError
from warpgauge.judge.findings import Comparison
from warpgauge.model.cause import listed
from warpgauge.text import counted, format_change, printable

# Configurations may have regressed at different commits, and each search costs its own builds.
_MOST_SEARCHES = 3
# In standard errors: less of a slowdown than this, left over by its steps, may be noise.
_NOTABLE_REST = 3


def investigate(line: Line, gates: Gates, journal: Journal) -> Result:
    good, bad = line.versions[0], line.versions[-1]
    _say(f"gating {bad.label} against {good.label}")
    programs, name = (line.program(good), line.program(bad)), _name(good, bad)
    ends, is_narrowed = gates.run_and_narrow(*programs, f"{name}-whole")
    result = Result(good, bad, ends)
    whole = readings_of(ends)
    regressed = {subject: whole[subject] for subject in map(subject_of, regressions(ends))}
    totals = regressed
    if is_narrowed:
        _say("measuring again what regressed, and from now on nothing else")
        result.ends = gates.run(*programs, name, explains=False)
        totals = _slowdowns(result.ends, regressed)
        # Within a folder of programs, a name begins with its program's.
        result.unexplained = {
            subject: math.expm1(reading.change)
            for subject, reading in regressed.items()
            if not any(f"/{subject}".endswith(f"/{each}") for each in readings_of(result.ends))
        }
    _Investigation(line, gates, journal, result).follow(totals)
    journal.discard()
    return result


def _slowdowns(comparison: Comparison, known: Readings) -> Readings:
    """What is known to have regressed needs no second proof."""
    proven = set(map(subject_of, regressions(comparison)))
    return {
        subject: reading
        for subject, reading in readings_of(comparison).items()
        if subject in proven or (subject in known and reading.change >= reading.threshold)
    }


class _Investigation:
    def __init__(self, line: Line, gates: Gates, journal: Journal, result: Result) -> None:
        self._line, self._gates, self._result = line, gates, result
        self.journal = journal

    def follow(self, totals: Readings) -> None:
        """Searches for the clearest slowdown, and then for any that its steps mostly leave."""
        result, searches = self._result, 0
        for subject in sorted(
            totals, key=lambda each: 2 * totals[each].error - totals[each].change
        ):
            total = totals[subject]
            if searches < _MOST_SEARCHES and self._rest(subject, total).change > total.change / 2:
                searches += 1
                steps, span = self._search(self._line.versions, subject, total)
                known = {each.after for each in result.steps}
                result.steps += [each for each in steps if each.after not in known]
                result.spans += [] if any(each.change > 0 for each in steps) else [span]
        for subject, total in totals.items():
            rest = self._rest(subject, total)
            if rest == total or rest.change >= max(rest.threshold, _NOTABLE_REST * rest.error):
                result.unexplained[subject] = math.expm1(rest.change)

    def gate(self, before: Version, after: Version, explains: bool) -> Comparison | None:
        """None if one of them cannot be built or measured."""
        try:
            programs = self._line.program(before), self._line.program(after)
            return self._gates.run(*programs, _name(before, after), explains)
        except WarpgaugeError as error:
            if error.exit_code is ExitCode.NO_GPU:
                raise
            self.skip(after, str(error))
            return None

    def skip(self, version: Version, reason: str) -> None:
        self._result.skipped[version] = reason
        _say(f"stepping over {version.label}: {reason}")

    def _rest(self, subject: str, total: Reading) -> Reading:
        """What the steps so far leave of a slowdown."""
        for step in self._result.steps:
            if part := readings_of(step.gate).get(subject):
                error = math.hypot(total.error, part.error)
                total = total._replace(change=total.change - part.change, error=error)
        return total

    def _search(
        self, versions: list[Version], subject: str, total: Reading
    ) -> tuple[list[Step], Span]:
        change = math.expm1(total.change)
        among = counted(len(versions) - 1, "candidate")
        _say(f"searching {among} for {format_change(change)} in {subject}")
        measured = _Measured(self, versions, subject)
        found = search(len(versions), total, measured)
        steps = [each for gap in found.steps for each in self._within_merge(measured.step(gap))]
        first, last = found.span
        return steps, Span(subject, versions[first], versions[first + 1 : last + 1], change)

    def _within_merge(self, step: Step) -> list[Step]:
        """The steps on the branch that it merges. If that has none, it is the merge itself."""
        is_culprit = step.change > 0 and len(step.candidates) == 1
        branch = self._line.merged_by(step.before, step.after) if is_culprit else []
        if not branch:
            return [step]
        _say(f"{step.after.label} is a merge: gating its branch")
        ends = self.gate(branch[0], branch[-1], explains=False)
        total = readings_of(ends).get(step.subject) if ends else None
        if not (total and total.is_proven and math.expm1(total.change) > step.change / 2):
            return [step]
        steps, _ = self._search(branch, step.subject, total)
        if not any(each.change > 0 for each in steps):
            return [step]
        return [replace(each, merged_by=step.after) for each in steps]


class _Measured:
    """The versions of one search, which takes the journal's readings before it makes any."""

    def __init__(
        self, investigation: _Investigation, versions: list[Version], subject: str
    ) -> None:
        self._investigation, self._versions, self._subject = investigation, versions, subject
        self._taken: Counter[int] = Counter()
        self._confirming: dict[Gap, Comparison] = {}

    def level(self, version: int) -> Reading | None:
        first, measured = self._versions[0], self._versions[version]
        journal, pair = self._investigation.journal, _name(first, measured)
        if len(journal.readings(pair, self._subject)) == self._taken[version]:
            if not (comparison := self._gate(first, measured, explains=False)):
                return None
            journal.add(pair, readings_of(comparison))
        reading = journal.readings(pair, self._subject)[self._taken[version]]
        self._taken[version] += 1
        _report(reading, first, measured)
        return reading

    def confirm(self, before: int, after: int) -> Reading | None:
        pair = self._versions[before], self._versions[after]
        if not (comparison := self._gate(*pair, explains=True)):
            return None
        self._confirming[Gap(before, after)] = comparison
        reading = readings_of(comparison)[self._subject]
        _report(reading, *pair)
        return reading

    def step(self, gap: Gap) -> Step:
        gate = self._confirming[gap]
        finding = next(each for each in gate.findings if subject_of(each) == self._subject)
        return Step(
            self._subject,
            self._versions[gap.before],
            self._versions[gap.before + 1 : gap.after + 1],
            math.expm1(readings_of(gate)[self._subject].change),
            gate,
            listed(finding.causes),
        )

    def _gate(self, before: Version, after: Version, explains: bool) -> Comparison | None:
        comparison = self._investigation.gate(before, after, explains)
        if comparison and self._subject not in readings_of(comparison):
            self._investigation.skip(after, f"it gives no time for {self._subject}")
            return None
        return comparison


def _name(before: Version, after: Version) -> str:
    return f"{before.label}-{after.label}".replace(" ", "")


def _report(reading: Reading, before: Version, after: Version) -> None:
    _say(f"{after.label} is {format_change(math.expm1(reading.change))} against {before.label}")


def _say(text: str) -> None:
    print(printable(f"bisect: {text}"), file=sys.stderr)
