"""Keeping the process-wide random generators, which SB3 and many plug-ins use, from leaking."""

import importlib
import random
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

_one_user = threading.RLock()
"""The generators belong to the whole process, so threads take turns with them."""


@contextmanager
def rewound(*generators: object) -> Iterator[None]:
    """Afterwards, the global generators and any among the arguments are as they were before."""
    everywhere = [random, np.random]
    if torch := _torch():
        everywhere.append(torch.default_generator)
    with _one_user:
        rewinds = [rewind for rng in (*everywhere, *generators) if (rewind := _bookmark(rng))]
        try:
            yield
        finally:
            for rewind in rewinds:
                rewind()


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Inside, the global generators start from a seed, and torch has one thread."""
    torch = _torch()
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


def _torch() -> Any:
    """torch, if anything has imported it. Should another thread be doing so, this waits."""
    return importlib.import_module("torch") if sys.modules.get("torch") else None


def _bookmark(rng: Any) -> Callable[[], object] | None:
    if isinstance(rng, np.random.Generator):
        return partial(setattr, rng.bit_generator, "state", rng.bit_generator.state)
    if rng is random or type(rng) is random.Random:
        return partial(rng.setstate, rng.getstate())
    is_torch = type(rng).__name__ == "Generator" and hasattr(rng, "manual_seed")
    if rng is np.random or isinstance(rng, np.random.RandomState) or is_torch:
        return partial(rng.set_state, rng.get_state())
    return None
