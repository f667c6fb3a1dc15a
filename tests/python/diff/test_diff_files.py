"""Every kind of file that a build leaves, and the ones that hold nothing to compare."""

import shutil
import sys
import zipfile

import pytest
from compiled import diff, needs_tools, nvcc, run
from hypothesis import given, settings
from hypothesis import strategies as st

from warpgauge.cli import main
from warpgauge.errors import WarpgaugeError

pytestmark = needs_tools

# Both files have a template's instance, and each has its own kernel named `helper`.
SHARED = """
template <class T> __global__ void fill(T* p) { p[threadIdx.x] = 1; }
template __global__ void fill(float*);
struct Shape { __device__ virtual float area(float) = 0; };
"""
CALLERS = """
#include <initializer_list>
extern __constant__ float gain;
__device__ float scaled(float);
namespace { __global__ void helper(float* p) { p[0] = p[1] + p[2]; } }
__global__ void calls(float* p) { p[0] = scaled(p[1]); }
__global__ void calls_virtual(Shape* shape, float* p) { p[0] = shape->area(p[1]); }
__global__ void reads(float* p) { p[0] *= gain; }
int main() {  // The device linker drops kernels that nothing launches.
  for (auto kernel : {helper, calls, reads, fill<float>}) kernel<<<1, 1>>>(nullptr);
  calls_virtual<<<1, 1>>>(nullptr, nullptr);
}
"""
CALLEES = """
__constant__ float gain = NEW ? 2 : 3;
__device__ float scaled(float x) { return NEW ? x * 0.1 : x * 0.1f; }
__device__ int uncalled(int x) { return NEW ? x / (x + 7) : x; }
struct Square : Shape { __device__ float area(float x) override { return NEW ? x * x + x : x; } };
__global__ void makes(Shape** shape) { *shape = new Square; }
namespace { __global__ void helper(float* p) { if (NEW) __syncthreads(); p[0] = 1; } }
void launch() { helper<<<1, 1>>>(nullptr); makes<<<1, 1>>>(nullptr); }
"""
RELOCATABLE = ("-arch=sm_90", "-rdc=true", "-Xcompiler=-fPIC")
TRIVIAL = "__global__ void k(int* p) { *p = 1; }"


@pytest.fixture(scope="module")
def trees(tmp_path_factory):
    old, new = tmp_path_factory.mktemp("old"), tmp_path_factory.mktemp("new")
    nvcc(old, "callers.o", SHARED + CALLERS, *RELOCATABLE, "-c")
    shutil.copy(old / "callers.o", new)
    for is_new, tree in enumerate((old, new)):
        nvcc(tree, "callees.o", SHARED + CALLEES, *RELOCATABLE, "-c", f"-DNEW={is_new}")
        objects = ["callers.o", "callees.o"][:: -1 if is_new else 1]
        run(tree, "ar", "q", "unlinked.a", *objects)
        run(tree, "nvcc", *RELOCATABLE, "-dlink", *objects, "-o", "linked.o")
        run(tree, "ar", "q", "linked.a", *objects, "linked.o")
        run(tree, "g++", "-shared", *objects, "linked.o", "-o", "library.so")
    return old, new


@pytest.mark.parametrize("name", ["unlinked.a", "library.so"])
def test_a_change_in_one_file_shows_in_the_kernels_of_another(trees, name):
    result = diff(*(tree / name for tree in trees))
    assert result.having("new") == result.having("removed") == set()
    assert result.kernel("fill<float>")["status"] == "same"
    assert result.texts("calls")[0].startswith("fp64 instructions 0 → ")
    assert "other code in scaled(float), which it calls" in result.texts("calls")
    assert result.texts("reads") == ["another value in __constant__ gain"]
    assert result.texts("helper")[0] == "barriers 0 → 1"
    if name == "library.so":
        assert "other code in Square::area(float), which it calls" in result.texts("calls_virtual")
    else:
        assert "changed  uncalled(int) [device function]" in result.printed


def test_a_library_that_holds_its_code_before_and_after_linking_counts_it_once(trees):
    result = diff(trees[0] / "linked.a", trees[0] / "library.so")
    assert {each["status"] for each in result.document["kernels"]} == {"same"}


def test_an_executable_under_any_name(trees, tmp_path):
    program = tmp_path / "-my program.sm_1.cubin"
    run(trees[0], "nvcc", *RELOCATABLE, "callers.o", "callees.o", "-o", program)
    result = diff(trees[0] / "library.so", program)
    assert result.having("same") >= {"calls", "helper"}
    assert result.having("changed") == set()


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    directory = tmp_path_factory.mktemp("small")
    nvcc(directory, "k.ptx", TRIVIAL, "-ptx", "-arch=compute_80")
    run(directory, "nvcc", "-fatbin", "-arch=compute_80", "k.ptx", "-o", "ptx.fatbin")
    for number in (80, 90):
        run(directory, "nvcc", "-cubin", f"-arch=sm_{number}", "k.ptx", "-o", f"{number}.cubin")
    (directory / "empty").touch()
    (directory / "host").symlink_to(shutil.which("ar"))
    (directory / "cut.cubin").write_bytes((directory / "90.cubin").read_bytes()[:1500])
    run(directory, "ar", "qT", "thin.a", "90.cubin")
    (directory / "nothing").mkdir()
    with zipfile.ZipFile(directory / "k.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
        wheel.write(directory / "90.cubin", "package/k")
    (directory / "cut.whl").write_bytes((directory / "k.whl").read_bytes()[:-30])
    return directory


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("host", "no CUDA device code"),
        ("empty", "is empty"),
        ("k.cu", "no CUDA device code"),
        ("k.ptx", "PTX alone"),
        ("ptx.fatbin", "PTX alone"),
        ("cut.cubin", "cut short"),
        ("thin.a", "thin archive"),
        ("absent", "no such file"),
        ("nothing", "no CUDA device code"),
        ("cut.whl", "cannot be unpacked"),
    ],
)
def test_a_file_without_machine_code_is_named_with_the_cause(small, name, cause, capsys):
    assert main(["diff", str(small / "90.cubin"), str(small / name)]) == 2
    message = capsys.readouterr().err
    assert message.startswith(f"warpgauge diff: {small / name}: ")
    assert cause in message


def test_other_architectures_are_pointed_out_and_not_compared(small):
    result = diff(small / "80.cubin", small / "90.cubin")
    assert result.having("new") == result.having("removed") == {"k"}
    assert "Only the old build has code for sm_80." in result.document["notes"]
    assert diff(small / "80.cubin", small / "90.cubin", "--fail-on=spills").code == 3


def test_a_family_is_selected_by_its_name(small):
    if "sm_100" not in run(small, "nvcc", "--list-gpu-code"):
        pytest.skip("this toolkit has no sm_100")
    run(small, "nvcc", "-cubin", "-arch=sm_100f", "k.ptx", "-o", "100f.cubin")
    result = diff(small / "100f.cubin", small / "100f.cubin", "--arch=sm_100f", "--all")
    assert result.kernel("k")["new"]["mix"]["global stores, 32-bit"] == 1


def test_a_folder_and_a_wheel_are_read_as_all_the_files_in_them(trees, small, tmp_path):
    folder = tmp_path / "a build"
    (folder / "lib").mkdir(parents=True)
    shutil.copy(trees[0] / "library.so", folder / "lib")
    (folder / "link.so").symlink_to("lib/library.so")
    (folder / "broken").symlink_to("absent")
    for name in ("k.whl", "host", "empty", "k.cu"):
        shutil.copy(small / name, folder)
    with zipfile.ZipFile(tmp_path / "new.whl", "w") as wheel:
        wheel.write(trees[1] / "library.so", "package/library.so")
        wheel.write(small / "90.cubin", "package/k.cubin")
        wheel.writestr("package/__init__.py", "")
    result = diff(folder, tmp_path / "new.whl")
    assert result.having("new") == result.having("removed") == set()
    assert result.kernel("k")["status"] == "same"
    assert result.texts("reads") == ["another value in __constant__ gain"]


def test_a_damaged_member_is_named_and_a_huge_wheel_is_refused(
    small, tmp_path, monkeypatch, capsys
):
    from warpgauge.code import containers

    with zipfile.ZipFile(tmp_path / "a.whl", "w") as wheel:
        wheel.write(small / "cut.cubin", "package/cut.cubin")
    assert main(["diff", str(small / "k.whl"), str(tmp_path)]) == 2
    assert f"{tmp_path}/a.whl/package/cut.cubin: " in capsys.readouterr().err
    monkeypatch.setattr(containers, "MOST_UNPACKED_BYTES", 100)
    assert main(["diff", str(small / "90.cubin"), str(small / "k.whl")]) == 2
    assert "k.whl: unpacks to over" in capsys.readouterr().err


def test_without_a_disassembler_for_it_an_architecture_still_has_its_resources(small, monkeypatch):
    from warpgauge.code import disassembly

    monkeypatch.setattr(disassembly, "installations", lambda _: [shutil.which("false")])
    result = diff(small / "90.cubin", small / "90.cubin", "--all")
    assert result.kernel("k")["new"]["registers"] > 0
    assert "Code for sm_90 could not be disassembled" in result.printed


def test_missing_packages_are_named_with_the_remedy(small, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "elftools", None)
    assert main(["diff", str(small / "90.cubin"), str(small / "90.cubin")]) == 2
    assert 'pyelftools: install warpgauge with its extra: pip install ".[diff]"' in (
        capsys.readouterr().err
    )


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.dictionaries(st.integers(0, 10**6), st.integers(0, 255), min_size=1, max_size=8))
def test_a_damaged_cubin_is_read_or_refused_by_name(small, damage):
    from warpgauge.code.cubin import read_cubin
    from warpgauge.code.extraction import CubinFile

    image = bytearray((small / "90.cubin").read_bytes())
    for position, value in damage.items():
        image[position * 7919 % len(image)] = value
    path = small / "damaged.cubin"
    path.write_bytes(image)
    try:
        assert len(read_cubin(CubinFile(path, "sm_90", b"", path)).functions) <= 1
    except WarpgaugeError as error:
        assert str(error).startswith(f"{path}: its sm_90 device code is damaged")
