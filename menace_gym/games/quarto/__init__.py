"""Quarto: too many positions to list, so it brings its own canonical form and its own solver."""

import sys
from functools import cache, cached_property
from types import MappingProxyType

import numpy as np

from menace_gym import events
from menace_gym.arrays import Bools, Floats, Ints, Position, Positions
from menace_gym.game import FULL_BOARD, Ending, Game, Progress, Puzzles
from menace_gym.games.quarto import drawing, notation, solver, stored, symmetry
from menace_gym.games.quarto.rules import GIVE, LINES, NONE, RULES, TRAITS
from menace_gym.listing import fault_of_ending
from menace_gym.symmetry import Shown, Symmetries


class Quarto(Game):
    """Place the piece in hand, then give one. Four in a line that share an attribute win."""

    rules = RULES
    start = np.zeros(17, dtype=np.int8)
    low, high = 0, 16
    n_actions = 32
    longest = 16
    steps_per_turn = 2
    shape = (4, 4)
    lines = LINES
    features = (TRAITS[:, None] >> np.arange(8) & 1).astype(np.float32)
    small = False
    target_scores = MappingProxyType({"random": 0.8, "careful": 0.2, "perfect": -0.1})

    read = staticmethod(notation.read)
    text = staticmethod(notation.text)
    action_name = staticmethod(notation.action_name)
    draw = staticmethod(drawing.draw)

    @cached_property
    def symmetries(self) -> Symmetries:
        return symmetry.whole_group()

    def turns(self, positions: Positions) -> Ints:
        # Each finished turn has brought one piece into play.
        return np.asarray(np.count_nonzero(positions, axis=1))

    def fault(self, position: Position) -> str | None:
        pieces, counts = np.unique(position[position != NONE], return_counts=True)
        for piece, count in zip(pieces, counts, strict=True):
            if count > 1:
                return f"piece {piece} is used {'twice' if count == 2 else f'{count} times'}"
        return fault_of_ending(self.ending(position))

    def ending(self, position: Position) -> Ending | None:
        complete = LINES[np.bitwise_and.reduce(TRAITS[position[LINES]], axis=1) != 0]
        if not len(complete):
            return FULL_BOARD if position[:16].all() else None
        line = complete[0]
        shared = set.intersection(*(set(notation.words(piece)) for piece in position[line]))
        return Ending(tuple(line.tolist()), f"four {' '.join(sorted(shared))} pieces")

    def action_squares(self, position: Position, action: int) -> tuple[int | None, int | None]:
        return None, None if action > GIVE else action

    def canonical(self, positions: Positions, masks: Bools, distinct_moves: bool = True) -> Shown:
        return symmetry.canonical(positions, masks, distinct_moves)

    def solve(self, position: Position, progress: Progress | None = None) -> Floats:
        sys.audit(events.SOLVE)
        return solver.solve(position, progress)

    def perfect_move(self, position: Position, rng: np.random.Generator) -> int:
        return solver.perfect_move(position, rng)

    def puzzles(self) -> Puzzles:
        sys.audit(events.SOLVE)
        return _puzzles()

    def words(self, position: Position, seat: int | None = None) -> list[str]:
        return [" ".join(notation.words(piece)) if piece else "" for piece in position]

    def spare(self, position: Position) -> dict[int, str]:
        return {GIVE + p: " ".join(notation.words(p)) for p in notation.pieces_left(position)}

    def action_label(self, action: int) -> tuple[str, int]:
        return ("piece", action - GIVE) if action > GIVE else ("square", action)


@cache
def _puzzles() -> Puzzles:
    """`benchmarks/generators/quarto_puzzles.py` writes them."""
    return Puzzles(**stored.load("puzzles"))
