"""Settings are frozen dataclasses. Checks, help text and tuning ranges all come from the fields."""

from collections.abc import Mapping, Sequence
from dataclasses import field, fields
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, get_origin

import numpy as np
from pydantic import TypeAdapter, ValidationError

from menace_gym.errors import InputError, unknown

S = TypeVar("S")

Range = tuple[float, float] | tuple[float, float, str] | list[Any]
"""Where `tune` searches: `(low, high)`, `(low, high, "log")`, or a list of choices."""


def option(default: Any, description: str, tune: Range | None = None, **limits: Any) -> Any:
    """A documented field. `limits` are pydantic's, such as `gt=0` and `le=1`."""
    if isinstance(default, float):
        limits["allow_inf_nan"] = False
    return field(default=default, metadata={"description": description, "tune": tune, **limits})


def configure(kind: type[S], given: Mapping[str, Any], noun: str = "option") -> S:
    """Checked settings. A lone value is accepted where a list is due."""
    known = {entry.name: entry for entry in fields(kind)}  # type: ignore[arg-type]
    values = dict(given)
    for name, value in given.items():
        if name not in known:
            raise unknown(noun, name, known)
        if get_origin(known[name].type) is tuple:
            items = value if isinstance(value, list | tuple | np.ndarray) else [value]
            values[name] = [*map(_plain, items)]
        else:
            values[name] = _plain(value)
        if isinstance(value, bool) and known[name].type in (int, float):
            raise InputError(f"{name}={spell(value)}: input should be a number.")
    try:
        settings: S = _adapter(kind).validate_python(values)  # type: ignore[arg-type]
    except ValidationError as error:
        problem = error.errors()[0]
        if not problem["loc"]:  # The settings' own __post_init__ refused them.
            raise problem["ctx"]["error"] from None
        name, reason = str(problem["loc"][0]), problem["msg"].split(", unable")[0]
        if isinstance(given[name], str) and problem["type"] in ("int_type", "float_type"):
            reason += ", without quotes"
        raise InputError(f"{name}={spell(given[name])}: {reason[0].lower()}{reason[1:]}.") from None
    return settings


def _plain(value: object) -> object:
    """A NumPy number as Python's own, and a path as text."""
    if isinstance(value, np.generic):
        return value.item()
    return str(value) if isinstance(value, Path) else value


_adapter = cache(TypeAdapter)


def spell(value: object) -> str:
    """A value as it is typed in a spec.

    >>> spell((8, 4.0)), spell(False)
    ('8/4', 'false')
    """
    if isinstance(value, Sequence) and not isinstance(value, str):
        return "/".join(map(spell, value))
    if isinstance(value, bool) or value is None:
        return str(value).lower()
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)
