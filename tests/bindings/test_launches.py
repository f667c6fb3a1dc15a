"""What case.launch decides without a GPU. tests/gpu/test_gpu_launch.py has the real libraries."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest
from python_programs import require_binding

require_binding()

from warpgauge_bindings._native import Encoding  # noqa: E402
from warpgauge_bindings.arrays import read_array, read_device_array  # noqa: E402
from warpgauge_bindings.launches import launch_of  # noqa: E402


class Kernel:
    pass


class Buffer:
    def __init__(self, size, device_type=2):
        self.size, self.handle = size, 4096
        self.__dlpack_device__ = lambda: (device_type, 0)

    def __dlpack__(self):
        raise AssertionError("it would give bytes")


@pytest.fixture(autouse=True)
def launched(monkeypatch):
    calls = []
    core = SimpleNamespace(
        Kernel=Kernel,
        Buffer=Buffer,
        LaunchConfig=dict,
        Stream=SimpleNamespace(from_handle=int),
        launch=lambda *args: calls.append(args),
    )
    monkeypatch.setitem(sys.modules, "cuda.core", core)
    return calls


def test_arrays_are_passed_by_address_and_scalars_as_they_are(launched):
    kernel, count = Kernel(), np.int32(3)
    launch_of(kernel, np.int64(5), (8, 4), (Buffer(12), count), 64).queue(7)
    shape = {"grid": (5, 1, 1), "block": (8, 4, 1), "shmem_size": 64}
    assert launched == [(7, shape, kernel, 4096, count)]
    assert launched[0][-1] is count


@pytest.mark.parametrize("grid", [0, 2.0, (), (1, 1, 1, 1), (4, -1), "4", None])
def test_a_grid_that_is_none_is_refused(grid):
    with pytest.raises(ValueError, match="the grid is one to three whole numbers"):
        launch_of(Kernel(), grid, 32, (), 0)


def test_another_kind_of_kernel_is_pointed_to_run():
    with pytest.raises(TypeError, match=r"not a function: use run\("):
        launch_of(lambda: None, 1, 32, (), 0)


@pytest.mark.parametrize(("size", "word"), [(48, 8), (12, 4), (7, 1), (0, 8)])
def test_a_buffer_is_read_in_words_that_split_no_number(size, word):
    assert read_array(Buffer(size)).elements() == (Encoding.opaque, word, size // word)


def test_a_buffer_takes_the_type_and_shape_of_its_expected_values():
    expected = read_array(np.zeros((4, 3), np.float32).T)
    typed = read_device_array(Buffer(48)).typed_like(expected)
    assert (str(typed), typed.byte_strides) == ("float32 of shape (3, 4)", (16, 4))
    assert (typed.address, typed.on_host) == (4096, False)
    assert expected.typed_like(read_array(np.zeros(1))) is expected
    with pytest.raises(ValueError, match=r"the buffer has 40 bytes, but float32 .* has 48"):
        read_array(Buffer(40)).in_order_of(expected)


def test_a_pinned_buffer_is_no_result():
    with pytest.raises(ValueError, match="not on the GPU"):
        read_device_array(Buffer(8, device_type=3))
