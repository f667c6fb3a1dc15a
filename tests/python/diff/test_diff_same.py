"""`same` means the same, and code that changed and cannot be compared is no pass."""

import shutil

import pytest
from compiled import diff, needs_tools, nvcc, run

pytestmark = needs_tools

SOURCE = r"""
#include <cassert>
#if NEW
#define PICK(before, after) after
#line 500 "/another folder/source.cu"
#else
#define PICK(before, after) before
#endif
#define T threadIdx.x
__global__ void __cluster_dims__(PICK(1, 8), 1, 1) cluster(float* p) { p[T] *= 2; }
__global__ void __launch_bounds__(64, 1, PICK(2, 4)) cluster_limit(float* p) { p[T] *= 3; }
struct Options { float* p; char unused[PICK(8, 4000)]; };
__global__ void parameter(Options options) { options.p[T] += 1; }

__device__ float one[4] = {1}, two[4] = {2}, edited[4] = {PICK(1, 2)};
__device__ float* aimed = PICK(one, two);
__device__ float* shifted = one + PICK(1, 2);
__device__ float* to_edited = edited;
__constant__ struct { float** table; float gain; } settings = {&to_edited, 2};
__global__ void other_target(float* p) { p[T] = *aimed; }
__global__ void other_offset(float* p) { p[T] = *shifted; }
__global__ void behind_pointers(float* p) { p[T] = **settings.table; }
__global__ void beside_a_pointer(float* p) { p[T] = settings.gain; }
__global__ void string(char* p) { p[T] = PICK("0123456789abcdef", "0123456789ABCDEF")[T]; }
PICK(__device__, __managed__) int counter;
__global__ void managed(int* p) { counter = *p; }
__device__ int PICK(from, to), PICK(to, from);
__global__ void traded() { PICK(to = from, from = to) + 1; }
__global__ void asserts(float* p) { assert(p); p[T] = two[T]; }
"""
RELOCATABLE = r"""
__device__ __noinline__ float cheap(float x) { return x + 1; }
__device__ __noinline__ float dear(float x) { return x * x * x; }
__device__ float (*table[2])(float) = {PICK(cheap, dear), PICK(dear, cheap)};
__global__ void function_table(float* p) { p[T] = table[0](p[T]); }
__global__ void call_order(float* p) { p[T] = PICK(cheap(dear(p[T])), dear(cheap(p[T]))); }
__shared__ float tile[PICK(64, 4096)];
__device__ __noinline__ float from_tile() { return tile[T]; }
__global__ void callees_tile(float* p) { p[T] = from_tile(); }
"""
CHANGES = {
    "cluster": ("signature", "cluster 1×1×1 → 8×1×1"),
    "cluster_limit": ("signature", "most blocks in a cluster 2 → 4"),
    "parameter": ("signature", "bytes of parameters 16 → 4,008"),
    "other_target": ("data", "another value in __device__ aimed"),
    "other_offset": ("data", "another value in __device__ shifted"),
    "behind_pointers": ("data", "another value in __device__ edited"),
    "string": ("data", "another value in a literal"),
    "managed": ("data", "__device__ counter is now __managed__"),
}


@pytest.mark.parametrize("form", ["whole", "relocatable"])
def test_all_that_a_kernel_reaches_counts(form, tmp_path):
    is_whole = form == "whole"
    source, flags = (SOURCE, []) if is_whole else (SOURCE + RELOCATABLE, ["-rdc=true"])
    for side in "01":
        nvcc(tmp_path, f"{side}.cubin", source, "-cubin", "-arch=sm_90", f"-DNEW={side}", *flags)
        if not is_whole:
            run(tmp_path, "nvlink", "-arch=sm_90", f"{side}.cubin", "-o", f"{side}.linked")
    for suffix in ["cubin"] if is_whole else ["cubin", "linked"]:
        result = diff(tmp_path / f"0.{suffix}", tmp_path / f"1.{suffix}")
        # Before linking, a kernel counts as reading all of each variable that it names.
        is_linked = is_whole or suffix == "linked"
        assert result.having("same") == {"asserts", *["beside_a_pointer"] * is_linked}
        assert result.having("new") == result.having("removed") == set()
        for name, expected in CHANGES.items():
            assert [(e["kind"], e["text"]) for e in result.kernel(name)["differences"]] == [
                expected
            ]
        if not is_whole:
            assert result.texts("function_table") == ["another value in __device__ table"]


INHERITED = """
struct Cheap { __device__ virtual float f(float x) { return x * 3; } };
struct Dear { __device__ virtual float f(float x) { return sinf(x); } };
struct Chosen : PARENT {};
__global__ void makes_both(void** p) { p[0] = new Cheap; p[1] = new Dear; }
__global__ void makes(void** p) { *p = new Chosen; }
__global__ void calls(Cheap* cheap, Dear* dear, float* p) { *p = cheap->f(dear->f(*p)); }
"""


def test_another_function_in_a_virtual_table_counts(tmp_path):
    for parent in ("Cheap", "Dear"):
        nvcc(tmp_path, f"{parent}.cubin", INHERITED, "-cubin", "-arch=sm_90", f"-DPARENT={parent}")
    result = diff(tmp_path / "Cheap.cubin", tmp_path / "Dear.cubin")
    assert result.having("changed") == {"makes"}
    assert result.texts("makes") == ["another value in __device__ vtable for Chosen"]


LONE = """
__constant__ float gain = GAIN;
__global__ void scaled(float* p) { *p *= gain; }
#if GAIN == 3  // Renumbers the strings after it.
__global__ void plain(char* p) { *p = "first"[*p]; }
#else
__global__ void plain(char* p) { *p = 1; }
#endif
__global__ void spells(char* p) { *p = "second"[*p] + "third"[p[1]]; }
"""


@pytest.fixture(scope="module")
def lone(tmp_path_factory):
    """Machine code of another kernel, and two builds of LONE in each form that has none."""
    directory = tmp_path_factory.mktemp("lone")
    nvcc(directory, "other.fatbin", "__global__ void k(int* p) {*p = 1;}", "-fatbin", "-arch=sm_90")
    for gain in "23":
        flags = "-fatbin", f"-DGAIN={gain}"
        newer = "-gencode=arch=compute_80,code=sm_80", "-gencode=arch=compute_90,code=compute_90"
        nvcc(directory, f"newer{gain}.fatbin", LONE, *flags, *newer)
        lto = "-rdc=true", "-gencode=arch=compute_90,code=lto_90"
        nvcc(directory / gain, "lto.fatbin", LONE, *flags, *lto)
        shutil.copy(directory / "other.fatbin", directory / gain)
    return directory


def test_changed_ptx_without_machine_code_is_no_pass(lone):
    old, new = lone / "newer2.fatbin", lone / "newer3.fatbin"
    result = diff(old, new, "--fail-on=fp64")
    assert result.code == 3
    gaps = {(each["name"], each["architecture"]) for each in result.document["not_compared"]}
    assert gaps == {("scaled(float*)", "sm_90"), ("plain(char*)", "sm_90")}
    assert "PTX alone" in result.printed
    assert "Not passed" in result.comment.splitlines()[0]
    assert diff(old, new).code == 0
    assert diff(old, new, "--fail-on=fp64", "--arch=sm_80").code == 0
    assert diff(old, old, "--fail-on=fp64").code == 0


def test_changed_input_for_link_time_optimisation_is_no_pass(lone):
    result = diff(lone / "2", lone / "3", "--fail-on=fp64")
    assert result.code == 3
    assert [each["name"] for each in result.document["not_compared"]] == ["part of lto.fatbin"]
    unchanged = diff(lone / "2", lone / "2", "--fail-on=fp64")
    assert unchanged.code == 0
    assert "1 object as input for link-time optimisation" in unchanged.printed


def test_a_change_that_cannot_be_disassembled_passes_only_what_the_cubin_states(lone, monkeypatch):
    from warpgauge.code import disassembly

    monkeypatch.setattr(disassembly, "installations", lambda _: [shutil.which("false")])
    files = lone / "newer2.fatbin", lone / "newer3.fatbin", "--arch=sm_80"
    assert diff(*files, "--fail-on=spills").code == 3
    assert diff(*files, "--fail-on=occupancy").code == 0
