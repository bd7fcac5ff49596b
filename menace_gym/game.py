"""The one description of a game that everything else is written against."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from menace_gym.arrays import Bools, Floats, Ints, Position, Positions
from menace_gym.errors import InputError
from menace_gym.rules import Rules, for_batches
from menace_gym.symmetry import Shown, Symmetries, canonical_by_trial
from menace_gym.tree import Tree, keys

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Progress = Callable[[int, int], None]
"""Told `(done, total)` now and then during a long job."""


class Puzzles(NamedTuple):
    """Solved positions, for a game too large to be evaluated exactly."""

    positions: Positions
    blunders: Bools
    """The actions that lose value, illegal ones included."""


class Game(ABC):
    """A game for two players, with no chance and nothing hidden, in which no position recurs.

    A position is the observation of the player to move; there is no other state.
    """

    name: str
    title: str
    env_id: str
    rules: Rules
    start: Position
    low: int
    high: int
    """Every entry of a position lies in `low..high`."""
    n_actions: int
    longest: int
    """The most actions that one player can take in a game."""
    steps_per_turn: int = 1
    """The most actions in one turn."""
    lines: Ints
    """The squares of each line. A square is an index into the position."""
    features: NDArray[np.float32]
    """How `OneHot` writes an entry `v`: row `v`, a negative `v` counting from the end."""
    small: bool
    """Can every position be listed? Then evaluation is exact, and `solve` comes for free."""
    target_scores: Mapping[str, float] = {}
    """For a large game: the score (win minus loss) that counts as learnt, by opponent."""

    # What each game supplies.

    @property
    @abstractmethod
    def symmetries(self) -> Symmetries:
        """The whole symmetry group."""

    @abstractmethod
    def turns(self, positions: Positions) -> Ints:
        """How many turns both players together have finished. Even means the first seat moves."""

    @abstractmethod
    def fault(self, position: Position) -> str | None:
        """Why no move can be due in a position of the right length and range, if none can."""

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

    # What a large game overrides, since it cannot lean on the tree.

    def canonical(self, positions: Positions, masks: Bools, distinct_moves: bool = True) -> Shown:
        """One representative for all symmetric positions, finished ones included."""
        if self.small and len(positions) == 1:
            known = _canonical_forms(self, distinct_moves).get(
                positions.tobytes() + masks.tobytes()
            )
            if known:
                return known
        return canonical_by_trial(self.symmetries, positions, masks, distinct_moves)

    def solve(self, position: Position, progress: Progress | None = None) -> Floats:
        """Each action's value under perfect play, and NaN where it is illegal."""
        return np.array(self.tree.values[self.tree.number(position)])

    def perfect_move(self, position: Position, dice: np.random.Generator) -> int:
        """A move that keeps the position's value."""
        values = self.solve(position)
        return int(dice.choice(np.flatnonzero(values == np.nanmax(values))))

    def puzzles(self) -> Puzzles | None:
        """A fixed set of solved positions on which to count blunders."""
        return None

    def spare(self, position: Position) -> dict[int, str]:
        """The things beside the board that an action can choose, in words, by that action."""
        return {}

    def action_label(self, action: int) -> tuple[str, int]:
        """What an action chooses, and the number by which a person knows it."""
        return "square", action

    def action_name(self, action: int) -> str:
        """An action in words."""
        return "{} {}".format(*self.action_label(action))

    # What follows from the above.

    @cached_property
    def tree(self) -> Tree:
        """Every position and move of a small game."""
        if not self.small:
            raise InputError(f"{self.title} has too many positions to list them all.")
        return Tree(self)

    def observation_space(self) -> spaces.Box:
        return spaces.Box(self.low, self.high, self.start.shape, np.int8)

    def action_space(self) -> spaces.Discrete[np.int64]:
        return spaces.Discrete(self.n_actions)

    def legal(self, positions: Positions) -> Bools:
        """The legal moves of unfinished positions."""
        masks = np.empty((len(positions), self.n_actions), dtype=bool)
        for_batches(self.rules).legal(self.batch(positions), masks)
        return masks

    def careful(self, positions: Positions) -> Bools:
        """The moves that the careful opponent picks among."""
        masks = np.empty((len(positions), self.n_actions), dtype=bool)
        for_batches(self.rules).careful(self.batch(positions), masks)
        return masks

    def play(self, positions: Positions, actions: ArrayLike) -> tuple[Positions, Ints]:
        """The positions after legal moves, still on the mover's side, and what each led to."""
        after, moves = self.batch(positions), np.array(actions, dtype=np.int64)
        in_range = moves.shape == (len(after),) and ((moves >= 0) & (moves < self.n_actions)).all()
        if not in_range or not self.legal(after)[np.arange(len(after)), moves].all():
            raise InputError("play takes one legal move for each position.")
        return after, for_batches(self.rules).play(after, moves)

    def swap_sides(self, positions: Positions) -> Positions:
        """The positions as the other player sees them."""
        swapped = self.batch(positions)
        for_batches(self.rules).swap_sides(swapped)
        return swapped

    def batch(self, positions: ArrayLike) -> Positions:
        """A copy of some positions that is safe to hand to compiled code."""
        batch = np.asarray(positions)
        if batch.shape[1:] != self.start.shape:
            raise InputError(
                f"Positions of {self.title} have shape (n, {len(self.start)}), not {batch.shape}."
            )
        if batch.size and not self.low <= batch.min() <= batch.max() <= self.high:
            raise InputError(f"A position holds numbers from {self.low} to {self.high}.")
        return np.array(batch, dtype=np.int8, order="C")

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

    def __reduce__(self) -> tuple[Callable[[str], Game], tuple[str]]:
        """Copies and pickles refer to the registered game, and so share its tables."""
        from menace_gym.registry import get_game

        return get_game, (self.name,)

    def __repr__(self) -> str:
        return f"<game {self.name}>"


@cache
def _canonical_forms(game: Game, distinct_moves: bool) -> dict[bytes, Shown]:
    """For step-by-step play: every board with its legal moves, or with none, as a batch of one."""
    boards = np.vstack([game.tree.positions, game.tree.boards])
    masks = np.vstack([game.tree.masks, np.zeros((len(game.tree.boards), game.n_actions), bool)])
    parts = canonical_by_trial(game.symmetries, boards, masks, distinct_moves)
    for part in parts:
        part.flags.writeable = False
    forms = map(Shown, *(part[:, None] for part in parts))
    return dict(zip(keys(np.hstack([boards, masks])), forms, strict=True))
