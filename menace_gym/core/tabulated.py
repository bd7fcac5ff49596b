"""A game as tables of its boards and legal moves, and the kernels that play from such tables.

Rules in plain Python, and OpenSpiel's, cannot run inside compiled loops. So every move is made once
beforehand, and the kernels only look up what it did.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from menace_gym.arrays import Bools, Position, Positions
from menace_gym.core.index import ABSENT, Index, Slots, copy, slot_for
from menace_gym.jit import compiled, rule
from menace_gym.rules import LOST, PASSED, WON, Kernels

Numbers = NDArray[np.int32]


class Tables(NamedTuple):
    """A board is known by its row. Moves are numbered in order of board, and then of action."""

    boards: Positions
    slots: Slots
    """The hash table that finds a board's row: see `Index`."""
    swapped: Numbers
    """For each board, the row of what the other player sees."""
    first_move: Numbers
    """For each board, the number of its first move. Its moves end where the next board's begin."""
    actions: NDArray[np.int16]
    """This and the tables below have an entry for each move."""
    after: Numbers
    """The row of the board that the move leads to, still on the mover's side."""
    results: NDArray[np.int8]
    careful: Bools
    """Might the careful opponent make that move?"""


class Move(NamedTuple):
    """A legal move, from the board in `row` to the board in row `after`."""

    row: int
    action: int
    after: int
    result: int
    preferred: bool
    """Is it among the game's own `careful_moves`?"""


def make_tables(boards: Positions, other_sides: ArrayLike, made: list[Move]) -> Tables:
    """Tables of some different boards, given the row of each one's other side, and every move."""
    index = Index(boards.shape[1])
    index.add(boards)
    swapped = np.array(other_sides, np.int32)
    columns = np.array(sorted(made), np.int32).reshape(-1, len(Move._fields)).T
    rows, actions, after, results, preferred = columns

    # The careful opponent picks among a board's moves of the highest merit. That is 3 for the
    # game's own choice, 2 for a win, and 1 for a safe move: no loss at once, nor after one reply.
    can_win = np.bincount(rows[results == WON], minlength=index.count) > 0
    safe = (results != LOST) & ~((results == PASSED) & can_win[swapped[after]])
    merit = np.select([preferred == 1, results == WON, safe], [3, 2, 1], default=0)
    best = np.zeros(index.count, merit.dtype)
    np.maximum.at(best, rows, merit)
    return Tables(
        boards=index.rows,
        slots=index.slots,
        swapped=swapped,
        first_move=np.searchsorted(rows, np.arange(index.count + 1)).astype(np.int32),
        actions=actions.astype(np.int16),
        after=after.copy(),
        results=results.astype(np.int8),
        careful=merit == best[rows],
    )


@rule
def row_of(position: Position, tables: Tables) -> int:
    """A board's row, or `ABSENT`."""
    return int(tables.slots[slot_for(tables.boards, tables.slots, position)])


find = compiled(row_of)
"""`row_of`, to be called from Python."""


@rule
def moves_of(position: Position, tables: Tables) -> tuple[int, int]:
    """The range of the numbers of a board's moves. A board that is not in the tables has none."""
    row = row_of(position, tables)
    if row == ABSENT:
        return 0, 0
    return int(tables.first_move[row]), int(tables.first_move[row + 1])


@rule
def legal(position: Position, mask: Bools, tables: Tables) -> None:
    first, end = moves_of(position, tables)
    mask[:] = False
    for move in range(first, end):
        mask[tables.actions[move]] = True


@rule
def careful(position: Position, mask: Bools, tables: Tables) -> None:
    first, end = moves_of(position, tables)
    mask[:] = False
    for move in range(first, end):
        mask[tables.actions[move]] = tables.careful[move]


@rule
def play(position: Position, action: int, tables: Tables) -> int:
    first, end = moves_of(position, tables)
    while first < end:  # A binary search for the action.
        move = (first + end) // 2
        if tables.actions[move] == action:
            copy(tables.boards[tables.after[move]], position)
            return int(tables.results[move])
        if tables.actions[move] < action:
            first = move + 1
        else:
            end = move
    return LOST  # The move is not legal.


@rule
def swap_sides(position: Position, tables: Tables) -> None:
    row = row_of(position, tables)
    if row != ABSENT:
        copy(tables.boards[tables.swapped[row]], position)


KERNELS = Kernels(legal, careful, play, swap_sides)
