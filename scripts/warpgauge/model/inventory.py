"""A result file's `inventory`: what each configuration launched. docs/results.md has the fields."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from warpgauge.formats import fields
from warpgauge.formats.fields import FormatError


@dataclass(frozen=True)
class CodeDifference:
    """As `warpgauge diff` reports it."""

    kind: str
    direction: str
    text: str
    is_substantial: bool


@dataclass(frozen=True)
class Kernel:
    name: str
    symbol: str
    registers: int
    static_shared_bytes: int
    local_bytes: int
    fingerprint: str | None = None
    # A gate's candidate: how its code differs from the kernel with that fingerprint.
    compared_with: str | None = None
    differences: tuple[CodeDifference, ...] = ()


@dataclass(frozen=True)
class Operation:
    """Like launches, copies or waits, with their total time and bytes."""

    kind: str
    count: int = 1
    time_us: float = 0.0
    share: float | None = None
    bytes: int | None = None
    # Of a launch.
    kernel: Kernel | None = None
    grid: tuple[int, ...] | None = None
    block: tuple[int, ...] | None = None
    cluster: tuple[int, ...] | None = None
    dynamic_shared_bytes: int | None = None
    occupancy: float | None = None
    occupancy_limit: str | None = None
    # Nsight Compute's metrics, by its names for them.
    counters: Mapping[str, float] = field(default_factory=dict)

    @property
    def shape(self) -> tuple[object, ...]:
        launch = self.grid, self.block, self.cluster, self.dynamic_shared_bytes
        return self.kind, self.count, self.bytes, *launch


# By run name.
Inventory = dict[str, tuple[Operation, ...]]


def read_inventory(document: Mapping[str, Any]) -> Inventory:
    stored = fields.optional(document, "inventory", dict) or {}
    try:
        kernels = list(map(_kernel, fields.objects(stored, "kernels")))
        return {
            fields.required(each, "run_name", str): tuple(
                _operation(operation, kernels) for operation in fields.objects(each, "operations")
            )
            for each in fields.objects(stored, "configurations")
        }
    except FormatError as error:
        raise FormatError(f"inventory: {error}") from None


def inventory_document(inventory: Inventory) -> dict[str, Any]:
    indices: dict[Kernel, int] = {}

    def written(operation: Operation) -> dict[str, Any]:
        kernel = operation.kernel and indices.setdefault(operation.kernel, len(indices))
        return _without_empty(asdict(operation) | {"kernel": kernel})

    configurations = [
        {"run_name": name, "operations": list(map(written, operations))}
        for name, operations in inventory.items()
    ]
    kernels = [_without_empty(asdict(each)) for each in indices]
    return {"kernels": kernels, "configurations": configurations}


def _without_empty(record: dict[str, Any]) -> dict[str, Any]:
    return {
        key: list(value) if isinstance(value, tuple) else value
        for key, value in record.items()
        if value not in (None, (), {})
    }


def _kernel(stored: Mapping[str, Any]) -> Kernel:
    return Kernel(
        fields.required(stored, "name", str),
        fields.required(stored, "symbol", str),
        fields.required(stored, "registers", int),
        fields.required(stored, "static_shared_bytes", int),
        fields.required(stored, "local_bytes", int),
        fields.optional(stored, "fingerprint", str),
        fields.optional(stored, "compared_with", str),
        tuple(
            CodeDifference(
                fields.required(each, "kind", str),
                fields.required(each, "direction", str),
                fields.required(each, "text", str),
                fields.required(each, "is_substantial", bool),
            )
            for each in fields.objects(stored, "differences")
        ),
    )


def _operation(stored: Mapping[str, Any], kernels: list[Kernel]) -> Operation:
    index = fields.optional(stored, "kernel", int)
    if index is not None and not 0 <= index < len(kernels):
        raise FormatError(f'"kernel" is {index}, and there are {len(kernels)} kernels')
    counters = fields.optional(stored, "counters", dict) or {}
    return Operation(
        fields.required(stored, "kind", str),
        fields.required(stored, "count", int),
        fields.finite(stored, "time_us") or 0.0,
        fields.finite(stored, "share"),
        fields.optional(stored, "bytes", int),
        None if index is None else kernels[index],
        _extent(stored, "grid"),
        _extent(stored, "block"),
        _extent(stored, "cluster"),
        fields.optional(stored, "dynamic_shared_bytes", int),
        fields.finite(stored, "occupancy"),
        fields.optional(stored, "occupancy_limit", str),
        {key: value for key in counters if (value := fields.finite(counters, key)) is not None},
    )


def _extent(stored: Mapping[str, Any], key: str) -> tuple[int, ...] | None:
    extent = fields.optional(stored, key, list)
    if extent is not None and not all(isinstance(each, int) for each in extent):
        raise FormatError(f'"{key}" must be a list of whole numbers')
    return None if extent is None else tuple(extent)
