"""What the user may choose about how results are drawn."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Choices:
    """Each field is the flag of `warpgauge report` with the same name."""

    x: str | None = None
    # Each is an axis whose values are versions of a kernel, or a pattern for benchmarks that are.
    versions: tuple[str, ...] = ()
    peak_tflops: float | None = None
    recorded: bool = False
    all_plots: bool = False

    def caption(self, text: str) -> str:
        """A plot is often copied out of its page, so each says whether it is recorded."""
        return f"Recorded results · {text}" if self.recorded else text
