from types import SimpleNamespace

import dspy
import pytest
from dspy.clients.cache import Cache


@pytest.fixture
def waits(monkeypatch):
    """The pauses between retries, recorded and not slept."""
    pauses = []
    monkeypatch.setattr("ifdns_dspy.models.guard.time", SimpleNamespace(sleep=pauses.append))
    return pauses


@pytest.fixture
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setattr(dspy, "cache", Cache(False, True, str(tmp_path)))
