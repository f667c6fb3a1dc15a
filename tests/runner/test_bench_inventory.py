"""How traced operations get from a worker into the result file."""

import pytest

from warpgauge.formats.inventory import inventory_document, read_inventory
from warpgauge.formats.loading import load_results

pytestmark = pytest.mark.usefixtures("needs_cupti")


def test_a_kernels_facts_are_stored_once_and_tracing_adds_no_row(scripted):
    result = scripted("^curve/", "--processes=2")
    inventory = result.document["inventory"]
    assert [each["name"] for each in inventory["kernels"]] == ["share()"]
    assert len(result.rows()) == 2 * len(inventory["configurations"]) == 16
    assert not any("operations" in row for row in result.rows())
    launch, copy = inventory["configurations"][0]["operations"]
    assert (launch["kernel"], launch["count"], launch["share"]) == (0, 2, 0.75)
    assert (copy["kind"], copy["bytes"]) == ("copy", 64)


def test_python_reads_and_writes_what_the_program_wrote(scripted):
    result = scripted("^curve/", "--kernels-only")
    assert inventory_document(read_inventory(result.document)) == result.document["inventory"]
    (group,) = load_results(result.directory)
    assert {len(each.operations) for each in group.configurations.values()} == {2}


@pytest.mark.parametrize(("name", "process_had_timed"), [("one_block", 1), ("loaded_early", 0)])
def test_the_last_process_traces_unless_it_misses_a_kernels_code(scripted, name, process_had_timed):
    inventory = scripted(f"^{name}/", "--processes=2").document["inventory"]
    launch, _ = inventory["configurations"][0]["operations"]
    assert launch["dynamic_shared_bytes"] == process_had_timed
    assert inventory["kernels"][0]["fingerprint"] == "f00d"


def test_a_crash_while_tracing_costs_only_that_inventory(scripted):
    result = scripted("^(hates_tracing|one_block)/", "--processes=1")
    assert result.code == 0
    assert len(result.document["inventory"]["configurations"]) == 1
    assert "not every kernel was recorded: crashed" in result.out


def test_bytes_that_fit_in_the_cache_are_no_share_of_the_dram_peak(scripted):
    assert "maybe L2" not in scripted("^curve/", "--processes=1").out
    assert "maybe L2" in scripted("^curve/", "--processes=1", "--devices=1").out


@pytest.mark.parametrize("flag", ["--no-kernels", "--in-process", "--benchmark_dry_run"])
def test_these_flags_leave_out_the_trace(scripted, flag):
    assert "inventory" not in scripted("^curve/", flag).document
