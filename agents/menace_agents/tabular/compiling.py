"""A rule's methods in a form that numba can compile, with a NumPy record standing in for `self`.

The record has a field for each number or array of the rule that the methods name. They are copied
before numba sees them, so that a user's indices are all checked, and so that the other methods
which they call can be found on the record.
"""

import inspect
from collections.abc import Callable
from functools import cache
from types import CodeType, FunctionType
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import overload_attribute, overload_method
from numpy.typing import NDArray

from menace_gym.jit import OPTIONS, checksum, is_editable, names_in, rule

FITS = int, float, str, tuple, list, np.generic, np.ndarray
"""What a record can hold."""
MIN_TEXT = 32
"""Letters in a text field, so that most choices of an option share their machine code."""


class Methods(NamedTuple):
    weights: Callable[..., Any]
    update: Callable[..., Any]
    names: tuple[str, ...]
    """Every name in them, and in what they call. The record's fields are among these."""
    files: frozenset[str]


class Version(NamedTuple):
    """A rule's class as it stands now. A notebook can change a constant under a class."""

    kind: Any
    checksum: str


def _version(kind: type[Any]) -> Version:
    return Version(kind, checksum(tuple(_functions_of(kind).values()))[:12])


_version_once = cache(_version)


def version_of(kind: Any) -> Version:
    """Nobody changes our own rules, and their checksum would take half as long as a run."""
    return _version_once(kind) if is_ours(kind) else _version(kind)


def is_ours(kind: type[Any]) -> bool:
    return kind.__module__.startswith("menace_agents.")


def _functions_of(kind: type[Any]) -> dict[str, Any]:
    """A class's methods and the getters of its properties, with those that it inherits."""
    members: dict[str, Any] = {}
    for ancestor in reversed(kind.__mro__):
        members |= vars(ancestor)
    return {
        name: member.fget if isinstance(member, property) else member
        for name, member in sorted(members.items())
        if isinstance(member, FunctionType | property) and not name.startswith("__")
    }


@cache
def methods_of(version: Version) -> Methods:
    """Copies of `weights` and `update`, and of all that they call, each marked as a rule."""
    copier = _Copier(version)
    weights = copier.copy(copier.methods["weights"])
    update = copier.copy(copier.methods["update"])
    files = frozenset(function.__code__.co_filename for function in copier.copies)
    return Methods(weights, update, tuple(sorted(copier.names - copier.methods.keys())), files)


class _Copier:
    """Copies a rule's functions for numba, so that each copy calls only other copies.

    numba finds a record's method by its name alone, and two rules may use one name. So in the
    copies, `self.epsilon_now()` becomes `self.epsilon_now_<the rule's checksum>()`.
    """

    def __init__(self, version: Version) -> None:
        self._version = version
        self._options = {"boundscheck": not is_ours(version.kind)}
        self.methods = _functions_of(version.kind)
        self.copies: dict[FunctionType, FunctionType] = {}
        self.names = {"games"}
        """Every name that the copies use."""

    def copy(self, function: FunctionType) -> FunctionType:
        if function in self.copies:
            return self.copies[function]
        used = set(names_in(function.__code__))
        self.names |= used
        renamed = {name: f"{name}_{self._version.checksum}" for name in used & self.methods.keys()}
        code, namespace = _with_names(function.__code__, renamed), dict(function.__globals__)
        copy = FunctionType(code, namespace, None, function.__defaults__, function.__closure__)
        self.copies[function] = rule(copy, **self._options)
        self._copy_functions(used, namespace)
        self._copy_methods(renamed, namespace)
        return copy

    def _copy_functions(self, used: set[str], namespace: dict[str, Any]) -> None:
        for name in sorted(used & namespace.keys()):
            called = namespace[name]
            if isinstance(called, FunctionType) and is_editable(called.__module__):
                namespace[name] = self.copy(called)

    def _copy_methods(self, renamed: dict[str, str], namespace: dict[str, Any]) -> None:
        for name, unique in renamed.items():
            method = self.copy(self.methods[name])
            namespace[unique] = method  # Here the checksum of compiled code can see it.
            is_property = isinstance(getattr(self._version.kind, name), property)
            _offer(unique, method, is_property, self._options)


def record_of(learner_rule: Any, version: Version) -> NDArray[Any]:
    """An array of one record, which holds the rule's numbers and arrays."""
    found = {name: getattr(learner_rule, name, None) for name in methods_of(version).names}
    arrays = {name: np.asarray(value) for name, value in found.items() if isinstance(value, FITS)}
    dtype = _record_type(tuple((name, a.dtype, a.shape) for name, a in arrays.items()))
    return np.array([tuple(arrays.values())], dtype)


@cache
def _record_type(fields: tuple[tuple[str, np.dtype[Any], tuple[int, ...]], ...]) -> np.dtype[Any]:
    roomy = [
        (name, np.promote_types(dtype, f"U{MIN_TEXT}") if dtype.kind == "U" else dtype, shape)
        for name, dtype, shape in fields
    ]
    return np.dtype((np.record, np.dtype(roomy, align=True)))


def _with_names(code: CodeType, renamed: dict[str, str]) -> CodeType:
    constants = (_with_names(c, renamed) if isinstance(c, CodeType) else c for c in code.co_consts)
    names = (renamed.get(name, name) for name in code.co_names)
    return code.replace(co_names=tuple(names), co_consts=tuple(constants))


_offered: set[str] = set()


def _offer(name: str, method: FunctionType, is_property: bool, options: dict[str, Any]) -> None:
    """Make `record.name` mean a method. The target puts it ahead of numba's look-up of a field."""
    if name in _offered:
        return
    _offered.add(name)

    def implementation(*arguments: Any) -> FunctionType:
        return method

    implementation.__signature__ = inspect.signature(method)  # type: ignore[attr-defined]
    overload = overload_attribute if is_property else overload_method
    options = OPTIONS | options | {"forceinline": True}
    overload(types.Record, name, target="cpu", jit_options=options)(implementation)
