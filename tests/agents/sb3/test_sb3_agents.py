import numpy as np
import pytest

from menace_agents import make
from menace_gym import evaluate, get_game, make_env

GAME = get_game("tictactoe")


@pytest.mark.parametrize("name", ["ppo", "dqn", "a2c"])
def test_a_deep_agent_learns_and_never_plays_an_illegal_move(name):
    agent = make(f"{name},n_envs=2")
    agent.learn(make_env(illegal="raise"), 700)
    assert evaluate(agent.greedy).regret < 0.3
    assert not agent.policy(GAME.tree.positions, GAME.tree.masks)[~GAME.tree.masks].any()


def test_the_stock_algorithm_is_unmasked_and_options_reach_sb3():
    agent = make("ppo,mask=false,max_grad_norm=0.25,net_arch=8")
    assert agent.policy(GAME.tree.positions, GAME.tree.masks)[~GAME.tree.masks].all()
    assert type(agent.model).train.__module__ == "stable_baselines3.ppo.ppo"
    assert agent.model.max_grad_norm == 0.25


@pytest.mark.parametrize("name", ["ppo", "a2c"])
def test_rollouts_in_numpy_agree_with_torch(name):
    import torch

    agent = make(name)
    agent.learn(make_env(), 100)
    inputs = torch.as_tensor(agent.network._inputs.encode(GAME.tree.positions, GAME.tree.masks))
    with torch.no_grad():
        actions, values, log_chances = agent.model.policy(inputs)
        expected = agent.model.policy.evaluate_actions(inputs, actions)
    np.testing.assert_allclose(values, expected[0], atol=1e-4)
    np.testing.assert_allclose(log_chances, expected[1], atol=1e-4)


@pytest.mark.parametrize(
    "spec", ["ppo,n_steps=64", "a2c", "dqn,learning_starts=0", "a2c,mask=false"]
)
def test_games_learnt_one_at_a_time_add_up_to_updates(spec):
    agent, env = make(spec), make_env()
    for _ in range(30):
        agent.learn(env, 1)
    model = agent.model
    if spec.startswith("dqn"):
        assert model.replay_buffer.dones.sum() == 30
        assert model._n_updates == model.num_timesteps // 8
    else:
        assert model._n_updates == model.num_timesteps // model.n_steps * getattr(
            model, "n_epochs", 1
        )
    assert model._n_updates > 0
