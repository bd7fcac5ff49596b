"""A checked spec: which class, in which view, with which options."""

import inspect
from collections.abc import Mapping
from dataclasses import MISSING, asdict, dataclass, field, fields
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from menace_agents.core import registry
from menace_agents.core.abilities import KNOWLEDGE, Declared, declared_by
from menace_agents.core.agent import Configurable
from menace_agents.core.settings import Range
from menace_gym import Game, InputError
from menace_gym.errors import one_of, unknown
from menace_gym.inputs.files import read_bytes
from menace_gym.inputs.specs import spell, split, typed
from menace_gym.listing import is_listed
from menace_gym.views import VIEWS

COMPILED_GAME_SECONDS, STEPPED_GAME_SECONDS = 1e-6, 1e-4
"""What a game costs besides the agent's own thinking."""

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
    has_limits: bool = False
    """Does it refuse the values that make no sense? If not, only its range is known to be safe."""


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
    compiled: bool = False
    seconds_per_game: float = 0.0
    """These two are as its class declares, so that a run can be planned without importing that."""

    @property
    def kind(self) -> type[Any]:
        if self.built_in:
            return _find_once(self.name)
        return self.given_class or registry.find(self.name, self.source)

    @property
    def built_in(self) -> bool:
        return self.given_class is None and self.name in registry.BUILT_IN

    @property
    def declared(self) -> Declared:
        return declared_by(self.kind)

    @property
    def told(self) -> str:
        """What the agent knows before its first game."""
        views = {"canonical": " The symmetries.", "augmented": " It trains on turned boards."}
        of_view = views.get(self.view, "")
        return self.declared.told.removesuffix(of_view) + of_view

    def knowledge(self, game: Game) -> str:
        """The kind of thing that it is told, by which a report groups it: one of `KNOWLEDGE`."""
        declared = self.declared.knowledge
        told = declared(self.filled_in(game)) if callable(declared) else declared
        return one_of("knowledge", told, KNOWLEDGE)

    @property
    def learns(self) -> bool:
        return self.declared.learns

    @property
    def self_play(self) -> bool:
        return self.declared.self_play

    def is_compiled(self, game: Game) -> bool:
        """Can a whole run be one compiled call?"""
        return self.compiled and is_listed(game)

    def cost(self, game: Game) -> float:
        """Roughly the seconds that a training game takes, by which runs are ordered and grouped."""
        loop = COMPILED_GAME_SECONDS if self.is_compiled(game) else STEPPED_GAME_SECONDS
        return loop + self.seconds_per_game

    @property
    def origin(self) -> str:
        """Where its settings come from: "tuned", "published", "untuned", or "custom" if changed."""
        usual = {key: spell(each.default) for key, each in options_of(self.kind).items()}
        if any(spell(value) != usual.get(key) for key, value in self.options.items()):
            return "custom"
        return self.declared.origin if self.built_in else "untuned"

    def filled_in(self, game: Game) -> dict[str, Any]:
        """The options, with defaults for those that were left out, and without any files."""
        if issubclass(self.kind, Configurable):
            options = self.options | asdict(self.kind.check(game, self.options))
        else:
            options = {key: entry.default for key, entry in options_of(self.kind).items()}
            options |= self.options
        return {key: value for key, value in options.items() if not isinstance(value, bytes)}


def prepare(
    spec: str | type[Any], game: Game, options: Mapping[str, Any] = {}, folder: Path = Path()
) -> AgentSpec:
    """Check a spec or a class, without building an agent. Paths start from `folder`."""
    if not isinstance(spec, str | type):
        raise InputError(f"An agent is given as a spec or a class, not {spec!r}.")
    given, texts = split(spec) if isinstance(spec, str) else (spec.__name__, {})
    name, path = registry.usual_name(given), registry.file_of(given)
    if path:
        path = (folder / path).absolute()
        name = f"{path}{given.rpartition('.py')[2]}"
    kind = registry.find(name) if isinstance(spec, str) else spec
    known, declared = options_of(kind), declared_by(kind)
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
        view = one_of("view", options.pop("view", declared.view), VIEWS)
        for key in declared.file_options:
            if options.get(key):
                options[key] = read_bytes(folder / options[key])
        _check(kind, game, options)
    except InputError as error:
        raise type(error)(f"Agent {given}: {error}") from error
    return AgentSpec(
        name=name if isinstance(spec, str) else given,
        view=view,
        options=options,
        source=path.read_bytes() if path else None,
        given_class=None if isinstance(spec, str) else spec,
        compiled=declared.compiled,
        seconds_per_game=declared.seconds_per_game,
    )


def options_of(kind: type[Any]) -> dict[str, Option]:
    """A class's options: a built-in agent's settings, or a plug-in's keyword arguments."""
    ranges = declared_by(kind).tuning
    if issubclass(kind, Configurable):
        return {
            each.name: Option(
                default=each.default,
                description=each.metadata.get("description", ""),
                tune=ranges.get(each.name, each.metadata.get("tune")),
                is_text=isinstance(each.default, str),
                also=each.metadata.get("also", ""),
                has_limits=not {"gt", "ge"}.isdisjoint(each.metadata),
            )
            for each in fields(kind.settings_class)
        }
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
    if inspect.isabstract(kind):
        raise InputError(f"the class has no {min(kind.__abstractmethods__)} method.")
    if issubclass(kind, Configurable):
        kind.check(game, options)
        return
    for method in ("learn", "policy"):
        if not callable(getattr(kind, method, None)):
            raise InputError(f"the class has no {method} method.")
    signature, known = inspect.signature(kind), options_of(kind)
    takes_any = any(p.kind is p.VAR_KEYWORD for p in signature.parameters.values())
    strangers = sorted(options.keys() - known.keys())
    if strangers and not takes_any:
        raise unknown("option", strangers[0], [*known, "view"])
    try:
        signature.bind("observation_space", "action_space", seed=0, **options)
    except TypeError as error:
        raise InputError(
            f"it cannot be built as {kind.__name__}(observation_space, action_space, seed, "
            f"**options): {error}."
        ) from None
