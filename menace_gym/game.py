"""The one description of a game that everything else is written against."""

import inspect
import re
from abc import ABCMeta
from contextlib import suppress
from functools import cached_property
from typing import Any, Self

import numpy as np

from menace_gym.core.presentation import Ending, Presentation
from menace_gym.core.solving import Progress, Puzzles, Solving
from menace_gym.core.survey import checksum_of
from menace_gym.core.tabulated import Tabulated
from menace_gym.inputs import specs

__all__ = ["Ending", "Game", "PlainGame", "Progress", "Puzzles"]


class _GameClass(ABCMeta):
    def __call__(cls, *arguments: Any, **keywords: Any) -> Any:
        """Build a game, and note the options that would build it again."""
        game = super().__call__(*arguments, **keywords)
        given = inspect.signature(game.__init__).bind(*arguments, **keywords)
        given.apply_defaults()
        game.given = given.args, given.kwargs
        named = "name" in vars(game) or isinstance(type(game).name, property)
        if (options := chosen_options(game)) and not named:
            usual = options_of(cls)
            spelt = {
                key: specs.spell(value)
                for key, value in options.items()
                if not (value is usual[key] and (value is None or value is False))
            }
            game.name = specs.join(game.name, spelt)
            chosen = [f"{k}={text}" for k, text in spelt.items() if text != specs.spell(usual[k])]
            if chosen and game.title is type(game).title:  # It has not worded them itself.
                game.title += f" ({', '.join(chosen)})"
        with suppress(AttributeError, OverflowError, TypeError, ValueError):  # See `check_game`.
            if np.array_equal(start := np.array(game.start, np.int8), game.start):
                game.written_start, game.start = game.start, start
        return game


class Game(Solving, Presentation, metaclass=_GameClass):
    """A game for two players, with no chance and nothing hidden, in which no position recurs.

    A position is the observation of the player to move; there is no other state. The keyword
    arguments of `__init__` are the game's options.
    """

    given: tuple[tuple[Any, ...], dict[str, Any]] = (), {}
    """The arguments that it was built with."""

    def __init__(self) -> None:
        pass

    def __init_subclass__(cls) -> None:
        """A subclass is another game, so it never inherits what identifies one."""
        own = vars(cls)
        plain = re.sub(r"[^A-Za-z0-9_]", "", cls.__name__) or "Game"
        cls.name = own.get("name", cls.__name__.lower())
        cls.title = own.get("title", cls.__name__)
        cls.env_id = own.get("env_id", f"Menace/{plain}-v0")

    @cached_property
    def checksum(self) -> str | None:
        """Changes when a user's game comes to play differently. None for a built-in game."""
        return None if is_built_in(type(self)) else checksum_of(self)

    def __deepcopy__(self, memo: object) -> Self:
        """Copies of an env share the game, and so its tables."""
        return self

    def __repr__(self) -> str:
        return f"<game {self.name}>"


class PlainGame(Tabulated, Game):
    """A game whose rules are plain Python: give `start`, `n_actions`, `moves` and `move`.

    They are run once, over every position, and from then on the game is played from tables.
    """


def options_of(kind: Any) -> dict[str, Any]:
    """The default of each of a game's options."""
    _, *parameters = inspect.signature(kind.__init__).parameters.values()
    return {
        p.name: p.default for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    }


def chosen_options(game: Game) -> dict[str, Any]:
    """The value of each of a game's options."""
    arguments, keywords = game.given
    names = options_of(type(game))
    return {k: v for k, v in (dict(zip(names, arguments)) | keywords).items() if k in names}  # noqa: B905


def is_built_in(kind: type[Game]) -> bool:
    return kind.__module__.startswith("menace_gym.")
