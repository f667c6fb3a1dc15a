"""Tells the harness which arrays the work reads and writes, and what the results must be."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from warpgauge_bindings import _native
from warpgauge_bindings._native import BufferKind
from warpgauge_bindings.arrays import Array, is_array, read_array, read_device_array
from warpgauge_bindings.failures import Guard
from warpgauge_bindings.spans import Span


@dataclass
class _Expectation:
    #: The array, or what gives the latest one that the work returned.
    result: Array | Callable[[], Any]
    reference: Array
    make_reference: Callable[[], object] | None
    tolerances: tuple[float | None, float | None, float | None]
    name: str


class Checks:
    """Of one configuration. It needs the handle, and so ends with the body."""

    def __init__(self, handle: _native.CaseHandle, guard: Guard, kept: list[object]) -> None:
        """`kept` holds what must live as long as the configuration."""
        self._handle = handle
        self._guard = guard
        self._kept = kept
        self._declared_inputs = 0
        self._written: list[Span] = []
        self._declared_written: list[Span] = []
        self._expectations: list[_Expectation] = []

    def add_input(self, array: object, other: object, name: str) -> None:
        found = read_device_array(array)
        values = None
        if other is not None:
            given = read_array(other)
            found = found.typed_like(given)
            values = given.in_order_of(found)
        self._declared_inputs += 1
        name = name or str(self._declared_inputs)
        self._handle.add_input(name, True, *found.elements(), found.address, values)
        self._kept.append(found)

    def add_written(self, kind: BufferKind, array: object, name: str) -> None:
        found = read_device_array(array)
        self._written.append(found.span())
        self._declared_written.append(found.span())
        if kind is not BufferKind.output:
            name = name or f"{kind.name} {len(self._declared_written)}"
        self._handle.borrow(kind, *found.elements(), lambda: found.address, name)

    @property
    def expects_nothing(self) -> bool:
        return not self._expectations

    def needs_inputs(self, digests: bool) -> bool:
        """Whether add_presumed_input() would be of use. With `digests`, outputs get them."""
        expected = [e.result.span() for e in self._expectations if isinstance(e.result, Array)]
        has_unchecked = self.expects_nothing or not {*self._declared_written} <= {*expected}
        tries_others = self._handle.tries_other_inputs() and not self.expects_nothing
        return (tries_others or (digests and has_unchecked)) and not self._declared_inputs

    def digest_returned(self, returned: Iterable[object]) -> None:
        """Leaves out what is declared, which the harness sums up itself."""
        for number, each in enumerate(returned, 1):
            with suppress(Exception):  # Nobody asked for it, and it may be sparse or have gaps.
                found = read_device_array(each)
                if not any(found.span().overlaps(span) for span in self._written):
                    self._handle.digest(f"result {number}", *found.elements(), found.address)

    def add_presumed_input(self, name: str, array: object) -> None:
        with suppress(Exception):  # Nobody asked for it, and it may be sparse or deleted.
            found = read_array(array)
            span = found.span()
            if found.on_host or any(span.overlaps(each) for each in self._written):
                return
            encoding, size, _ = found.elements()
            if span.start % size == 0:
                self._handle.add_input(
                    name, False, encoding, size, span.size // size, span.start, None
                )
                self._kept.append(found)

    def expect(
        self,
        result: Array | Callable[[], Any],
        expected: Any,
        tolerances: tuple[float | None, float | None, float | None],
        name: str,
    ) -> None:
        make = expected if callable(expected) and not is_array(expected) else None
        reference = read_array(self._handle.call_untimed(make) if make else expected)
        expectation = _Expectation(result, reference, make, tolerances, name)
        # It also keeps the reference from the memory that the work is given next.
        self._expectations.append(expectation)
        if isinstance(result, Array):
            self._written.append(result.span())
            self._declare(expectation, result, lambda: result.address)

    def follow_returned_arrays(self) -> None:
        """Call it after the first launch."""
        for each in self._expectations:
            if not isinstance(each.result, Array):
                self._declare(each, *self._follow(each.result))
        self._expectations.clear()

    def _declare(self, expectation: _Expectation, form: Array, locate: Callable[[], int]) -> None:
        form = form.typed_like(expectation.reference)
        walk = expectation.reference.in_order_of(form)
        buffer = self._handle.borrow(BufferKind.output, *form.elements(), locate, expectation.name)
        # Presumed inputs may be packed copies of those that the reference reads.
        make = expectation.make_reference if self._declared_inputs else None
        remake = self._guard.around(self._remaking(make, form)) if make else None
        self._handle.expect(buffer, walk, *expectation.tolerances, remake)

    def _remaking(
        self, make: Callable[[], object], form: Array
    ) -> Callable[[], _native.StridedArray]:
        kept = self._kept

        def remake() -> _native.StridedArray:
            kept.append(reference := read_array(make()))
            return reference.in_order_of(form)

        return remake

    def _follow(self, latest: Callable[[], Any]) -> tuple[Array, Callable[[], int]]:
        """The form of the returned array, and where the latest one is."""

        def form_of(array: Array) -> Array:
            return replace(array, address=0, owner=None)

        form = form_of(read_device_array(latest()))

        def locate() -> int:
            array = read_array(latest())
            if form_of(array) != form:
                raise ValueError(f"the work returned {form} at first, and later {array}")
            return array.address

        return form, self._guard.around(locate)
