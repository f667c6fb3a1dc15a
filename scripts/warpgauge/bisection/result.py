"""What a search concludes. Changes are fractions: 0.02 is 2% slower."""

from dataclasses import dataclass, field
from enum import Enum

from warpgauge.bisection.lines import Version
from warpgauge.errors import ExitCode
from warpgauge.judge.findings import Comparison


class Outcome(Enum):
    """Its name, in lower case, is in the JSON."""

    CULPRIT = "one version"
    RANGE = "versions that cannot be told apart"
    NO_STEP = "a slowdown, but no step"
    NO_REGRESSION = "no slowdown"


@dataclass(frozen=True)
class Span:
    """The time of `subject` changed in one of the `candidates`."""

    subject: str
    before: Version
    # The last of them was measured.
    candidates: list[Version]
    change: float

    @property
    def after(self) -> Version:
        return self.candidates[-1]


@dataclass(frozen=True)
class Step(Span):
    # Of `after` against `before`.
    gate: Comparison
    causes: list[str]
    # The commit that brought its branch in.
    merged_by: Version | None = None


@dataclass
class Result:
    good: Version
    bad: Version
    # The gate of the two ends.
    ends: Comparison
    # Those of the worst regression first, and oldest first.
    steps: list[Step] = field(default_factory=list)
    # The slowdowns that were searched, and have no step.
    spans: list[Span] = field(default_factory=list)
    # By subject, the slowdown that no step accounts for.
    unexplained: dict[str, float] = field(default_factory=dict)
    # With the reason.
    skipped: dict[Version, str] = field(default_factory=dict)

    @property
    def worst(self) -> Step | None:
        slowdowns = (each for each in self.steps if each.change > 0)
        return max(slowdowns, key=lambda each: each.change, default=None)

    @property
    def culprit(self) -> Version | None:
        return self.worst.after if self.worst and len(self.worst.candidates) == 1 else None

    @property
    def outcome(self) -> Outcome:
        if self.worst:
            return Outcome.CULPRIT if self.culprit else Outcome.RANGE
        return Outcome.NO_STEP if self.unexplained else Outcome.NO_REGRESSION

    @property
    def exit_code(self) -> ExitCode:
        if self.worst:
            return ExitCode.PASSED
        return ExitCode.REGRESSION if self.unexplained else ExitCode.BROKEN
