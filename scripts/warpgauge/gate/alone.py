"""Measures one program of any kind, with no baseline, and stores its results."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from warpgauge import outputs
from warpgauge.drivers.choosing import Driving, one_side
from warpgauge.drivers.command import Command
from warpgauge.drivers.devices import cards_for, kept_to
from warpgauge.drivers.kind import Kind
from warpgauge.errors import ExitCode, WarpgaugeError
from warpgauge.formats.folders import result_files
from warpgauge.formats.merging import merge_documents
from warpgauge.formats.reading import read_document
from warpgauge.gate.live import signals_as_interrupt
from warpgauge.log import run_aloud
from warpgauge.model.configuration import Status
from warpgauge.settings import Settings
from warpgauge.text import printable

DEFAULT_PROCESSES = 5

Document = dict[str, Any]


class Recorded(NamedTuple):
    exit_code: ExitCode
    files: list[Path]


def record(
    command: Command,
    driving: Driving,
    out_dir: Path,
    processes: int | None = None,
    marks: Mapping[str, object] | None = None,
) -> Recorded:
    """`marks` go into each file's context. Nothing is written until all is measured."""
    kind = driving.announced_kind(command)
    command = command.also_hiding(Settings.of_credentials(driving.flags))
    for card in cards_for(driving.devices, command)[:1]:
        if kind is Kind.WARPGAUGE:
            driving = replace(driving, flags=["--devices", str(card), *driving.flags])
        else:
            command = kept_to(card, command)
    try:
        out_dir.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise WarpgaugeError(f"{out_dir}: cannot create: {error.strerror}") from error
    if kind is Kind.WARPGAUGE:
        documents, exit_code = _of_benchmark(command, driving, processes)
    else:
        documents, exit_code = _of_other(command, driving, kind, processes or DEFAULT_PROCESSES)
    files = {out_dir / name: document for name, document in documents.items()}
    outputs.claim([(path, outputs.RESULTS) for path in files], command.files)
    for path, document in files.items():
        document.setdefault("context", {}).update(marks or {})
        outputs.RESULTS.write(path, json.dumps(document, indent=2) + "\n")
    return Recorded(exit_code, list(files))


def _of_benchmark(
    command: Command, driving: Driving, processes: int | None
) -> tuple[dict[str, Document], ExitCode]:
    flags = [*driving.flags, *(["--processes", str(processes)] if processes else [])]
    with tempfile.TemporaryDirectory(prefix="warpgauge-") as scratch:
        words = [*command.words, *flags, "--out-dir", scratch]
        status = run_aloud(words, command.directory, command.settings)
        documents = {
            file.name: command.settings.hidden_in_results(read_document(file))
            for file in result_files(Path(scratch))
        }
    if status in (ExitCode.USAGE, ExitCode.NO_GPU):
        cause = "found no usable GPU" if status == ExitCode.NO_GPU else "refused its flags"
        raise WarpgaugeError(f"{command.name} {cause}", ExitCode(status))
    if not documents:
        raise WarpgaugeError(f"{command.name} measured nothing", ExitCode.BROKEN)
    return documents, ExitCode.BROKEN if status else ExitCode.PASSED


def _of_other(
    command: Command, driving: Driving, kind: Kind, processes: int
) -> tuple[dict[str, Document], ExitCode]:
    with signals_as_interrupt(), one_side(command, driving, kind) as driver:
        found = [output for _ in range(processes) for output in driver.measure(None)]
    configurations = [each for output in found for each in output.run.configurations.values()]
    failures = {each.name: each.message for each in configurations if each.status is Status.FAILED}
    for name, message in failures.items():
        print(printable(f"{name} failed: {message}"), file=sys.stderr)
    is_broken = failures or not any(each.measured for each in configurations)
    context = {"processes": processes, "git_commit": _commit(command)}
    documents = {}
    for name in dict.fromkeys(each.file_name for each in found):
        alike = [each.document for each in found if each.file_name == name]
        documents[name] = alike[0] | merge_documents(alike, context)
    return documents, ExitCode.BROKEN if is_broken else ExitCode.PASSED


def _commit(command: Command) -> str:
    """Of the checkout in which it runs. Such a program does not say what it was built from."""
    described = ""
    with suppress(OSError):
        described = subprocess.run(
            ["git", "describe", "--always", "--abbrev=40", "--dirty", "--exclude=*"],
            cwd=command.working_directory,
            capture_output=True,
            text=True,
        ).stdout.strip()
    return os.environ.get("WARPGAUGE_GIT_COMMIT") or described or "unknown"
