"""How the networks' functions are compiled.

None of them allocates, so all do without numba's reference counts, which would cost more than
a small layer does. They may round `a * b + c` once instead of twice, and reorder no sum.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from numba.extending import register_jitable

from menace_gym.jit import compiled

F = TypeVar("F", bound=Callable[..., Any])

OPTIONS = {"_nrt": False, "fastmath": {"contract": True}, "no_cfunc_wrapper": True}


def routine(function: F) -> F:
    """A function for compiled code to call. It needs no way in from Python, so compiles sooner."""
    # Left unsaid, forceinline is inherited from a calling rule, and each call gets its own copy.
    register_jitable(error_model="numpy", forceinline=False, **OPTIONS)(function)
    return function


def entry(function: F) -> F:
    """A function for Python to call."""
    return compiled(function, **OPTIONS)
