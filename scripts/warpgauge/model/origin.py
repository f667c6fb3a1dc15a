"""Where results come from: a file, the program that wrote it and the machine that it ran on."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from warpgauge.model.environment import Environment, describe_environment

# What CUDA promises of an event.
EVENT_RESOLUTION_US = 0.5


class Shard(NamedTuple):
    # From 1.
    number: int = 1
    total: int = 1
    # Equal in all the shards of one run.
    plan: str = ""


@dataclass(kw_only=True)
class Origin:
    path: Path
    # As written, for the outputs that show or store it.
    context: Mapping[str, Any]
    # Whether warpgauge wrote it. Other tools state nothing below the card.
    native: bool = False
    gpu_name: str | None = None
    card: str | None = None
    # A hash of the executable.
    build: str | None = None
    # How long each kernel ran before it was timed. 0 for the usual short bursts.
    sustained_seconds: float = 0.0
    resolution_us: float = EVENT_RESOLUTION_US
    shard: Shard | None = None
    completed: bool = True
    warnings: tuple[str, ...] = ()

    @cached_property
    def program(self) -> str | None:
        """The executable's file name, without its folder or `.exe`, if the file names it."""
        executable = self.context.get("executable")
        if not isinstance(executable, str):
            return None
        return PureWindowsPath(executable).name.removesuffix(".exe") or None

    @cached_property
    def environment(self) -> Environment:
        return describe_environment(self.context)
