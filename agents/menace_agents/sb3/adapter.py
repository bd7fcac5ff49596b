"""A model that was trained with Stable-Baselines3 itself, as one of our policies.

SB3 and torch are imported only when they are needed, because `menace_agents` exports `as_policy`.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import SyncVectorEnv, VectorActionWrapper, VectorObservationWrapper
from gymnasium.vector.utils import batch_space, concatenate, create_empty_array, iterate
from gymnasium.wrappers import NormalizeObservation

from menace_gym import InputError, vector, wrappers
from menace_gym.arrays import Bools, Floats, Positions
from menace_gym.encodings import Encoding
from menace_gym.errors import need_extra
from menace_gym.opponents.policies import Policy
from menace_gym.views import show

Change = Callable[[Any, Bools], Any]
"""What a wrapper makes of a batch of observations, given their masks."""

UNREPEATABLE = (
    gymnasium.ActionWrapper,
    NormalizeObservation,  # Showing it a position would change its running mean.
    VectorActionWrapper,
    VectorObservationWrapper,
)


def as_policy(model: Any, env: Any) -> Policy:
    """The policy of a trained SB3 model, given the wrapped env, single or vector, that it knows.

    A model that draws its moves gives their chances, and one that values them plays its best.
    A Maskable model is given the legal moves. Any other may play illegal ones, as in training.
    """
    need_extra("sb3", "as_policy")
    from stable_baselines3.common.base_class import BaseAlgorithm

    if not isinstance(model, BaseAlgorithm):
        raise InputError(f"as_policy takes a Stable-Baselines3 model, not {type(model).__name__}.")
    if hasattr(model.policy, "lstm_actor"):
        raise InputError("A recurrent model has no policy of the position alone.")
    layers = _layers(env)
    if not hasattr(layers[-1], "encoding"):
        raise InputError(
            f"Cannot find a menace-gym environment inside {env}. If it runs in other processes, "
            "pass one env with the same wrappers."
        )
    if _space_of(env) != model.observation_space:
        raise InputError(
            f"The model takes observations in {model.observation_space}, and the env gives "
            f"{_space_of(env)}. Pass the env with the wrappers that the model trained on."
        )
    return ModelPolicy(model.policy, layers)


class ModelPolicy:
    """Shows positions to an SB3 policy as its env did, and turns its answers back."""

    def __init__(self, network: Any, layers: list[Any]) -> None:
        self.network = network
        # The outermost of our wrappers knows how those inside it write a position.
        ours = next(depth for depth, layer in enumerate(layers) if "encoding" in vars(layer))
        self.encoding: Encoding = layers[ours].encoding
        self.changes = [change for layer in layers[:ours][::-1] if (change := _change_of(layer))]
        for layer in layers[ours:]:
            if "encoding" not in vars(layer) and _change_of(layer):
                raise InputError(f"as_policy needs {type(layer).__name__} outside our wrappers.")
        canonical = wrappers.CanonicalSymmetry, vector.CanonicalSymmetry
        self.distinct_moves = next(
            (layer.distinct_moves for layer in layers if isinstance(layer, canonical)), None
        )
        """None without a canonical view. A random symmetry is for training only."""

    def __call__(self, observations: Positions, masks: Bools) -> Floats:
        game = self.encoding.game
        positions, masks = game.batch(observations), np.array(masks, dtype=bool)
        if self.distinct_moves is None:
            shown = show(game, "raw", positions, masks)
        else:
            shown = game.canonical(positions, masks, self.distinct_moves)
        inputs = self.encoding.encode(shown.positions)
        for change in self.changes:
            inputs = change(inputs, shown.masks)
        return shown.for_real_moves(self._chances(inputs, shown.masks))

    def _chances(self, inputs: Any, masks: Bools) -> Floats:
        import torch
        from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy

        network = self.network
        if not hasattr(network, "get_distribution"):
            best, _ = network.predict(inputs, deterministic=True)
            return np.asarray(best[:, None] == np.arange(masks.shape[1]), dtype=float)
        legal = [masks.copy()] if isinstance(network, MaskableActorCriticPolicy) else []
        network.set_training_mode(False)
        with torch.no_grad():
            distribution = network.get_distribution(network.obs_to_tensor(inputs)[0], *legal)
        return np.asarray(distribution.distribution.logits.cpu().double().softmax(dim=1))


def _layers(env: Any) -> list[Any]:
    """An env's wrappers from the outside in, and then the env. Of many envs, the first."""
    from stable_baselines3.common.vec_env import DummyVecEnv

    own = getattr(env, "__dict__", {})
    if isinstance(env, DummyVecEnv | SyncVectorEnv):
        return _layers(env.envs[0])
    inner = next((own[name] for name in ("env", "venv", "envs") if name in own), None)
    return [env] if inner is None else [env, *_layers(inner)]


def _change_of(layer: Any) -> Change | None:
    """None for a wrapper that leaves observations alone. One that we cannot repeat is refused."""
    from stable_baselines3.common.vec_env import VecNormalize

    if isinstance(layer, wrappers.MaskInObservation | vector.MaskInObservation):
        return partial(_with_masks, layer.keys)
    if isinstance(layer, VecNormalize):
        return partial(_normalised, layer)
    if not isinstance(layer, UNREPEATABLE):
        if isinstance(layer, gymnasium.ObservationWrapper):
            return partial(_one_by_one, layer)
        if _space_of(layer) == _space_of(_layers(layer)[1]):
            return None
    raise InputError(f"as_policy cannot repeat what {type(layer).__name__} does to the game.")


def _space_of(env: Any) -> Any:
    return getattr(env, "single_observation_space", env.observation_space)


def _with_masks(keys: tuple[str, ...], observations: Any, masks: Bools) -> Any:
    return {keys[0]: observations, keys[1]: masks.astype(np.int8)}


def _normalised(layer: Any, observations: Any, masks: Bools) -> Any:
    return layer.normalize_obs(observations)


def _one_by_one(layer: Any, observations: Any, masks: Bools) -> Any:
    rows = iterate(batch_space(layer.env.observation_space, len(masks)), observations)
    batch: Any = create_empty_array(layer.observation_space, len(masks))
    return concatenate(layer.observation_space, [layer.observation(row) for row in rows], batch)
