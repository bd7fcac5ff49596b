"""The games that this process uses: each checked once, and one object for each way of playing.

Tables and envs are kept for a game, and an agent is tied to one. So asking for the same game twice
must give the same object, and a class that has been changed must give another.
"""

import copyreg
from typing import Any
from uuid import uuid4

import numpy as np

from menace_gym.core.options import add_options_to_name, is_built_in, spelt_options
from menace_gym.errors import InputError
from menace_gym.game import Game, PlainGame
from menace_gym.games.checking import check_parts, check_rules
from menace_gym.games.fingerprint import fingerprint
from menace_gym.games.shipping import Parcel, pack, unpack

KEPT = ("start", "n_actions", "low", "high", "shape", "symmetries")
"""A user's game keeps these as they were when it was checked, whatever becomes of its class."""

_by_serial: dict[str, Game] = {}
_by_options: dict[tuple[Any, ...], list[Game]] = {}
_by_fingerprint: dict[tuple[type[Game], bytes | None], Game] = {}


def take_into_use(game: Game) -> Game:
    """The game that is given, which is checked and recorded if it is new."""
    if not game.serial:
        _prepare(game)
        _enrol(game, uuid4().hex)
    return game


def one_like(new: Game) -> Game:
    """The game in use that is the same as a new one; or else the new one, taken into use."""
    kind, attributes = type(new), dict(vars(new))
    if is_built_in(kind):
        _prepare(new)
        return _earlier(new) or _enrol(new, uuid4().hex)
    before = fingerprint(kind, attributes)
    if known := _by_fingerprint.get((kind, before)):
        return known
    _prepare(new)
    game = _earlier(new) or _enrol(new, uuid4().hex)
    # Running the rules may have filled a cache in them. With it or without, it is the same game.
    for digest in filter(None, [before, fingerprint(kind, attributes)]):
        _by_fingerprint[kind, digest] = game
    return game


def used_game(name: str, checksum: str | None) -> Game | None:
    """The game in use that has a name and a checksum, which is "" for a built-in game."""
    for game in list(_by_serial.values()):
        if game.name == name and (game.checksum or "") == checksum:
            return game
    return None


def _prepare(game: Game) -> None:
    add_options_to_name(game)
    if is_built_in(type(game)):
        return
    check_parts(game)
    if isinstance(game, PlainGame):
        # The rules run now, on `start` as its author wrote it. Sums of an int8 array overflow.
        game.parameters  # noqa: B018
    vars(game)["start"] = np.array(game.start, np.int8)
    game.start.flags.writeable = False
    check_rules(game)
    vars(game).update({part: getattr(game, part) for part in KEPT})


def _options_key(game: Game) -> tuple[Any, ...]:
    if is_built_in(type(game)):  # Its name has its options, however they were typed.
        return type(game), game.name
    return type(game), game.name, tuple(spelt_options(game).items())


def _earlier(game: Game) -> Game | None:
    """The game in use of the same class and options that also plays the same."""
    alike = _by_options.get(_options_key(game), [])
    return next((each for each in alike if _play_alike(each, game)), None)


def _play_alike(one: Game, other: Game) -> bool:
    """A checksum tries some things on a sample only, whereas tables can be compared whole."""
    if isinstance(one, PlainGame):
        tables: tuple[Any, ...] = one.parameters
        for table, other_table in zip(tables, other.parameters, strict=True):
            if not np.array_equal(table, other_table):
                return False
    return one.checksum == other.checksum


def _enrol(game: Game, serial: str) -> Game:
    game.serial, game.settled = serial, True
    _by_serial[serial] = game
    _by_options.setdefault(_options_key(game), []).append(game)
    copyreg.pickle(type(game), _reduce)
    return game


def _reduce(game: Game) -> tuple[Any, ...]:
    """A pickle holds how to build the game, and its parts, as its class may have changed since."""
    take_into_use(game)
    parts = ["name", "title"]
    if not is_built_in(type(game)):
        parts += [*KEPT, "parameters"] if isinstance(game, PlainGame) else KEPT
    kept = {part: getattr(game, part) for part in parts}
    return _restore, (game.serial, pack(type(game)), game.init_arguments, kept, game.checksum)


def _restore(
    serial: str, parcel: Parcel, init_arguments: Any, kept: dict[str, Any], checksum: str | None
) -> Game:
    if serial in _by_serial:
        return _by_serial[serial]
    arguments, keywords = init_arguments
    game: Game = unpack(parcel)(*arguments, **keywords)
    vars(game).update(kept)
    if game.checksum != checksum:
        raise InputError(
            f"{game.title} plays differently in another process, because its class or its module "
            "was changed while the program ran. Make what you change an option of its __init__."
        )
    _by_serial[serial] = _earlier(game) or _enrol(game, serial)
    return _by_serial[serial]
