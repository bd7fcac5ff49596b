"""The games, by spec: built in, registered, installed, or in a user's file or module."""

from importlib.metadata import entry_points
from os import PathLike, fspath
from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec

from menace_gym.core.options import build, chosen_options
from menace_gym.errors import InputError, unknown, usual_spelling
from menace_gym.game import Game
from menace_gym.games.checking import RESERVED as RESERVED
from menace_gym.games.checking import check_opening, check_presentation, check_rules
from menace_gym.games.in_use import one_like, take_into_use, used_game
from menace_gym.games.openspiel import OpenSpiel
from menace_gym.inputs import specs
from menace_gym.inputs.plugins import Wanted, find_class

ENTRY_POINT_GROUP = "menace_gym.games"
A_GAME = Wanted("game", "subclass of Game", lambda kind: issubclass(kind, Game))

GAMES: dict[str, Game] = {}
"""The registered games, by name. Each one's options are the defaults for that name."""
FAMILIES: dict[str, type[Game]] = {"openspiel": OpenSpiel}
"""Built-in classes that are no game until they are given options."""


def get_game(game: str | PathLike[str] | Game | type[Game], **options: Any) -> Game:
    """The game for a spec or a class, checked. The same game is always the same object.

    >>> get_game("InARow, columns=4") is get_game("inarow", rows=3, columns=4)
    True
    """
    if isinstance(game, str | PathLike):
        name, texts = specs.split(fspath(game))
        options = {key: specs.typed(text) for key, text in texts.items()} | options
        usual = usual_spelling(name, GAMES)
        game = GAMES[usual] if usual else find(name)
    if isinstance(game, Game) and options:
        return one_like(build(type(game), chosen_options(game) | options))
    if isinstance(game, Game):
        return take_into_use(game)
    if isinstance(game, type) and issubclass(game, Game):
        return one_like(build(game, options))
    raise InputError(f"A game is a spec, a Game or a subclass of Game, not {game!r}.")


def register(game: Game | type[Game]) -> None:
    """Check a game, and make it known by its name, and to Gymnasium by its `env_id`."""
    game = get_game(game)
    name = specs.name_of(game.name)
    for other_name, other in GAMES.items():
        if other.env_id == game.env_id and other_name != name:
            raise InputError(
                f"{game.env_id} is the id of {other.title}. Give {game.title} its own."
            )
    GAMES[name] = game
    gymnasium.registry[game.env_id] = env_spec(game.env_id, name)


def env_spec(env_id: str, game: str | Game) -> EnvSpec:
    """What Gymnasium needs to make a game's single and vector envs."""
    return EnvSpec(
        env_id,
        entry_point="menace_gym.env:GameEnv",
        vector_entry_point="menace_gym.vector:GameVectorEnv",
        kwargs={"game": game},
        # The env checks the order of calls itself, and each wrapper would slow every step.
        order_enforce=False,
        disable_env_checker=True,
    )


def check_game(game: str | Game | type[Game]) -> None:
    """Raise an `InputError` that says what is wrong with a game, if anything is."""
    game = get_game(game)
    check_rules(game)
    check_opening(game)
    check_presentation(game)


def names() -> list[str]:
    """The games that need no file to be named."""
    installed = sorted(entry_points(group=ENTRY_POINT_GROUP).names)
    return list(dict.fromkeys([*GAMES, *FAMILIES, *installed]))


def known_game(spec: str, checksum: str | None) -> Game | None:
    """The game that a file names, or None if that would take an import.

    Several may have had the name, so the `checksum` tells them apart: "" for a built-in game.
    Without one, it is the game that the name stands for now.
    """
    if used := used_game(spec, checksum):
        return used
    name = specs.name_of(spec)
    found = get_game(spec) if name in GAMES or (name in FAMILIES and not checksum) else None
    return found if found and checksum in (None, found.checksum or "") else None


def find(name: str) -> type[Game]:
    """The class of a family, or the one in a file, a module or an installed package."""
    if family := usual_spelling(name, FAMILIES):
        return FAMILIES[family]
    if ":" not in name and not name.endswith(".py"):
        installed = entry_points(group=ENTRY_POINT_GROUP)
        usual = usual_spelling(name, installed.names)
        if usual is None:
            raise InputError(
                f"{unknown('game', name, names())} For a game of your own, give its file, as in "
                "my_game.py:MyGame, or in Python pass its class or register it."
            )
        name = installed[usual].value
    return find_class(name, A_GAME)
