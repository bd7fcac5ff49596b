"""Running rules that are written in plain Python over every position, to make tables of them."""

from __future__ import annotations

from collections.abc import Callable
from operator import index
from random import Random
from typing import TYPE_CHECKING, Any

import numpy as np

from menace_gym.core.sizing import is_far_over
from menace_gym.core.tabulated import Move, Tables, make_tables
from menace_gym.errors import InputError
from menace_gym.rules import AGAIN, LOST, PASSED, WON

if TYPE_CHECKING:
    from menace_gym.game import PlainGame

MAX_POSITIONS = 200_000
"""Python takes about ten seconds to list this many."""
MAX_PAIRS = 20_000_000
"""Positions times actions. A policy, and so an exact score, has a number for every such pair."""
SAMPLED_AT = 5000
"""Once this many positions are found, a sample of games tells whether there are far too many."""
MAX_RETRIED = 500
"""About this many moves are made again, to see that they do the same."""

Board = tuple[int, ...]


def tabulate(game: PlainGame) -> Tables:
    """Make every legal move in every position that play can reach."""
    boards = _Boards(game)
    due = [boards.row(tuple(map(int, game.start)))]
    met = set(due)
    made: list[Move] = []
    for row in due:  # The list grows as positions are found.
        for move in _moves_from(game, boards, row):
            made.append(move)
            following = boards.swapped[move.after] if move.result == PASSED else move.after
            if move.result < WON and following not in met:
                met.add(following)
                due.append(following)
                if len(due) == SAMPLED_AT:
                    _check_by_sample(game, boards.all[0])
        _check_size(game, len(due))
    for move in made[:: 1 + len(made) // MAX_RETRIED]:
        _check_repeats(game, boards, move)
    return make_tables(np.array(boards.all, np.int8), boards.swapped, made)


class _Boards:
    """Gives each board a row, and with it the board that the other player sees."""

    def __init__(self, game: PlainGame) -> None:
        self.all: list[Board] = []
        self.swapped: list[int] = []
        self._game = game
        self._rows: dict[Board, int] = {}

    def row(self, board: Board) -> int:
        if board not in self._rows:
            other = _other_side(self._game, board)
            back = board if other == board else _other_side(self._game, other)
            if back != board:
                raise InputError(
                    f"In {self._game.title}, other_side of other_side of {list(board)} is "
                    f"{list(back)}, and not the same position."
                )
            pair = [board] if other == board else [board, other]
            for each in pair:
                self._rows[each] = len(self.all)
                self.all.append(each)
            self.swapped += [self._rows[each] for each in reversed(pair)]
        return self._rows[board]


def _moves_from(game: PlainGame, boards: _Boards, row: int) -> list[Move]:
    position = boards.all[row]
    legal, preferred = _actions(game, "moves", position), _actions(game, "careful_moves", position)
    if not preferred <= legal:
        raise InputError(f"In {game.title}, careful has an illegal move in {list(position)}.")
    found = []
    for action in sorted(legal):
        after, result = _outcome(game, position, action)
        found.append(Move(row, action, boards.row(after), result, action in preferred))
    return found


def _check_by_sample(game: PlainGame, start: Board) -> None:
    """Refuse a game that is far too large at once, where listing it would take half a minute."""

    def move_at_random(position: Board, rng: Random) -> Board | None:
        legal = sorted(_actions(game, "moves", position))
        after, result = _outcome(game, position, rng.choice(legal)) if legal else (position, LOST)
        if result >= WON:
            return None
        return _other_side(game, after) if result == PASSED else after

    limit = min(MAX_POSITIONS, MAX_PAIRS // int(game.n_actions))
    if is_far_over(limit, start, move_at_random, identify=tuple):
        _check_size(game, limit + 1)


def _check_size(game: PlainGame, positions: int) -> None:
    if positions > MAX_POSITIONS:
        raise InputError(
            f"{game.title} has over {MAX_POSITIONS:,} positions, which is too many for "
            "rules in plain Python. Write them as compiled Rules."
        )
    if positions * int(game.n_actions) > MAX_PAIRS:
        raise InputError(
            f"{game.title} has {game.n_actions:,} actions and over "
            f"{MAX_PAIRS // int(game.n_actions):,} positions. For rules in plain Python, the limit "
            f"on positions times actions is {MAX_PAIRS:,}. Use fewer actions: number only the "
            "moves that can be legal, or make a move in two steps with AGAIN."
        )


def _check_repeats(game: PlainGame, boards: _Boards, move: Move) -> None:
    """Tables would freeze chance or a hidden state, and so give exact scores of no game."""
    position, earlier = boards.all[move.row], (boards.all[move.after], move.result)
    for _ in range(2):  # A state that alternates is right every other time.
        legal = move.action in _actions(game, "moves", position)
        if not legal or _outcome(game, position, move.action) != earlier:
            raise InputError(
                f"In {game.title}, action {move.action} in {list(position)} does not always do "
                "the same. A game may have no chance, and no state besides its position."
            )


# Each function below calls one of the author's methods, and checks what it gives.


def _actions(game: PlainGame, method: str, position: Board) -> set[int]:
    actions = _call(game, method, position) or []
    for action in actions:
        if not _is_whole(action) or not 0 <= action < game.n_actions:
            raise InputError(
                f"In {game.title}, {method}({list(position)}) gives {action!r}, but an action "
                f"is a whole number from 0 to n_actions - 1, which is {game.n_actions - 1}."
            )
    return set(map(int, actions))


def _outcome(game: PlainGame, position: Board, action: int) -> tuple[Board, int]:
    answer = _call(game, "move", position, action)
    if not answer or len(answer) != 2 or not _is_whole(answer[1]) or not AGAIN <= answer[1] <= LOST:
        raise InputError(
            f"In {game.title}, move({list(position)}, {action}) returns {answer}, and not a "
            "position together with PASSED, AGAIN, WON, DRAWN or LOST."
        )
    return _as_board(game, "move", answer[0]), answer[1]


def _other_side(game: PlainGame, board: Board) -> Board:
    return _as_board(game, "other_side", _call(game, "other_side", board))


def _call(game: PlainGame, method: str, position: Board, *more: int) -> list[Any] | None:
    function: Callable[..., Any] = getattr(game, method)
    try:
        answer = function(list(position), *more)
        return None if answer is None else list(answer)
    except MemoryError:
        raise
    except Exception as error:
        given = ", ".join(map(str, [list(position), *more]))
        cause = f"{type(error).__name__}: {error}"
        raise InputError(f"In {game.title}, {method}({given}) raised {cause}") from error


def _as_board(game: PlainGame, method: str, given: Any) -> Board:
    try:
        board = tuple(map(index, given))
    except TypeError:
        board = ()
    if len(board) != len(game.start) or not -128 <= min(board) <= max(board) <= 127:
        raise InputError(
            f"In {game.title}, {method} gives the position {given!r}, but a position is "
            f"a list of whole numbers from -128 to 127, of length {len(game.start)}."
        )
    return board


def _is_whole(value: object) -> bool:
    return isinstance(value, (int, np.integer)) and not isinstance(value, bool)
