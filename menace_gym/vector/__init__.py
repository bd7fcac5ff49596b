"""Many games at once: the native Gymnasium `VectorEnv`, and the views in batched form."""

from menace_gym.vector.env import GameVectorEnv
from menace_gym.vector.rng import RandomMoves
from menace_gym.vector.wrappers import (
    CanonicalSymmetry,
    MaskInObservation,
    OneHot,
    RandomSymmetry,
    StateIndex,
)

__all__ = [
    "CanonicalSymmetry",
    "GameVectorEnv",
    "MaskInObservation",
    "OneHot",
    "RandomMoves",
    "RandomSymmetry",
    "StateIndex",
]
