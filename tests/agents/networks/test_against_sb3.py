"""From the same weights, moves and batches, we must learn the weights that SB3's `train` does.

The moves reach SB3 through its agent here, which tests/agents/sb3 holds to a stock `learn`.
"""

from copy import deepcopy

import numpy as np
import pytest

from menace_agents import make
from menace_agents.networks.ppo import shuffle
from menace_agents.sb3.trainer import Transition
from menace_gym import make_env

REPLAY = {"learning_starts": 10, "batch_size": 16, "train_freq": 6, "target_update_interval": 15}
# Over dozens of steps, Adam magnifies the rounding in some unit, and the two drift apart.
REPLAY |= {"gradient_steps": 1}
CASES = [
    ("ppo", "tictactoe", {"n_steps": 24, "batch_size": 12, "n_epochs": 10}),
    ("ppo", "tictactoe", {"n_steps": 7, "n_envs": 3, "batch_size": 10, "n_epochs": 2}),
    ("ppo", "tictactoe", {"n_steps": 16, "net_arch": (70, 9), "clip_range": 0.02, "gamma": 0.8}),
    ("ppo", "tictactoe", {"n_steps": 16, "mask": False, "normalize_advantage": False}),
    ("ppo", "quarto", {"n_steps": 20, "n_epochs": 3, "max_grad_norm": 100, "vf_coef": 2}),
    ("ppo", "quarto", {"n_steps": 70, "batch_size": 70, "n_epochs": 3, "net_arch": (256, 260)}),
    ("a2c", "tictactoe", {"n_steps": 16}),
    ("a2c", "tictactoe", {"n_steps": 1, "normalize_advantage": True, "learning_rate": 1e-4}),
    ("a2c", "tictactoe", {"n_steps": 4, "n_envs": 3, "normalize_advantage": True, "gamma": 0.7}),
    ("a2c", "hexapawn", {"n_steps": 8, "net_arch": (), "ent_coef": 0.5, "gae_lambda": 1}),
    ("a2c", "quarto", {"n_steps": 12, "net_arch": (16, 16, 16), "max_grad_norm": 0.05}),
    ("dqn", "tictactoe", REPLAY),
    ("dqn", "tictactoe", REPLAY | {"buffer_size": 20, "tau": 0.3, "gamma": 0.9, "n_envs": 2}),
    ("dqn", "tictactoe", REPLAY | {"mask": False, "gradient_steps": 2, "max_grad_norm": 0.05}),
    ("dqn", "hexapawn", REPLAY | {"learning_starts": 0, "gradient_steps": -1, "net_arch": (130,)}),
    ("dqn", "quarto", REPLAY | {"batch_size": 200, "net_arch": (300,)}),
    ("dqn", "quarto", REPLAY | {"net_arch": (20, 100, 20), "target_update_interval": 1}),
]


class SameBatches:
    """Makes SB3's buffers draw the batches that our agent's next update will."""

    def __init__(self, model, monkeypatch):
        self.model, self.rng, self.order = model, None, None
        monkeypatch.setattr(np.random, "permutation", self.permutation)
        if hasattr(model, "replay_buffer"):
            model.replay_buffer.sample = self.sample

    def permutation(self, size):
        if self.order is None:
            self.order = np.arange(size)
        shuffle(self.order, self.rng)
        return self.order

    def sample(self, size, env):
        buffer = self.model.replay_buffer
        return buffer._get_samples((self.rng.random(size) * buffer.size()).astype(int))


@pytest.mark.parametrize(("name", "game", "options"), CASES)
def test_the_same_moves_give_the_weights_that_sb3_learns(name, game, options, monkeypatch):
    ours, theirs = (
        make(f"{name}-compiled", game, **options).agent,
        make(name, game, **options).agent,
    )
    before = {key: weights.copy() for key, weights in ours.weights().items()}
    assert before.keys() == theirs.model.policy.state_dict().keys()
    theirs.restore(theirs.arrays() | before)
    batches = SameBatches(theirs.model, monkeypatch)

    env, done, positions, masks = make_env(game, seat="random"), True, [], []
    for move in range(72):
        first = done
        if first:
            position, info = env.reset(seed=move)
        mask = info["action_mask"].astype(bool)
        action = ours.act(position, mask)
        following, reward, done, _, info = env.step(action)
        next_mask = info["action_mask"].astype(bool)
        batches.rng = deepcopy(ours.rng)
        ours.update(position, action, float(reward), following, next_mask, done)
        seen, next_seen = theirs.observe(position, mask), theirs.observe(following, next_mask)
        theirs.trainer.store(Transition(seen, action, reward, next_seen, first, done, False))
        positions.append(position)
        masks.append(mask)
        position = following

    for key, learnt in ours.weights().items():
        expected = theirs.arrays()[key]
        moved = np.abs(expected - before[key]).max()
        assert moved > 1e-4
        np.testing.assert_allclose(learnt, expected, rtol=0, atol=moved / 1000, err_msg=key)
    positions, masks = np.array(positions), np.array(masks)
    np.testing.assert_allclose(
        ours.policy(positions, masks), theirs.policy(positions, masks), atol=1e-4
    )
