"""A checked spec: which class, in which view, with which options."""

import hashlib
import inspect
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import MISSING, asdict, dataclass, field, fields, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from menace_agents.core import registry
from menace_agents.core.agent import BuiltIn
from menace_agents.core.settings import Range
from menace_agents.core.sources import class_sources, module_sources
from menace_gym import Game, InputError
from menace_gym.errors import one_of, unknown
from menace_gym.inputs.files import read_bytes
from menace_gym.inputs.specs import spell, split, typed
from menace_gym.views import VIEWS

KNOWLEDGE = ("moves", "form", "rules", "head start")
"""Only the legal moves; the form of the rules; the rules; or some good play before any game."""

_find_once = cache(registry.find)
"""A short run asks for its class several times, and looking would be a tenth of it."""


class Option(NamedTuple):
    default: Any
    """`dataclasses.MISSING` if the option must be given."""
    description: str = ""
    tune: Range | None = None
    is_text: bool = False
    """Then a / in its value does not make a list."""
    also: str = ""
    """Another name that is accepted for it."""


@dataclass(frozen=True)
class AgentSpec:
    """All that another process needs to build the same agent."""

    name: str
    view: str
    options: dict[str, Any]
    """Only those that were given. One that names a file holds the file's content."""
    source: bytes | None = field(default=None, repr=False)
    """The content of a plug-in's file."""
    given_class: type[Any] | None = None

    @property
    def kind(self) -> type[Any]:
        if self.built_in:
            return _find_once(self.name)
        return self.given_class or registry.find(self.name, self.source)

    @property
    def built_in(self) -> bool:
        return self.given_class is None and self.name in registry.BUILT_IN

    @property
    def told(self) -> str:
        """What the agent knows before its first game."""
        told = str(getattr(self.kind, "told", "Not stated by its author."))
        extra = {"canonical": " The symmetries.", "augmented": " It trains on turned boards."}
        return told.removesuffix(extra.get(self.view, "")) + extra.get(self.view, "")

    def knowledge(self, game: Game) -> str:
        """The kind of thing that it is told, by which a report groups it: one of `KNOWLEDGE`."""
        declared = getattr(self.kind, "knowledge", "moves")
        if issubclass(self.kind, BuiltIn) and callable(declared):  # It depends on the options.
            declared = declared(self.filled_in(game))
        # Anything but text is a plug-in's own use of the name.
        return one_of("knowledge", declared, KNOWLEDGE) if isinstance(declared, str) else "moves"

    @property
    def learns(self) -> bool:
        return getattr(self.kind, "learns", True) is not False

    @property
    def self_play(self) -> bool:
        """Does it train against itself, whoever the env's opponent is?"""
        return getattr(self.kind, "self_play", False) is True

    @property
    def origin(self) -> str:
        """Where its settings come from: "tuned", "published", "untuned", or "custom" if changed."""
        defaults = options_of(self.kind)
        usual = {key: spell(each.default) for key, each in defaults.items()}
        if any(spell(value) != usual.get(key) for key, value in self.options.items()):
            return "custom"
        return str(getattr(self.kind, "origin", "untuned")) if self.built_in else "untuned"

    def afresh(self) -> "AgentSpec":
        """The same agent, with nothing that an earlier run left in its file or on its class."""
        if self.built_in:
            return self
        if self.source is not None:
            return replace(self, given_class=registry.find(self.name, self.source, again=True))
        stores = {
            key: deepcopy(value)
            for key, value in inspect.getmembers_static(self.kind)
            if isinstance(value, dict | list | set | np.ndarray) and not key.startswith("__")
        }
        own = type(self.kind.__name__, (self.kind,), stores) if stores else self.kind
        return replace(self, given_class=own)

    def filled_in(self, game: Game) -> dict[str, Any]:
        """The options, with defaults for those that were left out, and without any files."""
        if issubclass(self.kind, BuiltIn):
            options = self.options | asdict(self.kind.check(game, self.options))
        else:
            options = {key: entry.default for key, entry in options_of(self.kind).items()}
            options |= self.options
        return {key: value for key, value in options.items() if not isinstance(value, bytes)}

    def checksum(self, whole_module: bool = False) -> str | None:
        """Changes when a plug-in's code does, or a file that an option names.

        A class that was handed over stands for itself, unless its `whole_module` is asked for.
        """
        parts = [value for value in self.options.values() if isinstance(value, bytes)]
        if self.source is not None:
            parts.append(self.source)
        elif not self.built_in:
            alone = self.given_class is not None and not whole_module
            parts += class_sources(self.kind) if alone else module_sources(self.kind)
        return hashlib.sha256(b"".join(parts)).hexdigest() if parts else None


def prepare(
    spec: str | type[Any], game: Game, options: Mapping[str, Any] = {}, folder: Path = Path()
) -> AgentSpec:
    """Check a spec or a class, without building an agent. Paths start from `folder`."""
    if not isinstance(spec, str | type):
        raise InputError(f"An agent is given as a spec or a class, not {spec!r}.")
    given, texts = split(spec) if isinstance(spec, str) else (spec.__name__, {})
    name, path = given, registry.file_of(given)
    if path:
        path = (folder / path).absolute()
        name = f"{path}{given.rpartition('.py')[2]}"
    kind = registry.find(name) if isinstance(spec, str) else spec
    known = options_of(kind)
    options = {
        key: text if key in known and known[key].is_text else typed(text)
        for key, text in texts.items()
    } | dict(options)
    try:
        for key, each in known.items():
            if each.also in options:
                if key in options:
                    raise InputError(f"{each.also} is another name for {key}, so give only one.")
                options[key] = options.pop(each.also)
        view = one_of("view", options.pop("view", getattr(kind, "view", "raw")), VIEWS)
        for key in getattr(kind, "file_options", ()):
            if options.get(key):
                options[key] = read_bytes(folder / options[key])
        _check(kind, game, options)
    except InputError as error:
        raise type(error)(f"Agent {given}: {error}") from error
    given_class = None if isinstance(spec, str) else spec
    return AgentSpec(name, view, options, path.read_bytes() if path else None, given_class)


def options_of(kind: type[Any]) -> dict[str, Option]:
    """A class's options: a built-in agent's settings, or a plug-in's keyword arguments."""
    if issubclass(kind, BuiltIn):
        return {
            entry.name: Option(
                entry.default,
                entry.metadata["description"],
                entry.metadata["tune"],
                isinstance(entry.default, str),
                entry.metadata["also"],
            )
            for entry in fields(kind.settings_class)
        }
    ranges = getattr(kind, "tuning", {})
    return {
        p.name: Option(
            MISSING if p.default is p.empty else p.default,
            tune=ranges.get(p.name),
            is_text=isinstance(p.default, str) or p.annotation in (str, "str"),
        )
        for p in list(inspect.signature(kind).parameters.values())[3:]
        if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    }


def _check(kind: type[Any], game: Game, options: dict[str, Any]) -> None:
    absent = [name for name in ("learn", "policy") if not callable(getattr(kind, name, None))]
    for method in [*absent, *sorted(getattr(kind, "__abstractmethods__", ()))]:
        raise InputError(f"the class has no {method} method.")
    if issubclass(kind, BuiltIn):
        kind.check(game, options)
        return
    signature, known = inspect.signature(kind), options_of(kind)
    if not any(p.kind is p.VAR_KEYWORD for p in signature.parameters.values()):
        for key in options.keys() - known.keys():
            raise unknown("option", key, [*known, "view"])
    try:
        signature.bind("observation_space", "action_space", seed=0, **options)
    except TypeError as error:
        raise InputError(
            f"it cannot be built as {kind.__name__}(observation_space, action_space, seed, "
            f"**options): {error}."
        ) from None
