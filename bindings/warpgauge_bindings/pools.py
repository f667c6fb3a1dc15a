"""PyTorch's and CuPy's memory: lent by the harness, which moves its pages, and open to checks."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache
from itertools import accumulate
from typing import Any, Protocol
from weakref import WeakSet

from warpgauge_bindings import _native, frameworks
from warpgauge_bindings.spans import Span


class Pool(Protocol):
    """On the selected device."""

    def layout(self) -> tuple[list[Span], list[Span]]:
        """The memory that it holds, and the arrays in it."""

    def recording_into(self, used: list[Span]) -> AbstractContextManager[None]:
        """Adds the arrays that are made meanwhile, and the memory that is given back."""

    def recording_levels(self, levels: list[int]) -> AbstractContextManager[None]:
        """Adds the bytes in use, from any base, at the start, at each turn and at the end."""


class TorchPool:
    """The default pool, and the harness's once it lends one. A CUDA graph's pool is left alone."""

    # Freeing in a lost context would abort the process before it has said what went wrong.
    _abandoned: list[object] = []  # noqa: RUF012

    def __init__(self, torch: Any) -> None:
        self._cuda = torch.cuda
        self._lent: Any = None

    def lend_until(self, end: ExitStack) -> None:
        if self._lent is None:
            # Tensors that shared a segment would keep their distance from each other.
            self._lent = self._cuda.MemPool(_torch_allocator(self._cuda), no_split=True)
        end.enter_context(self._cuda.use_mem_pool(self._lent))

    def is_open_to_checks(self) -> bool:
        return bool(self._cuda.is_initialized() and self._cuda.get_allocator_backend() == "native")

    def layout(self) -> tuple[list[Span], list[Span]]:
        paddings = {(0, 0): 0} | ({self._lent.id: _native.guard_bytes()} if self._lent else {})
        segments, arrays = [], []
        for segment in self._cuda.memory_snapshot():
            padding = paddings.get(segment["segment_pool_id"])
            if padding is None or segment["device"] != _native.selected_device():
                continue
            address = segment["address"]
            segments.append(Span(address, address + segment["total_size"]).widened(padding))
            for block in segment["blocks"]:
                if block["state"] != "inactive":
                    arrays.append(Span(address, address + block["requested_size"]))
                address += block["size"]
        return segments, arrays

    @contextmanager
    def recording_into(self, used: list[Span]) -> Iterator[None]:
        with self._history() as events:
            yield
        for event in events:
            if event["action"] in ("alloc", "segment_free", "segment_unmap"):
                span = Span(event["addr"], event["addr"] + event["size"])
                is_array = event["action"] == "alloc"
                used.append(span if is_array else span.widened(_native.guard_bytes()))

    @contextmanager
    def recording_levels(self, levels: list[int]) -> Iterator[None]:
        with self._history() as events:
            yield
        signs = {"alloc": 1, "free_requested": -1}
        levels += accumulate((signs.get(e["action"], 0) * e["size"] for e in events), initial=0)

    @contextmanager
    def _history(self) -> Iterator[list[dict[str, Any]]]:
        """The list is filled at the end. The allocator's peak figures are the user's, and stay."""
        memory = self._cuda.memory

        def so_far() -> list[dict[str, Any]]:
            return list(memory._snapshot()["device_traces"][_native.selected_device()])

        is_ours = not frameworks.torch()._C._cuda_isHistoryEnabled()
        earlier = 0 if is_ours else len(so_far())
        if is_ours:
            memory._record_memory_history("all", context=None, stacks="python")
        events: list[dict[str, Any]] = []
        try:
            yield events
            events += so_far()[earlier:]
        finally:
            if is_ours:
                memory._record_memory_history(None)

    def close(self) -> None:
        try:
            if self._lent is not None:
                self._cuda.synchronize()
        except RuntimeError:
            self._abandoned.append(self._lent)
        self._lent = None


@cache
def _torch_allocator(cuda: Any) -> Any:
    pluggable = cuda.memory.CUDAPluggableAllocator
    return pluggable(_native.__file__, "warpgauge_allocate", "warpgauge_release").allocator()


class _CupyArray:
    """Lives as long as the memory is in use."""

    def __init__(self, pointer: Any, size: int) -> None:
        self.pointer = pointer
        self.span = Span(pointer.ptr, pointer.ptr + size)


class CupyPool:
    """The harness's alone, since CuPy's own does not tell where its arrays are."""

    def __init__(self, cupy: Any) -> None:
        self._cuda = cupy.cuda
        self._device = _native.selected_device()
        self._segments: dict[int, Span] = {}
        self._arrays: WeakSet[_CupyArray] = WeakSet()
        self._recordings: list[list[Span]] = []
        self._levels: list[int] | None = None
        self._pool: Any = None

    def lend_until(self, end: ExitStack) -> None:
        if self._pool is None:
            source = self._cuda.PythonFunctionAllocator(self._add_segment, self._drop_segment)
            self._pool = self._cuda.MemoryPool(source.malloc)
        end.enter_context(self._cuda.using_allocator(self._allocate))

    def is_open_to_checks(self) -> bool:
        return self._pool is not None

    def layout(self) -> tuple[list[Span], list[Span]]:
        return list(self._segments.values()), [array.span for array in self._arrays]

    @contextmanager
    def recording_into(self, used: list[Span]) -> Iterator[None]:
        self._recordings.append(used)
        try:
            yield
        finally:
            self._recordings.pop()

    @contextmanager
    def recording_levels(self, levels: list[int]) -> Iterator[None]:
        self._levels = levels
        try:
            self._note_level()
            yield
            self._note_level()
        finally:
            self._levels = None

    def close(self) -> None:
        if self._pool is not None:
            self._pool.free_all_blocks()
        self._pool = None

    def _allocate(self, size: int) -> Any:
        self._note_level()
        # The pool would put the next array straight after this one.
        pointer = self._pool.malloc(size + _native.guard_bytes() if size else 0)
        self._note_level()
        array = _CupyArray(pointer, size)
        self._arrays.add(array)
        self._record(array.span)
        memory = self._cuda.UnownedMemory(pointer.ptr, size, array, pointer.device_id)
        return self._cuda.MemoryPointer(memory, 0)

    def _add_segment(self, size: int, device: int) -> int:
        address = _native.allocate(size, device)
        if device == self._device:
            self._segments[address] = Span(address, address + size).widened(_native.guard_bytes())
        return address

    def _drop_segment(self, address: int, _device: int) -> None:
        if segment := self._segments.pop(address, None):
            self._record(segment)
        _native.release(address)

    def _note_level(self) -> None:
        if self._levels is not None:
            self._levels.append(self._pool.used_bytes())

    def _record(self, span: Span) -> None:
        for used in self._recordings:
            used.append(span)


class Pools:
    """Those of the frameworks that the script has imported, for one workload."""

    def __init__(self) -> None:
        self._pools: dict[str, TorchPool | CupyPool] = {}

    def lend_until(self, end: ExitStack) -> list[str]:
        """Returns warnings."""
        warnings = []
        for name, pool in self._imported().items():
            try:
                pool.lend_until(end)
            except (AttributeError, RuntimeError, TypeError) as error:
                warnings.append(f"{name} move only between processes: {error}")
        return warnings

    def open_to_checks(self) -> list[Pool]:
        return [pool for pool in self._imported().values() if pool.is_open_to_checks()]

    def close(self) -> None:
        for pool in self._pools.values():
            pool.close()
        # What is still out, such as a library's workspace, needs no spare places.
        _native.drop_spare_memory()

    def _imported(self) -> dict[str, TorchPool | CupyPool]:
        for name, module, kind in (
            ("CuPy's arrays", frameworks.cupy(), CupyPool),
            ("PyTorch's tensors", frameworks.torch(), TorchPool),
        ):
            if module and name not in self._pools:
                self._pools[name] = kind(module)
        return self._pools
