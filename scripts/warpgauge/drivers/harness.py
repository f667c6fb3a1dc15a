"""Drives a program that is built on warpgauge, through its public flags and result file alone."""

import os
import re
import tempfile
from collections.abc import Iterator, Sequence, Set
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from warpgauge.drivers import resident
from warpgauge.drivers.command import Command
from warpgauge.drivers.detection import detect
from warpgauge.drivers.driver import Again, Drivers, Output, at_once
from warpgauge.drivers.executables import binary_hash
from warpgauge.drivers.flags import BinaryFlags, filter_for, names_to_select
from warpgauge.drivers.program import DEFAULT_TIMEOUT_S, Ended, Program
from warpgauge.drivers.sharding import baseline_share
from warpgauge.drivers.shared_code import note_shared_libraries
from warpgauge.drivers.timers import Timers
from warpgauge.errors import ExitCode, WarpgaugeError
from warpgauge.formats.reading import parse_runs, read_document
from warpgauge.judge.findings import Comparison
from warpgauge.model.configuration import Configuration, Status

_LIST = "--benchmark_list_tests"
# Counts have no noise. The second round shows whether they vary all the same.
_COUNTED_ROUNDS = 2


class Harness:
    """A compiled benchmark, or a script that behaves as one."""

    def __init__(
        self, command: Command, flags: BinaryFlags, timeout_s: float = DEFAULT_TIMEOUT_S
    ) -> None:
        self.command, self.flags = command, flags
        self.program = Program(command, timeout_s)
        self.executable = detect(command).executable
        self.timers = Timers(flags.common, all_have_graph=False)
        # The run names that replace the selection that the flags make.
        self.share: list[str] | None = None
        # Those that --help lists, which it does only for those that can work.
        self.offered: set[str] = set()
        self._selection: dict[str, Configuration] = {}
        self._rounds = 0

    def prepare(self) -> None:
        # Unlike --help, a program's own parser passes the first flag on.
        self.program.invite_to_stay([_LIST, *self.flags.common])
        ended = self.program.run(["--help"], wants_output=True)
        self.offered = set(re.findall(r"--[\w-]+", ended.output * (ended.status == 0)))
        self.timers = Timers(self.flags.common, "--timer" in self.offered)

    @property
    def can_trace(self) -> bool:
        return "--kernels-only" in self.offered

    @property
    def code_files(self) -> list[Path]:
        return self.executable.code_files if self.executable else []

    def measure(self, names: Set[str] | None) -> list[Output]:
        outputs = []
        self._rounds += 1
        counts = ["--counts"] * (self._rounds <= _COUNTED_ROUNDS and "--counts" in self.offered)
        for flags in self._selecting(names):
            outputs.append(self._run_once([*counts, *flags, *self.timers.flags()]))
            self.timers.observe(outputs[-1].run)
            if names is None:
                self._selection |= outputs[-1].run.configurations
        return outputs

    def trace(self, names: Set[str] | None) -> list[Output]:
        return [self._run_once([*flags, "--kernels-only"]) for flags in self._selecting(names)]

    def profiling_command(self, names: Set[str]) -> list[str]:
        flags = [*self.flags.common, *self._selecting(names)[0]]
        return [*self.command.words, *flags, "--profile", "--plain-buffers"]

    def leave_out(self, names: Set[str]) -> None:
        if names:
            listed = self.list_names(self.flags.selecting(None)[0])
            self.share = [name for name in listed if name not in names]

    def stop(self) -> None:
        self.program.stop()

    def list_names(self, flags: list[str]) -> list[str]:
        ended = self.program.run([_LIST, *self._common, *flags], wants_output=True)
        if ended.status != ExitCode.PASSED:
            raise self._failure(ended, 0)
        return ended.output.removesuffix("\n").split("\n") if ended.output else []

    @property
    def _common(self) -> Sequence[str]:
        """A resident has them already, since its own main() may take some of them."""
        return () if self.program.resident else self.flags.common

    def _selecting(self, names: Set[str] | None) -> list[list[str]]:
        listed = None if names is None else names_to_select(names, self._selection.values())
        return self.flags.selecting(self.share if listed is None else listed)

    def _run_once(self, flags: list[str]) -> Output:
        """Failed rows are no error."""
        name, settings = self.command.name, self.command.settings
        with tempfile.TemporaryDirectory(prefix="warpgauge-") as directory:
            # A gate traces when it needs to, and not after each of its processes.
            own = ["--out-dir", directory, "--processes", "1", "--no-kernels"]
            ended = self.program.run([*own, *self._common, *flags])
            files = list(Path(directory).glob("*.json"))
            if ended.status == ExitCode.INTERRUPTED:
                raise KeyboardInterrupt
            if ended.status not in (ExitCode.PASSED, ExitCode.BROKEN) or len(files) != 1:
                raise self._failure(ended, len(files))
            try:
                document = settings.hidden_in_results(read_document(files[0]))
                self._add_libraries_to_hash(document)
                runs = parse_runs(document, Path(name))
            except WarpgaugeError as error:
                cause = settings.hidden_in(str(error))
                raise WarpgaugeError(f"the results of {name}: {cause}") from None
        if len(runs) != 1 or not runs[0].native:
            raise WarpgaugeError(f"{name}: not a warpgauge benchmark: no warpgauge_schema")
        statuses = {each.status for each in runs[0].configurations.values()}
        if ended.status and Status.FAILED not in statuses:
            raise self._failure(ended, 1)
        return Output(files[0].name, document, runs[0])

    def _add_libraries_to_hash(self, document: dict[str, Any]) -> None:
        """The program hashes only its own file, which may stay the same when its kernels change."""
        context = document.get("context")
        if self.executable and self.executable.libraries and isinstance(context, dict):
            context["binary_hash"] = binary_hash([self.executable])

    def _failure(self, ended: Ended, files: int) -> WarpgaugeError:
        status, what = ended.status, "wrote no result file"
        if any(word.endswith(".py") for word in self.command.words):
            what += " (a script must call warpgauge.main())"
        if status >= 0 and files > 1:
            status, what = 0, f"wrote {files} result files, and a gate runs on one card"
        elif status == ExitCode.BROKEN and not files:
            status, what = 0, "measured nothing, so nothing was compared"
        passed_on = ended.status in (ExitCode.USAGE, ExitCode.NO_GPU)
        code = ExitCode(ended.status) if passed_on else ExitCode.BROKEN
        return ended._replace(status=status).failure(self.command, what, code)


@contextmanager
def harnesses(
    baseline: Command, candidate: Command, flags: BinaryFlags, timeout_s: float
) -> Iterator[Drivers]:
    """Both programs, on one timer and one shard. Each hides the other's settings too."""
    settings = baseline.settings | candidate.settings
    tuning = tempfile.TemporaryDirectory(prefix="warpgauge-", ignore_cleanup_errors=True)
    old, new = (
        Harness(_for_scripts(each, tuning.name).also_hiding(settings), flags, timeout_s)
        for each in (baseline, candidate)
    )

    def annotate(comparison: Comparison) -> None:
        comparison.notes += new.timers.notes()
        note_shared_libraries(comparison, old.executable, new.executable, settings)
        if old.program.resident and new.program.resident:
            resident.annotate(comparison, old.program.resident, new.program.resident, settings)

    def again(chosen: Sequence[Configuration]) -> Again:
        return Again(baseline, candidate, [*flags.common, filter_for(chosen)])

    try:
        at_once({old: old.prepare, new: new.prepare})
        old.timers = new.timers = Timers(flags.common, "--timer" in old.offered & new.offered)
        if flags.shard:
            old.share = _share_of_shard(old, new)
        yield Drivers(old, new, annotate, again)
    finally:
        at_once({old: old.program.close, new: new.program.close})
        tuning.cleanup()


def _for_scripts(command: Command, tuning_folder: str) -> Command:
    """See compiling.py and autotuning.py in bindings/warpgauge_bindings."""
    defaults = {"PYTORCH_NVML_BASED_CUDA_CHECK": "1"}
    unset = {name: value for name, value in defaults.items() if name not in os.environ}
    return command.with_environment(WARPGAUGE_TUNING_DIR=tuning_folder, **unset)


def _share_of_shard(baseline: Harness, candidate: Harness) -> list[str]:
    flags = candidate.flags
    whole = list(flags.filter)
    shard = set(candidate.list_names([*whole, *flags.shard]))
    if share := baseline_share(baseline.list_names(whole), candidate.list_names(whole), shard):
        return share
    raise WarpgaugeError(
        f"{baseline.command.name} has no benchmark in shard {flags.shard[-1]}, "
        "so nothing was compared",
        ExitCode.BROKEN,
    )
