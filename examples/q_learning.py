"""Q-learning in one file, loop and all: menace-gym compare --agent examples/q_learning.py"""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray


class QLearning:
    """Sutton and Barto, section 6.5."""

    view = "canonical"
    told = "The legal moves."

    def __init__(
        self,
        observation_space: Any,
        action_space: Any,
        seed: int,
        alpha: float = 0.5,
        gamma: float = 0.9,
        epsilon: float = 0.05,
        start: float = 0.5,
    ) -> None:
        self.alpha, self.gamma, self.epsilon, self.start = alpha, gamma, epsilon, start
        self.rng = np.random.default_rng(seed)
        self.q: dict[bytes, NDArray[Any]] = {}

    def values(self, board: NDArray[Any], mask: NDArray[Any]) -> NDArray[Any]:
        """Q(S, a) for each move. An illegal one is worth minus infinity."""
        known = self.q.get(board.tobytes())
        return np.where(mask, self.start, -np.inf) if known is None else known

    def policy(self, observations: NDArray[Any], masks: NDArray[Any]) -> Any:
        values = np.array([*map(self.values, observations, masks)])
        best = values == values.max(axis=1, keepdims=True)
        greedy, anywhere = (each / each.sum(axis=1, keepdims=True) for each in (best, masks))
        return (1 - self.epsilon) * greedy + self.epsilon * anywhere

    def learn(self, env: gymnasium.Env[Any, Any], games: int) -> None:
        for _ in range(games):
            (board, info), over = env.reset(), False
            while not over:
                q = self.q[board.tobytes()] = self.values(board, info["action_mask"])
                explores = self.rng.random() < self.epsilon
                moves = np.flatnonzero(info["action_mask"] if explores else q == q.max())
                move = moves[self.rng.integers(len(moves))]
                board, reward, over, _, info = env.step(move)
                future = 0 if over else self.values(board, info["action_mask"]).max()
                q[move] += self.alpha * (float(reward) + self.gamma * future - q[move])
