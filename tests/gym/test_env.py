import copy
import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from scipy.stats import chisquare

from menace_gym import InputError, evaluate, make_env
from menace_gym.opponents.players import get_player
from menace_gym.opponents.policies import uniform
from menace_gym.wrappers import CanonicalSymmetry, OneHot, RandomSymmetry

GAMES = ["tictactoe", "quarto"]


def random_policy(observations, masks):
    return uniform(masks)


def resigning(observations, masks):
    return np.zeros(masks.shape)


def finish(env, mask, rng):
    """Play at random to the end, and return all that was seen."""
    seen, over = [], False
    while not over:
        observation, reward, over, _, info = env.step(rng.choice(np.flatnonzero(mask)))
        mask = info["action_mask"]
        seen.append((observation.tolist(), reward, mask.tolist()))
    return seen


def play(env, games, seed):
    rng = np.random.default_rng(seed)
    env.reset(seed=seed)
    return [finish(env, env.reset()[1]["action_mask"], rng) for _ in range(games)]


@pytest.mark.parametrize("seat", ["first", "second", "random"])
@pytest.mark.parametrize("opponent", ["random", "careful", "perfect"])
def test_playing_agrees_with_evaluate(opponent, seat):
    rewards = [game[-1][1] for game in play(make_env(opponent=opponent, seat=seat), 3000, 1)]
    exact = evaluate("random", opponent=opponent, seat=seat)
    counts = np.array([rewards.count(reward) for reward in (1, 0, -1)])
    expected = np.array([exact.win, exact.draw, exact.loss]) * 3000
    assert chisquare(counts[expected > 0], expected[expected > 0]).pvalue > 0.001


@pytest.mark.parametrize("game", GAMES)
def test_a_policy_opponent_plays_the_same_games_as_its_named_twin(game):
    careful = get_player(make_env(game).game, "careful")
    twin = make_env(game, opponent=lambda o, m: careful.probabilities(o), seat="random")
    assert play(twin, 40, 3) == play(make_env(game, opponent="careful", seat="random"), 40, 3)


@pytest.mark.parametrize("game", GAMES)
def test_the_seed_decides_the_games(game):
    env = make_env(game, seat="random")
    assert play(env, 10, 1) == play(env, 10, 1) != play(env, 10, 2)


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("opponent", ["careful", random_policy])
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_in_mid_game_plays_on_alike(game, opponent, clone):
    env = OneHot(CanonicalSymmetry(RandomSymmetry(make_env(game, opponent=opponent))))
    mask = env.reset(seed=5)[1]["action_mask"]
    mask = env.step(mask.argmax())[4]["action_mask"]
    twin = clone(env)
    endings = [finish(each, mask, np.random.default_rng(0)) for each in (env, twin)]
    assert endings[0] == endings[1]


def test_the_last_observation_is_the_final_board_from_the_agents_side():
    env = make_env(opponent="careful")
    env.reset(options={"position": [1, 0, 0, -1, -1, 0, 1, 0, 0]})
    observation, reward, terminated, truncated, info = env.step(8)
    assert observation.tolist() == [1, 0, 0, -1, -1, -1, 1, 0, 1]
    assert (reward, terminated, truncated) == (-1, True, False)
    assert not info["action_mask"].any()
    assert not env.action_masks().any()
    with pytest.raises(ResetNeeded, match="reset"):
        env.step(1)


def test_illegal_modes():
    envs = {mode: make_env(illegal=mode) for mode in ("lose", "raise", "random")}
    for env in envs.values():
        env.reset(seed=0, options={"position": "xo......."})
    _, reward, over, _, info = envs["lose"].step(0)
    assert (reward, over, info["illegal"]) == (-1, True, True)
    observation, _, over, _, info = envs["random"].step(0)
    assert (np.count_nonzero(observation), over, info["illegal"]) == (4, False, True)
    with pytest.raises(ValueError, match="illegal"):
        envs["raise"].step(0)
    assert not envs["raise"].step(2)[4]["illegal"]


@pytest.mark.parametrize("action", [-1, 9, 1.0, "4", None, True, np.array([1, 2])])
def test_an_action_outside_the_space_is_an_error(action):
    for env in (make_env(), CanonicalSymmetry(make_env())):
        env.reset()
        with pytest.raises(InputError, match="0 to 8"):
            env.step(action)


@pytest.mark.parametrize(
    ("position", "message"),
    [
        ([0] * 8, "9 entries, not 8"),
        ([2] + [0] * 8, "not 2"),
        ([0.5] + [0] * 8, "not 0.5"),
        ([1, 1] + [0] * 7, "2 marks"),
        ([-1, -1, -1, 1, 1, 0, 0, 0, 0], "finished"),
        ("xox/xoo/oxx", "full"),
        ("xx.......", "X moves first"),
    ],
)
def test_an_impossible_start_says_why(position, message):
    with pytest.raises(ValueError, match=message):
        make_env().reset(options={"position": position})


@pytest.mark.parametrize("keyword", ["opponent", "seat", "illegal"])
def test_a_misspelt_keyword_names_the_nearest(keyword):
    with pytest.raises(ValueError, match="Did you mean 'random'"):
        make_env(**{keyword: "randon"})


@pytest.mark.parametrize("seat", ["first", "second"])
def test_an_opponent_that_resigns_loses(seat):
    env = make_env(opponent=resigning, seat=seat)
    env.reset()
    assert env.step(4)[1:3] == (1, True)


def test_render_modes_agree_on_who_is_x(capsys):
    frames = {}
    for mode in ("ansi", "rgb_array", "human"):
        env = gymnasium.make("Menace/TicTacToe-v0", render_mode=mode)
        env.reset(options={"position": "xx./oo./x.."})
        env.step(5)
        frames[mode] = env.render()
    assert frames["ansi"].splitlines()[::2] == [" X | X | 2", " O | O | O", " X | 7 | 8"]
    assert frames["ansi"] in capsys.readouterr().out
    assert frames["rgb_array"].shape == (384, 384, 3)
    assert frames["rgb_array"].std() > 10


def test_importing_loads_neither_torch_nor_matplotlib():
    code = "import sys, menace_gym; print({'torch', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
