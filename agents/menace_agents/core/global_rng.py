"""Keeping the process-wide random generators, which SB3 and many plug-ins use, from leaking."""

import random
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np


@contextmanager
def rewound(*generators: object) -> Iterator[None]:
    """Afterwards, the global generators and any among the arguments are as they were before."""
    everywhere = [random, np.random]
    if torch := sys.modules.get("torch"):
        everywhere.append(torch.default_generator)
    rewinds = [rewind for rng in (*everywhere, *generators) if (rewind := _bookmark(rng))]
    try:
        yield
    finally:
        for rewind in rewinds:
            rewind()


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Inside, the global generators start from a seed, and torch has one thread."""
    torch = sys.modules.get("torch")
    with rewound():
        random.seed(seed)
        np.random.seed(seed)  # noqa: NPY002
        if not torch:
            yield
            return
        torch.default_generator.manual_seed(seed)
        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            yield
        finally:
            torch.set_num_threads(threads)


def _bookmark(rng: Any) -> Callable[[], object] | None:
    if isinstance(rng, np.random.Generator):
        return partial(setattr, rng.bit_generator, "state", rng.bit_generator.state)
    if rng is random or type(rng) is random.Random:
        return partial(rng.setstate, rng.getstate())
    is_torch = type(rng).__name__ == "Generator" and hasattr(rng, "manual_seed")
    if rng is np.random or isinstance(rng, np.random.RandomState) or is_torch:
        return partial(rng.set_state, rng.get_state())
    return None
