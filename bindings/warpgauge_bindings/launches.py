"""Launches of the kernels of CuPy, cuda.core and Numba, for Case.launch."""

import importlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from warpgauge_bindings import _native, frameworks
from warpgauge_bindings.arrays import is_array, read_array

Extent: TypeAlias = int | Sequence[int]


class Resources(NamedTuple):
    """What a compiled kernel needs, in the order of CaseHandle.describe."""

    registers: int
    static_shared_bytes: int
    local_bytes: int
    most_threads: int


class Launch(ABC):
    """Nothing in it refuses a shape before queue(), so that the harness can skip it first."""

    def __init__(
        self, kernel: Any, grid: Extent, block: Extent, args: Sequence[object], shared_bytes: int
    ) -> None:
        self.grid, self.block = _three_sizes("grid", grid), _three_sizes("block", block)
        self._kernel = kernel
        self._args = tuple(self._argument(each, number) for number, each in enumerate(args, 1))
        self._shared_bytes = shared_bytes

    @abstractmethod
    def resources(self) -> Resources: ...

    @abstractmethod
    def permit_shared_memory(self) -> None:
        """A kernel has to opt in to more than 48 KiB."""

    @abstractmethod
    def queue(self, stream: int) -> None:
        """0 is the default stream."""

    def _argument(self, given: Any, number: int) -> object:
        return given


class _CupyLaunch(Launch):
    def resources(self) -> Resources:
        facts = self._kernel.attributes
        names = ("num_regs", "shared_size_bytes", "local_size_bytes", "max_threads_per_block")
        return Resources(*(facts[name] for name in names))

    def permit_shared_memory(self) -> None:
        if self._shared_bytes > self._kernel.max_dynamic_shared_size_bytes:
            self._kernel.max_dynamic_shared_size_bytes = self._shared_bytes

    def queue(self, stream: int) -> None:
        """The stream is CuPy's current one already."""
        self._kernel(self.grid, self.block, self._args, shared_mem=self._shared_bytes)


class _CoreLaunch(Launch):
    def resources(self) -> Resources:
        names = ("NUM_REGS", "SHARED_SIZE_BYTES", "LOCAL_SIZE_BYTES", "MAX_THREADS_PER_BLOCK")
        return Resources(*(_attribute(self._kernel, name) for name in names))

    def permit_shared_memory(self) -> None:
        _permit_shared_memory(self._kernel, self._shared_bytes)

    def queue(self, stream: int) -> None:
        core = frameworks.cuda_core()
        shape = core.LaunchConfig(grid=self.grid, block=self.block, shmem_size=self._shared_bytes)
        core.launch(core.Stream.from_handle(stream), shape, self._kernel, *self._args)

    def _argument(self, given: Any, number: int) -> object:
        """cuda.core takes another library's array only as an address."""
        if is_array(given) and not isinstance(given, np.ndarray | np.generic):
            return read_array(given).address
        return given


class _NumbaLaunch(Launch):
    def resources(self) -> Resources:
        compiled = self._compiled()
        return Resources(
            compiled.regs_per_thread,
            compiled.shared_mem_per_block,
            compiled.local_mem_per_thread,
            compiled.max_threads_per_block,
        )

    def permit_shared_memory(self) -> None:
        if self._shared_bytes:
            _permit_shared_memory(self._compiled().library.get_cufunc().kernel, self._shared_bytes)

    def queue(self, stream: int) -> None:
        own_stream = frameworks.numba_cuda().external_stream(stream) if stream else 0
        self._kernel[self.grid, self.block, own_stream, self._shared_bytes](*self._args)

    def _argument(self, given: Any, number: int) -> object:
        cuda = frameworks.numba_cuda()
        if cuda.is_cuda_array(given):
            # Numba would wait for another library's stream at each launch.
            return given if cuda.devicearray.is_cuda_ndarray(given) else cuda.as_cuda_array(given)
        if isinstance(given, np.ndarray):
            raise TypeError(
                f"argument {number} is on the host, so Numba would copy it in every timed launch: "
                "pass what cuda.to_device() returns"
            )
        return given

    def _compiled(self) -> Any:
        """The version that a launch with these arguments runs."""
        kernel = self._kernel
        types = tuple(map(kernel.typeof_pyval, self._args))
        if kernel._can_compile:
            return kernel.compile(types)
        # It was declared with signatures, and the arguments are converted to the nearest.
        found = kernel.typingctx.resolve_overload(kernel, kernel.nopython_signatures, types, {})
        if found is None:
            raise TypeError(f"no signature of {kernel.py_func.__name__} takes {types}")
        return kernel.overloads[found.args]


def launch_of(
    kernel: Any, grid: Extent, block: Extent, args: Sequence[object], shared_bytes: int
) -> Launch:
    kind: type[Launch]
    if (core := frameworks.cuda_core()) and isinstance(kernel, core.Kernel):
        kind = _CoreLaunch
    elif (cuda := frameworks.numba_cuda()) and isinstance(kernel, cuda.dispatcher.CUDADispatcher):
        kind = _NumbaLaunch
    elif (cupy := frameworks.cupy()) and isinstance(kernel, cupy.RawKernel):
        kind = _CupyLaunch
    else:
        raise TypeError(
            "launch() takes a CuPy RawKernel, a cuda.core Kernel or a Numba kernel, "
            f"not a {type(kernel).__name__}: use run(lambda: ...) for other work"
        )
    return kind(kernel, grid, block, args, shared_bytes)


def _three_sizes(name: str, extent: Extent) -> tuple[int, ...]:
    sizes = np.atleast_1d(extent)
    if sizes.dtype.kind not in "iu" or sizes.ndim > 1 or sizes.size > 3 or sizes.min() < 1:
        raise ValueError(f"the {name} is one to three whole numbers of 1 or more, not {extent!r}")
    return (*sizes.tolist(), 1, 1)[:3]


def _attribute(core_kernel: Any, name: str) -> int:
    (value,) = _ask_driver("cuKernelGetAttribute", core_kernel, name)
    return int(value)


def _permit_shared_memory(core_kernel: Any, size: int) -> None:
    name = "MAX_DYNAMIC_SHARED_SIZE_BYTES"
    if size > _attribute(core_kernel, name):
        _ask_driver("cuKernelSetAttribute", core_kernel, name, size)


def _ask_driver(call: str, core_kernel: Any, attribute: str, *value: int) -> list[Any]:
    """cuda.core cannot set an attribute, and how it gives one differs between its versions."""
    driver = importlib.import_module("cuda.bindings.driver")
    which = getattr(driver.CUfunction_attribute, f"CU_FUNC_ATTRIBUTE_{attribute}")
    device = _native.selected_device()
    status, *answer = getattr(driver, call)(which, *value, core_kernel.handle, device)
    if status != driver.CUresult.CUDA_SUCCESS:
        raise RuntimeError(f"{call}({attribute}) failed: {status.name}")
    return list(answer)
