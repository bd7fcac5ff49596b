"""One game between two seats, for whoever runs both sides."""

import numpy as np

from menace_gym.arrays import Bools, Position
from menace_gym.game import Game
from menace_gym.rules import LOST, PASSED, REWARDS, WON, for_one


class Match:
    """Seat 0 moves first. `position` is from the side of `mover`, who at the end moved last."""

    def __init__(self, game: Game, position: Position | None = None) -> None:
        self.game = game
        self.position = (game.start if position is None else position).copy()
        self.mover = int(game.turns(self.position[None])[0] % 2)
        self.rewards: tuple[float, float] | None = None
        """For each seat, once the game is over."""

    @property
    def over(self) -> bool:
        return self.rewards is not None

    def mask(self) -> Bools:
        mask = np.zeros(self.game.n_actions, dtype=bool)
        if not self.over:
            for_one(self.game.rules).legal(self.position, mask)
        return mask

    def seen_by(self, seat: int) -> Position:
        position = self.position.copy()
        if seat != self.mover:
            for_one(self.game.rules).swap_sides(position)
        return position

    def play(self, action: int | None) -> None:
        """Make the mover's move. None, or any move that is not legal, loses."""
        result = LOST
        if action is not None and 0 <= action < self.game.n_actions and self.mask()[action]:
            self.position = self.position.copy()
            result = for_one(self.game.rules).play(self.position, int(action))
        if result == PASSED:
            self.position, self.mover = self.seen_by(1 - self.mover), 1 - self.mover
        elif result >= WON:
            first = REWARDS[result] * (1 - 2 * self.mover) + 0.0
            self.rewards = first, 0.0 - first
