"""Wrappers that write the same position in another form."""

from typing import Any

import gymnasium
from gymnasium.utils import RecordConstructorArgs

from menace_gym.arrays import Bools, Floats
from menace_gym.encodings import Encoding, IndexEncoding, OneHotEncoding
from menace_gym.env import Env, core_of
from menace_gym.errors import InputError
from menace_gym.opponents.model import Model, NoModelError
from menace_gym.vector.wrappers import layers


def encoding_of(env: Env) -> Encoding:
    """How an env writes its positions, after all its wrappers."""
    core_of(env)  # It refuses an env that is not ours.
    encoding: Encoding = env.get_wrapper_attr("encoding")
    if env.observation_space != encoding.space():
        raise InputError(
            f"Cannot read positions from observations in {env.observation_space}. "
            "A wrapper that changes the observation space must go outside ours, and cannot "
            "be given to an agent's learn."
        )
    return encoding


class Plain(gymnasium.ObservationWrapper[Any, Any, Any], RecordConstructorArgs):
    """Shows plain positions, whichever encoding the wrapped env uses."""

    kind = Encoding

    def __init__(self, env: Env) -> None:
        RecordConstructorArgs.__init__(self)
        gymnasium.ObservationWrapper.__init__(self, env)
        self._inner = encoding_of(env)
        self.encoding = self.kind(self._inner.game)
        self.observation_space = self.encoding.space()

    def observation(self, observation: Any) -> Any:
        return self.encoding.encode(self._inner.decode(observation))

    def action_masks(self) -> Bools:
        masks: Bools = self.env.get_wrapper_attr("action_masks")()
        return masks


class OneHot(Plain):
    """A flat float32 vector, for networks.

    >>> env = OneHot(gymnasium.make("Menace/TicTacToe-v0"))
    >>> env.reset(options={"position": "xo......."})[0].reshape(9, 3)[:3].tolist()
    [[0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0]]
    """

    kind = OneHotEncoding


class StateIndex(Plain):
    """A `Discrete` number for each board, for textbook tabular code.

    >>> env = StateIndex(gymnasium.make("Menace/TicTacToe-v0"))
    >>> env.reset()[0]
    0
    """

    kind = IndexEncoding

    @property
    def P(self) -> Model:
        """The env's `P`, in the view of the wrappers inside this one."""
        views = [view for layer in layers(self) if (view := getattr(layer, "view", None))]
        model = core_of(self).model(canonical=views[:1] == ["canonical"])
        if "canonical" in views and views[0] != "canonical":
            raise NoModelError("RandomSymmetry outside CanonicalSymmetry has no exact model.")
        if views and not model.opponent_is_symmetric:
            raise NoModelError(
                "This opponent plays symmetric positions differently, so a view through a "
                "symmetry has no exact model. Use env.unwrapped.P."
            )
        return model

    @property
    def initial_state_distrib(self) -> Floats:
        """The chance of each state after `reset`, in the same view."""
        return self.P.initial_states()
