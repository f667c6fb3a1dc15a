"""What a comparison takes and what it concludes. Changes are fractions: 0.02 is 2% slower."""

from collections import Counter
from dataclasses import dataclass, field
from enum import Enum

from warpgauge.errors import ExitCode
from warpgauge.judge.thresholds import Thresholds
from warpgauge.model.cause import Cause as Cause
from warpgauge.model.configuration import Configuration
from warpgauge.model.run import Run


class Verdict(Enum):
    """Declared worst first."""

    FAILED = "failed"
    MISSING = "missing"
    REGRESSION = "regression"
    INCONCLUSIVE = "inconclusive"
    IMPROVEMENT = "improvement"
    NEW = "new"
    SAME = "same"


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
    """A second time against a first. Fractions are None below the timer's resolution."""

    verdict: Verdict
    evidence: Evidence
    threshold: float
    baseline_us: float
    candidate_us: float
    processes: tuple[int, int]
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
    # The judgement of the mean times, where it made the verdict worse than the typical times did.
    means: "Judgement | None" = None

    @property
    def difference_us(self) -> float:
        return self.candidate_us - self.baseline_us


@dataclass(slots=True)
class ConfigurationVerdict:
    name: str
    gpu: str | None
    verdict: Verdict
    baseline: Configuration | None
    candidate: Configuration | None
    judgement: Judgement | None = None
    message: str = ""
    causes: list[Cause] = field(default_factory=list)
    # Whether it counts towards the exit code.
    gated: bool = True

    @property
    def change(self) -> float | None:
        return self.judgement.change if self.judgement else None

    @property
    def low(self) -> float | None:
        return self.judgement.low if self.judgement else None

    @property
    def high(self) -> float | None:
        return self.judgement.high if self.judgement else None


@dataclass(slots=True)
class CurveFinding:
    """A statement about one workload. `judgement` is that of `subject` against `reference`."""

    kind: FindingKind
    workload: str
    gpu: str | None
    verdict: Verdict
    reference: Configuration
    subject: Configuration
    judgement: Judgement | None
    message: str
    causes: list[Cause] = field(default_factory=list)

    @property
    def gated(self) -> bool:
        return self.kind in (FindingKind.SHIPPED, FindingKind.BEST)


Finding = ConfigurationVerdict | CurveFinding


@dataclass
class Comparison:
    options: Options
    # Both worst first.
    verdicts: list[ConfigurationVerdict]
    curves: list[CurveFinding]
    # What makes the comparison broken whatever the verdicts, such as a lost shard.
    problems: list[str]
    notes: list[str]
    # The GPUs that only the baseline has.
    absent_gpus: list[str] = field(default_factory=list)
    # (GPU, run name) -> the candidate's first run of it.
    candidate_runs: dict[tuple[str | None, ...], Run] = field(default_factory=dict)
    # The words that repeat the gate that made this comparison, up to its filter.
    gate_command: list[str] = field(default_factory=list)

    @property
    def counts(self) -> dict[Verdict, int]:
        """Configurations per verdict, worst first, without the zeros."""
        counts = Counter(each.verdict for each in self.verdicts)
        return {verdict: counts[verdict] for verdict in Verdict if counts[verdict]}

    @property
    def gated_verdicts(self) -> set[Verdict]:
        """The verdicts among what counts towards the exit code."""
        findings: list[Finding] = [*self.verdicts, *self.curves]
        return {each.verdict for each in findings if each.gated}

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
