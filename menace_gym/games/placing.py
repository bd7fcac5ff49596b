"""Games in which the players place marks in turn, and some sets of squares end the game.

A board holds +1 for the mover's marks and -1 for the other's, row by row from the top left. The
sets are parameters, so every size and every choice of sets runs the same machine code.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from menace_gym.arrays import Bools, Ints, Position, Positions
from menace_gym.game import FULL_BOARD, Ending, Game
from menace_gym.jit import rule
from menace_gym.listing import fault_of_ending
from menace_gym.rules import DRAWN, LOST, PASSED, WON, Kernels
from menace_gym.symmetry import Symmetries, permuting, square_symmetries

OWN, EMPTY, OTHER = 1, 0, -1
Sets = dict[tuple[int, ...], int]
"""Each set of squares that ends the game, and what its maker has done: `WON` or `LOST`."""


class Layout(NamedTuple):
    partners: NDArray[np.uint16]
    """For each square and each set through it, the other squares. A short set repeats some."""
    results: NDArray[np.int8]
    """The result of each such set, with those that win first; `PASSED` when there are no more."""
    drop: int
    """With gravity, how many squares on lies the one below. Otherwise 0."""


@rule
def square_for(board: Position, action: int, layout: Layout) -> int:
    """Where a legal action puts its mark."""
    square, below = action, action + layout.drop
    # Going to the bottom every time is quicker than a stop that the processor cannot foresee.
    while layout.drop and below < len(board):
        square += layout.drop * int(board[np.uint32(below)] == EMPTY)
        below += layout.drop
    return square


@rule
def outcome(board: Position, square: int, mark: int, layout: Layout) -> int:
    """`WON` or `LOST` if a mark on a square completes a set, and else `PASSED`."""
    sets = layout.partners[square]
    for place in range(len(sets)):
        result = layout.results[square, place]
        if result == PASSED:
            break
        complete = True
        for partner in range(sets.shape[1]):
            complete &= board[sets[place, partner]] == mark
        if complete:
            return int(result)
    return PASSED


@rule
def legal(board: Position, mask: Bools, layout: Layout) -> None:
    # With gravity an action is a column, and so also the number of the column's top square.
    for action in range(len(mask)):
        mask[action] = board[action] == EMPTY


@rule
def careful(board: Position, mask: Bools, layout: Layout) -> None:
    """Win if possible, else neither lose nor let the other side win at once, else anything."""
    threats = threat = 0
    for action in range(len(mask)):
        mask[action] = False
        if board[action] == EMPTY:
            square = square_for(board, action, layout)
            mask[action] = outcome(board, square, OWN, layout) == WON
            if outcome(board, square, OTHER, layout) == WON:
                threats, threat = threats + 1, action
    if mask.any():
        return
    for action in range(len(mask)):
        blocks_all = threats == 0 or (threats == 1 and action == threat)
        if board[action] == EMPTY and blocks_all:
            square = square_for(board, action, layout)
            above = square - layout.drop
            opens = 0 <= above < square and outcome(board, above, OTHER, layout) == WON
            mask[action] = not opens and outcome(board, square, OWN, layout) != LOST
    if not mask.any():
        legal(board, mask, layout)


@rule
def play(board: Position, action: int, layout: Layout) -> int:
    square = square_for(board, action, layout)
    result = outcome(board, square, OWN, layout)
    board[square] = OWN
    for each in range(layout.drop if layout.drop else len(board)):
        if board[each] == EMPTY:
            return result
    return DRAWN if result == PASSED else result


@rule
def swap_sides(board: Position, layout: Layout) -> None:
    for square in range(len(board)):
        board[square] = -board[square]


def fault_of_counts(board: Position) -> str | None:
    """Why the numbers of marks cannot come from taking turns, if they cannot."""
    own, other = np.count_nonzero(board == OWN), np.count_nonzero(board == OTHER)
    if other - own in (0, 1):
        return None
    return (
        f"the player to move has {own} marks and the other {other}, "
        "but the other must have as many or one more"
    )


class PlacingGame(Game):
    """A move that completes both a winning and a losing set wins. A full board is a draw."""

    kernels = Kernels(legal, careful, play, swap_sides)
    low, high = OTHER, OWN
    steps_per_turn = 1
    shape: tuple[int, int]

    def __init__(self, rows: int, columns: int, gravity: bool = False) -> None:
        self.shape, self.gravity = (rows, columns), gravity
        self.start = np.zeros(rows * columns, np.int8)
        self.n_actions = columns if gravity else rows * columns
        self.longest = (rows * columns + 1) // 2

    @property
    def sets(self) -> Sets:
        """The sets that end the game. Each has at least two squares."""
        raise NotImplementedError

    @cached_property
    def parameters(self) -> Layout:
        through: list[list[tuple[int, ...]]] = [[] for _ in self.start]
        for squares in sorted(self.sets, key=self.sets.__getitem__):
            for square in squares:
                through[square].append(squares)
        results = np.full((len(through), max(map(len, through))), PASSED, np.int8)
        partners = np.zeros((*results.shape, max(map(len, self.sets)) - 1), np.uint16)
        for square, sets in enumerate(through):
            for place, squares in enumerate(sets):
                others = [other for other in squares if other != square]
                partners[square, place] = np.resize(others, partners.shape[2])
                results[square, place] = self.sets[squares]
        return Layout(partners, results, drop=self.shape[1] if self.gravity else 0)

    @cached_property
    def symmetries(self) -> Symmetries:
        (rows, columns), grid = self.shape, np.arange(len(self.start)).reshape(self.shape)
        if rows == columns and not self.gravity:
            return permuting(square_symmetries(rows))
        faces = [grid, grid[:, ::-1]]
        if not self.gravity:
            faces += [grid[::-1], grid[::-1, ::-1]]
        cells = np.array(list(dict.fromkeys(tuple(face.flat) for face in faces)))
        return permuting(cells, cells[:, : self.n_actions])

    def turns(self, positions: Positions) -> Ints:
        return np.asarray(np.count_nonzero(positions, axis=1))

    def fault(self, position: Position) -> str | None:
        if fault := fault_of_counts(position):
            return fault
        filled = position.reshape(self.shape) != EMPTY
        if self.gravity and (filled[:-1] & ~filled[1:]).any():
            return "a mark has an empty square below it"
        return fault_of_ending(self.ending(position)) or super().fault(position)

    def ending(self, position: Position) -> Ending | None:
        for squares in sorted(self.sets, key=self.sets.__getitem__):
            if abs(position[list(squares)].sum()) == len(squares):
                return Ending(squares, self.set_name(squares))
        return FULL_BOARD if position.all() else None

    def set_name(self, squares: tuple[int, ...]) -> str:
        """One of the sets, in words."""
        return f"a {'winning' if self.sets[squares] == WON else 'losing'} set"

    def action_squares(self, position: Position, action: int) -> tuple[None, int]:
        return None, square_for(position, action, self.parameters)

    def action_label(self, action: int) -> tuple[str, int]:
        return "column" if self.gravity else "square", action

    def square_labels(self) -> list[str]:
        return [str(square) if square < self.n_actions else "" for square in range(len(self.start))]
