"""Real regressions, compiled by nvcc: the first difference shown must be the cause."""

import re
from collections import Counter

import pytest
from compiled import diff, needs_tools, nvcc

from warpgauge.code import mix

pytestmark = needs_tools

SOURCE = r"""
#include <cstdio>
#if SLOW
#define PICK(fast, slow) slow
#else
#define PICK(fast, slow) fast
#endif
#define I (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void lost_vector_load(const float* in, float* out) {
#if SLOW
  const float* at = in + 4 * I;
  out[I] = at[0] + at[1] + at[2] + at[3];
#else
  const float4 v = reinterpret_cast<const float4*>(in)[I];
  out[I] = v.x + v.y + v.z + v.w;
#endif
}
__global__ void retyped(PICK(float4, float)* p) { p[I] = p[I + 64]; }
__global__ void stray_double(float* p) { p[I] = p[I] * PICK(0.1f, 0.1) + p[I] / PICK(3.f, 3.3); }
__global__ void dropped_double(PICK(double, float)* p) { p[I] *= p[I]; }

template <int count>
__device__ void churn(float* p, int n) {
  float a[count];
#pragma unroll
  for (int i = 0; i < count; ++i) a[i] = p[i * n];
#pragma unroll 1
  for (int j = 0; j < n; ++j) {
#pragma unroll
    for (int i = 0; i < count; ++i) a[i] = a[i] * a[(i + 1) % count] + 1;
  }
#pragma unroll
  for (int i = 0; i < count; ++i) p[i * n] = a[i];
}
__global__ void __launch_bounds__(256, PICK(1, 8)) spills(float* p, int n) { churn<36>(p, n); }
__global__ void more_registers(float* p, int n) { churn<PICK(4, 30)>(p, n); }
__global__ void more_shared(float* p) {
  __shared__ float tile[PICK(1024, 12000)];
  tile[threadIdx.x] = p[I];
  __syncthreads();
  p[I] = tile[threadIdx.x ^ 1];
}
__global__ void indexed_array(float* p, int n) {
  float a[16];
#pragma unroll
  for (int i = 0; i < 16; ++i) a[i] = p[i * n];
  for (int j = 0; j < n; ++j) a[PICK(3, j % 16)] += p[j];
#pragma unroll
  for (int i = 0; i < 16; ++i) p[i * n] = a[i];
}
__global__ void lost_tensor_cores(float4* p, const unsigned* q) {
  float4 c = p[I];
#if SLOW
  c.x += q[0] * q[1] + q[2];
#else
  asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
      "{%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
      : "+f"(c.x), "+f"(c.y), "+f"(c.z), "+f"(c.w) : "r"(q[0]), "r"(q[1]), "r"(q[2]));
#endif
  p[I] = c;
}
__global__ void added_atomic(float* p) { PICK(p[I] += 1, atomicAdd(p + I, 1)); }
__global__ void added_barrier(float* p) { p[I] = 1; PICK(, __syncthreads()); p[I + 9] = 2; }
__device__ PICK(, __noinline__) float square(float x) { return x * x; }
__global__ void not_inlined(float* p) { p[I] = square(p[I]); }
__global__ void left_printf(float* p) { p[I] = 1; PICK(, printf("%f", p[0])); }
__global__ void more_work(float* p) { p[I] = PICK(p[I], __expf(p[I])) + 1; }
__global__ void other_stride(float* p) { p[I * PICK(3, 33)] = 1; }
__global__ void untouched(float* p) { p[I] += 1; }
__global__ void PICK(gone, added)(PICK(int, long)* p) { PICK(*p = 1, p[I] /= 3); }
"""
FLAGS = ("-cubin", "-arch=sm_90", "-Xptxas=-v")


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    directory = tmp_path_factory.mktemp("regressions")
    nvcc(directory, "fast.cubin", SOURCE, *FLAGS, "-DSLOW=0")
    report = nvcc(directory, "slow.cubin", SOURCE, *FLAGS, "-DSLOW=1")
    return directory / "fast.cubin", directory / "slow.cubin", report


@pytest.fixture(scope="module")
def slower(builds):
    return diff(*builds[:2], "--all")


@pytest.mark.parametrize(
    ("name", "kind", "words"),
    [
        ("lost_vector_load", "widths", "global loads 1 × 128-bit → 4 × 32-bit"),
        ("retyped", "widths", "1 × 128-bit → 1 × 32-bit"),
        ("stray_double", "fp64", "fp64 instructions 0 → "),
        ("spills", "spills", "0 → "),
        ("more_registers", "occupancy", "at 256 threads, limited by registers"),
        ("more_shared", "occupancy", "100% → 50% at 256 threads, limited by shared memory"),
        ("indexed_array", "local-memory", "local memory 0 → "),
        ("lost_tensor_cores", "tensor-cores", "1 → 0"),
        ("added_atomic", "atomics", "0 → 1"),
        ("added_barrier", "barriers", "0 → 1"),
        ("not_inlined", "calls", "now calls square(float)"),
        ("left_printf", "calls", "now calls vprintf"),
        ("more_work", "instructions", "+1 MUFU"),
    ],
)
def test_the_cause_comes_first(slower, name, kind, words):
    first = slower.kernel(name)["differences"][0]
    assert (first["kind"], first["direction"]) == (kind, "worse")
    assert words in first["text"]


def test_a_change_that_the_counts_cannot_explain_blames_nothing(slower):
    kernel = slower.kernel("other_stride")
    assert kernel["status"] == "changed"
    assert {each["direction"] for each in kernel["differences"]} == {"neutral"}


def test_going_from_double_to_float_is_no_lost_vector_load(slower):
    assert "widths" not in {each["kind"] for each in slower.kernel("dropped_double")["differences"]}


def test_every_kernel_has_a_status_and_a_demangled_name(slower):
    assert slower.code == 0
    assert [slower.having(each) for each in ("same", "new", "removed")] == [
        {"untouched"},
        {"added"},
        {"gone"},
    ]
    kernel = slower.kernel("untouched")
    assert (kernel["name"], kernel["architecture"]) == ("untouched(float*)", "sm_90")
    assert kernel["differences"] == []
    assert "parameters (float4*) → (float*)" in slower.texts("retyped")


def test_the_resources_are_those_that_ptxas_prints(slower, builds):
    entries = builds[2].split("Compiling entry function '_Z")[1:]
    assert len(entries) == len(slower.document["kernels"]) - 1
    for entry in entries:
        length, rest = re.match(r"(\d+)(\w+)", entry).groups()

        def figure(words, entry=entry):
            return int((re.findall(rf"(\d+) {words}", entry) or [0])[0])

        facts = slower.kernel(rest[: int(length)])["new"]
        assert facts["registers"] == figure("registers")
        assert facts["shared_bytes"] == figure("bytes smem")
        assert facts["stack_bytes"] == figure("bytes stack frame")
        if facts["spill_bytes"] is not None:  # Toolkits before 12.6 do not mark spills.
            stores, loads = figure("bytes spill stores"), figure("bytes spill loads")
            assert facts["spill_bytes"] == stores + loads


def test_the_worst_kernel_leads_the_terminal_and_the_comment(slower):
    assert slower.printed.startswith("changed  spills(float*, int)  sm_90\n  worse  spills")
    assert slower.comment.splitlines()[4].startswith(
        "| changed | `spills(float*, int)` | sm\\_90 |"
    )
    assert "untouched" not in slower.comment


def test_without_line_tables_one_line_says_how_to_get_them(slower):
    assert slower.printed.count("-lineinfo") == slower.comment.count("-lineinfo") == 1


def test_fail_on_fails_for_what_got_worse(builds):
    result = diff(*builds[:2], "--fail-on", "occupancy,spills", "--block=128")
    assert result.code == 1
    assert result.printed.endswith("Failed on spills, occupancy\n")
    assert "at 128 threads" in result.texts("more_shared")[0]


def test_fail_on_passes_for_what_got_better(builds):
    assert diff(builds[1], builds[0], "--fail-on=spills,atomics,barriers,tensor-cores").code == 0


def test_shared_atomics_do_not_hide_global_ones():
    counts = mix.classify(Counter({"ATOMS.CAST.SPIN": 4, "REDG.E.ADD.F32": 1}))
    assert (counts[mix.ATOMICS], counts[mix.SHARED_ATOMICS], counts[mix.SWAPS]) == (1, 4, 4)
