import pytest

from gated import POLICY
from warpgauge.commands import gating
from warpgauge.explain import profiler


@pytest.fixture(autouse=True)
def few_rounds(monkeypatch, private_locks):
    monkeypatch.setattr(gating, "DEFAULT_POLICY", POLICY)


@pytest.fixture
def without_ncu(monkeypatch):
    monkeypatch.setattr(profiler, "installations", lambda tool: [])
