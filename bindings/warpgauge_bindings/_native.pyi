"""The harness, as bindings/src exposes it. A stream or an address is an int."""

import enum
from collections.abc import Callable, Sequence
from typing import Protocol, TypeAlias, TypeVar

_Pairs: TypeAlias = Sequence[tuple[str, int | float | str]]
_T = TypeVar("_T")

class _Closable(Protocol):
    def close(self) -> None: ...

_C = TypeVar("_C", bound=_Closable)

class Skip(BaseException): ...

class NoRoom(Skip):
    """The harness gives up its spare memory, and tries once more."""

class Failure(Exception):
    """Its text is a configuration's whole message."""

class NoGpuError(RuntimeError): ...
class UsageError(ValueError): ...

class BufferKind(enum.Enum):
    output = ...
    inout = ...
    zeroed = ...

class Encoding(enum.Enum):
    ieee = ...
    bfloat = ...
    e4m3 = ...
    e5m2 = ...
    signed_integer = ...
    unsigned_integer = ...
    opaque = ...

class StridedArray:
    def __init__(
        self,
        address: int,
        on_host: bool,
        item_bytes: int,
        shape: Sequence[int],
        byte_strides: Sequence[int],
        /,
    ) -> None: ...

class CaseHandle:
    """Valid until the body returns."""

    def add_work(self, queue: Callable[[int], float], /) -> None:
        """`queue` returns the seconds that the user's own code took."""

    def add_reset(self, queue: Callable[[int], float], /) -> None: ...
    def launch_once(self) -> None: ...
    def borrow(
        self,
        kind: BufferKind,
        encoding: Encoding,
        element_bytes: int,
        count: int,
        locate: Callable[[], int],
        name: str,
        /,
    ) -> int:
        """Makes dense device memory a buffer, and returns its position. `name` may be empty."""

    def expect(
        self,
        buffer: int,
        expected: StridedArray,
        absolute: float | None,
        relative: float | None,
        relative_norm: float | None,
        remake: Callable[[], StridedArray] | None,
        /,
    ) -> None:
        """Copies the expected values at once. `remake` gives them for what the inputs hold then."""

    def add_input(
        self,
        name: str,
        declared: bool,
        encoding: Encoding,
        element_bytes: int,
        count: int,
        address: int,
        other: StridedArray | None,
        /,
    ) -> None:
        """Leaves out memory that is not this card's. One that is not declared may be scratch."""

    def add_real_argument(self, value: float, /) -> None:
        """Two outputs are only held against each other where these are equal, like the inputs."""

    def digest(
        self, name: str, encoding: Encoding, element_bytes: int, count: int, address: int, /
    ) -> None:
        """Sums up what dense memory holds now, as an output that has no reference."""

    def counts_memory(self) -> bool: ...
    def set_pooled_memory(self, peak_bytes: int, leaked_bytes: int, /) -> None: ...
    def watch_first_launch(self, begin: Callable[[], None], end: Callable[[], str], /) -> None:
        """Of those that are checked. `end` describes a write outside the arrays, if any."""

    def checks(self) -> bool:
        """False while the work is only traced."""

    def tries_other_inputs(self) -> bool: ...
    def describe(
        self,
        registers: int,
        static_shared_bytes: int,
        local_bytes: int,
        most_threads: int,
        grid: Sequence[int],
        block: Sequence[int],
        shared_bytes: int,
        /,
    ) -> None:
        """Raises Skip if the card cannot launch it."""

    def set_bytes(self, count: float, /) -> None: ...
    def set_flops(self, count: float, /) -> None: ...
    def set_items(self, count: float, /) -> None: ...
    def set_counter(self, name: str, value: float, /) -> None: ...
    def warn(self, text: str, /) -> None: ...
    def close_with_configuration(self, resource: _Closable, /) -> None: ...
    def keep_for_workload(self, make: Callable[[], _C], /) -> _C: ...
    def call_untimed(self, function: Callable[[], _T], /) -> _T:
        """Stops the time-out meanwhile."""

    def lend_memory(self) -> bool:
        """Whether what allocate() gives during this configuration will move between rounds."""

class Definition:
    reference_for: list[str]
    heuristic: bool
    def __init__(
        self, name: str, compiler: str, body: Callable[[_Pairs, CaseHandle], None], /
    ) -> None: ...
    def add_axes(
        self,
        names: Sequence[str],
        tuning: bool,
        rows: Sequence[Sequence[int | float | str]],
        takes_others: bool,
        /,
    ) -> None: ...
    def restrict_to(self, allows: Callable[[_Pairs], bool], /) -> None: ...
    def ship_on(self, gpu: str, configuration: _Pairs, /) -> None: ...
    def mark(self, label: str, settings: _Pairs, /) -> None: ...
    def keep_cache_hot(self) -> None: ...

class Session:
    """bindings/src/session.hpp describes it."""

    def __init__(self, flags: Sequence[str], /) -> None: ...
    def measure(self, definitions: Sequence[Definition], /) -> None: ...
    def launches_us(self) -> list[float]: ...
    def require_measured(self) -> None: ...
    def fail_last(self, message: str, /) -> None: ...
    def mark_incomplete(self) -> None: ...
    def has_results(self) -> bool: ...
    def document(self) -> str: ...
    def table(self) -> str: ...
    def save(self, directory: str, suffix: str, /) -> str: ...

def register(definitions: Sequence[Definition], /) -> None:
    """Replaces the benchmarks that run() knows."""

def set_interpreter(
    command: str, script_hash: str, git_commit: str, path: str, sources: Sequence[str], /
) -> None: ...
def run(words: Sequence[bytes], fork_child: Callable[[], int] | None, /) -> int:
    """A benchmark program's main(). The child of `fork_child` must call it again, and exit."""

def is_worker() -> bool: ...
def cuda_started() -> bool: ...
def shift_memory() -> None:
    """Holds a random amount of device memory, so that what follows lies elsewhere each time.

    Raises NoGpuError.
    """

def read_dlpack(capsule: object, /) -> tuple[int, list[int], list[int], int, int]:
    """The address, the shape, the strides in items, and DLPack's type code and bits."""

def allocate(size: int, device: int, /) -> int:
    """There are guard_bytes() more on each side."""

def release(address: int, /) -> None: ...
def selected_device() -> int: ...
def guard_bytes() -> int:
    """0 under compute-sanitizer."""

def fill(ranges: Sequence[tuple[int, int, int]], /) -> None:
    """Each is an address, a size and a byte. It waits for the device before and after."""

def read_memory(address: int, size: int, /) -> bytes: ...
def drop_spare_memory() -> None: ...
