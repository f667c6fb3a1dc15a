"""A kernel is compared with the one that it replaces."""

import pytest
from compiled import diff, needs_tools, nvcc

pytestmark = needs_tools

SOURCE = r"""
#if NEW
#define PICK(before, after) after
#else
#define PICK(before, after) before
#endif
#define T threadIdx.x
struct PICK(Hub, Selector) {};
template <class Policy, class V, int n> __global__ void tuned(V* p) { p[T] *= PICK(n, n + 0.1); }
#define TUNED(V, n) template __global__ void tuned<PICK(Hub, Selector), V, n>(V*);
TUNED(float, 3) TUNED(float, 5) TUNED(int, 3) TUNED(int, 5)

template <int n> __global__ void sized(int* p) { p[T] = n + NEW; }
template __global__ void sized<1>(int*);
template __global__ void sized<2>(int*);

template <class F> __global__ void each(F f) { f(T); }
void step(float* p, double* q) {
#if NEW
  each<<<1, 32>>>([=] __device__(int i) { q[i] *= 0.1; });
#endif
  each<<<1, 32>>>([=] __device__(int i) { p[i] += 1; });
  each<<<1, 32>>>([=] __device__(int i) { p[i] = __expf(p[i]) * __sinf(p[i]) + PICK(1, 2); });
}
__global__ void PICK(first_name, quite_another)(short* p) { p[T] ^= 5; }
__global__ void PICK(blur, blur_v2)(char* p) { p[T] = 1; PICK(, __syncthreads()); }
#if NEW
__global__ void fresh(long* p, int n) { while (n--) atomicAdd((int*)p + n, n); }
#else
__global__ void dropped(bool* p) { *p = 1; }
#endif
namespace warpgauge::detail { __global__ void hold(int* p) { *p = NEW; } }
"""


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    directory = tmp_path_factory.mktemp("pairing")
    for side, architecture in (("0", "sm_90"), ("1", "sm_90a")):
        flags = "-cubin", f"-arch={architecture}", "--extended-lambda", f"-DNEW={side}"
        nvcc(directory, f"{side}.cubin", SOURCE, *flags)
    return diff(directory / "0.cubin", directory / "1.cubin", "--fail-on=fp64")


def instances(result, template):
    return [each for each in result.document["kernels"] if f" {template}<" in each["name"]]


def test_each_instance_meets_its_own_under_another_policy(result):
    assert result.code == 1
    assert len(instances(result, "tuned")) == 4
    for each in instances(result, "tuned"):
        assert each["old_name"] == each["name"].replace("Selector", "Hub")
        assert (each["old_architecture"], each["architecture"]) == ("sm_90", "sm_90a")
        assert each["differences"][0]["kind"] == "fp64"
    assert "was void tuned<Hub, int, 5>(int*) for sm_90\n" in result.printed


def test_a_lasting_name_counts_for_more_than_equal_code(result):
    assert [(e["status"], e["old_name"]) for e in instances(result, "sized")] == [
        ("changed", None)
    ] * 2


def test_an_inserted_lambda_is_the_only_new_one(result):
    lambdas = {each["status"]: each for each in instances(result, "each")}
    assert len(instances(result, "each")) == len(lambdas) == 3
    assert lambdas["new"]["new"]["mix"]["fp64 instructions"] == 1
    assert {each["direction"] for each in lambdas["changed"]["differences"]} == {"neutral"}
    assert lambdas["same"]["old_name"] != lambdas["same"]["name"]


def test_renamed_kernels_are_paired_and_strangers_are_not(result):
    assert result.kernel("quite_another")["status"] == "same"
    assert result.kernel("quite_another")["old_name"] == "first_name(short*)"
    assert result.texts("blur_v2")[0] == "barriers 0 → 1"
    assert result.kernel("fresh")["status"] == "new"
    assert result.having("removed") == {"dropped"}
    assert result.document["not_compared"] == []


def test_warpgauges_own_kernels_are_left_out(result):
    assert "hold" not in str(result.document)
