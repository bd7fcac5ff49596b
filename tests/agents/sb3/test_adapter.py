import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.wrappers import FlattenObservation, FrameStackObservation, TransformAction
from sb3_contrib import QRDQN, MaskablePPO
from stable_baselines3 import A2C, DQN
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

from menace_agents import as_policy
from menace_gym import InputError, evaluate, get_game, make_env, vector
from menace_gym.sb3 import make_vec_env
from menace_gym.wrappers import (
    CanonicalSymmetry,
    MaskInObservation,
    OneHot,
    RandomSymmetry,
    StateIndex,
)

GAME = get_game("tictactoe")
SMALL = {"policy_kwargs": {"net_arch": [16]}, "seed": 0}
STACKS = {
    "plain": lambda env: env,
    "index": lambda env: StateIndex(CanonicalSymmetry(env)),
    "one-hot": lambda env: CanonicalSymmetry(OneHot(Monitor(env)), distinct_moves=False),
    "dict": lambda env: MaskInObservation(OneHot(CanonicalSymmetry(env)), keys=("obs", "mask")),
    "flat dict": lambda env: FlattenObservation(MaskInObservation(CanonicalSymmetry(env))),
}


def untrained(algorithm, env):
    several = isinstance(env.observation_space, gymnasium.spaces.Dict)
    options = {"buffer_size": 10} if algorithm in (DQN, QRDQN) else {}
    return algorithm("MultiInputPolicy" if several else "MlpPolicy", env, **SMALL, **options)


@pytest.mark.parametrize("stack", STACKS)
@pytest.mark.parametrize("algorithm", [MaskablePPO, A2C, DQN, QRDQN])
def test_the_policy_makes_the_moves_that_the_model_makes_in_its_env(algorithm, stack):
    played = []

    class Watched(gymnasium.Wrapper):
        """Innermost, so it sees the real position and the real move."""

        def reset(self, **keywords):
            self.position, info = super().reset(**keywords)
            return self.position, info

        def step(self, action):
            played.append((self.position, int(action)))
            self.position, *rest = super().step(action)
            return self.position, *rest

    env = STACKS[stack](Watched(make_env(seat="random", illegal="random")))
    model = untrained(algorithm, env)
    for seed in range(4):
        (observation, info), over = env.reset(seed=seed), False
        while not over:
            masks = {"action_masks": info["action_mask"]} if algorithm is MaskablePPO else {}
            action, _ = model.predict(observation, deterministic=True, **masks)
            observation, _, over, _, info = env.step(int(action))
    positions, actions = map(np.array, zip(*played, strict=True))
    chances = as_policy(model, env)(positions, GAME.legal(positions))
    assert chances.argmax(axis=1).tolist() == actions.tolist()


def test_every_form_of_an_env_gives_the_same_policy():
    def single():
        return OneHot(CanonicalSymmetry(make_env()))

    adapted = make_vec_env("tictactoe", 2, wrappers=[vector.CanonicalSymmetry, vector.OneHot])
    native = vector.OneHot(vector.CanonicalSymmetry(vector.GameVectorEnv(2)))
    model = untrained(MaskablePPO, adapted)
    expected = evaluate(as_policy(model, single()))
    forms = [adapted, model.get_env(), native, DummyVecEnv([single])]
    for env in [*forms, gymnasium.vector.SyncVectorEnv([single])]:
        assert evaluate(as_policy(model, env)) == expected
    assert evaluate(pickle.loads(pickle.dumps(as_policy(model, adapted)))) == expected


def test_a_maskable_model_that_knows_nothing_plays_like_the_random_player():
    env = OneHot(RandomSymmetry(make_env()))
    found = evaluate(as_policy(untrained(MaskablePPO, env), env))
    assert found.win == pytest.approx(737 / 1260, abs=0.01)


def test_a_vector_env_of_quarto_with_masks_in_its_observations():
    stack = [vector.CanonicalSymmetry, vector.OneHot, vector.MaskInObservation]
    env, game = make_vec_env("quarto", 2, wrappers=stack), get_game("quarto")
    start = game.start[None]
    chances = as_policy(untrained(MaskablePPO, env), env)(start, game.legal(start))
    assert chances[game.legal(start)].max() == 1  # All first moves are the same, up to symmetry.


def test_observations_are_normalised_as_in_training():
    env = VecNormalize(DummyVecEnv([lambda: OneHot(make_env())]))
    env.obs_rms.mean[:], env.obs_rms.var[:], env.training = 0.5, 0.04, False
    model = untrained(A2C, env)
    expected = model.policy.get_distribution(model.policy.obs_to_tensor(env.reset())[0])
    found = as_policy(model, env)(GAME.start[None], GAME.legal(GAME.start[None]))
    np.testing.assert_allclose(found, expected.distribution.probs.detach(), atol=1e-6)


def test_what_cannot_be_a_policy_is_refused():
    model = untrained(A2C, OneHot(make_env()))
    stacked = FrameStackObservation(make_env(), 2)
    for arguments, message in [
        ((model.policy, make_env()), "takes a Stable-Baselines3 model, not ActorCriticPolicy"),
        ((model, make_env()), "with the wrappers that the model trained on"),
        ((model, gymnasium.make("CartPole-v1")), "Cannot find a menace-gym environment"),
        ((model, "tictactoe"), "Cannot find a menace-gym environment"),
        ((model, OneHot(TransformAction(make_env(), abs, None))), "what TransformAction does"),
        ((untrained(A2C, stacked), stacked), "what FrameStackObservation does"),
    ]:
        with pytest.raises(InputError, match=message):
            as_policy(*arguments)


def test_evaluate_points_to_as_policy():
    with pytest.raises(InputError, match=r"as_policy\(model, env\)"):
        evaluate(untrained(A2C, make_env()))
