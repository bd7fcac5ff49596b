"""Two decorators over numba: `rule` for small shared functions, `compiled` for loops."""

import hashlib
import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import Enum
from numbers import Number
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit
from numba.extending import register_jitable

from menace_gym.errors import InputError

__all__ = ["compiled", "rule"]

F = TypeVar("F", bound=Callable[..., Any])
LIBRARIES = {"llvmlite", "numba", "numpy", "scipy", *sys.stdlib_module_names}
"""Nobody edits these, so the checksum of compiled code does not look inside them."""

_rules: dict[Callable[..., Any], str | None] = {}
"""Each rule's checksum when compiled code first used it. numba keeps that version for good."""


def rule(function: F) -> F:
    """Mark a function that runs as ordinary Python, and is inlined when compiled code calls it."""
    if function not in _rules:
        _rules[function] = None
        function.__dict__["is_rule"] = True
        register_jitable(forceinline=True, error_model="numpy")(function)
    return function


def compiled(function: F, **options: object) -> F:
    """Compile a function on its first call, and keep the machine code on disk if there is a place.

    numba notices edits to the function's own file, but not to the rules and constants that it
    takes from elsewhere. So the name that it is cached under carries a checksum of them all.
    A closure is cached too, provided that it closes over `rule`s and plain numbers only.
    """
    plain = cast(FunctionType, function)
    twin = FunctionType(
        plain.__code__, plain.__globals__, plain.__name__, plain.__defaults__, plain.__closure__
    )
    twin.__doc__, twin.__annotations__ = plain.__doc__, plain.__annotations__
    dispatcher = njit(error_model="numpy", **options)(twin)

    def compile_first(signature: Any) -> Any:
        # Only now has everything that the function names been defined.
        found: list[FunctionType] = []
        checksum = _checksum((repr(options), twin), found)
        for each in reversed(found):
            if "is_rule" in vars(each):  # A rule that came in a pickle is new to this numba.
                _need_unchanged(rule(each))
            if each.__module__ not in sys.modules:  # numba would try to import its module.
                each.__module__ = "__main__"
        twin.__qualname__ = f"{plain.__name__}_{checksum[:12]}"
        with suppress(RuntimeError, OSError):  # There is no source file, or no folder to write in.
            dispatcher.enable_caching()
        vars(dispatcher).pop("compile", None)
        return dispatcher.compile(signature)

    dispatcher.compile = compile_first
    return cast(F, dispatcher)


def _need_unchanged(function: FunctionType) -> None:
    """Or else its old machine code would be run, and stored under the new checksum."""
    now = _checksum(function, [])
    if (_rules[function] or now) != now:
        raise InputError(
            f"The rule {function.__name__} was compiled before something that it uses changed. "
            "Define it again, and the rules that call it; or restart Python."
        )
    _rules[function] = now


def _checksum(value: Any, found: list[FunctionType]) -> str:
    digest = hashlib.sha256()
    for part in _ingredients(value, found):
        digest.update(part if isinstance(part, bytes) else repr(part).encode())
    return digest.hexdigest()


def _ingredients(
    value: Any, found: list[FunctionType], names: tuple[str, ...] = ()
) -> Iterator[object]:
    """All that numba would build into machine code for a value. `found` gathers the functions."""
    if callable(value):
        value = inspect.unwrap(value)
    if isinstance(value, FunctionType) and _is_editable(value.__module__):
        if value in found:
            yield found.index(value)
            return
        found.append(value)
        names = tuple(_names(value.__code__))
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        named = [value.__globals__[name] for name in names if name in value.__globals__]
        hints = value.__annotations__.values()
        yield from _ingredients(
            (value.__code__, value.__defaults__, *cells, *named, *hints), found, names
        )
    elif isinstance(value, ModuleType) and _is_editable(value.__name__):
        for name in filter(vars(value).__contains__, names):
            others = tuple(other for other in names if other != name)
            yield from _ingredients(vars(value)[name], found, others)
    elif isinstance(value, CodeType):
        yield from (value.co_code, value.co_names)
        yield from _ingredients(value.co_consts, found)
    elif isinstance(value, tuple):
        yield len(value), getattr(value, "_fields", ())
        for item in value:
            yield from _ingredients(item, found, names)
    elif isinstance(value, np.ndarray):
        yield from (value.dtype, value.shape, value.tobytes())
    elif isinstance(value, Number | np.generic | str | bytes | Enum | None):
        yield value
    else:
        members = list(value) if isinstance(value, type) and issubclass(value, Enum) else ()
        yield getattr(value, "__name__", ""), getattr(value, "_fields", members)


def _names(code: CodeType) -> Iterator[str]:
    """The globals and attributes that some code names."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _is_editable(module: str | None) -> bool:
    return str(module).partition(".")[0] not in LIBRARIES
