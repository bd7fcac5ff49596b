"""Decorators over numba: `rule` for small shared functions, `compiled` for loops.

numba keeps machine code on disk, and notices an edit to the compiled function's own file. It does
not notice an edit to the rules and constants which that function takes from elsewhere, and would
run stale code. So the name that the code is kept under carries a checksum of them all.
"""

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
OPTIONS: dict[str, Any] = {"error_model": "numpy"}
"""Dividing by zero gives an infinity or NaN, as in NumPy."""
LIBRARIES = {"llvmlite", "numba", "numpy", "scipy", *sys.stdlib_module_names}

_first_checksums: dict[Callable[..., Any], str | None] = {}
"""For each rule, its checksum when compiled code first used it, or None until then."""


def rule(function: F, **options: object) -> F:
    """Mark a function that runs as ordinary Python, and is inlined when compiled code calls it."""
    if function not in _first_checksums:
        _first_checksums[function] = None
        vars(function)["is_rule"] = True  # Unlike the entry above, this survives pickling.
        register_jitable(forceinline=True, **OPTIONS, **options)(function)
    return function


def compiled(function: F, **options: object) -> F:
    """Compile a function on its first call, and keep the machine code on disk if it can."""
    own_copy = _copy_of(cast(FunctionType, function))  # It will be renamed.
    dispatcher = njit(**OPTIONS, **({"no_cfunc_wrapper": True} | options))(own_copy)

    def compile_first(signature: Any) -> Any:
        """Stands in for numba's `compile` once. Only by then is all that the code calls defined."""
        ingredients = _Ingredients((repr(options), own_copy))
        for each in reversed(ingredients.functions):
            _prepare_for_numba(each)
        # Kept code imports its modules by name, so the same code in another module cannot share it.
        modules = [each.__module__ for each in ingredients.functions]
        digest = checksum((ingredients.checksum, *modules))
        own_copy.__qualname__ = f"{function.__name__}_{digest[:12]}"
        with suppress(RuntimeError, OSError):  # There is no source file, or no folder to write in.
            dispatcher.enable_caching()
            dispatcher._cache._index_key = _index_key
        vars(dispatcher).pop("compile", None)  # From now on, numba's own method is called.
        return dispatcher.compile(signature)

    dispatcher.compile = compile_first
    return cast(F, dispatcher)


def inlined(function: F) -> F:
    """A part of a compiled function. numba would optimise a `rule`, and all it calls, twice."""
    return compiled(function, inline="always")


def checksum(value: Any) -> str:
    """A checksum of a value and all that it uses. It changes whenever its machine code could."""
    return _Ingredients(value).checksum


def names_in(code: CodeType) -> Iterator[str]:
    """The globals and attributes that some code names."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)


def is_editable(module: str | None) -> bool:
    """Might somebody edit this module, so that a checksum must look inside it?"""
    return str(module).partition(".")[0] not in LIBRARIES


def _index_key(signature: Any, codegen: Any) -> tuple[Any, ...]:
    """numba's key for kept code, less its pickle of the closure, which varies by process."""
    return signature, codegen.magic_tuple()


def _copy_of(function: FunctionType) -> FunctionType:
    copy = FunctionType(
        function.__code__, function.__globals__, None, function.__defaults__, function.__closure__
    )
    copy.__doc__, copy.__annotations__ = function.__doc__, function.__annotations__
    return copy


def _prepare_for_numba(function: FunctionType) -> None:
    if "is_rule" in vars(function):
        rule(function)  # A rule that came in a pickle is not yet known in this process.
        _refuse_if_changed(function)
    if function.__module__ not in sys.modules:  # numba would try to import its module.
        function.__module__ = "__main__"


def _refuse_if_changed(function: FunctionType) -> None:
    """numba compiles a rule once in a process, so its old code would run under the new checksum."""
    now = checksum(function)
    if _first_checksums[function] not in (None, now):
        raise InputError(
            f"The rule {function.__name__} was compiled before something that it uses changed. "
            "Define it again, and the rules that call it; or restart Python."
        )
    _first_checksums[function] = now


class _Ingredients:
    """All that numba would build into machine code for a value."""

    def __init__(self, value: Any) -> None:
        self.functions: list[FunctionType] = []
        """The value itself if it is a function, and every function that it calls, at any depth."""
        self._digest = hashlib.sha256()
        self._add(value, names=())
        self.checksum = self._digest.hexdigest()

    def _add(self, value: Any, names: tuple[str, ...]) -> None:
        """Add a value to the checksum. Of a module, add only the `names` that its user mentions."""
        if callable(value):
            value = inspect.unwrap(value)
        if isinstance(value, FunctionType) and is_editable(value.__module__):
            self._add_function(value)
        elif isinstance(value, ModuleType) and is_editable(value.__name__):
            for name in names:
                if name in vars(value):
                    self._add(vars(value)[name], tuple(other for other in names if other != name))
        elif isinstance(value, CodeType):
            self._note(value.co_code, value.co_names)
            self._add(value.co_consts, names=())
        elif isinstance(value, tuple):
            self._note(len(value), getattr(value, "_fields", ()))
            for item in value:
                self._add(item, names)
        elif isinstance(value, np.ndarray):
            self._note(value.dtype, value.shape, value.tobytes())
        elif isinstance(value, Number | np.generic | str | bytes | Enum | None):
            self._note(value)
        elif isinstance(value, type) and issubclass(value, Enum):
            self._note(value.__name__, list(value))
        else:  # A library's function, or a class. A named tuple's fields decide its layout.
            self._note(getattr(value, "__name__", ""), getattr(value, "_fields", ()))

    def _add_function(self, function: FunctionType) -> None:
        if function in self.functions:  # It is called twice, or calls itself.
            self._note(self.functions.index(function))
            return
        self.functions.append(function)
        names = tuple(names_in(function.__code__))
        captured = [cell.cell_contents for cell in function.__closure__ or ()]
        named = [function.__globals__[name] for name in names if name in function.__globals__]
        hints = function.__annotations__.values()
        self._add((function.__code__, function.__defaults__, *captured, *named, *hints), names)

    def _note(self, *parts: object) -> None:
        for part in parts:
            self._digest.update(part if isinstance(part, bytes) else repr(part).encode())
