"""Which kinds of triple end a game? Bayes' rule over every possible answer.

A set of kinds is a number with one bit for each kind. So is an answer: the kinds that end a game.
"""

import numpy as np

from menace_agents.core.agent import Arrays
from menace_gym.arrays import Floats, Ints

UNEXPLAINED = 1e-4
"""The chance that a game ends with no triple to blame, as when an opponent resigns."""
MAX_CLUES = 256
"""Real games give a few dozen. This bounds the work that a saved file can ask for."""


class Endings:
    def __init__(self, n_kinds: int, prior: float) -> None:
        self._answers, self._odds = np.arange(1 << n_kinds), prior / (1 - prior)
        self._cleared = np.array(0)
        self._blamed = np.zeros(len(self._answers), dtype=bool)
        self._belief: tuple[int, int, Floats] = (-1, -1, np.empty(0))

    def went_on(self, held: int | Ints) -> None:
        """A player held these kinds and the game went on, so none of them ends it."""
        self._cleared |= held

    def ended(self, held: int | Ints) -> None:
        """The game ended on a player's move, so one of the kinds that they held ends it."""
        self._blamed[held] = True

    def possible(self, held: int | Ints) -> bool:
        return bool(held & ~self._cleared)

    def chances(self, held: Ints) -> Floats:
        """For each set of kinds, the chance that one of them ends a game."""
        evidence = int(self._cleared), int(np.count_nonzero(self._blamed))
        if evidence != self._belief[:2]:
            self._belief = *evidence, self._within()
        return np.asarray(1 - self._belief[2][~held & self._answers[-1]])

    def arrays(self) -> Arrays:
        return {"cleared": self._cleared, "blamed": self._blamed}

    def _within(self) -> Floats:
        """For each set of kinds, the chance that the true answer lies within it."""
        answers = self._answers[self._answers & self._cleared == 0]
        suspects = np.unique(np.flatnonzero(self._blamed) & ~self._cleared)[:MAX_CLUES]
        unexplained = (answers[:, None] & suspects == 0).sum(axis=1)
        weights = np.zeros(len(self._answers))
        weights[answers] = self._odds ** np.bitwise_count(answers).astype(float)
        weights[answers] *= UNEXPLAINED ** (unexplained - unexplained.min())
        for kind in range(len(weights).bit_length() - 1):
            pairs = weights.reshape(-1, 2, 1 << kind)
            pairs[:, 1] += pairs[:, 0]
        return np.asarray(weights / weights[-1])
