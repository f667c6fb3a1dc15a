import enum
import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from python_programs import require_binding

require_binding()

from warpgauge_bindings import _native  # noqa: E402
from warpgauge_bindings.arrays import read_array, read_device_array  # noqa: E402
from warpgauge_bindings.axes import Axes, label_of  # noqa: E402
from warpgauge_bindings.failures import Guard  # noqa: E402
from warpgauge_bindings.results import html_table  # noqa: E402

seeded = settings(derandomize=True, deadline=None, max_examples=60)
Layout = enum.IntEnum("Layout", ["rows", "columns"])


class OnlyDlpack:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


class OnlyCudaInterface:
    def __init__(self, array):
        self.__cuda_array_interface__ = array.__array_interface__


@pytest.mark.parametrize(
    ("value", "label"),
    [
        (np.int64(3), 3),
        (np.float32(0.5), 0.5),
        (True, "True"),
        (None, "None"),
        ((64, 128), "64x128"),
        (frozenset({"relu", "bias"}), "bias+relu"),
        (np.float16, "float16"),
        (np.dtype("int8"), "int8"),
        (math.sin, "sin"),
        (Layout.rows, "rows"),
    ],
)
def test_a_value_has_a_name_that_is_the_same_in_every_process(value, label):
    assert (label_of(value), type(label_of(value))) == (label, type(label))
    axes = Axes({"axis": [value]})
    assert axes.values_of(axes.labels_of({"axis": value}))["axis"] is value


@pytest.mark.parametrize("values", [[object()], [lambda: 1], [np.zeros(3)], ["True", True]])
def test_values_without_such_a_name_need_one(values):
    with pytest.raises(ValueError, match=r"axis 'way'.*dict by name"):
        Axes(tune={"way": values})
    axes = Axes(tune={"way": dict(zip("ab", values, strict=False))})
    assert axes.labels_of({"way": values[0]}) == [("way", "a")]


def test_listed_combinations_must_agree_on_their_axes():
    with pytest.raises(ValueError, match="same keys"):
        Axes(tune=[{"x": 1}, {"y": 1}])


@st.composite
def permuted(draw):
    shape = draw(st.lists(st.integers(1, 4), max_size=4))
    dtype = draw(st.sampled_from(["float16", "int8", "uint32", "complex64", "bool"]))
    return np.zeros(shape, dtype).transpose(draw(st.permutations(range(len(shape)))))


@seeded
@given(permuted())
def test_the_dense_order_walks_memory_from_first_to_last(array):
    found = read_device_array(OnlyCudaInterface(array))
    order = found.dense_order()
    offsets = [
        sum(index * array.strides[axis] for index, axis in zip(indices, order, strict=True))
        for indices in itertools.product(*(range(array.shape[axis]) for axis in order))
    ]
    assert offsets == list(range(0, array.nbytes, array.itemsize))
    assert math.prod(found.elements()[1:]) == array.nbytes


@seeded
@given(permuted())
def test_dlpack_and_the_array_interface_describe_an_array_alike(array):
    one, other = read_array(array), read_array(OnlyDlpack(array))
    assert (str(one), one.address, one.on_host) == (str(other), other.address, other.on_host)


def test_what_cannot_be_checked_is_refused_with_the_cause():
    grid = np.zeros((4, 4), "float32")
    with pytest.raises(ValueError, match="gaps"):
        read_device_array(OnlyCudaInterface(grid[:, :2]))
    with pytest.raises(ValueError, match="not on the GPU"):
        read_device_array(grid)
    with pytest.raises(ValueError, match=r"float32 of shape \(4, 4\), but .* float64 of"):
        read_array(grid.astype("float64")).in_order_of(read_array(grid))
    with pytest.raises(TypeError, match="list is not an array"):
        read_array([1])


def test_an_exception_becomes_a_summary_and_the_users_traceback():
    def body():
        raise KeyError("k\udc80")

    with pytest.raises(Exception) as raised:
        Guard().around(body)()
    summary, *traceback = str(raised.value).encode().decode().splitlines()
    assert summary.startswith("KeyError: ")
    assert [line for line in traceback if "File" in line] == [traceback[1]]
    assert traceback[1].endswith("in body")


def test_after_an_interrupt_nothing_more_runs():
    def interrupt():
        raise KeyboardInterrupt

    guard = Guard()
    with pytest.raises(Exception, match="KeyboardInterrupt"):
        guard.around(interrupt)()
    with pytest.raises(_native.Skip):
        guard.around(pytest.fail)()


def test_names_stay_text_in_a_notebook():
    table = html_table([{"name": "<b>x</b>", "empty": ""}])
    assert "<td>&lt;b&gt;x&lt;/b&gt;</td>" in table
    assert "empty" not in table
