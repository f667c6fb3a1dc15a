"""Plain BENCHMARK()s that share a name are measured again under the name that the binary knows."""

from pathlib import Path
from types import SimpleNamespace

import foreign
import synthetic
from warpgauge.drivers.driver import Output
from warpgauge.formats.loading import load_results
from warpgauge.formats.reading import parse_runs
from warpgauge.gate.phases import Phases
from warpgauge.gate.recording import Recording


def test_the_second_of_a_name_can_be_measured_again(tmp_path):
    def measure(names):
        asked = names and {name.removesuffix(" #2") for name in names}
        rows = [
            row
            for family, (name, time) in enumerate([("a", 1), ("a", 5), ("b", 9)])
            if asked is None or name in asked
            for row in foreign.instance(name, [time], family)
        ]
        document = synthetic.document(rows)
        return [Output("plain.json", document, parse_runs(document, Path("bench"))[0])]

    driver = SimpleNamespace(measure=measure, command=SimpleNamespace(name="bench"))
    recording = Recording(driver, "gate", Phases("judging"))
    recording.measure(None, 1)
    recording.measure({"a #2"}, 2)
    recording.save(0, tmp_path / "kept.json", {})
    (group,) = load_results(tmp_path / "kept.json")
    times = {name: each.times_us for name, each in group.configurations.items()}
    assert times == {"a": [1, 1], "a #2": [5, 5], "b": [9]}
