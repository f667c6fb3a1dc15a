"""Points PyTorch and CuPy, if the script has imported them, at the harness's stream."""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

_OMP_PAUSE_HARD = 2
_COMPILERS = ("torch", "triton", "cupy", "jax", "numba_cuda", "cuda.core")


def torch() -> Any:
    """None for a build without CUDA, too."""
    module: Any = sys.modules.get("torch")
    return module if module and module.version.cuda else None


def cupy() -> Any:
    return sys.modules.get("cupy")


def cuda_core() -> Any:
    return sys.modules.get("cuda.core")


def numba_cuda() -> Any:
    return sys.modules.get("numba.cuda")


def versions() -> str:
    """What a result file gives as the compiler."""
    names = [name for name in _COMPILERS if name in sys.modules]
    found = [f"{name} {getattr(sys.modules[name], '__version__', '')}" for name in names]
    return ", ".join(["Python {}.{}.{}".format(*sys.version_info), *found])


@contextmanager
def current_stream(stream: int) -> Iterator[None]:
    """0 is the default stream."""
    with ExitStack() as restore:
        if torch() and (cuda := torch().cuda).is_initialized():
            own = cuda.ExternalStream(stream) if stream else cuda.default_stream()
            restore.enter_context(cuda.stream(own))
        if cupy():
            restore.enter_context(_cupy_stream(cupy().cuda, stream))
        yield


def _cupy_stream(cuda: Any, stream: int) -> Any:
    if not stream:
        return cuda.Stream.null
    if hasattr(cuda.Stream, "from_external"):  # CuPy 14 warns of the other way
        return cuda.Stream.from_external(_ForeignStream(stream))
    return cuda.ExternalStream(stream)


class _ForeignStream:
    def __init__(self, stream: int) -> None:
        self._stream = stream

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, self._stream


def prepare_to_fork() -> None:
    """Ends threads that a worker would wait for in vain."""
    if any_torch := sys.modules.get("torch"):
        with suppress(AttributeError):  # Only a build with OpenMP has it.
            ctypes.CDLL(any_torch._C.__file__).omp_pause_resource_all(_OMP_PAUSE_HARD)
