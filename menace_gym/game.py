"""The one description of a game that everything else is written against."""

from menace_gym.core.presentation import Presentation
from menace_gym.core.solving import Progress, Puzzles, Solving

__all__ = ["Game", "Progress", "Puzzles"]


class Game(Solving, Presentation):
    """A game for two players, with no chance and nothing hidden, in which no position recurs.

    A position is the observation of the player to move; there is no other state.
    """

    def __repr__(self) -> str:
        return f"<game {self.name}>"
