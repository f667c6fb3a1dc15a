"""What the checks of Python arrays work out without a GPU."""

from contextlib import contextmanager
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from python_programs import require_binding

require_binding()
from warpgauge_bindings import free_memory  # noqa: E402
from warpgauge_bindings.pooled_memory import memory_taken  # noqa: E402
from warpgauge_bindings.reachable import reachable_arrays, real_arguments  # noqa: E402
from warpgauge_bindings.spans import Span, without  # noqa: E402

SPANS = st.tuples(st.integers(0, 60), st.integers(0, 20)).map(lambda at: Span(at[0], sum(at)))
TABLE = np.zeros(1)


def addresses(spans):
    return [address for span in spans for address in range(*span)]


@settings(derandomize=True, deadline=None)
@given(st.sets(st.integers(0, 80)).map(sorted), st.lists(SPANS))
def test_without_leaves_exactly_the_other_addresses(edges, removed):
    spans = list(map(Span, edges[::2], edges[1::2]))
    expected = sorted({*addresses(spans)} - {*addresses(removed)})
    assert addresses(without(spans, removed)) == expected


def test_arrays_are_found_through_closures_globals_objects_and_cycles():
    near, held, unrelated = np.zeros(2), np.zeros(3), np.zeros(4)
    model = SimpleNamespace(layers=[{"weight": held}], case=pytest.ExceptionInfo)
    model.itself, model.apart = model, BaseException(unrelated)
    work = partial(lambda: (near, model, TABLE))
    found = reachable_arrays([("work", work)], apart_from=(BaseException,))
    assert {name: len(array) for name, array in found} == {"near": 2, "model": 3, "TABLE": 1}


class HostPool:
    """Stands for both a framework's pool and the device's memory."""

    def __init__(self):
        self.memory = bytearray(400)
        self.used = []

    def layout(self):
        return [Span(0, 400)], [Span(100, 140)]

    @contextmanager
    def recording_into(self, used):
        self.used = used
        yield

    def fill(self, ranges):
        for start, size, filler in ranges:
            self.memory[start : start + size] = bytes([filler]) * size

    def read_memory(self, start, size):
        return bytes(self.memory[start : start + size])

    def guard_bytes(self):
        return 16


@pytest.mark.parametrize(
    ("address", "complaint"),
    [
        (139, ""),
        (143, "past the end of an array of 40 bytes (byte offset 43)"),
        (99, "before the start of an array of 40 bytes (byte offset -1)"),
        (305, ""),
        (310, "past the end of an array of 10 bytes (byte offset 10)"),
    ],
)
def test_a_write_beside_an_old_or_a_new_array_is_described(monkeypatch, address, complaint):
    pool = HostPool()
    monkeypatch.setattr(free_memory, "_native", pool)
    free = free_memory.FreeMemory(lambda: [pool])
    free.begin_watch()
    assert 0 not in pool.memory[:100] + pool.memory[140:]
    pool.used.append(Span(300, 310))
    pool.memory[address] = 1
    assert free.end_watch().removeprefix("the work wrote ") == complaint


class CountingPool:
    def __init__(self):
        self.level, self.levels = 0, []

    @contextmanager
    def recording_levels(self, levels):
        self.levels = levels
        levels.append(self.level)
        yield

    def change(self, *sizes):
        for size in sizes:
            self.level += size
            self.levels.append(self.level)


@pytest.mark.parametrize(
    ("calls", "taken"),
    [
        ([(-10, 10, 50, -50)], (60, 0)),
        ([(8,), (8,)], (8, 8)),
        ([(100, 8, -8), (8, -8)], (8, 0)),
    ],
    ids=["replaces its result", "leaks", "keeps something once"],
)
def test_a_calls_memory_is_its_largest_rise_and_only_what_recurs_is_a_leak(calls, taken):
    pool, remaining = CountingPool(), iter(calls)
    assert memory_taken([pool], lambda: pool.change(*next(remaining))) == taken


def test_the_floats_that_the_work_is_given_count_as_inputs_and_the_integers_do_not():
    alpha, block = 2.5, 256
    roots = [("argument 1", np.float32(0.5)), ("argument 2", 7), ("work", lambda: alpha * block)]
    assert list(real_arguments(roots)) == [0.5, 2.5]
