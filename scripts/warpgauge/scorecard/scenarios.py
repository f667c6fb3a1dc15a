"""The gates that the scorecard runs, and what it keeps of each."""

from dataclasses import dataclass
from pathlib import Path

# Percent of extra work in each of the scorecard's binaries.
EXTRA_WORK = (0, 1, 2, 10)
REFERENCE_BENCHMARKS = ("vector_add", "reduce_sum", "saxpy")
REFERENCE_FILTER = f"--benchmark_filter=^({'|'.join(REFERENCE_BENCHMARKS)})/"
LONG_KERNEL_US = 30.0
SHORT_KERNEL_US = 2.0
# A kernel that spins for 30 µs may read a little less, and still belongs to its class.
_CLASS_TOLERANCE_US = 0.2


@dataclass(frozen=True)
class Scenario:
    """Unchanged code runs the reference sweep; slowed code runs the spinning kernels as well."""

    extra_percent: int
    # None for the gate's default.
    threshold_percent: float | None = None
    # Only one long kernel is slowed. No binary does that, so it exists in resampling alone.
    alone: bool = False


@dataclass
class Trial:
    scenario: Scenario
    exit_code: int
    seconds: float
    # (run name, baseline time in µs, verdict) of each configuration that the scenario is about.
    verdicts: list[tuple[str, float, str]]


def binary_path(directory: Path, extra_percent: int) -> Path:
    return directory / f"extra_{extra_percent}"


def lasts_at_least(time_us: float, limit_us: float) -> bool:
    return time_us >= limit_us - _CLASS_TOLERANCE_US
