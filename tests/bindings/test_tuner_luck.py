"""Each kind of program reaches torch.compile's tuner, however late it imports that."""

import pytest
from python_programs import python, require_binding, run_pytest

require_binding()

# A stand-in, whose times are made up. test_compiling.py has PyTorch's own.
TUNER = """
import os, types

class CachingAutotuner:
    device_props, size_hints = "GPU", {"x": 64}
    launchers = [types.SimpleNamespace(config=each) for each in (0, 1)]

    def bench(self, launcher):
        return float(os.environ["TIMES"].split()[launcher.config])
"""
PROGRAM = """
{start}

def test_choice():
    from torch._inductor.runtime.triton_heuristics import CachingAutotuner
    tuner = CachingAutotuner()
    print(min(tuner.launchers, key=tuner.bench).config, file=open("choices", "a"), flush=True)

if __name__ == "__main__":
    test_choice()
"""
STARTS = {"script": "from warpgauge import benchmark", "do_bench": "import warpgauge", "pytest": ""}


@pytest.mark.parametrize("kind", STARTS)
def test_the_second_side_keeps_the_first_choice_among_close_ones(tmp_path, kind):
    runtime = tmp_path / "torch/_inductor/runtime"
    runtime.mkdir(parents=True)
    (tmp_path / "torch/__init__.py").touch()
    (runtime / "triton_heuristics.py").write_text(TUNER)
    (tmp_path / "test_it.py").write_text(PROGRAM.format(start=STARTS[kind]))

    def run(times, side=None):
        gate = {"WARPGAUGE_SIDE": side, "WARPGAUGE_TUNING_DIR": str(tmp_path)}
        gate |= {"WARPGAUGE_CALL_LOG": "log"} if kind == "do_bench" else {}
        variables = {"TIMES": times, **(gate if side else {})}
        if kind == "pytest":
            done = run_pytest(tmp_path, **variables)
        else:
            done = python("test_it.py", cwd=tmp_path, **variables)
        assert done.code == 0, done.out + done.err
        return int((tmp_path / "choices").read_text().split()[-1])

    assert run("10.1 10.0", "old") == 1
    assert run("10.0 10.1", "new") == 1
    assert run("10.0 10.5", "new") == 0
    assert run("10.0 10.1") == 0
