"""Drives a program that is built on warpgauge, through its public flags and result file alone."""

import re
import tempfile
from collections.abc import Sequence, Set
from pathlib import Path
from typing import Any

from warpgauge.drivers.command import Command
from warpgauge.drivers.detection import Detected, detect
from warpgauge.drivers.driver import Output
from warpgauge.drivers.executables import binary_hash
from warpgauge.drivers.flags import BinaryFlags, Selected, names_to_select
from warpgauge.drivers.program import DEFAULT_TIMEOUT_S, Ended, Program
from warpgauge.drivers.timers import Timers
from warpgauge.errors import ExitCode, WarpgaugeError
from warpgauge.formats.reading import parse_runs, read_document
from warpgauge.model.configuration import Status

_LIST = "--benchmark_list_tests"
# Counts have no noise. The second round shows whether they vary all the same.
_COUNTED_ROUNDS = 2


class Harness:
    """A compiled benchmark, or a script that behaves as one."""

    def __init__(
        self,
        command: Command,
        flags: BinaryFlags,
        timeout_s: float = DEFAULT_TIMEOUT_S,
        detected: Detected | None = None,
    ) -> None:
        self.command, self.flags = command, flags
        self.program = Program(command, timeout_s)
        self.executable = (detected or detect(command)).executable
        self.timers = Timers(flags.common, all_have_graph=False)
        # The run names that replace the selection that the flags make.
        self.share: list[str] | None = None
        # Those that --help lists, which it does only for those that can work.
        self.offered: set[str] = set()
        self._selection: dict[str, Selected] = {}
        self._rounds = 0

    def prepare(self) -> None:
        # Unlike --help, a program's own parser passes the first flag on.
        self.program.invite_to_stay([_LIST, *self.flags.always])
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
        if self.share == []:
            return [self._measure_nothing()]
        outputs = []
        self._rounds += 1
        counts = ["--counts"] * (self._rounds <= _COUNTED_ROUNDS and "--counts" in self.offered)
        for flags in self._selecting(names):
            outputs.append(self._run_once([*counts, *flags, *self.timers.flags()]))
            self.timers.observe(outputs[-1].run)
            if names is None:
                found = outputs[-1].run.configurations
                self._selection |= {name: Selected.of(each) for name, each in found.items()}
        return outputs

    def trace(self, names: Set[str] | None) -> list[Output]:
        return [self._run_once([*flags, "--kernels-only"]) for flags in self._selecting(names)]

    def profiling_command(self, names: Set[str]) -> list[str]:
        """Also for names that ran on another card."""
        own = {name: self._selection[name] for name in names & self._selection.keys()}
        listed = names_to_select(own.keys(), self._selection.values())
        listed = [each.run_name for each in own.values()] if listed is None else listed
        flags = [*self.flags.always, *self.flags.selecting([*listed, *(names - own.keys())])[0]]
        return [*self.command.words, *flags, "--profile", "--plain-buffers"]

    def leave_out(self, names: Set[str]) -> None:
        if names:
            whole = self.flags.selecting(None)[0]
            listed = self.list_names(whole) if self.share is None else self.share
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
        return () if self.program.resident else self.flags.always

    def _selecting(self, names: Set[str] | None) -> list[list[str]]:
        listed = None if names is None else names_to_select(names, self._selection.values())
        return self.flags.selecting(self.share if listed is None else listed)

    def _measure_nothing(self) -> Output:
        """The second shard of one name is empty, and its file still names build and card."""
        (only,) = self.flags.selecting(self.list_names(list(self.flags.filter))[:1])
        output = self._run_once([*only, "--shard", "2/2"])
        del output.document["context"]["shard"]
        output.run.shard = None
        return output._replace(file_name=output.file_name.replace("-shard2of2", ""))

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
                raise WarpgaugeError(f"the results of {self.command.subject}: {cause}") from None
        if len(runs) != 1 or not runs[0].native:
            cause = "not a warpgauge benchmark: no warpgauge_schema"
            raise WarpgaugeError(f"{self.command.subject}: {cause}")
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
