"""The scorecard's steps, and the gate's error rates on processes recorded on an H100."""

import json
from dataclasses import replace

import pytest

import fake_binary
from recorded import recorded_pool
from schemas import mismatches
from warpgauge.cli import main
from warpgauge.scorecard import replay as replay_module
from warpgauge.scorecard import scenarios
from warpgauge.scorecard.pool import Pool
from warpgauge.scorecard.rates import RATES, Rate
from warpgauge.scorecard.replay import replay
from warpgauge.scorecard.scenarios import ONE_PERCENT, TWO_PERCENT, Scenario


@pytest.fixture(scope="module")
def pool():
    return recorded_pool()


@pytest.mark.parametrize(
    ("scenario", "rate"),
    [*((Scenario(threshold_percent=each), 0) for each in (0.5, None, 2)), (TWO_PERCENT, 1)],
)
def test_the_recorded_processes_fail_only_where_they_are_slower(pool, scenario, rate):
    # They were timed with events, which are too coarse for the short kernels.
    scenario = replace(scenario, from_us=30)
    found = Rate("", scenario).count(replay(pool, scenario, trials=40, seed=0))["rate"]
    assert found == pytest.approx(rate, abs=0.03)  # A rate of 1% often gives one in forty.


@pytest.mark.parametrize("scenario", [Scenario(threshold_percent=0.5), ONE_PERCENT])
def test_a_replayed_gate_uses_no_process_twice(pool, scenario, monkeypatch):
    outcomes, run_rounds = [], replay_module.run_rounds

    def watched(*arguments, **keywords):
        outcomes.append(run_rounds(*arguments, **keywords))
        return outcomes[-1]

    monkeypatch.setattr(replay_module, "run_rounds", watched)
    replay(pool, scenario, trials=3, seed=0)
    assert len(outcomes) == 3
    for verdict in (each for outcome in outcomes for each in outcome.comparison.verdicts):
        used = verdict.baseline.measurements + verdict.candidate.measurements
        assert len({each.process_id for each in used}) == len(used) >= 6


def test_a_bias_between_builds_counts_as_false_alarms(pool):
    biased = Pool(pool.groups, pool.costs, edits=[pool.groups[2]])
    rate = RATES[0].count(replay(biased, RATES[0].scenario, trials=20, seed=0))
    assert 0.2 < rate["rate"] < 0.8  # The slower build is the candidate half of the time.


def install_programs(directory):
    """The spin does not feel the extra work, so it must not count as slowed."""
    programs = {scenarios.extra_program(extra): extra for extra in scenarios.EXTRA_WORK}
    programs |= dict.fromkeys([*scenarios.HARMLESS_EDITS, scenarios.FAULTY], 0)
    for name, extra in programs.items():
        times = {"saxpy/64": 40 * (1 + extra / 100), "spin/1": 4.0, "steady/1": 10.0}
        if name == scenarios.FAULTY:
            times |= {"steady/1": 18.0, "racy/1": ["wrong output: a race", 2.0]}
        fake_binary.install(directory / name, times)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_the_steps_run_apart_and_analysis_needs_no_binaries(tmp_path, monkeypatch, capsys):
    install_programs(tmp_path / "bin")
    command = ["scorecard", "--dir", str(tmp_path / "data"), "--binaries", str(tmp_path / "bin")]
    assert main([*command, "analyze"]) == 2
    assert main([*command, "record", "--unchanged-processes=12", "--slowed-processes=6"]) == 0
    (tmp_path / "bin" / "calls.log").unlink()
    assert main([*command, "live", "--unchanged-gates=1", "--slowed-gates=1", "--race-runs=2"]) == 0
    (tmp_path / "bin").rename(tmp_path / "gone")
    assert main([*command, "analyze", "--trials=5"]) == 0

    kept_gates = sorted((tmp_path / "data" / "live").iterdir())
    judged_again = [
        main(["compare", str(kept / "baseline"), str(kept / "candidate")]) for kept in kept_gates
    ]
    assert judged_again == [0, 1]
    card = json.loads((tmp_path / "data" / "scorecard.json").read_text())
    assert mismatches("scorecard", card) == []
    rates = {
        each.scenario: rate
        for each, rate in zip(RATES, card["rates"], strict=True)
        if not each.of_inconclusive
    }
    two = rates[TWO_PERCENT]
    assert (two["resampled"]["rate"], two["live"]["count"], two["kernels"]) == (1, 1, 1)
    assert two["measured_slowdown"] == pytest.approx([0.02, 0.02], abs=0.001)
    assert rates[Scenario()]["live"] == {"count": 0, "of": 1, "rate": 0}
    assert card["pool"] == {"unchanged_builds": 9, "unchanged_processes": 54}
    assert card["races"] == {"count": 1, "of": 2, "rate": 0.5}
    assert card["gate_seconds"]["gates"] == 1
    assert "| – | 1 of 2 | – |" in capsys.readouterr().out
