"""The code behind a plug-in's class, so that a run folder can tell when it has changed."""

import dis
import inspect
import sys
from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from numbers import Number
from pathlib import PurePath
from types import CodeType
from typing import Any

import numpy as np

BOOKKEEPING = ("__module__", "__firstlineno__", "__slotnames__")
"""Python's own notes on a class, which change without its behaviour."""


def module_sources(kind: type[Any]) -> list[bytes]:
    """The numbers on a class, the module that it is in, and its methods."""
    members = inspect.getmembers_static(kind)
    numbers = [repr(member).encode() for member in members if isinstance(member[1], int | float)]
    theirs = [value for _, value in members if getattr(value, "__module__", "") == kind.__module__]
    return numbers + [_source(code) for code in (sys.modules.get(kind.__module__), *theirs)]


def class_sources(kind: type[Any]) -> list[bytes]:
    """A class, and what it uses of its script. The rest of the script may change freely."""
    found: dict[str, bytes] = {}
    entered: dict[int, Any] = {}

    def visit(name: str, value: Any) -> None:
        value = getattr(value, "__func__", getattr(value, "fget", value))
        if isinstance(value, Number | str | bytes | range | PurePath):
            found[name] = repr(value).encode()
        elif isinstance(value, np.ndarray | np.generic):
            found[name] = repr(value.tolist()).encode()
        elif id(value) not in entered:
            entered[id(value)] = value  # Kept, so that no later object gets its id.
            own = getattr(value, "__module__", None) == kind.__module__
            if own and inspect.isfunction(value := inspect.unwrap(value)):
                found[name] = _source(value)
            for key, part in _parts(name, value, own):
                found.setdefault(name, b"")
                visit(key, part)

    visit(kind.__qualname__, kind)
    return [name.encode() + text for name, text in sorted(found.items())]


def _parts(name: str, value: Any, own: bool) -> Iterator[tuple[str, Any]]:
    """What a container holds, or what a function, class or object of the script's `own` uses."""
    if isinstance(value, Mapping):
        value = list(value.items())
    if isinstance(value, Set):
        value = sorted(value, key=repr)
    if isinstance(value, list | tuple):
        yield from ((f"{name}[{place}]", item) for place, item in enumerate(value))
    elif own and inspect.isfunction(value):
        yield f"{name} defaults", (value.__defaults__, value.__kwdefaults__)
        yield from ((used, value.__globals__.get(used)) for used in _names(value.__code__))
    elif own:
        kinds = value.__bases__ if isinstance(value, type) else [type(value)]
        yield from ((each.__qualname__, each) for each in kinds)
        members = getattr(value, "__dict__", {})
        yield from ((f"{name}.{key}", members[key]) for key in members if key not in BOOKKEEPING)


def _names(code: CodeType) -> Iterator[str]:
    """The globals that some code reads. An attribute of the same name is no use of one."""
    yield from (each.argval for each in dis.get_instructions(code) if each.opname == "LOAD_GLOBAL")
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)


def _source(code: Any) -> bytes:
    with suppress(OSError, TypeError):  # In a notebook, only functions have a source.
        return inspect.getsource(code).encode()
    return b""
