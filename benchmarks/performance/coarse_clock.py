"""Shows how far a clock that ticks every 1.024 µs moves the readings of short kernels.

    python3 benchmarks/performance/coarse_clock.py [BUILD]

It needs a card with a fine clock, whose low bits it hides.
"""

import os
import sys
from pathlib import Path

from measure import print_table, run


def readings_us(build: Path, timer: str, cache: str, coarse: bool) -> list[float]:
    os.environ["WARPGAUGE_TEST_COARSE_CLOCK"] = str(int(coarse))
    result = run(build / "chain", f"--timer={timer}", f"--cache={cache}", "--no-kernels")
    return [row["real_time"] for row in result.rows("mean")]


def main() -> None:
    build = Path(sys.argv[1] if len(sys.argv) > 1 else "build")
    rows = []
    for timer in ("graph", "events"):
        for cache in ("hot", "cold"):
            fine, coarse = (readings_us(build, timer, cache, each) for each in (False, True))
            errors = [b - a for a, b in zip(fine, coarse, strict=True)]
            span = f"{min(fine):.2f} to {max(fine):.2f}"
            rows.append([timer, cache, span, f"{min(errors):+.3f} to {max(errors):+.3f}"])
    print_table(["timer", "cache", "fine clock, µs", "coarse minus fine, µs"], rows)


if __name__ == "__main__":
    main()
