"""Ways of writing a position as an observation, and of reading it back.

Reading back is what lets the wrappers stack in any order.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import Space, spaces
from numpy.typing import NDArray

from menace_gym.arrays import Position, Positions
from menace_gym.errors import InputError
from menace_gym.game import Game
from menace_gym.listing import is_listed, tree_of

MASK_KEYS = ("observation", "action_mask")


class Encoding:
    """The position as it is."""

    def __init__(self, game: Game) -> None:
        self.game = game

    def space(self) -> Space[Any]:
        return self.game.observation_space()

    def encode(self, positions: Position | Positions) -> Any:
        """The observation for one position, or the observations for a batch."""
        return positions

    def decode(self, observations: Any) -> Position | Positions:
        """The inverse of `encode`."""
        positions: Positions = observations
        return positions


class OneHotEncoding(Encoding):
    """Each entry of the position as its row of the game's `features`."""

    def space(self) -> Space[Any]:
        width = len(self.game.start) * self.game.features.shape[1]
        return spaces.Box(0, 1, (width,), np.float32)

    def encode(self, positions: Position | Positions) -> NDArray[np.float32]:
        return self.game.features.take(positions, axis=0).reshape(*positions.shape[:-1], -1)

    def decode(self, observations: Any) -> Position | Positions:
        entries = np.arange(self.game.low, self.game.high + 1, dtype=np.int8)
        rows = observations.reshape(*observations.shape[:-1], len(self.game.start), 1, -1)
        return np.asarray(entries[(rows == self.game.features[entries]).all(-1).argmax(-1)])


class IndexEncoding(Encoding):
    """The board's number in the game's tree."""

    def __init__(self, game: Game) -> None:
        if not is_listed(game):
            raise InputError(
                f"StateIndex gives every position a number, and {game.title} has too many "
                "positions for that. Key a dict by observation.tobytes(), or use OneHot."
            )
        super().__init__(game)
        self._tree = tree_of(game)

    def space(self) -> Space[Any]:
        return spaces.Discrete(len(self._tree.boards))

    def encode(self, positions: Position | Positions) -> Any:
        tree = self._tree
        return tree.number(positions) if positions.ndim == 1 else tree.numbers(positions)

    def decode(self, observations: Any) -> Position | Positions:
        return np.array(self._tree.boards[observations])

    def __reduce__(self) -> tuple[Any, ...]:
        """Copies of an env share the game's tree."""
        return IndexEncoding, (self.game,)


def with_mask(space: Space[Any], game: Game, keys: Sequence[str] = MASK_KEYS) -> spaces.Dict:
    """The space of an observation and its mask, under two keys."""
    pair = isinstance(keys, tuple | list) and len(keys) == 2 and keys[0] != keys[1]
    if not pair or not all(isinstance(key, str) for key in keys):
        raise InputError(f"keys is two names, the observation's and the mask's, not {keys!r}.")
    return spaces.Dict({keys[0]: space, keys[1]: spaces.Box(0, 1, (game.n_actions,), np.int8)})
