"""The games, by spec: built in, registered, installed, or in a user's file or module."""

import copyreg
import inspect
from importlib.metadata import entry_points
from os import PathLike, fspath
from typing import Any
from uuid import uuid4

import gymnasium

from menace_gym.errors import InputError, unknown
from menace_gym.game import Game, chosen_options, is_built_in, options_of
from menace_gym.games.checking import check_opening, check_presentation, check_rules
from menace_gym.games.shipping import Parcel, pack, unpack
from menace_gym.inputs import specs
from menace_gym.inputs.plugins import Wanted, find_class

ENTRY_POINT_GROUP = "menace_gym.games"
A_GAME = Wanted("game", "subclass of Game", lambda kind: issubclass(kind, Game))
RESERVED = ("tictactoe", "quarto")
"""Some agents and commands are for these very games, and know them by name."""

GAMES: dict[str, Game] = {}
"""The game that each name stands for, before any options."""
_registered: set[Game] = set()
"""The games whose own options are the defaults for their name."""
_built: dict[tuple[type[Game], str], Game] = {}
_tokens: dict[Game, str] = {}
"""Each game in use, with a text by which other processes know it."""


def get_game(game: str | PathLike[str] | Game | type[Game], **options: Any) -> Game:
    """The game for a spec or a class. Equal specs give the same object.

    >>> get_game("inarow, columns=4") is get_game("inarow", rows=3, columns=4)
    True
    """
    if isinstance(game, str | PathLike):
        name, texts = specs.split(fspath(game))
        options = {key: specs.typed(text) for key, text in texts.items()} | options
        game = GAMES.get(name) or find(name)
        if isinstance(game, Game) and game not in _registered:  # It may have been used with any.
            usual = options_of(type(game)).items()
            options = {k: v for k, v in usual if v is not inspect.Parameter.empty} | options
    if isinstance(game, Game) and options:
        options = chosen_options(game) | options
        game = type(game)
    if isinstance(game, type) and issubclass(game, Game):
        game = _build(game, options)
    if not isinstance(game, Game):
        raise InputError(f"A game is a spec, a Game or a subclass of Game, not {game!r}.")
    if game not in _tokens:
        _check(game)
        _adopt(game, uuid4().hex)
    return game


def register(game: Game | type[Game]) -> None:
    """Check a game, and make it known by its name, and to Gymnasium by its `env_id`."""
    game = get_game(game)
    for other in GAMES.values():
        if other.env_id == game.env_id and _family(other) != _family(game):
            raise InputError(
                f"{game.env_id} is the id of {other.title}. Give {game.title} its own."
            )
    _registered.add(game)
    _announce(game)


def check_game(game: str | Game | type[Game]) -> None:
    """Raise an `InputError` that says what is wrong with a game, if anything is."""
    game = get_game(game)
    check_rules(game)
    check_opening(game)
    check_presentation(game)


def names() -> list[str]:
    """The games that need no file to be named."""
    return list(dict.fromkeys([*GAMES, *sorted(entry_points(group=ENTRY_POINT_GROUP).names)]))


def known_game(spec: str, checksum: str | None) -> Game | None:
    """The game that a file names, or None if that would take an import.

    Several may have had the name, so the `checksum` tells them apart: "" for a built-in game.
    Without one, it is the game that the name stands for now.
    """
    for game in _tokens:
        if game.name == spec and (game.checksum or "") == checksum:
            return game
    found = get_game(spec) if specs.name_of(spec) in GAMES else None
    return found if found and checksum in (None, found.checksum or "") else None


def find(name: str) -> type[Game]:
    """The class in a file, a module or an installed package."""
    if ":" not in name and not name.endswith(".py"):
        installed = entry_points(group=ENTRY_POINT_GROUP, name=name)
        if not installed:
            raise InputError(f"{unknown('game', name, names())} Or give a file: my_game.py:MyGame")
        name = next(iter(installed)).value
    return find_class(name, A_GAME)


def _build(kind: type[Game], options: dict[str, Any]) -> Game:
    usual = options_of(kind)
    for key in options.keys() - usual.keys():
        if not usual:
            raise InputError(f"Unknown option {key!r}: {kind.name} has no options.")
        raise unknown(f"option of {kind.name}", key, usual)
    for key in [key for key, default in usual.items() if default is inspect.Parameter.empty]:
        if key not in options:
            raise InputError(f"{kind.name} needs the option {key}.")
    for method in sorted(kind.__abstractmethods__):
        raise InputError(f"In {kind.title}, the method {method} is missing.")
    options = {key: specs.plain(value) for key, value in options.items()}
    for key, value in options.items():
        if isinstance(usual[key], tuple):  # One item is typed just as a number is.
            options[key] = tuple(value) if isinstance(value, list | tuple) else (value,)
    try:
        game = kind(**options)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"Cannot build {kind.name}: {type(error).__name__}: {error}") from error
    return _built.get((kind, game.name), game)


def _check(game: Game) -> None:
    if not is_built_in(type(game)):
        if game.name in RESERVED:
            raise InputError(f"{game.name!r} is the name of a built-in game. Give yours another.")
        check_rules(game)


def _adopt(game: Game, token: str) -> None:
    """Take a game into use. It becomes known by name, unless that would hide a built-in one."""
    _tokens[game] = token
    _built.setdefault((type(game), game.name), game)
    copyreg.pickle(type(game), _reduce)
    holder = GAMES.get(_family(game))
    if holder is None or not (type(holder) is type(game) or is_built_in(type(holder))):
        GAMES[_family(game)] = game
        taken = gymnasium.registry.get(game.env_id)
        if not taken or taken.kwargs.get("game") == _family(game):
            _announce(game)


def _announce(game: Game) -> None:
    GAMES[_family(game)] = game
    gymnasium.registry.pop(game.env_id, None)  # Running a notebook's cell again needs no warning.
    gymnasium.register(
        game.env_id,
        entry_point="menace_gym.env:GameEnv",
        vector_entry_point="menace_gym.vector:GameVectorEnv",
        kwargs={"game": _family(game)},
        # The env checks the order of calls itself, and each wrapper would slow every step.
        order_enforce=False,
        disable_env_checker=True,
    )


def _family(game: Game) -> str:
    return game.name.partition(",")[0]


def _reduce(game: Game) -> tuple[Any, ...]:
    """A pickle holds how to build the game, and none of its tables."""
    return _restore, (pack(type(game)), game.given, _tokens[get_game(game)])


def _restore(parcel: Parcel, given: tuple[Any, Any], token: str) -> Game:
    for game, known in _tokens.items():
        if known == token:
            return game
    kind = unpack(parcel)
    game = kind(*given[0], **given[1])
    game = _built.get((kind, game.name), game)
    if game not in _tokens:
        _adopt(game, token)
    return game
