"""The starter file. It runs, but it learns nothing until you write `update`.

Try it with: menace-gym mark my_agent.py
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Board = NDArray[np.int8]
"""Nine squares, row by row: +1 is yours, -1 is the other player's, and 0 is empty."""


class MyAgent:
    view = "raw"
    """With "canonical", boards that are turns or mirror images of each other look the same."""

    def __init__(self, observation_space: Any, action_space: Any, seed: int) -> None:
        self.rng = np.random.default_rng(seed)  # Draw every random number from this.
        self.unknown = np.zeros(action_space.n)
        self.values: dict[bytes, NDArray[np.float64]] = {}
        """For each board that it has met, by `board.tobytes()`: how good each move seems."""

    def policy(self, observations: Board, masks: NDArray[np.bool_]) -> Any:
        """The chance of each move, for a batch of boards. It must not change the agent."""
        values = np.array([self.values.get(each.tobytes(), self.unknown) for each in observations])
        values = np.where(masks, values, -np.inf)
        best = values == values.max(axis=1, keepdims=True)
        return best / best.sum(axis=1, keepdims=True)

    def learn(self, env: Any, games: int) -> None:
        for _ in range(games):
            board, info = env.reset()
            played, done = [], False
            while not done:
                chances = self.policy(board[None], info["action_mask"][None])[0]
                move = int(self.rng.choice(len(chances), p=chances))
                played.append((board, move))
                board, reward, done, _, info = env.step(move)
            self.update(played, reward)

    def update(self, played: list[tuple[Board, int]], reward: float) -> None:
        """Learn from one game: your boards and moves, and +1, 0 or -1 for a win, draw or loss."""
        # Your work starts here. You may change anything else in the file, too.
