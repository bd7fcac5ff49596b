"""Wrappers that show the position through a symmetry, and translate the moves back."""

from abc import ABC, abstractmethod
from typing import Any, SupportsFloat

import gymnasium
import numpy as np
from gymnasium.utils import RecordConstructorArgs

from menace_gym.arrays import Bools, Positions
from menace_gym.conventions import Info, checked_action
from menace_gym.env import Env
from menace_gym.symmetry import Shown
from menace_gym.wrappers.encoded import encoding_of


class _ThroughSymmetry(gymnasium.Wrapper[Any, Any, Any, Any], ABC):
    def __init__(self, env: Env) -> None:
        super().__init__(env)
        self.encoding = encoding_of(env)
        self.game = self.encoding.game
        self._real_actions = np.arange(self.game.n_actions)
        self._mask = np.zeros(self.game.n_actions, dtype=bool)

    @abstractmethod
    def _show(self, positions: Positions, masks: Bools) -> Shown:
        """How to show a batch of one."""

    def _begin(self) -> None:
        """Called when a new game has been set up."""

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._begin()
        return self._turn(observation, info)

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, Info]:
        real = self._real_actions.item(checked_action(action, self.game.n_actions))
        observation, reward, terminated, truncated, info = self.env.step(real)
        observation, info = self._turn(observation, info)
        return observation, reward, terminated, truncated, info

    def action_masks(self) -> Bools:
        return self._mask.copy()

    def _turn(self, observation: Any, info: Info) -> tuple[Any, Info]:
        position = self.encoding.decode(observation)
        shown = self._show(position[None], info["action_mask"].astype(bool)[None])
        self._real_actions, self._mask = shown.actions[0], shown.masks[0]
        observation = self.encoding.encode(shown.positions[0].copy())
        return observation, {**info, "action_mask": self._mask.astype(np.int8)}


class CanonicalSymmetry(_ThroughSymmetry, RecordConstructorArgs):
    """One representative for all symmetric positions.

    With `distinct_moves`, the mask keeps one of each set of equivalent moves: on the empty
    board a corner, an edge and the centre. The others remain legal.

    >>> env = CanonicalSymmetry(gymnasium.make("Menace/TicTacToe-v0"))
    >>> env.reset()[1]["action_mask"].tolist()
    [1, 1, 0, 0, 1, 0, 0, 0, 0]
    """

    view = "canonical"

    def __init__(self, env: Env, distinct_moves: bool = True) -> None:
        RecordConstructorArgs.__init__(self, distinct_moves=distinct_moves)
        _ThroughSymmetry.__init__(self, env)
        self.distinct_moves = distinct_moves
        self._already_canonical = env.has_wrapper_attr("distinct_moves")

    def _show(self, positions: Positions, masks: Bools) -> Shown:
        if self._already_canonical and masks.any():
            # Two wrappers may keep different members of a set, which would leave none.
            masks = self.game.legal(positions)
        return self.game.canonical(positions, masks, self.distinct_moves)


class RandomSymmetry(_ThroughSymmetry, RecordConstructorArgs):
    """Each game through a symmetry drawn at random: data augmentation.

    >>> env = RandomSymmetry(gymnasium.make("Menace/TicTacToe-v0"))
    >>> corner = {"position": "x........"}
    >>> sorted({int(env.reset(seed=s, options=corner)[0].argmin()) for s in range(30)})
    [0, 2, 6, 8]
    """

    view = "augmented"

    def __init__(self, env: Env) -> None:
        RecordConstructorArgs.__init__(self)
        _ThroughSymmetry.__init__(self, env)
        self._symmetry = 0

    def _begin(self) -> None:
        self._symmetry = int(self.np_random.random() * len(self.game.symmetries))

    def _show(self, positions: Positions, masks: Bools) -> Shown:
        return self.game.symmetries.show(self._symmetry, positions, masks)
