"""The code behind a plug-in's class, so that a run folder can tell when it has changed."""

import inspect
import sys
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType
from typing import Any


def module_sources(kind: type[Any]) -> list[bytes]:
    """The numbers on a class, the module that it is in, and its methods."""
    members = inspect.getmembers_static(kind)
    numbers = [repr(member).encode() for member in members if isinstance(member[1], int | float)]
    theirs = [value for _, value in members if getattr(value, "__module__", "") == kind.__module__]
    return numbers + [_source(code) for code in (sys.modules.get(kind.__module__), *theirs)]


def class_sources(kind: type[Any]) -> list[bytes]:
    """A class, and what it uses of its script. The rest of the script may change freely."""
    found: dict[str, bytes] = {}

    def visit(name: str, value: Any) -> None:
        value = getattr(value, "__func__", getattr(value, "fget", value))
        if name in found:
            return
        if isinstance(value, int | float | str | tuple):
            found[name] = repr(value).split(" at 0x")[0].encode()
        elif getattr(value, "__module__", None) != kind.__module__:
            return
        elif isinstance(value, type):
            found[name] = b""
            for base in value.__bases__:
                visit(base.__qualname__, base)
            for key, member in vars(value).items():
                if key not in ("__module__", "__firstlineno__"):
                    visit(f"{name}.{key}", member)
        elif inspect.isfunction(value := inspect.unwrap(value)):
            found[name] = _source(value)
            for used in _names(value.__code__):
                visit(used, value.__globals__.get(used))

    visit(kind.__qualname__, kind)
    return [name.encode() + text for name, text in sorted(found.items())]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)


def _source(code: Any) -> bytes:
    with suppress(OSError, TypeError):  # In a notebook, only functions have a source.
        return inspect.getsource(code).encode()
    return b""
