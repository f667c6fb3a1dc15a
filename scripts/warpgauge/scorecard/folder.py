"""The files that each step of the scorecard replaces."""

from pathlib import Path

from warpgauge.outputs import RESULTS, Outputs, Purpose, json_with, starting
from warpgauge.scorecard import scenarios

_PROGRAMS = (
    *map(scenarios.extra_program, scenarios.EXTRA_WORK),
    *scenarios.HARMLESS_EDITS,
    scenarios.FAULTY,
)
_RECOGNISERS = {
    "record": {f"{name}.json": RESULTS.recognises for name in _PROGRAMS}
    | {"costs.json": json_with("whole_s", "start_s")},
    "live": {"gates.json": json_with("gates"), "races.json": json_with("caught")},
    "analyze": {
        "scorecard.json": json_with("trials", "seed", "rates"),
        "scorecard.md": starting(rb"\| target \| (goal \| )?resampled \|"),
    },
}


def outputs_of(step: str, directory: Path) -> Outputs:
    return [
        (directory / name, Purpose("a part of a scorecard", recognises))
        for name, recognises in _RECOGNISERS[step].items()
    ]
