import sys

import pytest
from python_programs import BINDING

sys.path.insert(0, str(BINDING))


@pytest.fixture(autouse=True)
def hidden_gpu(monkeypatch):
    """These tests show what a machine without a GPU does, wherever they run."""
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.delenv("WARPGAUGE_REQUIRE_GPU", raising=False)
