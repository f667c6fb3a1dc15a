"""Reads warpgauge's result file, which is Google Benchmark's with added fields."""

from collections import UserDict
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from warpgauge.files import decode_json
from warpgauge.formats import fields, google_benchmark, schema, upgrade
from warpgauge.formats.collecting import collect
from warpgauge.formats.instances import Row
from warpgauge.formats.inventory import read_inventory
from warpgauge.model.configuration import Configuration
from warpgauge.model.measurement import Method
from warpgauge.model.origin import Shard
from warpgauge.model.run import Run

Stored = Row | msgspec.Raw


def is_ours(document: Mapping[str, Any]) -> bool:
    context = document.get("context")
    return isinstance(context, dict) and "warpgauge_schema" in context


def read_ours(document: Mapping[str, Any], path: Path) -> Run:
    """Its rows may be decoded, or `msgspec.Raw`."""
    upgrade.require_known_schema(document["context"])
    with fields.within("context"):
        context = fields.declared(document["context"], schema.Context)
    shard = context.shard
    run = Run(
        path=path,
        context=document["context"],
        native=True,
        gpu_name=context.gpu_name or None,
        card=context.gpu_uuid or None,
        build=context.binary_hash or None,
        sustained_seconds=context.sustained_seconds,
        resolution_us=context.timer_resolution_us,
        shard=Shard(shard.index, shard.count, shard.plan) if shard else None,
        completed=context.completed,
        warnings=context.warnings or (),
    )
    _Reader(run, context).read(fields.optional(document, "benchmarks", list) or [])
    for name, operations in read_inventory(document).items():
        if name in run.configurations:
            run.configurations[name].operations = operations
    upgrade.upgrade(run, context.warpgauge_version)
    return run


class _Reader:
    def __init__(self, run: Run, context: schema.Context) -> None:
        self._run = run
        self._gate = context.gate_schedule.gate_id if context.gate_schedule else None
        self._method = Method(
            version=context.timing_method,
            cache=context.cache if context.cache in ("cold", "hot") else None,
            sustained=context.sustained_seconds > 0,
        )

    def read(self, stored_rows: list[Any]) -> None:
        """Keeps no row whole but each configuration's first."""
        registered: dict[str, tuple[Stored, list[schema.Row]]] = {}
        others = []
        for stored in stored_rows:
            row = _registered(stored)
            name = (row.run_name or row.name) if row else ""
            if row and row.run_type != "aggregate":
                registered.setdefault(name, (stored, []))[1].append(row)
            elif name not in registered:
                others.append(unpacked(stored))
        others = [row for row in others if str(row.get("run_name")) not in registered]
        for name in list(registered):
            self._run.configurations[name] = self._read_registered(name, *registered.pop(name))
        google_benchmark.add_instances(self._run, others, self._read_other)

    def _read_registered(self, name: str, first: Stored, rows: list[schema.Row]) -> Configuration:
        with fields.within(name):
            identity = msgspec.structs.asdict(fields.declared(first, schema.Identity))
        details = _LazyRow(first) if isinstance(first, msgspec.Raw) else first
        configuration = Configuration(name, **identity, origin=self._run, details=details)
        return collect(configuration, rows, self._method, self._gate)

    def _read_other(self, name: str, rows: list[Row]) -> Configuration:
        """A plain BENCHMARK(), or a registered one of which the file has only aggregates."""
        if row := _registered(rows[0]):
            return self._read_registered(name, rows[0], [row])
        # One on the CPU's clock owes nothing to warpgauge's way of timing.
        version = self._method.version if name.endswith("/manual_time") else None
        method = self._method._replace(tool=google_benchmark.TOOL, version=version)
        return google_benchmark.read_plain(name, rows, self._run, method, self._gate)


class _LazyRow(UserDict[str, Any]):
    """Decoded when it is first read, which most rows never are."""

    def __init__(self, stored: msgspec.Raw) -> None:
        self._stored = stored.copy()  # Or it would keep its whole file in memory.

    @cached_property
    def data(self) -> Any:  # type: ignore[override]
        return decode_json(bytes(self._stored))


def _registered(stored: Any) -> schema.Row | None:
    """None for a plain BENCHMARK()'s row, whose counters may bear our fields' names."""
    try:
        row = fields.declared(stored, schema.Row)
    except fields.FormatError as error:
        if isinstance((whole := unpacked(stored)).get("benchmark"), str):
            raise fields.FormatError(f"{whole.get('name')!s:.200}: {error}") from None
        return None
    return None if row.benchmark is None else row


def packed(row: Row) -> Stored:
    """As JSON, which takes a fifth of the memory, unless that loses a NaN or a lone surrogate."""
    with suppress(UnicodeEncodeError):
        if b"null" not in (text := msgspec.json.encode(row)):
            return msgspec.Raw(text)
    return row


def unpacked(stored: Any) -> Row:
    row = msgspec.json.decode(stored) if isinstance(stored, msgspec.Raw) else stored
    if not isinstance(row, dict):
        raise fields.FormatError('"benchmarks" must be a list of objects')
    return row
