"""What a trace of regressions.cu records, and what a gate makes of it."""

import pytest
from programs import cuda_only, program, run

from judged import judge
from warpgauge.formats.loading import load_results

pytestmark = [cuda_only, pytest.mark.usefixtures("needs_cupti")]


def traced(name, directory, *flags):
    run(name, directory, *flags)
    (group,) = load_results(directory)
    return {each.benchmark: each for each in group.configurations.values()}


@pytest.fixture(scope="module")
def sides(tmp_path_factory):
    flags = (["--processes=1"], ["--kernels-only"])
    return [
        traced(f"tests/traced_{side}", tmp_path_factory.mktemp("traced"), *flags[side])
        for side in (0, 1)
    ]


def test_every_kernel_of_a_call_has_its_name_and_share(sides):
    operations = sides[1]["inner_kernel"].operations
    names = [each.kernel.name.removeprefix("(anonymous namespace)::") for each in operations]
    assert names == ["add_bias(float*)", "activate(float*)", "clamp(float*)"]
    assert sum(each.share for each in operations) == pytest.approx(1, abs=0.01)
    assert (operations[0].grid, operations[0].block) == ((8192, 1, 1), (256, 1, 1))


def test_the_default_stream_and_waits_are_seen(sides):
    assert len(sides[1]["added_launch"].operations) == 2
    counts = [(each.kind, each.count) for each in sides[1]["added_synchronisation"].operations]
    assert counts == [("launch", 16), ("synchronisation", 16)]


def test_a_traced_kernel_has_the_resources_that_the_runtime_reports(sides):
    row, (launch,) = sides[1]["spills"].details, sides[1]["spills"].operations
    assert launch.kernel.local_bytes == row["local_bytes"] > 0
    assert (launch.kernel.registers, launch.occupancy) == (row["registers"], row["occupancy"])


def test_fingerprints_follow_the_code(sides):
    for name, is_same in (("argument", True), ("spills", False), ("occupancy", False)):
        before, after = (side[name].operations[0].kernel.fingerprint for side in sides)
        assert before and (before == after) == is_same


@pytest.mark.parametrize(
    ("name", "pattern"),
    [("traced_0", "."), ("pitfalls_bench", "^kept_graph/"), ("cublas_bench", "product/n:8192")],
)
def test_a_process_that_has_timed_sees_the_same_code_as_a_new_one(tmp_path, name, pattern):
    def fingerprints(flag):
        result = run(f"tests/{name}", tmp_path / flag, flag, f"--benchmark_filter={pattern}")
        return {
            each["symbol"]: each["fingerprint"] for each in result.document["inventory"]["kernels"]
        }

    assert fingerprints("--processes=1") == fingerprints("--kernels-only") != {}


def test_a_library_call_is_seen_into(tmp_path):
    flags = ("--kernels-only", "--benchmark_filter=bf16_product/n:8192")
    traced("tests/cublas_bench", tmp_path, *flags)
    (group,) = load_results(tmp_path)
    (works,) = (each for each in group.configurations.values() if each.measured)
    assert any(each.kernel and each.kernel.fingerprint for each in works.operations)


def test_changed_only_skips_equal_code_and_explains_the_rest(tmp_path):
    programs = program("tests/traced_0"), program("tests/traced_1")
    flags = ("--changed-only", "--no-counters", "--out-dir", tmp_path / "kept")
    pattern = "--benchmark_filter=^(added_launch|argument)/"
    result = judge(tmp_path, "gate", *programs, *flags, "--", pattern)
    (verdict,) = result.document["verdicts"]
    assert verdict["causes"][0]["what"].startswith("added 1 launch of clamp")
