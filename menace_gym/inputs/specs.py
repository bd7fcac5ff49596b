"""Reading a spec: `NAME[,key=value...]`, with `/` between the items of a list."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from os.path import expanduser, isfile
from pathlib import Path
from typing import Any, TypeGuard

import numpy as np

from menace_gym.errors import InputError

WORDS = {"true": True, "false": False, "none": None}


def name_of(spec: str) -> str:
    """What stands before the options. The path of a Python file may have commas in it.

    >>> name_of("Year 2, group A/agent.py:Agent, rate=0.1")
    'Year 2, group A/agent.py:Agent'
    """
    file = re.match(r"(.*?\.py)(:\w+)?(?=\s*(,|$))", spec)
    # After an `=`, it is the value of an option, unless the whole is a file.
    if file and ("=" not in file[1] or isfile(expanduser(file[1].strip()))):  # noqa: PTH111, PTH113
        return file[0].strip()
    return spec.partition(",")[0].strip()


def split(spec: str) -> tuple[str, dict[str, str]]:
    """The name, and the options as they were typed.

    >>> split("menace, beads=8/4/2/1")
    ('menace', {'beads': '8/4/2/1'})
    """
    name = name_of(spec)
    parts = [part.strip() for part in spec.strip().removeprefix(name).split(",")]
    options = {}
    for part in filter(None, parts):
        key, _, text = (side.strip() for side in part.partition("="))
        if not key or not text:
            raise InputError(
                f"Cannot read {part!r} in {spec!r}. An option is key=value, with / between the "
                "items of a list, as in gravity=true or beads=8/4/2/1."
            )
        if key in options:
            raise InputError(f"The option {key!r} is given twice in {spec!r}.")
        options[key] = text
    return name, options


def join(name: str, options: Mapping[str, str]) -> str:
    return ",".join([name, *(f"{key}={text}" for key, text in options.items())])


def typed(text: str) -> Any:
    """The number, truth value, list or text that was typed.

    >>> typed("64/0.5/true/tanh")
    [64, 0.5, True, 'tanh']
    """
    if "/" in text:
        return [typed(item.strip()) for item in text.split("/")]
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    return WORDS.get(text.lower(), text)


def plain(value: object) -> object:
    """A NumPy number as Python's own, and a path as text."""
    if isinstance(value, np.generic):
        return value.item()
    return str(value) if isinstance(value, Path) else value


def spell(value: object) -> str:
    """A value as it is typed in a spec.

    >>> spell((8, 4.0)), spell(False), spell([[0, 1], [2]])
    ('8/4', 'false', '(0/1)/(2)')
    """
    value = plain(value)
    if _is_list(value):  # Lists in a list cannot be typed, but must not be spelt alike.
        return "/".join(f"({spell(item)})" if _is_list(item) else spell(item) for item in value)
    if isinstance(value, bool) or value is None:
        return str(value).lower()
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _is_list(value: object) -> TypeGuard[Sequence[object]]:
    return isinstance(value, Sequence) and not isinstance(value, str)
