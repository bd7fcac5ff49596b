"""Telling that a user's game is as it was when it was last asked for, without running its rules."""

import hashlib
import io
import pickle
import sys
from functools import cache, cached_property
from types import FunctionType, ModuleType
from typing import Any

from menace_gym.game import Game
from menace_gym.jit import names_in

MACHINERY = ("__dict__", "__weakref__", "__annotations__", "__slotnames__", "_abc_impl")
"""What Python itself keeps on a class."""


def fingerprint(kind: type[Game], attributes: dict[str, Any]) -> bytes | None:
    """A digest of a game's class, its attributes, and every value that its code names.

    It means nothing outside this process. It is None if some value cannot be described.
    """
    content = io.BytesIO()
    try:
        _Describer(content, kind).dump((kind, attributes))
    except (pickle.PicklingError, TypeError, AttributeError, ValueError, RuntimeError):
        return None
    return hashlib.sha256(content.getbuffer()).digest()


class _Describer(pickle.Pickler):
    """Writes a user's functions and classes as what they hold, where a pickle would name them."""

    def __init__(self, file: io.BytesIO, kind: type[Game]) -> None:
        super().__init__(file)
        self._homes = {base.__module__ for base in kind.__mro__} - {"builtins"}

    def persistent_id(self, value: Any) -> int | None:
        """Libraries and other games do not change, so it is enough to say which they are."""
        if isinstance(value, FunctionType | type):
            return None if self._is_users(value.__module__) else id(value)
        return id(value) if isinstance(value, ModuleType | Game) else None

    def reducer_override(self, value: Any) -> Any:
        held: Any
        if isinstance(value, FunctionType):
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            named = self._named(value.__globals__, set(names_in(value.__code__)))
            held = hash(value.__code__), value.__defaults__, value.__kwdefaults__, cells, named
        elif isinstance(value, type):
            held = value.__bases__, {k: v for k, v in vars(value).items() if k not in MACHINERY}
        elif isinstance(value, property):
            held = value.fget
        elif isinstance(value, cached_property):
            held = value.func
        elif hasattr(value, "__wrapped__"):  # A static method, a class method, or a cache.
            held = value.__wrapped__
        else:
            return NotImplemented
        return object, (), held

    def _named(self, namespace: dict[str, Any], names: set[str]) -> dict[str, Any]:
        """The values that some code may take from a namespace, or from a user's module in it."""
        found = {name: namespace[name] for name in sorted(names & namespace.keys())}
        for name, value in found.items():
            if isinstance(value, ModuleType) and self._is_users(value.__name__):
                found[name] = self._named(vars(value), names - {name})
        return found

    def _is_users(self, module: str) -> bool:
        if str(module).startswith("menace_gym."):
            return False
        return module in self._homes or not _is_installed(module)


@cache
def _is_installed(module: str) -> bool:
    """Did a module come with Python, or from a package in its environment?"""
    file = getattr(sys.modules.get(module), "__file__", None) or ""
    in_python = str(module).partition(".")[0] in sys.stdlib_module_names
    return in_python or "site-packages" in file or "dist-packages" in file
