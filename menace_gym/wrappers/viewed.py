"""The wrappers that put an env into one of the three views."""

from menace_gym.encodings import Encoding
from menace_gym.env import Env
from menace_gym.wrappers.encoded import Plain, encoding_of
from menace_gym.wrappers.symmetric import CanonicalSymmetry, RandomSymmetry


def in_view(env: Env, view: str) -> Env:
    """An env that shows plain positions in a view."""
    if type(encoding_of(env)) is not Encoding:
        env = Plain(env)
    if view == "canonical":
        return CanonicalSymmetry(env)
    return RandomSymmetry(env) if view == "augmented" else env
