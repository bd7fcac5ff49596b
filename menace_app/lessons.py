"""What the notebooks add to the package: a seat at the board, and checks for exercises."""

from collections.abc import Callable
from typing import Any

from menace_app.session import PlaySession

__all__ = ["PlaySession", "Sitting", "check"]

Sitting = PlaySession
"""Its name in notebooks that were written against the first release."""


def check(answer: Any, test: Callable[[Any], object], hint: str) -> None:
    """Say whether an answer is right. An answer of None has not been tried.

    >>> check(8, lambda n: n == 9, "Count the centre too.")
    Not yet. Count the centre too.
    """
    if answer is None:
        print("Not tried yet: the answer is None.")
        return
    try:
        print("Right!" if test(answer) else f"Not yet. {hint}")
    except Exception as error:
        print(f"Not yet. {hint}\nChecking it raised {type(error).__name__}: {error}")
