"""The code behind a plug-in's class, so that a run folder can tell when it has changed."""

import dis
import inspect
import sys
from argparse import Namespace
from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from functools import partial
from numbers import Number
from pathlib import PurePath
from types import CodeType, SimpleNamespace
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
    namespaces: list[tuple[str, object]] = []
    mentioned: set[str] = set()

    def visit(name: str, value: Any) -> None:
        value = getattr(value, "__func__", getattr(value, "fget", value))
        if isinstance(value, Number | str | bytes | range | PurePath):
            found[name] = repr(value).encode()
        elif isinstance(value, np.ndarray | np.generic):
            found[name] = repr(value.tolist()).encode()
        elif callable(value) and (foreign := _foreign_name(value, kind.__module__)):
            found[name] = foreign.encode()
        elif id(value) not in entered:
            entered[id(value)] = value  # Kept, so that no later object gets its id.
            own = getattr(value, "__module__", None) == kind.__module__
            if own and inspect.isfunction(value := inspect.unwrap(value)):
                found[name] = _source(value)
                mentioned.update(_names(value.__code__, "LOAD_ATTR", "LOAD_METHOD"))
            elif isinstance(value, Namespace | SimpleNamespace):
                namespaces.append((name, value))
            for key, part in _parts(name, value, own):
                found.setdefault(name, b"")
                visit(key, part)

    visit(kind.__qualname__, kind)
    for name, namespace in namespaces:  # A script's arguments hold its number of seeds, too.
        for key in sorted(mentioned & vars(namespace).keys()):
            visit(f"{name}.{key}", getattr(namespace, key))
    return [name.encode() + text for name, text in sorted(found.items())]


def _parts(name: str, value: Any, own: bool) -> Iterator[tuple[str, Any]]:
    """What a container holds, or what a function, class or object of the script's `own` uses."""
    if isinstance(value, partial):
        value = value.func, value.args, value.keywords
    if isinstance(value, Mapping):
        value = list(value.items())
    if isinstance(value, Set):
        value = sorted(value, key=repr)
    if isinstance(value, list | tuple):
        yield from ((f"{name}[{place}]", item) for place, item in enumerate(value))
    elif own and inspect.isfunction(value):
        yield f"{name} defaults", (value.__defaults__, value.__kwdefaults__)
        for used in _names(value.__code__, "LOAD_GLOBAL"):
            yield used, value.__globals__.get(used)
        for used, cell in zip(value.__code__.co_freevars, value.__closure__ or (), strict=True):
            with suppress(ValueError):  # It has not been assigned.
                yield f"{name} {used}", cell.cell_contents
    elif own:
        kinds = value.__bases__ if isinstance(value, type) else [type(value)]
        yield from ((each.__qualname__, each) for each in kinds)
        members = getattr(value, "__dict__", {})
        yield from ((f"{name}.{key}", members[key]) for key in members if key not in BOOKKEEPING)


def _foreign_name(value: Any, module: str) -> str:
    """A library's function or class is known by its name alone."""
    return "" if getattr(value, "__module__", None) == module else getattr(value, "__name__", "")


def _names(code: CodeType, *loads: str) -> Iterator[str]:
    """The names that some code reads with these instructions, as globals or as attributes."""
    yield from (each.argval for each in dis.get_instructions(code) if each.opname in loads)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner, *loads)


def _source(code: Any) -> bytes:
    with suppress(OSError, TypeError):  # In a notebook, only functions have a source.
        return inspect.getsource(code).encode()
    return b""
