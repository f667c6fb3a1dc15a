"""The scorecard's steps, and the gate's error rates on processes recorded on an H100."""

import json
from pathlib import Path

import pytest

import fake_binary
import warpgauge
from recorded import recorded_pool
from warpgauge.cli import main
from warpgauge.scorecard import replay as replay_module
from warpgauge.scorecard.replay import replay
from warpgauge.scorecard.scenarios import EXTRA_WORK, Scenario
from warpgauge.scorecard.targets import RATE_TARGETS


@pytest.fixture(scope="module")
def pool():
    return recorded_pool()


@pytest.mark.parametrize(
    "target",
    [each for each in RATE_TARGETS if each.goal and each.scenario.extra_percent < 10],
    ids=lambda target: target.title,
)
def test_the_recorded_processes_meet_the_target(pool, target):
    rate = target.count(replay(pool, target.scenario, trials=40, seed=0))["rate"]
    assert rate >= target.goal if target.verdict else rate <= target.goal


@pytest.mark.parametrize("scenario", [Scenario(0, 0.5), Scenario(1, 0.5, alone=True)])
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


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_the_steps_run_apart_and_analysis_needs_no_binaries(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PYTHONPATH", str(Path(warpgauge.__file__).parents[1]))
    for extra in EXTRA_WORK:
        # The short kernel does not feel the extra work, and the scorecard must show that.
        times = {"saxpy/64": 40 * (1 + extra / 100), "spin/1": 4.0}
        fake_binary.install(tmp_path / "bin" / f"extra_{extra}", times)
    command = ["scorecard", "--dir", str(tmp_path / "data"), "--binaries", str(tmp_path / "bin")]
    assert main([*command, "analyze"]) == 2
    assert main([*command, "record", "--unchanged-processes=12", "--slowed-processes=6"]) == 0
    assert main([*command, "live", "--unchanged-gates=1", "--slowed-gates=1"]) == 0
    assert main([*command, "scale", "--configurations=20"]) == 0
    (tmp_path / "bin").rename(tmp_path / "gone")
    assert main([*command, "analyze", "--trials=5"]) == 0

    card = json.loads((tmp_path / "data" / "scorecard.json").read_text())
    rates = {each["target"]: each for each in card["rates"]}
    two, ten = rates["+2% flagged, 30 µs or more"], rates["+10% flagged, 2 µs or more"]
    assert (two["resampled"]["rate"], two["live"]["count"], two["met"]) == (1, 1, True)
    assert two["measured_slowdown"] == pytest.approx([0.02, 0.02], abs=0.001)
    assert (ten["resampled"]["rate"], ten["live"], ten["met"]) == (0.5, None, False)
    assert card["pool"] == {"extra_0": 12, "extra_1": 6, "extra_2": 6, "extra_10": 6}
    assert (card["gate_seconds"]["gates"], card["scale"]["met"]) == (1, None)
    assert "| +10% flagged, 2 µs or more | at least 99% | 50.00% of 10 |" in capsys.readouterr().out
