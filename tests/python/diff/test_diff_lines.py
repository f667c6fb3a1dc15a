"""Each difference names its source line, and one kernel can be listed in both builds."""

import pytest
from compiled import diff, needs_tools, nvcc
from hypothesis import given, settings
from hypothesis import strategies as st

from warpgauge.cli import main

pytestmark = needs_tools

HEADER = """__device__ inline float damp(float x) {{
  return x * {};
}}
__device__ inline float twice(float x) {{ return damp(x) + x; }}
"""
OLD = """#include "damp.h"
__global__ void inlined(float* p) {
  p[1] = (double)p[2] * p[3] + 0.3;
  p[0] = twice(p[0]);
}
__global__ void waits(int* p) {
  p[0] = 1;
  __syncthreads();
  p[1] += 2;
  p[2] *= p[5];
  __syncthreads();
  __threadfence();
  p[3] = 4;
}
"""
NEW = """#include "damp.h"
// Two more lines
// move all the others.
__global__ void inlined(float* p) {
  p[1] = (double)p[2] * p[3] + 0.3;
  p[0] = twice(p[0]);
}
__global__ void __launch_bounds__(64) waits(int* p) {
  p[0] = 1;
  __syncthreads();
  p[1] += 2;
  __syncthreads();
  p[2] *= p[5];
  __syncthreads();
  atomicAdd(p + 3, 4);
}
"""


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    files = []
    for source, factor in ((OLD, "0.1f"), (NEW, "0.1")):
        tree = tmp_path_factory.mktemp("tree")
        (tree / "damp.h").write_text(HEADER.format(factor))
        nvcc(tree, "k.cubin", source, "-cubin", "-arch=sm_90", "-lineinfo")
        files.append(tree / "k.cubin")
    return files


@pytest.fixture(scope="module")
def result(builds):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(builds[1].parent)
        return diff(*builds, "--listing=waits")


def places(result, name, words):
    (found,) = (e for e in result.kernel(name)["differences"] if e["text"].startswith(words))
    return found["places"]


def test_an_inlined_line_is_named_with_its_callers_and_one_that_only_moved_is_not(result, builds):
    header, source = (str(builds[1].parent / name) for name in ("damp.h", "k.cu"))
    callers = [{"file": header, "line": 4}, {"file": source, "line": 6}]
    assert places(result, "inlined", "fp64") == [
        {"file": header, "line": 2, "inlined_at": callers, "build": "new"}
    ]
    where = "damp.h:2, inlined at damp.h:4, inlined at k.cu:6"
    assert f"  at {where}\n" in result.printed
    assert f" at `{where}`" in result.comment
    assert "-lineinfo" not in result.printed + result.comment


@pytest.mark.parametrize(
    ("words", "line"), [("barriers", 12), ("atomics", 15), ("launch bounds", 8)]
)
def test_the_line_is_the_users_own(result, builds, words, line):
    found = [(each["file"], each["line"]) for each in places(result, "waits", words)]
    assert found == [(str(builds[1].parent / "k.cu"), line)]


def test_a_deleted_line_is_named_in_the_old_build(result):
    (place,) = places(result, "waits", "memory fences")
    assert (place["line"], place["build"]) == (12, "old")


def test_the_listings_stand_side_by_side(result):
    rows = result.printed.partition("\n\n")[0].splitlines()
    assert rows[:2] == ["left, old: waits(int*)  sm_90", "right, new: waits(int*)  sm_90"]
    barriers = [row for row in rows if "BAR.SYNC" in row]
    assert sum(row.count("BAR.SYNC") for row in barriers) == 5
    assert barriers[0].split()[-1] == "k.cu:10"
    assert any(" > " in row or " | " in row for row in barriers)


@pytest.mark.parametrize(("name", "cause"), [("absent", "no kernel"), ("i", "fits 2 kernels")])
def test_a_listing_needs_one_kernel(builds, name, cause, capsys):
    assert main(["diff", *map(str, builds), "--listing", name]) == 2
    assert cause in capsys.readouterr().err


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.dictionaries(st.integers(0, 10**6), st.integers(0, 255), min_size=1, max_size=4))
def test_a_damaged_line_table_costs_only_the_lines(builds, tmp_path_factory, damage):
    from dataclasses import replace

    from warpgauge.code.cubin import read_cubin
    from warpgauge.code.extraction import CubinFile
    from warpgauge.code.line_tables import source_lines

    function, _ = read_cubin(CubinFile(builds[1], "sm_90", b"", builds[1])).functions.values()
    image = bytearray(builds[1].read_bytes())
    for position, value in damage.items():
        image[function.line_table.offset + position * 7919 % function.line_table.size] = value
    path = tmp_path_factory.mktemp("damaged") / "k.cubin"
    path.write_bytes(image)
    assert len(source_lines(replace(function, path=path))) == function.code_size // 16
