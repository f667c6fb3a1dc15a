"""Slowdowns that the totals hide: in loops, and in what may run at once."""

import pytest
from compiled import diff, needs_tools, nvcc

pytestmark = needs_tools

SOURCE = r"""
#if SLOW
#define PICK(fast, slow) slow
#else
#define PICK(fast, slow) fast
#endif
#define T threadIdx.x
#define SUM(name, factor, count, term) \
  __global__ void name(const float* a, const float* b, float* out, int n) { \
    constexpr int times = factor; \
    float sum = 0; \
    _Pragma("unroll times") for (int i = 0; i < count; ++i) sum += term; \
    out[T] = sum; \
  }
SUM(rolled, PICK(16, 1), 256, a[i * n + T])
SUM(halved, PICK(8, 4), 256, a[i * n + T])
SUM(with_remainder, PICK(4, 1), n, a[i * n + T])
SUM(once_unrolled_in_full, PICK(8, 1), 8, a[i * n + T])
SUM(less_work, 4, 256, PICK(a[i * n + T] + b[i * n + T], a[i * n + T]))

__global__ void aliased(const float* PICK(__restrict__, ) in, float* PICK(__restrict__, ) out) {
#pragma unroll
  for (int row = 0; row < 16; ++row) out[T + row * 128] = 2 * in[T + row * 128];
}
__global__ void fewer_loads(const float* in, float* out) {
  float sum = 0;
#pragma unroll
  for (int row = 0; row < PICK(16, 2); ++row) sum += in[T + row * 128];
  out[T] = sum;
}
__global__ void products(float* out, unsigned long long tile, int steps) {
  float d[2][4] = {}, peak = 0;
#pragma unroll 1
  while (steps--) {
    asm volatile("wgmma.fence.sync.aligned;");
#pragma unroll
    for (int k = 0; k < 8; ++k)
      asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 "
                   "{%0,%1,%2,%3}, %4, %4, 1,1,1,0,0;"
          : "+f"(d[k % 2][0]), "+f"(d[k % 2][1]), "+f"(d[k % 2][2]), "+f"(d[k % 2][3]) : "l"(tile));
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned %0;" :: "n"(SLOW));
    asm volatile("max.f32 %0, %0, %1;" : "+f"(peak) : "f"(d[0][0]));
  }
  asm volatile("wgmma.wait_group.sync.aligned 0;");
  for (auto& row : d) for (float each : row) peak += each;
  out[T] = peak;
}
"""


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    directory = tmp_path_factory.mktemp("loops")
    for side in "01":
        nvcc(directory, f"{side}.cubin", SOURCE, "-cubin", "-arch=sm_90a", f"-DSLOW={side}")
    return directory / "0.cubin", directory / "1.cubin"


@pytest.fixture(scope="module")
def slower(builds):
    return diff(*builds, "--fail-on=memory,tensor-cores,unrolling")


@pytest.fixture(scope="module")
def faster(builds):
    return diff(*reversed(builds))


@pytest.mark.parametrize(
    ("name", "kind", "words"),
    [
        ("rolled", "unrolling", "no longer unrolled: global loads per iteration 16 → 1"),
        ("halved", "unrolling", "unrolled less: global loads per iteration 8 → 4"),
        ("with_remainder", "unrolling", "no longer unrolled: global loads per iteration "),
        ("once_unrolled_in_full", "unrolling", "global loads per iteration 8 → 1"),
        ("aliased", "loads-in-flight", "in flight 16 → 1, and read-only loads 16 → 0"),
        ("products", "tensor-cores", "8 → 1: they are now waited for one by one"),
    ],
)
def test_the_cause_comes_first_and_its_cure_is_better(slower, faster, name, kind, words):
    first = slower.kernel(name)["differences"][0]
    assert (first["kind"], first["direction"]) == (kind, "worse")
    assert words in first["text"]
    cure = [each for each in faster.kernel(name)["differences"] if each["kind"] == kind]
    assert [each["direction"] for each in cure] == ["better"]


def test_shorter_code_that_does_the_same_work_is_not_better(slower):
    assert "better" not in {each["direction"] for each in slower.kernel("rolled")["differences"]}


@pytest.mark.parametrize("name", ["less_work", "fewer_loads"])
def test_less_work_is_not_worse(slower, name):
    assert {each["direction"] for each in slower.kernel(name)["differences"]} == {"better"}


def test_fail_on_memory_covers_loads_in_flight(slower):
    assert slower.code == 1
    assert slower.printed.endswith("Failed on tensor-cores, unrolling, loads-in-flight\n")
