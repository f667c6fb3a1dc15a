"""A gate finds the cause in a kernel that is in no file, because NVRTC compiled it."""

import json
import sys

import pytest
from programs import cuda_only, program

from warpgauge.cli import main
from warpgauge.drivers import tracer

pytestmark = [cuda_only, pytest.mark.usefixtures("needs_cupti")]
SCRIPT = '''import cupy
source = """extern "C" __global__ void damp(float* x) {
  float value = x[threadIdx.x];
  for (int i = 0; i < 10000; ++i) value = value * %s + 1;
  x[threadIdx.x] = value;
}"""
kernel = cupy.RawKernel(source, "damp", options=("-lineinfo",))
x = cupy.zeros(256, "float32")
for _ in range(20):
    kernel((1,), (256,), (x,))
cupy.cuda.runtime.deviceSynchronize()
'''


def test_a_double_in_a_run_time_kernel_is_found_at_its_line(tmp_path, monkeypatch):
    pytest.importorskip("cupy")
    pytest.importorskip("pydemumble")
    monkeypatch.setenv(tracer.LIBRARY_VARIABLE, program(tracer.LIBRARY))
    commands, verdicts = [], tmp_path / "verdicts.json"
    for name, factor in (("old.py", "0.9f"), ("new.py", "0.9")):
        (tmp_path / name).write_text(SCRIPT % factor)
        commands.append(f"{sys.executable} {tmp_path / name}")
    flags = "--threshold=50%", "--out-dir", str(tmp_path), "--json", str(verdicts)
    assert main(["gate", *commands, *flags]) == 1
    cause = json.loads(verdicts.read_text())["verdicts"][0]["causes"][0]
    assert "fp64" in cause["what"]
    assert cause["where"].endswith(":3")
    assert list(tmp_path.glob("evidence/candidate/*.cubin"))
