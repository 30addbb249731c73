import time

import pytest


@pytest.fixture
def later(monkeypatch):
    """later(60) moves the wall clock on by a minute."""
    real, skipped = time.time, []
    monkeypatch.setattr(time, "time", lambda: real() + sum(skipped))
    return skipped.append
