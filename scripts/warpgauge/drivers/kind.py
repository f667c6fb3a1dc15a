"""The kinds of program that a gate can drive."""

from enum import Enum


class Kind(Enum):
    """The values are those of --as."""

    WARPGAUGE = "warpgauge"
    NVBENCH = "nvbench"
    GBENCH = "gbench"
    PYTEST = "pytest"
    DO_BENCH = "do_bench"
    COMMAND = "command"

    @property
    def words(self) -> str:
        return _WORDS[self]


_WORDS = {
    Kind.WARPGAUGE: "a warpgauge benchmark",
    Kind.NVBENCH: "an NVBench program",
    Kind.GBENCH: "a Google Benchmark program",
    Kind.PYTEST: "a pytest suite",
    Kind.DO_BENCH: "a script that calls do_bench",
    Kind.COMMAND: "a plain command",
}
