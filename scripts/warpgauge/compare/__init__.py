"""Judges a candidate against a baseline: `compare(load_results(a), load_results(b))`."""

from warpgauge.compare.comparison import compare
from warpgauge.compare.model import (
    Cause,
    Comparison,
    ConfigurationVerdict,
    CurveFinding,
    Evidence,
    FindingKind,
    Judgement,
    Options,
    Verdict,
)
from warpgauge.compare.thresholds import Thresholds

__all__ = [
    "Cause",
    "Comparison",
    "ConfigurationVerdict",
    "CurveFinding",
    "Evidence",
    "FindingKind",
    "Judgement",
    "Options",
    "Thresholds",
    "Verdict",
    "compare",
]
