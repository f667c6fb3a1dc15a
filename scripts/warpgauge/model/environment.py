"""What a file says about the machine and the software that measured it."""

from collections.abc import Mapping
from typing import Any

# Label -> its value as text. A fact that the file does not state is absent.
Environment = dict[str, str]

LIBRARY_VERSION = "library version"
_CPU_CLOCK = "CPU clock"
_LOAD = "load average"
_CONTEXT_FIELDS = {
    "gpu_name": "GPU",
    "gpu_uuid": "card",
    "driver_version": "driver",
    "toolkit_version": "toolkit",
    "compiler": "compiler",
    "host_name": "host",
    "num_cpus": "CPUs",
    "cpu_scaling_enabled": "CPU frequency scaling",
    "aslr_enabled": "address randomisation",
    "library_version": LIBRARY_VERSION,
    "library_build_type": "library build",
}
_NVBENCH_DEVICE_FIELDS = {
    "id": "device number",
    "sm_version": "SM version",
    "ptx_version": "PTX version",
    "ecc_state": "ECC",
    "number_of_sms": "SMs",
    "l2_cache_size": "L2 bytes",
    "global_memory_bus_width": "memory bus bits",
}
_NVBENCH_CLOCKS = {
    "sm_default_clock_rate": "default SM clock",
    "global_memory_bus_peak_clock_rate": "memory clock",
}
# Google Benchmark records the CPU's clock and load of the moment, which are never twice the same.
_CPU_CLOCK_RATIO = 1.05
_LOAD_RATIO = 2


def describe_environment(context: Mapping[str, Any]) -> Environment:
    device = context.get("nvbench_device")
    device = device if isinstance(device, dict) else {}
    card = context.get("gpu")
    load = context.get("load_avg")
    facts = {label: context.get(key) for key, label in _CONTEXT_FIELDS.items()}
    facts["platform"] = card.get("platform") if isinstance(card, dict) else None
    facts |= {label: device.get(key) for key, label in _NVBENCH_DEVICE_FIELDS.items()}
    facts |= {label: _megahertz(device.get(key), 1e6) for key, label in _NVBENCH_CLOCKS.items()}
    facts[_CPU_CLOCK] = _megahertz(context.get("mhz_per_cpu"), 1)
    facts["CPU caches"] = _caches(context.get("caches"))
    if isinstance(load, list) and load and _is_amount(load[0]):
        facts[_LOAD] = f"{load[0]:.1f}"
    if facts["library build"] and not facts[LIBRARY_VERSION]:
        facts[LIBRARY_VERSION] = "before v1.8.4"  # The first Google Benchmark to record it.
    return {label: _text(value) for label, value in facts.items() if value not in (None, "")}


def differences(before: Environment, after: Environment) -> dict[str, tuple[str, str]]:
    """The facts that both state, and that differ by more than they do from run to run."""
    return {
        label: (value, after[label])
        for label, value in before.items()
        if after.get(label, value) != value and _is_notable(label, value, after[label])
    }


def _is_notable(label: str, *values: str) -> bool:
    if label not in (_CPU_CLOCK, _LOAD):
        return True
    low, high = sorted(float(value.removesuffix(" MHz")) for value in values)
    return high > _CPU_CLOCK_RATIO * low if label == _CPU_CLOCK else high > _LOAD_RATIO * low + 1


def _text(value: object) -> str:
    return ("on" if value else "off") if isinstance(value, bool) else str(value)


def _is_amount(value: Any) -> bool:
    return isinstance(value, int | float) and 0 <= value < 1e30


def _megahertz(value: Any, per_megahertz: float) -> str | None:
    return f"{value / per_megahertz:.0f} MHz" if _is_amount(value) and value else None


def _caches(caches: object) -> str:
    """`L1 48 KiB, L2 1280 KiB`: the nearest thing to the processor's model that a file holds."""
    return ", ".join(
        f"L{cache.get('level')} {cache['size'] / 1024:.0f} KiB"
        for cache in (caches if isinstance(caches, list) else [])
        if isinstance(cache, dict)
        and cache.get("type") != "Instruction"
        and _is_amount(cache.get("size"))
    )
