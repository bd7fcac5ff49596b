import os

import pytest
from hypothesis import settings

os.environ.setdefault("OMP_NUM_THREADS", "1")

# The first example of a test may wait for numba, so there is no deadline.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def no_report(monkeypatch):
    """Drawing a report takes longer than most tests do."""
    monkeypatch.setattr("menace_bench.comparison._write_report", lambda *_: None)
