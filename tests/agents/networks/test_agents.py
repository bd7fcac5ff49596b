import pickle
from dataclasses import asdict

import numpy as np
import pytest

from menace_agents import load, make, save
from menace_agents.core.compiled import CompiledRun
from menace_agents.core.learner import env_rng
from menace_gym import InputError, evaluate, get_game, make_env
from menace_gym.evaluation.exact import exact_evaluator
from menace_gym.listing import tree_of
from menace_gym.opponents.players import get_player

GAME = get_game("tictactoe")
TREE = tree_of(GAME)
RANDOM = get_player(GAME, "random")
NAMES = ["ppo-compiled", "a2c-compiled", "dqn-compiled"]
QUICK = [
    "ppo-compiled,n_envs=3,n_steps=7,batch_size=8,n_epochs=2",
    "a2c-compiled,n_steps=5,view=augmented",
    "a2c-compiled,n_steps=5,mask=false,view=raw",
    "dqn-compiled,learning_starts=10,train_freq=2,buffer_size=50,batch_size=16",
    "dqn-compiled,learning_starts=0,mask=false",
]


def same(one, other):
    ours, theirs = one.arrays(), other.arrays()
    return all(np.array_equal(ours[key], theirs[key]) for key in ours)


def train(agent, games, opponent=RANDOM, seat="first", evaluators=()):
    return CompiledRun(agent, opponent, seat, env_rng(agent.seed), evaluators).learn([games])


@pytest.mark.parametrize("name", NAMES)
def test_it_learns_and_its_readings_are_those_of_its_policy(name):
    agent = make(name)
    curve = train(agent, 1000, evaluators=[exact_evaluator(RANDOM, "first", agent.view)])
    reading = curve.readings[0, 0]
    assert reading[3] == pytest.approx(evaluate(agent.policy).regret)
    assert reading[7] == pytest.approx(evaluate(agent.greedy).regret)
    assert reading[7] < 0.2  # A random player's is 0.698.
    assert not agent.policy(TREE.positions, TREE.masks)[~TREE.masks].any()


@pytest.mark.parametrize("spec", QUICK)
def test_the_compiled_loop_learns_exactly_what_single_steps_do(spec):
    whole, pieces, env = make(spec, seed=3), make(spec, seed=3), make_env(seat="random")
    train(whole, 60, seat="random")
    for games in [0, 7, *[1] * 50, 3]:
        pieces.learn(env, games)
    assert same(whole, pieces)
    assert whole.games == 60
    assert not any(
        np.array_equal(w, whole.weights()[k]) for k, w in make(spec, seed=3).weights().items()
    )


@pytest.mark.parametrize("name", NAMES)
def test_it_learns_by_playing_itself(name):
    agent = make(name)
    train(agent, 1500, opponent=None)
    assert evaluate(agent.greedy).regret < 0.698 / 2  # Half of a random player's.
    assert evaluate(agent.greedy, seat="second").regret < 1.222 / 2


@pytest.mark.parametrize("spec", QUICK)
def test_a_copy_goes_on_as_the_original_does(spec):
    agent = make(spec)
    train(agent, 20)
    copy = pickle.loads(pickle.dumps(agent))
    train(agent, 20)
    assert not same(agent, copy)
    train(copy, 20)
    assert same(agent, copy)


@pytest.mark.parametrize("name", NAMES)
def test_a_saved_agent_plays_the_same_and_knows_its_games(name, tmp_path):
    agent = make(name)
    train(agent, 100)
    save(agent, tmp_path / "saved.agent")
    loaded = load(tmp_path / "saved.agent", seed=1)
    assert loaded.games == 100
    assert evaluate(loaded.policy) == evaluate(agent.policy)


@pytest.mark.parametrize("name", NAMES)
def test_it_has_the_settings_and_defaults_of_sb3s_agent(name):
    ours, theirs = make(name).settings, make(name.removesuffix("-compiled")).settings
    assert asdict(ours) | {"tensorboard_log": ""} == asdict(theirs)


@pytest.mark.parametrize(
    "spec",
    [
        "ppo-compiled,target_kl=0.1",
        "ppo-compiled,tensorboard_log=logs",
        "a2c-compiled,use_rms_prop=false",
        "dqn-compiled,n_steps=3",
    ],
)
def test_an_option_of_sb3s_that_it_lacks_is_refused_by_name(spec):
    with pytest.raises(InputError, match=f"option '{spec.split(',')[1].split('=')[0]}'"):
        make(spec)


def test_epsilon_falls_with_the_games_played():
    options = {"exploration_initial_eps": 0.9, "exploration_final_eps": 0.1, "view": "raw"}
    agent = make("dqn-compiled,exploration_fraction=0.02", **options)  # Over 60 games.
    for games, epsilon in [(0, 0.9), (15, 0.7), (15, 0.5), (100, 0.1)]:
        train(agent, games)
        policy = agent.policy(GAME.start[None], np.ones((1, 9), bool))
        assert policy.min() == pytest.approx(epsilon / 9)


def test_greedy_play_comes_from_the_values_however_it_explores():
    agent = make("dqn-compiled,exploration_initial_eps=1,exploration_final_eps=1")
    curve = train(agent, 1500, evaluators=[exact_evaluator(RANDOM, "first", agent.view)])
    assert curve.readings[0, 0, 3] > 0.6
    assert curve.readings[0, 0, 7] == pytest.approx(evaluate(agent.greedy).regret)
    assert curve.readings[0, 0, 7] < 0.2


def test_a_person_meets_dqns_policy_while_training_moves_are_still_random():
    agent = make("dqn-compiled,learning_starts=100,exploration_initial_eps=0,view=raw").agent
    mask = np.ones(9, bool)
    best = agent.action_values(GAME.start[None], mask[None]).argmax()
    assert {agent.act_as_shown(GAME.start, mask) for _ in range(50)} == {best}
    assert {agent.act(GAME.start, mask) for _ in range(200)} == set(range(9))


def test_an_abandoned_game_takes_no_credit_from_the_next():
    agent = make("a2c-compiled,n_steps=2,gae_lambda=1,view=raw").agent
    for weights in agent.weights().values():
        weights[:] = 0
    mask, later = np.ones(9, bool), GAME.position("xo.......")
    agent.update(GAME.start, agent.act(GAME.start, mask), 0.0, later, later == 0, False)
    agent.abandon()
    agent.update(GAME.start, agent.act(GAME.start, mask), 1.0, later, ~mask, True)
    assert agent.state.rollout.advantages.tolist() == [0, 1]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_weights_that_have_diverged_are_an_error(name, bad):
    agent = make(name)
    biases = [array for key, array in agent.weights().items() if key.endswith("bias")]
    biases[len(agent.settings.net_arch)][:] = bad  # The outputs' own.
    with pytest.raises(InputError, match="diverged"):
        agent.policy(TREE.positions, TREE.masks)
    with pytest.raises(InputError, match="diverged"):
        train(agent, 1)


def test_a_gradient_that_overflows_is_an_error():
    agent = make("a2c-compiled")
    agent.weights()["value_net.bias"][:] = 1e30
    with pytest.raises(InputError, match="diverged"):
        train(agent, 50)


def test_positions_and_masks_of_another_shape_are_refused():
    agent = make("dqn-compiled").agent
    with pytest.raises(InputError, match=r"masks have shape \(1, 4\), not \(1, 9\)"):
        agent.act(GAME.start, np.ones(4, bool))
    with pytest.raises(InputError, match="from -1 to 1"):
        agent.action_values(GAME.start[None] + 5, np.ones((1, 9), bool))
