"""What a comparison takes and what it concludes. Changes are fractions: 0.02 is 2% slower."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum

from warpgauge.errors import ExitCode
from warpgauge.judge.accepted import AcceptedCost
from warpgauge.judge.thresholds import Thresholds
from warpgauge.model.cause import Cause
from warpgauge.model.configuration import Configuration
from warpgauge.model.metric import Metric


class Verdict(Enum):
    """Declared worst first."""

    FAILED = "failed"
    MISSING = "missing"
    REGRESSION = "regression"
    INCONCLUSIVE = "inconclusive"
    IMPROVEMENT = "improvement"
    NEW = "new"
    GONE = "gone"
    SAME = "same"


class Reason(Enum):
    """Why a verdict was given. Its name, in lower case, is in the verdict file."""

    ERROR = Verdict.FAILED, "it reports an error"
    WRONG_OUTPUT = Verdict.FAILED, "wrong output"
    OUTPUT_CHANGED = Verdict.FAILED, "its output is not the baseline's"
    SKIPPED = Verdict.FAILED, "no longer runs"
    NO_WORK = Verdict.FAILED, "seems to do no work"
    ONLY_BASELINE = Verdict.MISSING, "only in the baseline"
    CHECK_LOST = Verdict.MISSING, "its check was removed or weakened"
    SLOWER = Verdict.REGRESSION, "slower beyond noise"
    ALWAYS_SLOWER = Verdict.REGRESSION, "far slower in every process"
    BLOCKS_HOST = Verdict.REGRESSION, "now blocks the host"
    COSTS_MORE = Verdict.REGRESSION, "costs more"
    READS_SLOWER = Verdict.INCONCLUSIVE, "reads slower, but may be noise"
    NOISY = Verdict.INCONCLUSIVE, "noise could hide a slowdown"
    BASELINE_CONTENDED = Verdict.INCONCLUSIVE, "the baseline shared its card"
    BASELINE_BLOCKED_HOST = Verdict.INCONCLUSIVE, "the baseline includes the host's delays"
    NEW_IN_TIMED_LOOP = Verdict.INCONCLUSIVE, "a new kernel, in work that repeats for a set time"
    FASTER = Verdict.IMPROVEMENT, "faster beyond noise"
    ALWAYS_FASTER = Verdict.IMPROVEMENT, "far faster in every process"
    ONLY_CANDIDATE = Verdict.NEW, "only in the candidate"
    BASELINE_FAILED = Verdict.NEW, "the baseline failed"
    ACCEPTED = Verdict.SAME, "an accepted cost"
    NO_LONGER_PART = Verdict.GONE, "only the baseline ran it"
    WITHIN_THRESHOLD = Verdict.SAME, "within the threshold"

    def __init__(self, verdict: Verdict, words: str) -> None:
        self.verdict, self.words = verdict, words


class Evidence(Enum):
    SAME_CARD = "same_card"
    OTHER_CARD = "other_card"
    SINGLE_PROCESS = "single_process"


class Allowance(Enum):
    """A known offset between the sides, which is no change in the kernel."""

    # One side used timing method 1, and the threshold covers its bias.
    METHOD = "method"
    # Two builds used timing method 1. The threshold covers their bias, or was left as it is.
    PLACEMENT = "placement"
    PLACEMENT_IGNORED = "placement_ignored"
    TIMER = "timer"


class FindingKind(Enum):
    # The baseline's configuration against the candidate's. These two decide the exit code.
    SHIPPED = "shipped"
    BEST = "best"
    # Two configurations of the candidate: its best against another. These two are advice.
    BEST_MOVED = "best_moved"
    SHIPPED_BEHIND = "shipped_behind"


@dataclass(frozen=True)
class Options:
    thresholds: Thresholds = field(default_factory=Thresholds)
    allow_missing: bool = False
    any_gpu: bool = False
    shipped_only: bool = False
    fail_on_inconclusive: bool = False
    require_all_gpus: bool = False
    # A gate that was asked to run one shard has not lost the others.
    expect_all_shards: bool = True


@dataclass(slots=True)
class Judgement:
    """A second value against a first. Fractions are None below the timer's resolution."""

    reason: Reason
    metric: Metric
    evidence: Evidence
    threshold: float
    # In the metric's unit.
    baseline: float
    candidate: float
    processes: tuple[int, int]
    # Less what the cards are known to differ by.
    change: float | None = None
    # The uncorrected 90% interval; None with a single process on a side.
    low: float | None = None
    high: float | None = None
    # The smallest slowdown that this much data flags four times in five.
    detectable: float | None = None
    outliers: int = 0
    # More processes are very unlikely to change the verdict.
    settled: bool = False
    remark: str = ""
    allowances: tuple[Allowance, ...] = ()
    # What the threshold includes.
    accepted: tuple[AcceptedCost, ...] = ()
    # Those of the costs that moved by more than their tolerance.
    costs: "list[Judgement]" = field(default_factory=list)
    # That of another metric, where it made the verdict worse than the time did.
    overruled_by: "Judgement | None" = None

    @property
    def verdict(self) -> Verdict:
        return self.reason.verdict

    @property
    def deciding(self) -> "Judgement":
        return self.overruled_by or self

    @property
    def shown(self) -> "Judgement":
        """Whose figures a row gives. Another time is told of beside the typical one."""
        return self.deciding if self.deciding.metric.is_cost else self

    @property
    def difference(self) -> float:
        return self.candidate - self.baseline

    def add_remark(self, text: str) -> None:
        self.remark = "; ".join(filter(None, [self.remark, text]))


@dataclass(slots=True)
class ConfigurationVerdict:
    name: str
    gpu: str | None
    reason: Reason
    baseline: Configuration | None
    candidate: Configuration | None
    judgement: Judgement | None = None
    message: str = ""
    # Whether it counts towards the exit code.
    gated: bool = True
    # Empty until explain/ has looked for them.
    causes: list[Cause] = field(default_factory=list)
    # Its outputs that have no reference were held against the baseline's.
    outputs_compared: bool = False

    @property
    def verdict(self) -> Verdict:
        return self.reason.verdict

    @property
    def sides(self) -> tuple[Configuration | None, Configuration | None]:
        return self.baseline, self.candidate

    @property
    def warnings(self) -> list[str]:
        """What the candidate's program says of it, whatever the verdict."""
        if not self.candidate:
            return []
        is_unchecked = self.candidate.measured and self.candidate.check.verified is False
        how = "only compared with the baseline's" if self.outputs_compared else "not checked"
        return [f"its output is {how}"] * is_unchecked + [*self.candidate.warnings]


@dataclass(slots=True)
class CurveFinding:
    """A statement about one workload. `judgement` is that of `subject` against `reference`."""

    kind: FindingKind
    workload: str
    gpu: str | None
    reason: Reason
    reference: Configuration
    subject: Configuration
    judgement: Judgement | None
    message: str
    causes: list[Cause] = field(default_factory=list)

    @property
    def verdict(self) -> Verdict:
        return self.reason.verdict

    @property
    def sides(self) -> tuple[Configuration, Configuration]:
        return self.reference, self.subject

    @property
    def gated(self) -> bool:
        return self.kind in (FindingKind.SHIPPED, FindingKind.BEST)


Finding = ConfigurationVerdict | CurveFinding


@dataclass
class Comparison:
    options: Options
    # Both worst first.
    verdicts: list[ConfigurationVerdict] = field(default_factory=list)
    curves: list[CurveFinding] = field(default_factory=list)
    # What makes the comparison broken whatever the verdicts, such as a lost shard.
    problems: list[str] = field(default_factory=list)
    # What was not compared, in words for the headline.
    caveats: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # The GPUs that only the baseline has.
    absent_gpus: list[str] = field(default_factory=list)
    # The words that repeat the gate that made this comparison, for some configurations.
    gate_command: Callable[[Sequence[Configuration]], list[str]] | None = None

    @property
    def findings(self) -> list[Finding]:
        return [*self.verdicts, *self.curves]

    @property
    def changes(self) -> list[tuple[Finding, Configuration, Configuration]]:
        """The findings whose time may differ between the sides, each with its two sides."""
        across: list[Finding] = [*self.verdicts, *(each for each in self.curves if each.gated)]
        return [
            (each, before, after)
            for each in across
            if each.judgement and each.verdict is not Verdict.SAME
            if not each.judgement.deciding.metric.is_cost
            for before, after in [each.sides]
            if before and after
        ]

    @property
    def counts(self) -> dict[Verdict, int]:
        """Configurations per verdict, worst first, without the zeros."""
        counts = Counter(each.verdict for each in self.verdicts)
        return {verdict: counts[verdict] for verdict in Verdict if counts[verdict]}

    @property
    def gated_verdicts(self) -> set[Verdict]:
        """The verdicts among what counts towards the exit code."""
        return {each.verdict for each in self.findings if each.gated}

    @property
    def reads_slower(self) -> bool:
        """Whether something that counts takes more time than before, without proof of harm."""
        reasons = Reason.READS_SLOWER, Reason.NEW_IN_TIMED_LOOP
        return any(each.gated and each.reason in reasons for each in self.findings)

    def fails_on(self, finding: Finding) -> bool:
        if finding.verdict is Verdict.INCONCLUSIVE:
            return finding.gated and self.options.fail_on_inconclusive
        failing = Verdict.FAILED, Verdict.MISSING, Verdict.REGRESSION
        return finding.gated and finding.verdict in failing

    @property
    def exit_code(self) -> ExitCode:
        gated = self.gated_verdicts
        if self.problems or gated & {Verdict.FAILED, Verdict.MISSING}:
            return ExitCode.BROKEN
        undecided = self.options.fail_on_inconclusive and Verdict.INCONCLUSIVE in gated
        if Verdict.REGRESSION in gated or undecided:
            return ExitCode.REGRESSION
        return ExitCode.PASSED
