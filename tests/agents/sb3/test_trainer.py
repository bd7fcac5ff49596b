"""Our loop against SB3's own: from the same moves, both must learn the same weights."""

import gymnasium
import numpy as np
import pytest
import sb3_contrib
import stable_baselines3
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import DummyVecEnv

from menace_agents import make
from menace_gym import get_game, make_env
from menace_gym.wrappers import OneHot

GAME = get_game("tictactoe")
COMMON = {"gamma": 0.9, "learning_rate": 0.003}
LOSS = {"ent_coef": 0.1, "vf_coef": 0.5, "max_grad_norm": 0.5}
ROLLOUT = {"n_steps": 16, "gae_lambda": 0.7}
REPLAY = {"buffer_size": 40, "learning_starts": 10, "batch_size": 8, "train_freq": 4}
REPLAY |= {"target_update_interval": 12, "tau": 0.5, "gradient_steps": 1, "max_grad_norm": 10}
CASES = [
    ("ppo", ROLLOUT | LOSS | {"batch_size": 16, "n_epochs": 3, "clip_range": 0.2}),
    ("a2c", ROLLOUT | LOSS),
    ("trpo", ROLLOUT | {"batch_size": 16, "n_critic_updates": 2, "cg_max_steps": 3}),
    ("dqn", REPLAY),
    ("dqn", REPLAY | {"n_steps": 2, "gradient_steps": -1, "max_grad_norm": 0.05}),
    ("qrdqn", REPLAY),
]


class Recorded(gymnasium.Wrapper):
    def __init__(self, env):
        super().__init__(env)
        self.actions = []

    def step(self, action):
        self.actions.append(int(action))
        return super().step(int(action))


class OutOfMoves(Exception):
    pass


def short_games():
    """Games that end in every way: won, lost, and cut short."""
    env = make_env(illegal="random", max_episode_steps=4)
    env.unwrapped.np_random = np.random.default_rng(0)
    return env


def fix_batches(buffer):
    rng = np.random.default_rng(1)
    buffer.sample = lambda n, env: buffer._get_samples(rng.integers(buffer.size(), size=n))


def repeat_moves(agent, actions):
    moves = iter(actions)

    def choose(observation):
        for move in moves:
            return move
        raise OutOfMoves

    agent.trainer.choose = choose
    with pytest.raises(OutOfMoves):
        agent.learn(short_games(), 1000)


@pytest.mark.parametrize(("name", "options"), CASES)
def test_the_same_moves_give_the_weights_that_a_stock_model_learns(name, options):
    options = COMMON | options | ({"target_kl": 0.02} if name == "trpo" else {})
    agent = make(name, mask=False, view="raw", net_arch=[16, 16], **options)
    design = {"net_arch": [16, 16]} | ({"n_quantiles": 8} if name == "qrdqn" else {})
    library = sb3_contrib if name in ("trpo", "qrdqn") else stable_baselines3
    env = Recorded(OneHot(short_games()))
    stock = getattr(library, name.upper())(
        "MlpPolicy", DummyVecEnv([lambda: env]), policy_kwargs=design, **options
    )
    stock.set_logger(Logger(None, []))
    stable_baselines3.common.utils.set_random_seed(0)
    stock.action_space.seed(0)
    before = {key: part.clone() for key, part in agent.model.policy.state_dict().items()}
    stock.policy.load_state_dict(before)
    if "dqn" in name:  # Both must draw the same batches.
        fix_batches(stock.replay_buffer)
        fix_batches(agent.model.replay_buffer)

    stock.learn(64)
    repeat_moves(agent, env.actions)

    assert type(agent.model) is type(stock)
    learnt = agent.model.policy.state_dict()
    for key, expected in stock.policy.state_dict().items():
        assert (expected - before[key]).abs().max() > 3e-4
        np.testing.assert_allclose(learnt[key], expected, atol=1e-4, err_msg=key)


def test_each_column_of_a_rollout_is_valued_from_the_move_that_followed_it():
    """With lambda 0 an advantage looks one move ahead, so the columns can make no difference."""
    advantages = []
    for shape in ("n_envs=1,n_steps=24", "n_envs=8,n_steps=3"):
        agent, env = make(f"a2c,gae_lambda=0,{shape}"), short_games()
        while agent.model.num_timesteps < 24:
            agent.learn(env, 1)
        advantages.append(agent.model.rollout_buffer.advantages.ravel())
    assert advantages[0].all()
    np.testing.assert_allclose(*advantages, atol=1e-6)


@pytest.mark.parametrize("spec", ["a2c,learning_rate=0.02", "dqn,learning_starts=0"])
def test_training_moves_are_drawn_from_the_policy(spec):
    agent = make(f"{spec},view=raw")
    agent.learn(make_env(), 40)
    position = GAME.position("xo.......")[None]
    mask = GAME.legal(position)
    observation = agent.observe(position, mask)[0]
    moves = [agent.trainer.choose(observation) for _ in range(1500)]
    shares = np.bincount(moves, minlength=9) / len(moves)
    np.testing.assert_allclose(shares, agent.policy(position, mask)[0], atol=0.04)
