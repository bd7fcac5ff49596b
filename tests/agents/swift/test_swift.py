import gymnasium
import numpy as np
import pytest

from menace_agents import make
from menace_agents.core.saving import pack, unpack
from menace_gym import InputError, evaluate, make_env


@pytest.mark.parametrize("opponent", ["random", "careful", "perfect"])
@pytest.mark.parametrize("seat", ["first", "second"])
def test_25_games_are_usually_enough_for_tic_tac_toe(seat, opponent):
    regrets = []
    for seed in range(5):
        agent = make("swift", seed=seed)
        agent.learn(make_env(opponent=opponent, seat=seat), 25)
        regrets.append(evaluate(agent.greedy, opponent=opponent, seat=seat).regret)
    assert np.median(regrets) <= 0.05


def test_with_the_rewards_negated_swift_learns_to_lose():
    agent = make("swift")
    agent.learn(gymnasium.wrappers.TransformReward(make_env(), lambda reward: -reward), 60)
    assert evaluate(agent.greedy).loss > 0.8 > 0.1 > evaluate(agent.greedy).win


@pytest.mark.parametrize("view", ["raw", "canonical", "augmented"])
def test_it_finds_the_lines_in_every_view(view):
    agent = make("swift", view=view)
    agent.learn(make_env(), 100)
    assert list(agent.facts().values()) == ["[0, 1, 2] [3, 4, 5] [2, 4, 6]", "none"]


@pytest.mark.parametrize("seat", ["first", "second", "random"])
def test_a_saved_agent_knows_how_many_games_it_has_learnt_from(seat):
    agent = make("swift")
    agent.learn(make_env(seat=seat), 7)
    assert unpack(pack(agent), "saved").games == 7


def test_readings_do_not_change_what_it_learns():
    left, read, env = make("swift"), make("swift"), make_env()
    left.learn(make_env(), 20)
    for _ in range(20):
        read.learn(env, 1)
        evaluate(read.policy)
        read.facts()
    assert np.array_equal(left.values, read.values)


def test_an_opponent_who_sometimes_resigns_does_not_mislead_it_for_good():
    def quitter(observations, masks):
        return masks / masks.sum(axis=1, keepdims=True) * (observations[:, [0]] == 0)

    agent = make("swift")
    agent.learn(make_env(opponent=quitter), 20)
    agent.learn(make_env(), 200)
    assert evaluate(agent.greedy).regret < 0.05


@pytest.mark.parametrize(("name", "value"), [("seen", 6), ("replies", -1.0), ("replies", 1.0)])
def test_impossible_saved_arrays_are_refused(name, value):
    agent = make("swift")
    arrays = dict(agent.arrays())
    arrays[name] = np.full_like(arrays[name], value)
    with pytest.raises(InputError, match="it holds"):
        agent.restore(arrays)


@pytest.mark.parametrize("opponent", ["random", "careful"])
@pytest.mark.parametrize(
    "game",
    ["mystery,rules=1", "mystery,rules=2", "inarow,misere=true", "inarow,columns=4,gravity=true"],
)
def test_it_learns_other_rules_with_the_same_settings(game, opponent):
    agent = make("swift", game)
    agent.learn(make_env(game, opponent=opponent), 100)
    assert evaluate(agent.greedy, game, opponent).regret < 0.05


def test_it_finds_the_lines_of_a_board_that_is_not_square():
    game = "inarow,rows=2,columns=4,misere=true"
    agent = make("swift", game)
    agent.learn(make_env(game), 100)
    assert list(agent.facts().values()) == ["none", "[0, 1, 2]"]


@pytest.mark.parametrize(
    ("game", "reason"),
    [
        ("hexapawn", "mark the squares of an empty board"),
        ("quarto", "mark the squares of an empty board"),
        ("inarow,rows=2,columns=5,k=5", "sets of up to 4"),
        ("inarow,rows=4,columns=4", "too many"),
        ("inarow,rows=5,columns=4,k=4,gravity=true", "too many"),
    ],
)
def test_other_games_are_refused(game, reason):
    with pytest.raises(InputError, match=reason):
        make("swift", game)
