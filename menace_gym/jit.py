"""Two decorators over numba: `rule` for small shared functions, `compiled` for loops."""

import sys
import zlib
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast

from numba import njit
from numba.extending import is_jitted, register_jitable

__all__ = ["compiled", "rule"]

F = TypeVar("F", bound=Callable[..., Any])


def rule(function: F) -> F:
    """Mark a function that runs as ordinary Python, and is inlined when compiled code calls it."""
    function.__dict__["is_rule"] = True
    register_jitable(forceinline=True, error_model="numpy")(function)
    return function


def compiled(function: F, **options: object) -> F:
    """Compile a function on its first call, and keep the machine code on disk.

    A closure is cached too, provided that it closes over `rule`s and plain numbers only.
    numba notices edits to the function's own file but not to the rules that it calls, so
    the name that it is cached under carries a checksum of every file that goes into it.
    """
    plain = cast(FunctionType, function)
    parts = [cell.cell_contents for cell in plain.__closure__ or ()]
    modules = _compiled_from([plain, *filter(_is_compilable, parts)], set())
    names = [getattr(part, "__qualname__", part) for part in parts]
    checksum = zlib.crc32(repr((names, [_checksum(name) for name in sorted(modules)])).encode())
    twin = FunctionType(
        plain.__code__, plain.__globals__, plain.__name__, plain.__defaults__, plain.__closure__
    )
    twin.__qualname__ = f"{plain.__name__}_{checksum:08x}"
    twin.__doc__ = plain.__doc__
    return cast(F, njit(cache=True, error_model="numpy", **options)(twin))


def _is_compilable(value: object) -> bool:
    return is_jitted(value) or (isinstance(value, FunctionType) and "is_rule" in vars(value))


def _compiled_from(functions: Iterable[Any], modules: set[str]) -> set[str]:
    """The modules of some functions, and of the compilable functions that those import."""
    for name in {function.__module__ for function in functions} - modules:
        modules.add(name)
        _compiled_from(filter(_is_compilable, vars(sys.modules[name]).values()), modules)
    return modules


@cache
def _checksum(module: str) -> int:
    return zlib.crc32(Path(str(sys.modules[module].__file__)).read_bytes())
