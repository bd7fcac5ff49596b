"""MENACE in one file, with its loop in sight: menace-gym compare --agent examples/menace.py"""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

STARTING_BEADS = (4, 3, 2, 1)
"""Of each colour, in the boxes for its first move, its second, and so on."""
REWARD_BEADS = {1.0: 3, 0.0: 1, -1.0: -1}


class Menace:
    """A matchbox for each position, and a colour of bead for each move."""

    view = "canonical"  # One box serves all the turned and mirrored forms of a position.
    told = "The legal moves."

    def __init__(self, observation_space: Any, action_space: Any, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.boxes: dict[bytes, NDArray[Any]] = {}

    def beads(self, board: NDArray[Any], mask: NDArray[Any]) -> NDArray[Any]:
        """What a position's box holds. One that is new, or has run empty, is filled."""
        box = self.boxes.get(board.tobytes())
        if box is not None and box.any():
            return box
        own_moves = min(int(np.count_nonzero(board)) // 2, len(STARTING_BEADS) - 1)
        return np.where(mask, STARTING_BEADS[own_moves], 0)

    def policy(self, observations: NDArray[Any], masks: NDArray[Any]) -> Any:
        beads = np.array([*map(self.beads, observations, masks)])
        return beads / beads.sum(axis=1, keepdims=True)

    def learn(self, env: gymnasium.Env[Any, Any], games: int) -> None:
        for _ in range(games):
            (board, info), open_boxes, over = env.reset(), [], False
            while not over:
                box = self.boxes[board.tobytes()] = self.beads(board, info["action_mask"])
                drawn = box.cumsum().searchsorted(self.rng.integers(box.sum()), side="right")
                open_boxes.append((box, drawn))
                board, reward, over, _, info = env.step(drawn)
            for box, drawn in open_boxes:
                box[drawn] += REWARD_BEADS[float(reward)]
