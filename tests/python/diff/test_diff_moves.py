"""Kernels that only moved are the same, and a changed value marks the kernels that use it."""

import pytest
from compiled import diff, needs_tools, nvcc

pytestmark = needs_tools

SOURCE = """
#include <cassert>
#include <cstdio>
#define T threadIdx.x
#if MOVED
__constant__ float padding[4] = {1};
__device__ int unrelated_global[3];
__global__ void unrelated(float* p) { unrelated_global[T] = padding[T]; printf("%f", *p); }
#line 900
#endif
__constant__ float first[16] = {1, 2};
__constant__ float gain = VALUE;
__constant__ float offset = 5;
__constant__ float taps[4] = {1, VALUE};
__constant__ struct { float kept, edited; } options = {1, VALUE};
__constant__ double last[8] = {1};
__device__ float lookup[4] = {VALUE};
__device__ int counter;
__device__ __noinline__ float through(const float* table, int i) { return table[i]; }

__global__ void first_indexed(float* p) { p[0] = first[T]; }
__global__ void first_pointer(float* p) { p[0] = through(first, T); }
__global__ void first_loop(float* p, int n) { for (int i = 0; i < n; ++i) p[i] *= first[i]; }
__global__ void gain_direct(float* p) { p[T] *= gain; }
namespace { __global__ void offset_direct(float* p) { p[T] += offset; } }
static __global__ void taps_indexed(float* p) { p[0] = taps[T]; }
__global__ void taps_before(float* p) { p[0] = taps[T - 1]; }
__global__ void taps_loop(float* p, int n) { for (int i = 0; i < n; ++i) p[i] *= taps[i]; }
__global__ void taps_pointer(float* p) { p[0] = through(taps, T); }
__global__ void taps_or_last(float* p, int n) { p[0] = (n ? taps : (const float*)last)[T]; }
__global__ void field_kept(float* p) { p[T] *= options.kept; }
__global__ void field_edited(float* p) { p[T] *= options.edited; }
__global__ void last_indexed(double* p) { p[0] = last[T]; }
__global__ void global_table(float* p) { p[0] = lookup[T]; }
__global__ void global_counter(float* p) { atomicAdd(&counter, 1); }
__global__ void prints(float* p) { printf("%d", T); assert(p); }
__global__ void no_data(float* p) { p[T] += 1; }

// Edits that look like a move, made together with one.
__global__ void other_element(float* p) { p[T] *= first[MOVED ? 7 : 3]; }
__global__ void other_variable(float* p) { p[T] *= MOVED ? first[0] : offset; }
__global__ void other_number(int* p) { p[T] = p[T] * offset + (MOVED ? 0x54 : 0x44); }
__global__ void other_index(float* p) { p[0] = first[T * (MOVED ? 3 : 1)]; }
void launch(float* p) { offset_direct<<<1, 1>>>(p); taps_indexed<<<1, 1>>>(p); }
"""
EDITED = {"other_element", "other_variable", "other_number", "other_index"}
# Before sm_90, instructions read the constant banks directly. From it on, they load first.
TARGETS = ("-fatbin", *(f"-gencode=arch=compute_{n},code=[sm_{n},compute_{n}]" for n in (80, 90)))


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    directory = tmp_path_factory.mktemp("original")
    nvcc(directory, "a.fatbin", SOURCE, *TARGETS, "-DMOVED=0", "-DVALUE=3")
    return directory / "a.fatbin"


def test_an_unrelated_global_changes_no_other_kernel(original, tmp_path):
    nvcc(tmp_path, "b.fatbin", SOURCE, *TARGETS, "-DMOVED=1", "-DVALUE=3")
    result = diff(original, tmp_path / "b.fatbin")
    assert result.having("new") == {"unrelated"}
    assert result.having("removed") == set()
    assert result.having("changed") == EDITED
    assert not result.having("same") & EDITED
    assert {each["architecture"] for each in result.named("offset_direct")} == {"sm_80", "sm_90"}
    assert "now uses first" in str(result.named("other_variable"))
    assert "only because variables moved" in result.printed


def test_a_changed_value_marks_the_kernels_that_use_it_and_no_others(original, tmp_path):
    nvcc(tmp_path, "a.fatbin", SOURCE, *TARGETS, "-DMOVED=0", "-DVALUE=4")
    result = diff(original, tmp_path / "a.fatbin")
    users = {"gain_direct", "field_edited", "global_table"}
    users |= {f"taps_{way}" for way in ("indexed", "before", "loop", "pointer", "or_last")}
    assert result.having("changed") == users
    assert not result.having("same") & users
    assert "gain_direct(float*)  sm_80 sm_90\n" in result.printed
    assert "another value in __constant__ gain\n" in result.printed


def test_arch_selects_architectures(original):
    result = diff(original, original, "--arch=80")
    assert {each["architecture"] for each in result.document["kernels"]} == {"sm_80"}
    assert "No kernel's machine code changed." in result.comment
