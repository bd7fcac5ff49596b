"""The wrapper for libraries that look for the legal moves in the observation."""

from collections.abc import Sequence
from typing import Any, SupportsFloat

import gymnasium
from gymnasium.utils import RecordConstructorArgs

from menace_gym.arrays import Bools
from menace_gym.conventions import Info
from menace_gym.encodings import MASK_KEYS, with_mask
from menace_gym.env import Env, game_of


class MaskInObservation(gymnasium.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """A dict of the observation and its mask. It goes outside our other wrappers.

    >>> env = MaskInObservation(gymnasium.make("Menace/TicTacToe-v0"), keys=("obs", "mask"))
    >>> env.reset(options={"position": "xo......."})[0]["mask"].tolist()
    [0, 0, 1, 1, 1, 1, 1, 1, 1]
    """

    def __init__(self, env: Env, keys: Sequence[str] = MASK_KEYS) -> None:
        game = game_of(env)
        RecordConstructorArgs.__init__(self, keys=keys)
        gymnasium.Wrapper.__init__(self, env)
        self.observation_space = with_mask(env.observation_space, game, keys)
        self.keys = tuple(keys)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        observation, info = self.env.reset(seed=seed, options=options)
        return self._joined(observation, info), info

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, Info]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        return self._joined(observation, info), reward, terminated, truncated, info

    def action_masks(self) -> Bools:
        masks: Bools = self.env.get_wrapper_attr("action_masks")()
        return masks

    def _joined(self, observation: Any, info: Info) -> dict[str, Any]:
        return dict(zip(self.keys, (observation, info["action_mask"].copy()), strict=True))
