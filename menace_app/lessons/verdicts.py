"""How the test of an exercise says that an answer will not do."""

from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike


class NotYetError(Exception):
    """The answer is wrong. The message is a hint, and must not give the right one away."""


class NotTriedError(Exception):
    """The answer is still the notebook's None, or a function that returns it."""


def need(holds: object, hint: str) -> None:
    if not holds:
        raise NotYetError(hint)


def tried(answer: Any) -> Any:
    if answer is None:
        raise NotTriedError
    return answer


def same(found: ArrayLike, expected: ArrayLike) -> bool:
    """Are these the same numbers in the same shape, but for rounding?"""
    return np.shape(found) == np.shape(expected) and np.allclose(found, expected, atol=1e-6)


def need_number(answer: Any, expected: float, tolerance: float, hint: str) -> None:
    need(isinstance(answer, Real), "The answer is one number.")
    need(abs(answer - expected) <= tolerance, hint)
