"""A result file's `inventory`, in which each kernel's facts stand once."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from warpgauge.formats import fields, schema
from warpgauge.model.inventory import Inventory, Kernel, Operation


def read_inventory(document: Mapping[str, Any]) -> Inventory:
    with fields.within("inventory"):
        stored = fields.declared(document.get("inventory") or {}, schema.Inventory)
        return {
            each.run_name: tuple(_operation(fact, stored.kernels) for fact in each.operations)
            for each in stored.configurations
        }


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


def _operation(stored: dict[str, Any], kernels: list[Kernel]) -> Operation:
    if (index := stored.get("kernel")) is None:
        return fields.declared(stored, Operation)
    if type(index) is not int or not 0 <= index < len(kernels):
        raise fields.FormatError(f'"kernel" is {index!r:.20}, and there are {len(kernels)} kernels')
    return fields.declared(stored | {"kernel": kernels[index]}, Operation)


def _without_empty(record: dict[str, Any]) -> dict[str, Any]:
    return {
        key: list(value) if isinstance(value, tuple) else value
        for key, value in record.items()
        if value not in (None, (), {})
    }
