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
    rewinds = [rewind for dice in (*everywhere, *generators) if (rewind := _bookmark(dice))]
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


def _bookmark(dice: Any) -> Callable[[], object] | None:
    if isinstance(dice, np.random.Generator):
        return partial(setattr, dice.bit_generator, "state", dice.bit_generator.state)
    if dice is random or type(dice) is random.Random:
        return partial(dice.setstate, dice.getstate())
    is_torch = type(dice).__name__ == "Generator" and hasattr(dice, "manual_seed")
    if dice is np.random or isinstance(dice, np.random.RandomState) or is_torch:
        return partial(dice.set_state, dice.get_state())
    return None
