"""A game as a person meets it: typed positions, text, words and pictures."""

import inspect
from functools import cached_property
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from menace_gym.arrays import Axes, Position
from menace_gym.core import grid
from menace_gym.core.mechanics import Mechanics
from menace_gym.errors import InputError


class Ending(NamedTuple):
    """What ended a game."""

    squares: tuple[int, ...]
    why: str


class Presentation(Mechanics):
    shape: tuple[int, int] | None = None
    """The board's rows and columns, which are the first entries of a position. None if no board."""
    marks: tuple[str, str] = ("X", "O")
    """The letters of the first and the second player, if a position holds only +1, -1 and 0."""

    @cached_property
    def description(self) -> str:
        """The rules, in words."""
        return inspect.cleandoc(type(self).__doc__ or "")

    def read(self, text: str) -> ArrayLike:
        """The position that a person typed, in the game's own notation; not yet checked."""
        if (numbers := grid.read_numbers(text)) is not None:
            return numbers
        if not self._marked:
            raise InputError(f"Cannot read {text!r}. Type a position as {len(self.start)} numbers.")
        board = np.array(grid.read_marks(text, self.marks), np.int8)
        if board.shape != self.start.shape:
            return board
        # The letters say whose marks are whose, but not who is to move.
        sides = np.array([board, -board])
        fitting = sides[self.turns(sides) % 2 == (0, 1)]
        sound = [side for side in fitting if not self.fault(side)]
        if len(sound) > 1:
            raise InputError("Either player may be to move there. Type the position as numbers.")
        return [*sound, *fitting, board][0]

    def text(self, position: Position, seat: int | None = None) -> str:
        """The position for a terminal. `seat` (0 or 1) says whose side, if not the mover's."""
        return grid.text(*self._laid_out(position, seat))

    def words(self, position: Position, seat: int | None = None) -> list[str]:
        """What each entry of the position holds, in words; "" for nothing."""
        if not self._marked:
            return [str(entry) for entry in position.tolist()]
        seat = int(self.turns(position[None])[0] % 2) if seat is None else seat
        return [("", self.marks[seat], self.marks[1 - seat])[entry] for entry in position]

    def draw(self, axes: Axes, position: Position, seat: int | None = None) -> None:
        """Draw the position, with the square in row r and column c centred on (c, r)."""
        grid.draw(axes, *self._laid_out(position, seat))

    def square_labels(self) -> list[str]:
        """What a person calls each entry, to be shown where it is empty."""
        return [str(square) for square in range(len(self.start))]

    def ending(self, position: Position) -> Ending | None:
        """The squares that ended a finished game, and why; None if no squares did."""
        return None

    def action_squares(self, position: Position, action: int) -> tuple[int | None, int | None]:
        """The square that a legal action moves from, and the one it moves to, if there are any."""
        return None, action if self._actions_are_squares else None

    @property
    def _actions_are_squares(self) -> bool:
        if self.shape is None:
            return bool(len(self.lines)) and len(self.start) == self.n_actions
        return prod(self.shape) == self.n_actions

    @cached_property
    def _marked(self) -> bool:
        """Is every entry one player's mark, or empty? Then the other side sees them all negated."""
        if (self.low, self.high) != (-1, 1):
            return False
        opening = self.legal(self.start[None]).argmax(axis=1)
        after = self.play(self.start[None], opening)[0]
        swapped = self.swap_sides(after)
        return bool((swapped != after).any() and swapped.sum() == -after.sum())

    def _laid_out(self, position: Position, seat: int | None) -> tuple[list[str], list[str], int]:
        columns = self.shape[1] if self.shape else len(position)
        return self.words(position, seat), self.square_labels(), columns

    def spare(self, position: Position) -> dict[int, str]:
        """The things beside the board that an action can choose, in words, by that action."""
        return {}

    def action_label(self, action: int) -> tuple[str, int]:
        """What an action chooses, and the number by which a person knows it."""
        return "square" if self._actions_are_squares else "move", action

    def action_name(self, action: int) -> str:
        """An action in words."""
        return "{} {}".format(*self.action_label(action))

    def position(self, given: ArrayLike) -> Position:
        """A position in which a move is due, from an observation or from typed text."""
        try:
            entries = np.asarray(self.read(given) if isinstance(given, str) else given, dtype=float)
        except InputError:
            raise
        except (TypeError, ValueError):
            raise InputError(f"A position is a list of numbers, not {given!r}.") from None
        if entries.shape != self.start.shape:
            found = len(entries) if entries.ndim == 1 else f"an array of shape {entries.shape}"
            raise InputError(
                f"A {self.title} position has {len(self.start)} entries, not {found}. The start "
                f"is {' '.join(map(str, self.start))}."
            )
        for entry in entries[~np.isin(entries, range(self.low, self.high + 1))]:
            raise InputError(
                f"A position holds whole numbers from {self.low} to {self.high}, not {entry:g}."
            )
        position = entries.astype(np.int8)
        if fault := self.fault(position):
            raise InputError(f"Cannot play from this position: {fault}.")
        return position
