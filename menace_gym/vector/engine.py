"""What the vector env asks of the code that moves its games along."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from menace_gym.arrays import Bools, Floats, Ints, Position, Positions
from menace_gym.opponents.players import Player
from menace_gym.vector.rng import RngStates

Masks = NDArray[np.int8]


class Step(NamedTuple):
    """Fresh arrays, with a row for each game."""

    positions: Positions
    masks: Masks
    rewards: Floats
    over: Bools
    illegal: Bools


class Engine(ABC):
    """Takes checked input only. An illegal move loses; the other modes are the env's work."""

    restarts_at_once = False
    """Will finished games be restarted right after each step?"""

    def __init__(self, opponent: Player, seats: tuple[int, ...], rng: RngStates) -> None:
        self.game, self.opponent, self.seats, self.rng = opponent.game, opponent, seats, rng

    @abstractmethod
    def restart(self, games: Ints, position: Position | None = None) -> None:
        """Begin some of the games again: from the start, from one position, or from one each."""

    @abstractmethod
    def step(self, actions: Ints) -> Step:
        """A move and its answer in each game. One that was over begins again instead."""

    @abstractmethod
    def look(self) -> tuple[Positions, Masks]:
        """Fresh copies of the positions and their masks, which are all 0 where a game is over."""
