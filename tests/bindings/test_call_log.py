"""How a gate hears of the calls of do_bench."""

import json
import sys
from types import SimpleNamespace

from python_programs import require_binding

require_binding()

from warpgauge_bindings import call_log  # noqa: E402

SESSION = SimpleNamespace(document=lambda: '{"context": {}, "benchmarks": [{"real_time": 2}]}')


def test_a_call_is_named_after_its_function_and_the_plain_arguments(tmp_path, monkeypatch):
    def bench(n, provider, causal, tensor, path):
        return [call_log.log_call(sys._getframe(), SESSION) for _ in range(2)]

    assert not call_log.is_gated(sys._getframe())
    monkeypatch.setenv("WARPGAUGE_CALL_LOG", str(tmp_path / "log"))
    bench(8, "triton", True, object(), "/tmp/random")
    first, second = map(json.loads, (tmp_path / "log").read_text().splitlines())
    assert first == second
    assert (first["caller"], first["row"]) == ("bench", {"real_time": 2})
    assert first["arguments"] == {"n": 8, "provider": "triton", "causal": "True"}


def test_an_installed_autotuner_is_not_gated(tmp_path, monkeypatch):
    monkeypatch.setenv("WARPGAUGE_CALL_LOG", str(tmp_path / "log"))
    frame = eval(compile("sys._getframe()", "/env/site-packages/triton/autotuner.py", "eval"))
    assert not call_log.is_gated(frame)
    assert call_log.is_gated(sys._getframe())
