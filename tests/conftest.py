import os

from hypothesis import settings

os.environ.setdefault("OMP_NUM_THREADS", "1")

# The first example of a test may wait for numba, so there is no deadline.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
