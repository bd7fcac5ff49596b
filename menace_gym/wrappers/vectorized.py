"""From one env, wrappers included, to the vector env that plays many such games at once."""

from typing import Any

from gymnasium import wrappers as standard

from menace_gym import vector
from menace_gym.env import Env, core_of
from menace_gym.errors import InputError
from menace_gym.vector.wrappers import Envs, layers
from menace_gym.vector.wrappers import Plain as VectorPlain
from menace_gym.wrappers.encoded import OneHot, Plain, StateIndex
from menace_gym.wrappers.masked import MaskInObservation
from menace_gym.wrappers.symmetric import CanonicalSymmetry, RandomSymmetry

VECTOR_FORMS: dict[Any, Any] = {
    CanonicalSymmetry: vector.CanonicalSymmetry,
    RandomSymmetry: vector.RandomSymmetry,
    Plain: VectorPlain,
    OneHot: vector.OneHot,
    StateIndex: vector.StateIndex,
    MaskInObservation: vector.MaskInObservation,
}
KEYWORDS = {CanonicalSymmetry: ["distinct_moves"], MaskInObservation: ["keys"]}
ONLY_CHECKING = (standard.OrderEnforcing, standard.PassiveEnvChecker)


def vectorize(env: Env, n: int, **keywords: Any) -> Envs:
    """A `VectorEnv` of `n` games, with an env's game, opponent, seat and wrappers.

    The keywords are the vector env's, such as `autoreset_mode`. If the env has been seeded, the
    games are seeded from its rng.

    >>> import gymnasium
    >>> vectorize(OneHot(gymnasium.make("Menace/TicTacToe-v0")), 4).reset()[0].shape
    (4, 27)
    """
    core = core_of(env)
    inside_out = reversed(layers(env)[:-1])
    wrappers = [layer for layer in inside_out if not isinstance(layer, ONLY_CHECKING)]
    for layer in wrappers:
        if type(layer) not in VECTOR_FORMS:
            raise InputError(
                f"{type(layer).__name__} wraps one env, and vectorize has no batched form of it. "
                "Vectorize the env inside it, and use a vector wrapper or keyword on the result."
            )
    bare = core.vectorized(n, **keywords)
    if core.seeded:
        bare.seed(int(core.np_random.integers(2**63)))
    envs: Envs = bare
    for layer in wrappers:
        own = {name: getattr(layer, name) for name in KEYWORDS.get(type(layer), [])}
        envs = VECTOR_FORMS[type(layer)](envs, **own)
    return envs
