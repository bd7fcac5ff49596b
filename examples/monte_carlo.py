"""A whole agent in one class: menace-gym compare --agent examples/monte_carlo.py:MonteCarlo"""

from collections import defaultdict
from typing import Any, ClassVar

import gymnasium
import numpy as np
from numpy.typing import NDArray


class MonteCarlo:
    """Moves each move's value toward the result of every game in which it was played."""

    view = "canonical"
    told = "The legal moves."
    tuning: ClassVar = {"rate": (0.05, 1.0, "log"), "hope": (0.0, 1.0)}

    def __init__(
        self,
        observation_space: Any,
        action_space: Any,
        seed: int,
        rate: float = 0.2,
        hope: float = 0.8,
    ) -> None:
        self.rate, self.rng = rate, np.random.default_rng(seed)
        self.fresh = np.full(action_space.n, float(hope))
        self.values: dict[bytes, NDArray[Any]] = defaultdict(self.fresh.copy)

    def policy(self, observations: NDArray[Any], masks: NDArray[Any]) -> Any:
        values = np.array([self.values.get(board.tobytes(), self.fresh) for board in observations])
        values = np.where(masks, values, -np.inf)
        best = values == values.max(axis=1, keepdims=True)
        return best / best.sum(axis=1, keepdims=True)

    def learn(self, env: gymnasium.Env[Any, Any], games: int) -> None:
        for _ in range(games):
            (board, info), played, done = env.reset(), [], False
            while not done:
                chances = self.policy(board[None], info["action_mask"][None])[0]
                move = self.rng.choice(len(chances), p=chances)
                played.append((self.values[board.tobytes()], move))
                board, reward, done, _, info = env.step(move)
            for values, move in played:
                values[move] += self.rate * (float(reward) - values[move])
