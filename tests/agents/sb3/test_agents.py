import copy
import pickle

import gymnasium
import numpy as np
import pytest

from menace_agents import load, make, save
from menace_gym import InputError, evaluate, get_game, make_env
from menace_gym.listing import tree_of
from menace_gym.rules import WON

GAME = get_game("tictactoe")
TREE = tree_of(GAME)
NAMES = ["ppo", "a2c", "trpo", "dqn", "qrdqn"]
QUICK = [
    "ppo,n_envs=8,n_steps=4,batch_size=16,n_epochs=2",
    "a2c,view=augmented",
    "a2c,mask=false",
    "trpo,n_steps=48,cg_max_steps=3",
    "dqn,learning_starts=10,n_envs=3,n_steps=2,target_update_interval=30",
    "qrdqn,learning_starts=10",
]


def same(one, other):
    ours, theirs = one.arrays(), other.arrays()
    return all(np.array_equal(ours[key], theirs[key]) for key in ours)


@pytest.mark.parametrize("name", NAMES)
def test_it_learns_and_never_plays_an_illegal_move(name):
    agent = make(name, **({"gradient_steps": 1} if "dqn" in name else {}))
    agent.learn(make_env(illegal="raise"), 500)
    assert evaluate(agent.greedy).regret < 0.3  # A random player's is 0.698.
    assert not agent.policy(TREE.positions, TREE.masks)[~TREE.masks].any()


def test_the_stock_algorithm_is_unmasked_and_options_reach_sb3():
    agent = make("ppo,mask=false,target_kl=0.5,max_grad_norm=0.25,net_arch=8,alpha=0.125")
    assert agent.model.learning_rate == 0.125
    assert agent.policy(TREE.positions, TREE.masks)[~TREE.masks].all()
    assert agent.model.max_grad_norm == 0.25
    assert agent.model.target_kl == 0.5


@pytest.mark.parametrize("spec", QUICK)
def test_it_learns_the_same_however_learn_is_split(spec):
    whole, pieces, env = make(spec), make(spec), make_env(seat="random")
    whole.learn(make_env(seat="random"), 40)
    for games in [0, 7, *[1] * 30, 3]:
        np.random.seed(games)  # noqa: NPY002 (what else the process does must not matter)
        pieces.learn(env, games)
    assert same(whole, pieces)
    assert not same(whole, make(spec))


def test_with_many_envs_every_move_is_stored_and_played_on_the_given_env():
    agent = make("ppo,n_envs=8")
    env = gymnasium.wrappers.RecordEpisodeStatistics(make_env(), buffer_length=200)
    for _ in range(200):
        agent.learn(env, 1)
    assert env.episode_count == 200
    assert agent.model.num_timesteps == sum(env.length_queue)
    rewards = [step.reward for step in agent.trainer.rollout]
    assert [reward for reward in rewards if reward] == [
        total for total in env.return_queue if total
    ]


@pytest.mark.parametrize("spec", QUICK)
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda agent: pickle.loads(pickle.dumps(agent))])
def test_a_copy_of_a_trained_agent_goes_on_as_the_original_does(spec, clone):
    agent = make(spec)
    agent.learn(make_env(), 20)
    twin = clone(agent)
    agent.learn(make_env(), 20)
    assert not same(agent, twin)
    twin.learn(make_env(), 20)
    assert same(agent, twin)


@pytest.mark.parametrize("spec", QUICK)
def test_the_model_predicts_saves_and_loads_as_any_of_sb3s_does(spec, tmp_path):
    agent = make(spec)
    agent.learn(make_env(), 20)
    agent.model.save(tmp_path / "model.zip")
    loaded = type(agent.model).load(tmp_path / "model.zip", device="cpu")
    agent.model.policy.save(tmp_path / "policy.pth")
    bare = type(agent.model.policy).load(tmp_path / "policy.pth", device="cpu")

    positions, masks = TREE.positions[::20], TREE.masks[::20]
    expected = agent.agent.policy(positions, masks).argmax(axis=1)
    for predictor in agent.model, loaded, bare:
        actions, _ = predictor.predict(agent.observe(positions, masks), deterministic=True)
        assert actions.tolist() == expected.tolist()
    for predictor in agent.model, loaded:
        moved = predictor.policy.optimizer.param_groups[0]["params"]
        assert {*map(id, moved)} <= {*map(id, predictor.policy.parameters())}


@pytest.mark.parametrize("name", ["dqn", "qrdqn"])
def test_its_values_tell_a_win_from_other_moves_however_it_explores(name):
    always_exploring = {"exploration_initial_eps": 1, "exploration_final_eps": 1}
    agent = make(name, "hexapawn", batch_size=64, gradient_steps=2, **always_exploring)
    agent.learn(make_env("hexapawn"), 300)
    tree = tree_of(agent.game)
    first_seat = agent.game.turns(tree.positions) % 2 == 0
    positions, masks = tree.positions[first_seat], tree.masks[first_seat]
    rows, actions = np.nonzero(masks)
    wins = agent.game.play(positions[rows], actions)[1] == WON
    values = agent.action_values(positions, masks)[rows, actions]
    assert np.median(values[wins]) == pytest.approx(1, abs=0.25)
    assert values[~wins].mean() < values[wins].mean() - 0.3


def test_qrdqn_clips_no_gradient_unless_asked_as_in_sb3():
    assert make("qrdqn").model.max_grad_norm is None
    assert make("qrdqn,max_grad_norm=2").model.max_grad_norm == 2


@pytest.mark.parametrize("name", ["a2c", "dqn"])
def test_weights_that_have_diverged_are_an_error(name):
    agent = make(name)
    next(iter(agent.arrays().values()))[:] = np.nan
    with pytest.raises(InputError, match="diverged"):
        agent.policy(TREE.positions, TREE.masks)


def test_epsilon_falls_with_the_games_played_and_goes_on_after_loading(tmp_path):
    options = {"exploration_initial_eps": 0.9, "exploration_final_eps": 0.1}
    agent = make("dqn,exploration_fraction=0.02,train_freq=1000", **options)  # Over 60 games.
    agent.learn(make_env(), 15)
    assert agent.model.exploration_rate == pytest.approx(0.7)
    save(agent, tmp_path / "dqn.agent")
    agent = load(tmp_path / "dqn.agent")
    assert agent.games == 15
    for games, epsilon in [(0, 0.7), (15, 0.5), (100, 0.1), (1, 0.1)]:
        agent.learn(make_env(), games)
        assert agent.model.exploration_rate == pytest.approx(epsilon)


@pytest.mark.parametrize("name", ["a2c", "dqn"])
def test_a_truncated_game_is_over(name):
    agent = make(name)
    agent.learn(make_env(max_episode_steps=2), 20)
    assert agent.model.num_timesteps == 40


@pytest.mark.parametrize("name", ["trpo", "qrdqn"])
def test_the_contrib_agents_play_another_game_and_are_saved(name, tmp_path):
    agent = make(f"{name},net_arch=8", "quarto")
    agent.learn(make_env("quarto", illegal="raise"), 30)
    save(agent, tmp_path / "saved.agent")
    assert same(agent, load(tmp_path / "saved.agent"))
    assert not same(agent, make(f"{name},net_arch=8", "quarto"))


def test_tensorboard_gets_the_returns_and_the_losses_of_each_run(tmp_path):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    agent = make(f"a2c,n_steps=64,tensorboard_log={tmp_path}/logs")
    env = gymnasium.wrappers.RecordEpisodeStatistics(make_env())
    agent.learn(env, 130)
    pickle.dumps(agent)
    agent.learn(env, 70)
    (folder,) = (tmp_path / "logs").iterdir()
    events = EventAccumulator(str(folder)).Reload()
    _, last = events.Scalars("rollout/ep_rew_mean")
    assert last.step == agent.model.num_timesteps
    assert last.value == pytest.approx(np.mean(env.return_queue))
    assert len(events.Scalars("train/value_loss")) == 2

    save(agent, tmp_path / "saved.agent")
    load(tmp_path / "saved.agent").learn(env, 1)
    assert len(list((tmp_path / "logs").iterdir())) == 1
    make("a2c", tensorboard_log=tmp_path / "logs").learn(env, 1)
    assert len(list((tmp_path / "logs").iterdir())) == 2


def test_a_log_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=r"Cannot write tensorboard_log=.*file"):
        make("a2c", tensorboard_log=tmp_path / "file").learn(make_env(), 1)


@pytest.mark.parametrize("name", ["a2c", "dqn"])
def test_it_plays_on_when_the_opponent_resigns_before_the_first_move(name):
    env = make_env(opponent=lambda _, masks: np.zeros(masks.shape), seat="second")
    agent = make(name)
    agent.learn(env, 20)
    assert agent.model.num_timesteps == 20
