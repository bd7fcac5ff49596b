"""Wrappers that change what the agent sees. They stack in any order, inside `MaskInObservation`."""

from menace_gym.wrappers.encoded import OneHot, StateIndex
from menace_gym.wrappers.masked import MaskInObservation
from menace_gym.wrappers.symmetric import CanonicalSymmetry, RandomSymmetry

__all__ = ["CanonicalSymmetry", "MaskInObservation", "OneHot", "RandomSymmetry", "StateIndex"]
