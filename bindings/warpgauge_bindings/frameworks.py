"""Points PyTorch and CuPy, if the script has imported them, at the harness's stream and memory."""

import ctypes
import importlib
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from typing import Any

from warpgauge_bindings import _native

_OMP_PAUSE_HARD = 2


def _torch() -> Any:
    """None for a build without CUDA, too."""
    torch: Any = sys.modules.get("torch")
    return torch if torch and torch.version.cuda else None


def _cupy() -> Any:
    return sys.modules.get("cupy")


def versions() -> str:
    """What a result file gives as the compiler."""
    names = [name for name in ("torch", "triton", "cupy") if name in sys.modules]
    found = [f"{name} {getattr(sys.modules[name], '__version__', '')}" for name in names]
    return ", ".join(["Python {}.{}.{}".format(*sys.version_info), *found])


@contextmanager
def current_stream(stream: int) -> Iterator[None]:
    """0 is the default stream."""
    with ExitStack() as restore:
        if (torch := _torch()) and torch.cuda.is_initialized():
            own = torch.cuda.ExternalStream(stream) if stream else torch.cuda.default_stream()
            restore.enter_context(torch.cuda.stream(own))
        if cupy := _cupy():
            restore.enter_context(_cupy_stream(cupy, stream))
        yield


def _cupy_stream(cupy: Any, stream: int) -> Any:
    if not stream:
        return cupy.cuda.Stream.null
    if hasattr(cupy.cuda.Stream, "from_external"):  # CuPy 14 warns of the other way
        return cupy.cuda.Stream.from_external(_ForeignStream(stream))
    return cupy.cuda.ExternalStream(stream)


class _ForeignStream:
    def __init__(self, stream: int) -> None:
        self._stream = stream

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, self._stream


class Pools:
    """Memory pools that draw on the harness, which moves their pages between rounds."""

    # Freeing in a lost context would abort the process before it has said what went wrong.
    _abandoned: list[object] = []  # noqa: RUF012

    def __init__(self) -> None:
        self._torch_pool: Any = None
        self._cupy_pool: Any = None

    def use_until(self, end: ExitStack) -> list[str]:
        """Returns warnings."""
        if cupy := _cupy():
            if self._cupy_pool is None:
                source = cupy.cuda.PythonFunctionAllocator(
                    lambda size, _device: _native.allocate(size),
                    lambda address, _device: _native.release(address),
                )
                self._cupy_pool = cupy.cuda.MemoryPool(source.malloc)
            end.enter_context(cupy.cuda.using_allocator(self._cupy_pool.malloc))
        if torch := _torch():
            try:
                if self._torch_pool is None:
                    # Tensors that shared a segment would keep their distance from each other.
                    self._torch_pool = torch.cuda.MemPool(_torch_allocator(), no_split=True)
                end.enter_context(torch.cuda.use_mem_pool(self._torch_pool))
            except (AttributeError, RuntimeError, TypeError) as error:
                return [f"PyTorch's tensors move only between processes: {error}"]
        return []

    def close(self) -> None:
        try:
            if self._torch_pool is not None:
                _torch().cuda.synchronize()
        except RuntimeError:
            self._abandoned.append(self._torch_pool)
        self._torch_pool = None
        if self._cupy_pool is not None:
            self._cupy_pool.free_all_blocks()
        # What is still out, such as a library's workspace, needs no spare places.
        _native.drop_spare_memory()


@cache
def _torch_allocator() -> Any:
    pluggable = _torch().cuda.memory.CUDAPluggableAllocator
    return pluggable(_native.__file__, "warpgauge_allocate", "warpgauge_release").allocator()


def prepare_to_fork() -> None:
    """Does once what every worker would, and ends threads that a worker would wait for in vain."""
    if "triton" in sys.modules:
        with suppress(ImportError, AttributeError):  # It hashes the whole compiler.
            sys.modules["triton"].runtime.cache.triton_key()
        with suppress(ImportError):  # The first launch would.
            importlib.import_module("triton.experimental.gluon")
    if torch := sys.modules.get("torch"):
        with suppress(AttributeError):  # Only a build with OpenMP has it.
            ctypes.CDLL(torch._C.__file__).omp_pause_resource_all(_OMP_PAUSE_HARD)
