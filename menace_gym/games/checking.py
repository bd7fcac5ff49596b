"""What is wrong with a game? Each check raises an `InputError` that says so to its author."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from menace_gym.arrays import Positions
from menace_gym.core.survey import MAX_SAMPLE, sample
from menace_gym.errors import InputError
from menace_gym.game import Ending, Game
from menace_gym.rules import AGAIN, LOST, PASSED, WON
from menace_gym.symmetry import Symmetries

MAX_ACTIONS = 4096
MAX_SYMMETRIES = 48
"""Of a larger group, so many are tried."""


def check_rules(game: Game) -> None:
    """All that training and scoring rely on."""
    _check_parts(game)
    with blaming(game, "the rules"):
        if hasattr(game, "rules"):
            _check_as_python(game)
        positions = sample(game)
        _check_moves(game, positions)
    with blaming(game, "symmetries"):
        _check_symmetries(game, positions)
    with blaming(game, "turns, fault or text"):
        _check_descriptions(game, positions)


@cache
def check_opening(game: Game) -> None:
    """An env in the second seat must have a position to show after `reset`."""
    positions = game.start[None]
    while len(positions):
        rows, actions = np.nonzero(game.legal(positions))
        after, results = game.play(positions[rows], actions)
        problem = "the first turn can end the game, so an agent can take only the first seat"
        _need(game, (results < WON).all(), problem)
        positions = np.unique(after[results == AGAIN], axis=0)[:MAX_SAMPLE]


def check_presentation(game: Game) -> None:
    """Each part that only a person needs, called as `play` calls it."""
    from matplotlib.figure import Figure

    positions = sample(game)
    positions = positions[:: 1 + len(positions) // 500]
    rows, actions = np.nonzero(game.legal(positions))
    after, results = game.play(positions[rows], actions)
    with blaming(game, "action_name or action_squares"):
        for row, action in zip(rows, actions.tolist(), strict=True):
            _need(game, isinstance(game.action_name(action), str), "action_name gives no string")
            ends = game.action_squares(positions[row], action)
            _need(game, len(ends) == 2, "action_squares does not give two squares, or None")
    finished = after[results >= WON][:50]
    for position in [game.start, *finished]:
        with blaming(game, "text(position, seat) or words(position, seat)"):
            _, words = game.text(position, 1), game.words(position, 1)
            _need(game, len(words) == len(position), "words needs one for each entry")
    for position in finished:
        with blaming(game, "ending"):
            sound = isinstance(game.ending(position), Ending | None)
        _need(game, sound, "ending gives neither None nor an Ending, from menace_gym.game")
    with blaming(game, "draw"):
        game.draw(Figure().add_subplot(), game.start, 0)


@contextmanager
def blaming(game: Game, part: str) -> Iterator[None]:
    """Turn whatever an author's code raises into a message that says where."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise InputError(f"In {game.title}, {part} raised {cause}") from error


def _need(game: Game, holds: object, problem: str) -> None:
    if not holds:
        raise InputError(f"In {game.title}, {problem}.")


def _need_all(game: Game, holds: ArrayLike, positions: Positions, problem: str) -> None:
    """`holds` has a row for each position, and `problem` a {} for the first in which it fails."""
    for position in positions[~np.reshape(holds, (len(positions), -1)).all(axis=1)]:
        _need(game, False, problem.format(position.tolist()))


def _check_parts(game: Game) -> None:
    def declared(part: str) -> bool:
        return part in vars(game) or hasattr(type(game), part)

    missing = [part for part in ("start", "n_actions", "low", "high") if not declared(part)]
    if type(game).kernels is Game.kernels and not declared("rules"):
        missing.append("rules (or, in a PlainGame, moves and move)")
    _need(game, not missing, f"these parts are missing: {', '.join(missing)}")
    named = isinstance(game.name, str) and re.fullmatch(r"[^,:/\\]+(,.*)?", game.name)
    _need(game, named, f"the name {game.name!r} is not text without a colon or a slash")
    start = game.start
    sound = isinstance(start, np.ndarray) and start.dtype == np.int8 and start.ndim == 1
    _need(game, sound and len(start), "start is not a flat list of whole numbers from -128 to 127")
    counted = isinstance(game.n_actions, int | np.integer) and 1 <= game.n_actions <= MAX_ACTIONS
    _need(game, counted, f"n_actions is not a whole number from 1 to {MAX_ACTIONS:,}")
    fits = game.shape is None or (
        np.shape(game.shape) == (2,) and 0 < np.prod(game.shape) <= len(start)
    )
    _need(game, fits, f"a board of shape {game.shape} does not fit in {len(start)} entries")


def _check_as_python(game: Game) -> None:
    """Compiled code checks no bounds, so a wrong index is first given the chance to raise."""
    legal, careful, play, swap_sides = game.rules
    rng, mask = np.random.default_rng(0), np.zeros(game.n_actions, bool)
    for _ in range(10):
        position, result = game.start.copy(), AGAIN
        for _ in range(100):
            try:
                careful(position, mask)
                legal(position, mask)
                if result >= WON or not mask.any():
                    break
                result = play(position, int(rng.choice(np.flatnonzero(mask))))
                if result == PASSED:
                    swap_sides(position)
            except (OverflowError, NotImplementedError):
                return  # It relies on numba's wide integers, or on an intrinsic.
            _need(game, result in range(LOST + 1), f"play returns {result!r}, which is no result")
            if result >= WON:
                break


def _check_moves(game: Game, positions: Positions) -> None:
    masks, careful = game.legal(positions), game.careful(positions)
    _need_all(game, careful.any(axis=1), positions, "careful has no move in {}")
    _need_all(game, masks | ~careful, positions, "careful has an illegal move in {}")
    rows, actions = np.nonzero(masks)
    after = game.play(positions[rows], actions)[0]
    within = (game.low <= after) & (after <= game.high)
    _need_all(game, within, after, "a move leads to {}, which is not within low and high")
    back = game.swap_sides(game.swap_sides(after))
    _need_all(game, back == after, after, "swapping sides twice changes {}")
    if game.small:
        longest, in_turn = game.tree.lengths
        _need(game, game.longest >= longest, f"longest is {game.longest}, but should be {longest}")
        _need(game, game.steps_per_turn >= in_turn, f"steps_per_turn should be {in_turn}")


def _check_symmetries(game: Game, positions: Positions) -> None:
    group, width = game.symmetries, len(game.start)
    made = isinstance(group, Symmetries)
    _need(game, made, "symmetries is not made by permuting(cells), from menace_gym.symmetry")
    for name, table, size in (
        ("cells", group.cells, width),
        ("actions", group.actions, game.n_actions),
    ):
        permutes = table.shape == (len(group), size) and (np.sort(table) == range(size)).all()
        _need(game, permutes, f"each symmetry's {name} must hold the numbers 0 to {size - 1} once")
    unmoved = (group.apply(0, positions) == positions).all()
    _need(
        game, unmoved and (np.diff(group.actions[0]) == 1).all(), "symmetry 0 is not the identity"
    )

    masks, careful = game.legal(positions), game.careful(positions)
    rows, actions = np.nonzero(masks)
    after, results = game.play(positions[rows], actions)
    few = positions[:: 1 + len(positions) * len(group) // 200_000]
    for s in range(1, len(group), 1 + len(group) // MAX_SYMMETRIES):
        wrong = f"symmetry {s} is wrong: it changes"
        _need(game, (group.apply(s, game.start[None]) == game.start).all(), f"{wrong} the start")
        turned, offered, real = group.show(s, positions, masks)
        _need_all(game, game.legal(turned) == offered, positions, wrong + " the legal moves of {}")
        again, same = game.play(turned[rows], np.argsort(real[0])[actions])
        agree = (same == results) & (again == group.apply(s, after)).all(axis=1)
        _need_all(game, agree, positions[rows], wrong + " what a move does in {}")
        agree = game.swap_sides(again) == group.apply(s, game.swap_sides(after))
        _need_all(game, agree, after, wrong + " how the other side sees {}")
        agree = game.careful(turned) == careful[:, real[0]]
        _need_all(game, agree, positions, wrong + " the careful moves of {}")
        images = [group.apply(each, few) for each in (0, s)]
        one, other = (game.canonical(each, game.legal(each)).positions for each in images)
        closed = "the symmetries are not a whole group: two in a row turn {} as no single one does"
        _need_all(game, one == other, few, closed)


def _check_descriptions(game: Game, positions: Positions) -> None:
    turns = np.asarray(game.turns(positions))
    counted = turns.shape == (len(positions),) and turns.dtype.kind in "iu" and turns[0] == 0
    _need(game, counted, "turns must give a whole number for each position, and 0 for the start")
    for position in positions[:: 1 + len(positions) // 50]:
        fault = game.fault(position)
        _need(game, not fault, f"fault refuses {position.tolist()}, which play reaches: {fault}")
        _need(game, isinstance(game.text(position), str), "text does not return a string")
