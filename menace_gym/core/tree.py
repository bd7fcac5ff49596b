"""Every position of a listed game, as tables built from its rules."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from menace_gym import moves
from menace_gym.arrays import Bools, Floats, Ints, Position, Positions
from menace_gym.core.enumeration import ILLEGAL, Successors, child_of, passes, reward_of
from menace_gym.core.index import ABSENT, Index
from menace_gym.errors import InputError
from menace_gym.jit import compiled, rule
from menace_gym.rules import LOST, WON
from menace_gym.symmetry import MAX_REMEMBERED

if TYPE_CHECKING:
    from menace_gym.game import Game

A = TypeVar("A", bound=NDArray[Any])
HORIZON = 10_000_000
"""More moves than any game has. A win's *timed value* is this, less the moves that come before the
winning one. A loss has as much below zero, and a draw has 0."""


def keys(positions: Positions) -> list[bytes]:
    """One dictionary key for each position of a batch."""
    rows = np.ascontiguousarray(positions, dtype=np.int8)
    found: list[bytes] = rows.view(f"V{rows.shape[1]}").ravel().tolist()
    return found


class Lengths(NamedTuple):
    """The most actions that one player can take in a game, and in a turn."""

    game: int
    turn: int


class Tree:
    """The positions in which a move is due, numbered so that every move leads to a later one.

    Number 0 is the start. Only `positions` and `successors` are held from the outset. The other
    tables are built when they are first read, and those of every board take far more memory.
    """

    def __init__(self, game: Game, index: Index, successors: Successors) -> None:
        self._game, self._index = game, index
        self.positions = _frozen(index.rows)
        self.successors = _frozen(successors)
        """Where each move leads, in the code that `enumeration.py` describes."""
        self._remembered: dict[bytes, int] = {}

    @cached_property
    def masks(self) -> Bools:
        """The legal moves of each position."""
        return _frozen(np.not_equal(self.successors, ILLEGAL))

    @cached_property
    def seats(self) -> Ints:
        """Who moves in each position, 0 or 1."""
        return _frozen(self._game.turns(self.positions) % 2)

    @cached_property
    def turns(self) -> Ints:
        """The fewest turns that lead to each position."""
        return _frozen(_fewest_turns(self.successors))

    @cached_property
    def lengths(self) -> Lengths:
        own, other, in_turn = _most_actions(self.successors).max(axis=0).tolist()
        return Lengths(game=max(own, other), turn=in_turn)

    @cached_property
    def _best_timed(self) -> NDArray[np.int32]:
        return _frozen(_minimax(self.successors))

    def timed_values(self, numbers: Ints) -> Floats:
        """`move_values`, in which a quicker win and a slower loss are worth more."""
        return _timed_values(self.successors[numbers], self._best_timed)

    def move_values(self, numbers: Ints) -> Floats:
        """Each move's value in some positions under perfect play, and NaN where it is illegal."""
        values = self.timed_values(numbers)
        return np.sign(values, out=values)

    @cached_property
    def values(self) -> Floats:
        """`move_values` for every position."""
        return _frozen(self.move_values(np.arange(len(self.positions))))

    @cached_property
    def results(self) -> Ints:
        """What each move leads to; an illegal move is `LOST`."""
        coded = self.successors.astype(np.int64)
        return _frozen(np.select([coded >= 0, coded == ILLEGAL], [passes(coded), LOST], -coded))

    @cached_property
    def boards(self) -> Positions:
        """The positions, followed by all else that a player can be shown when a game ends."""
        return _frozen(self._all.rows)

    @cached_property
    def after(self) -> Ints:
        """The board after each move, for whoever moves next; at the end, for who moved last."""
        unmoved = np.arange(len(self.positions))[:, None]
        after = np.where(self.masks, child_of(self.successors), unmoved)
        after[self.successors <= -WON] = self.numbers(self._final_boards())
        return _frozen(after)

    @cached_property
    def swapped(self) -> Ints:
        """The number of each board as the other player sees it."""
        return _frozen(self.numbers(self._game.swap_sides(self.boards)))

    def find(self, boards: Positions) -> Ints:
        """Where each board of a batch stands in `positions`, and -1 if no move is due in it."""
        return self._index.find(boards)

    def number(self, board: Position) -> int:
        """Where a board stands in `boards`."""
        number = self._remembered.get(key := board.tobytes())
        if number is None:
            number = int(self.numbers(board[None])[0])
            if len(self._remembered) < MAX_REMEMBERED:
                self._remembered[key] = number
        return number

    def numbers(self, boards: Positions) -> Ints:
        """Where each board of a batch stands in `boards`."""
        numbers = self.find(boards)
        if ABSENT in numbers:  # Only then is the large index needed.
            numbers = self._all.find(boards)
            if ABSENT in numbers:
                raise InputError(f"No game passes through {boards[numbers.argmin()].tolist()}.")
        return numbers

    @cached_property
    def _all(self) -> Index:
        index = Index(self.positions.shape[1])
        index.add(self.positions)
        index.add(self._final_boards())
        index.add(self._game.swap_sides(index.rows))
        return index

    def _final_boards(self) -> Positions:
        rows, actions = np.nonzero(self.successors <= -WON)
        return moves.play(self._game, self.positions[rows], actions)[0]


def _frozen(table: A) -> A:
    table.flags.writeable = False
    return table


@rule
def _timed_value(successor: int, best: NDArray[np.int32]) -> int:
    """A legal move's timed value for the player who makes it."""
    if successor < 0:
        return int(HORIZON * reward_of(successor))
    later = best[child_of(successor)]
    later -= np.sign(later)
    return int(-later if passes(successor) else later)


@compiled
def _minimax(successors: Successors) -> NDArray[np.int32]:
    """The timed value of each position's best move."""
    best = np.empty(len(successors), np.int32)
    for number in range(len(successors) - 1, -1, -1):
        highest = -HORIZON
        for successor in successors[number]:
            if successor != ILLEGAL:
                highest = max(highest, _timed_value(successor, best))
        best[number] = highest
    return best


@compiled
def _timed_values(successors: Successors, best: NDArray[np.int32]) -> Floats:
    values = np.empty(successors.shape)
    for row in range(len(successors)):
        for action, successor in enumerate(successors[row]):
            values[row, action] = np.nan if successor == ILLEGAL else _timed_value(successor, best)
    return values


@compiled
def _fewest_turns(successors: Successors) -> Ints:
    turns = np.full(len(successors), len(successors))
    turns[0] = 0
    for number in range(len(successors)):
        for successor in successors[number]:
            if successor >= 0:
                child = child_of(successor)
                turns[child] = min(turns[child], turns[number] + passes(successor))
    return turns


@compiled
def _most_actions(successors: Successors) -> NDArray[np.int32]:
    """From each position on: the most actions of its mover, of the other player, in this turn."""
    most = np.empty((len(successors), 3), np.int32)
    for number in range(len(successors) - 1, -1, -1):
        own = other = in_turn = 0
        for successor in successors[number]:
            if successor >= 0:
                child, passed = child_of(successor), passes(successor)
                own, other = max(own, most[child, passed]), max(other, most[child, 1 - passed])
                in_turn = max(in_turn, 0 if passed else most[child, 2])
        most[number, 0], most[number, 1], most[number, 2] = own + 1, other, in_turn + 1
    return most
