"""What the runner's traces add to a gate: counts, and the time of work that blocks the host."""

from gated import gate, kept, timing_calls


def test_one_more_synchronisation_fails_and_is_counted_in_two_rounds_only(tmp_path):
    before, after = ({"add/64": {"time_us": 9, "synchronisations": n}} for n in (0, 1))
    result = gate(tmp_path, before=before, times=after)
    assert (result.code, result.worst["overruled_by"]["metric"]) == (1, "synchronisations")
    assert sum("--counts" in each["flags"] for each in timing_calls(tmp_path)) == 4


def test_work_that_blocks_the_host_is_judged_by_its_kernels(tmp_path):
    def side(traced_us):
        return {"add/64": {"time_us": 200, "held": False, "traced_us": traced_us}}

    result = gate(tmp_path, before=side(100), times=side(110))
    assert (result.code, round(result.worst["change"], 2)) == (1, 0.1)
    row = kept(tmp_path, "candidate")["benchmarks"][0]
    assert (row["timer"], row["real_time"], round(row["loop_us"])) == ("trace", 110, 200)
