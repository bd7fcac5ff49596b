"""What is wrong with a game? Each check raises an `InputError` that says so to its author."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from menace_gym import moves
from menace_gym.arrays import Positions
from menace_gym.errors import InputError
from menace_gym.game import Ending, Game, PlainGame
from menace_gym.listing import is_listed, tree_of
from menace_gym.rules import AGAIN, LOST, WON, as_kernels, step_rule
from menace_gym.survey import MAX_SAMPLE, sample, thinned
from menace_gym.symmetry import Symmetries

MAX_ACTIONS = 4096
MAX_SYMMETRIES = 48
"""Of a larger group of symmetries, only about this many are checked."""
RESERVED = ("tictactoe", "quarto")
"""Some agents and commands are for these very games, and know them by name."""


def check_parts(game: Game) -> None:
    """Check what a user's game must declare before its rules can be run."""

    def declared(part: str) -> bool:
        return part in vars(game) or hasattr(type(game), part)

    if isinstance(game, PlainGame):
        for method in ("move", "moves"):
            if getattr(type(game), method) is getattr(PlainGame, method):
                raise _error(game, f"the method {method} is missing")
    missing = [part for part in ("start", "n_actions", "low", "high") if not declared(part)]
    if type(game).kernels is Game.kernels and not declared("rules"):
        missing.append("rules (or, in a PlainGame, moves and move)")
    if missing:
        raise _error(game, f"these parts are missing: {', '.join(missing)}")
    if not isinstance(game.name, str) or not re.fullmatch(r"[^,:/\\]+(,.*)?", game.name):
        raise _error(game, f"the name {game.name!r} is not text without a colon or a slash")
    if game.name.lower() in RESERVED:
        raise InputError(f"{game.name!r} is the name of a built-in game. Give yours another.")
    start, shape = np.array(game.start, object), game.shape
    if start.ndim != 1 or not len(start) or any(entry not in range(-128, 128) for entry in start):
        raise _error(game, "start is not a flat list of whole numbers from -128 to 127")
    if not isinstance(game.n_actions, int | np.integer) or not 1 <= game.n_actions <= MAX_ACTIONS:
        raise _error(game, f"n_actions is not a whole number from 1 to {MAX_ACTIONS:,}")
    if shape is not None and (np.shape(shape) != (2,) or not 0 < np.prod(shape) <= len(start)):
        raise _error(game, f"a board of shape {shape} does not fit in {len(start)} entries")


def check_rules(game: Game) -> None:
    """Check all that training and scoring rely on."""
    if not isinstance(game.start, np.ndarray):
        raise _error(game, "a built-in game's start must be an int8 array")
    if isinstance(game, PlainGame):
        _check_ownership(game)
    with blaming(game, "the rules"):
        if hasattr(game, "rules"):
            _check_as_python(game)
        positions = sample(game)
        _check_moves(game, positions)
    with blaming(game, "symmetries"):
        _check_permutations(game, positions)
        _check_symmetries(game, positions)
    with blaming(game, "turns, fault or text"):
        _check_descriptions(game, positions)


@cache
def check_opening(game: Game) -> None:
    """An env in the second seat must have a position to show after `reset`."""
    positions = game.start[None]
    while len(positions):
        _, _, after, results = moves.every_move(game, positions)
        if (results >= WON).any():
            problem = "the first turn can end the game, so an agent can take only the first seat"
            raise _error(game, problem)
        positions = np.unique(after[results == AGAIN], axis=0)[:MAX_SAMPLE]


def check_presentation(game: Game) -> None:
    """Call each part that only a person needs, as the `play` command does."""
    from matplotlib.figure import Figure

    positions = thinned(sample(game), 500)
    rows, actions, after, results = moves.every_move(game, positions)
    with blaming(game, "action_name, move_name or action_squares"):
        for position, action in zip(positions[rows], actions.tolist(), strict=True):
            if not isinstance(game.action_name(action), str):
                raise _error(game, "action_name gives no string")
            if not isinstance(game.move_name(position, action), str):
                raise _error(game, "move_name gives no string")
            if len(game.action_squares(position, action)) != 2:
                raise _error(game, "action_squares does not give two squares, or None")
    finished = after[results >= WON][:50]
    with blaming(game, "text(position, seat) or words(position, seat)"):
        for position in [game.start, *finished]:
            game.text(position, 1)
            if len(game.words(position, 1)) != len(position):
                raise _error(game, "words needs one for each entry")
    with blaming(game, "ending"):
        if not all(isinstance(game.ending(position), Ending | None) for position in finished):
            raise _error(game, "ending gives neither None nor an Ending, from menace_gym.game")
    with blaming(game, "draw"):
        game.draw(Figure().add_subplot(), game.start, 0)


@contextmanager
def blaming(game: Game, part: str) -> Iterator[None]:
    """Turn whatever an author's code raises into a message that says where."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise InputError(f"In {game.title}, {part} raised {cause}") from error


def _error(game: Game, problem: str) -> InputError:
    return InputError(f"In {game.title}, {problem}.")


def _need_all(game: Game, holds: ArrayLike, positions: Positions, problem: str) -> None:
    """Refuse the first position whose row of `holds` is not all true. It fills `problem`'s {}."""
    failing = positions[~np.reshape(holds, (len(positions), -1)).all(axis=1)]
    if len(failing):
        raise _error(game, problem.format(failing[0].tolist()))


def _check_ownership(game: PlainGame) -> None:
    """Without `other_side`, each player would take the other's marks for its own."""
    if game.shared_pieces or type(game).other_side is not PlainGame.other_side:
        return
    tables = game.parameters
    before = np.repeat(tables.boards, np.diff(tables.first_move), axis=0)
    after = tables.boards[tables.after]
    if _puts_one_kind_of_mark(before, after) or _moves_one_kind_of_piece(before, after):
        raise InputError(
            f"{game.title} puts marks on a board, but has no other_side, so both players would own "
            "the same marks. Give it other_side, which for marks of +1 and -1 returns "
            "[-mark for mark in position]. If the players do share the pieces, say "
            "shared_pieces = True."
        )


def _puts_one_kind_of_mark(before: Positions, after: Positions) -> bool:
    """Are most entries squares, which moves fill with the same mark whoever makes them?

    A heap is no square: it has more than two sizes, or it grows only when another one shrinks.
    """
    changed = after != before
    filled = changed & ((before == 0) | (after > before))
    only_fills = (filled == changed).all(axis=1)
    squares = [
        entry
        for entry in np.flatnonzero(filled[only_fills].any(axis=0))
        if len(np.union1d(before[:, entry], after[:, entry])) == 2
    ]
    return len(squares) > max(before.shape[1] / 2, 1)


def _moves_one_kind_of_piece(before: Positions, after: Positions) -> bool:
    """Does the board hold pieces of +1 and -1, of which only the first ever move or are put?"""
    arriving = np.unique(after[(after != before) & (after != 0)])
    return arriving.tolist() == [1] and bool((before == -1).any())


def _check_as_python(game: Game) -> None:
    """Compiled code checks no bounds, so a wrong index is first given the chance to raise."""
    rules, step = game.rules, step_rule(as_kernels(game.rules))
    rng, mask = np.random.default_rng(0), np.zeros(game.n_actions, bool)
    # A rule may rely on numba's wide integers, or on an intrinsic, and so not run as Python.
    with suppress(OverflowError, NotImplementedError):
        for _ in range(10):
            position = game.start.copy()
            for _ in range(100):
                rules.careful(position, mask)
                rules.legal(position, mask)
                if not mask.any():
                    break
                result = step(position, int(rng.choice(np.flatnonzero(mask))), 0)
                if result not in range(LOST + 1):
                    raise _error(game, f"play returns {result!r}, which is no result")
                if result >= WON:
                    break


def _check_moves(game: Game, positions: Positions) -> None:
    masks, careful = game.legal(positions), moves.careful(game, positions)
    _need_all(game, careful.any(axis=1), positions, "careful has no move in {}")
    _need_all(game, masks | ~careful, positions, "careful has an illegal move in {}")
    _, _, after, _ = moves.every_move(game, positions)
    within = (game.low <= after) & (after <= game.high)
    _need_all(game, within, after, "a move leads to {}, which is not within low and high")
    back = game.swap_sides(game.swap_sides(after))
    _need_all(game, back == after, after, "swapping sides twice changes {}")
    if is_listed(game):
        longest, in_turn = tree_of(game).lengths
        if game.longest < longest:
            raise _error(game, f"longest is {game.longest}, but should be {longest}")
        if game.steps_per_turn < in_turn:
            raise _error(game, f"steps_per_turn should be {in_turn}")


def _check_permutations(game: Game, positions: Positions) -> None:
    """The symmetries must be permutations, of which the first changes nothing."""
    group = game.symmetries
    if not isinstance(group, Symmetries):
        raise _error(game, "symmetries is not made by permuting(cells), from menace_gym.symmetry")
    for name, size in {"cells": len(game.start), "actions": game.n_actions}.items():
        table = getattr(group, name)
        if table.shape != (len(group), size) or (np.sort(table) != range(size)).any():
            problem = f"each symmetry's {name} must hold the numbers 0 to {size - 1} once"
            raise _error(game, problem)
    moves_cells = (group.apply(0, positions) != positions).any()
    if moves_cells or (group.actions[0] != range(game.n_actions)).any():
        raise _error(game, "symmetry 0 is not the identity")


def _check_symmetries(game: Game, positions: Positions) -> None:
    """Applying a symmetry before any rule must give the same as applying it afterwards."""
    group, masks, careful = game.symmetries, game.legal(positions), moves.careful(game, positions)
    rows, actions, after, results = moves.every_move(game, positions)
    few = positions[:: 1 + len(positions) * len(group) // 200_000]
    for s in range(1, len(group), 1 + len(group) // MAX_SYMMETRIES):
        wrong = f"symmetry {s} is wrong: it changes"
        if (group.apply(s, game.start[None]) != game.start).any():
            raise _error(game, f"{wrong} the start")
        shown, offered, _ = group.show(s, positions, masks)
        _need_all(game, game.legal(shown) == offered, positions, wrong + " the legal moves of {}")
        shown_actions = np.argsort(group.actions[s])[actions]
        shown_after, shown_results = moves.play(game, shown[rows], shown_actions)
        agree = (shown_results == results) & (shown_after == group.apply(s, after)).all(axis=1)
        _need_all(game, agree, positions[rows], wrong + " what a move does in {}")
        agree = game.swap_sides(shown_after) == group.apply(s, game.swap_sides(after))
        _need_all(game, agree, after, wrong + " how the other side sees {}")
        agree = moves.careful(game, shown) == careful[:, group.actions[s]]
        _need_all(game, agree, positions, wrong + " the careful moves of {}")

        # In a whole group, a position and its image have the same canonical form.
        images = few, group.apply(s, few)
        one, other = (game.canonical(each, game.legal(each)).positions for each in images)
        problem = "the symmetries are not a whole group: two in a row turn {} as no single one does"
        _need_all(game, one == other, few, problem)


def _check_descriptions(game: Game, positions: Positions) -> None:
    turns = np.asarray(game.turns(positions))
    if turns.shape != (len(positions),) or turns.dtype.kind not in "iu" or turns[0] != 0:
        raise _error(game, "turns must give a whole number for each position, and 0 for the start")
    for position in thinned(positions, 50):
        if fault := game.fault(position):
            raise _error(game, f"fault refuses {position.tolist()}, which play reaches: {fault}")
        if not isinstance(game.text(position), str):
            raise _error(game, "text does not return a string")
