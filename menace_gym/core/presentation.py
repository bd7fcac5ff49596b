"""A game as a person meets it: typed positions, text, words and pictures."""

from abc import abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from menace_gym.arrays import Axes, Position
from menace_gym.core.mechanics import Mechanics
from menace_gym.errors import InputError


class Presentation(Mechanics):
    @abstractmethod
    def read(self, text: str) -> ArrayLike:
        """The position that a person typed, in the game's own notation; not yet checked."""

    @abstractmethod
    def text(self, position: Position, seat: int | None = None) -> str:
        """The position for a terminal. `seat` (0 or 1) says whose side, if not the mover's."""

    @abstractmethod
    def words(self, position: Position, seat: int | None = None) -> list[str]:
        """What each entry of the position holds, in words; "" for nothing."""

    @abstractmethod
    def draw(self, axes: Axes, position: Position, seat: int | None = None) -> None:
        """Draw the position, with the square in row r and column c centred on (c, r)."""

    def spare(self, position: Position) -> dict[int, str]:
        """The things beside the board that an action can choose, in words, by that action."""
        return {}

    def action_label(self, action: int) -> tuple[str, int]:
        """What an action chooses, and the number by which a person knows it."""
        return "square", action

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
            raise InputError(f"A {self.title} position has {len(self.start)} entries, not {found}.")
        for entry in entries[~np.isin(entries, range(self.low, self.high + 1))]:
            raise InputError(
                f"A position holds whole numbers from {self.low} to {self.high}, not {entry:g}."
            )
        position = entries.astype(np.int8)
        if fault := self.fault(position):
            raise InputError(f"Cannot play from this position: {fault}.")
        return position
