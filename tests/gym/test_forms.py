"""The Stable-Baselines3 and PettingZoo forms keep to the single env's rules."""

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3.common.monitor import load_results
from stable_baselines3.common.vec_env import DummyVecEnv

from menace_gym import InputError, evaluate, get_game, make_env, pettingzoo, vector, wrappers
from menace_gym.conventions import IllegalMoveError
from menace_gym.sb3 import GameVecEnv, make_vec_env

pytestmark = pytest.mark.parametrize("game", ["tictactoe", "quarto"])


def lowest(observations, masks):
    return np.eye(masks.shape[1])[masks.argmax(axis=1)]


@pytest.mark.parametrize("seat", ["first", "second"])
def test_the_vec_env_gives_what_dummy_vec_env_gives(game, seat):
    ours = make_vec_env(get_game(game).env_id, n_envs=4, seed=0, opponent=lowest, seat=seat)
    theirs = DummyVecEnv([lambda: make_env(game, opponent=lowest, seat=seat)] * 4)
    choose = vector.RandomMoves(0)
    assert (ours.reset() == theirs.reset()).all()
    for _ in range(50):
        assert (get_action_masks(ours) == get_action_masks(theirs)).all()
        actions = choose(get_action_masks(ours))
        actions[0] = 0
        (*arrays, infos), (*expected, expected_infos) = ours.step(actions), theirs.step(actions)
        np.testing.assert_equal(arrays, expected)
        for info, wanted in zip(infos, expected_infos, strict=True):
            assert ("episode" in info) == ("terminal_observation" in wanted)
            np.testing.assert_equal({key: info[key] for key in wanted}, wanted)


def test_maskable_ppo_trains_on_it_without_an_illegal_move(game):
    stack = [vector.CanonicalSymmetry, vector.OneHot]
    envs = make_vec_env(get_game(game).env_id, 8, seed=0, wrappers=stack, illegal="raise")
    model = MaskablePPO("MlpPolicy", envs, n_steps=32, n_epochs=1, seed=0).learn(512)
    assert len(model.ep_info_buffer) > 10


@pytest.mark.filterwarnings("ignore:Observation")  # About dict spaces and the empty board.
@pytest.mark.parametrize("illegal", ["lose", "random"])
def test_pettingzoos_own_checks(game, illegal, capsys):
    api_test(pettingzoo.env(game, illegal=illegal), num_cycles=200)
    seed_test(lambda: pettingzoo.env(game, illegal=illegal))
    assert "Passed API test" in capsys.readouterr().out


@pytest.mark.parametrize("seat", [0, 1])
def test_pettingzoo_gives_what_the_single_env_gives(game, seat):
    both, rng = pettingzoo.env(game), np.random.default_rng(0)
    single = make_env(game, opponent=lowest, seat=("first", "second")[seat])
    for _ in range(20):
        both.reset()
        (expected, info), paid, totals = single.reset(), 0, {}
        for agent in both.agent_iter():
            seen, totals[agent], over, _, _ = both.last()
            action = None if over else seen["action_mask"].argmax()
            if agent == f"player_{seat}":
                np.testing.assert_equal(
                    seen, {"observation": expected, "action_mask": info["action_mask"]}
                )
                if not over:
                    action = rng.choice(np.flatnonzero(seen["action_mask"]))
                    expected, paid, _, _, info = single.step(action)
            both.step(action)
        assert totals == {f"player_{seat}": paid, f"player_{1 - seat}": -paid}


def test_pettingzoos_illegal_modes(game):
    position = {"tictactoe": "xo.......", "quarto": [1] + [0] * 15 + [2]}[game]
    envs = {mode: pettingzoo.env(game, illegal=mode) for mode in ("lose", "random", "raise")}
    for env in envs.values():
        env.reset(seed=0, options={"position": position})
    mover = envs["lose"].agent_selection
    envs["lose"].step(0)
    envs["random"].step(0)
    assert envs["lose"].rewards[mover] == -1
    assert not any(envs["random"].terminations.values())
    with pytest.raises(IllegalMoveError):
        envs["raise"].step(0)


def play_lowest(envs, steps):
    envs.reset()
    return [envs.step(get_action_masks(envs).argmax(axis=1)) for _ in range(steps)]


@pytest.mark.parametrize(
    ("keywords", "inside"),
    [
        ({"wrapper_class": wrappers.OneHot}, GameVecEnv),
        ({"wrappers": [vector.OneHot], "vec_env_cls": DummyVecEnv}, DummyVecEnv),
        ({"wrapper_class": lambda env: wrappers.OneHot(env)}, DummyVecEnv),
    ],
)
def test_make_vec_env_takes_the_keywords_of_sb3s_own(game, keywords, inside, tmp_path):
    logs, one_hot = tmp_path / "logs", wrappers.OneHot(make_env(game))
    envs = make_vec_env(game, 2, 0, start_index=5, monitor_dir=logs, **keywords)
    assert type(envs.unwrapped) is inside
    assert envs.get_attr("action_space") == [one_hot.action_space] * 2
    assert envs.get_attr("observation_space") == [one_hot.observation_space] * 2
    games = sum(step[2].sum() for step in play_lowest(envs, 20))
    envs.set_attr("seat", "second")
    envs.set_attr("opponent", "careful")
    assert envs.get_attr("opponent")[0].name == "careful"
    assert (envs.reset() != one_hot.reset()[0]).any(axis=1).all()  # The opponent has opened.
    envs.close()
    assert len(load_results(str(logs))) == games > 0
    assert (logs / "5.monitor.csv").exists()


def test_make_vec_env_takes_a_function_and_checks_a_new_seat(game):
    envs = make_vec_env(make_env, 2, 0, env_kwargs={"game": game})
    assert (envs.reset() == get_game(game).start).all()
    with pytest.raises(InputError, match="Unknown seat 'third'"):
        envs.envs[0].unwrapped.seat = "third"


def test_the_vec_env_reports_truncation_and_takes_a_new_opponent(game):
    envs = make_vec_env(game, 2, 0, [vector.MaskInObservation], max_episode_steps=1)
    envs.set_attr("opponent", "careful")
    assert envs.get_attr("opponent")[0].name == "careful"
    _, _, over, infos = play_lowest(envs, 1)[0]
    assert over.all()
    assert infos[0]["TimeLimit.truncated"]
    assert infos[0]["terminal_observation"]["action_mask"].any()


def test_an_sb3_model_is_pointed_to_as_policy(game):
    model = MaskablePPO("MlpPolicy", make_vec_env(game))
    for given in (model, model.policy):
        with pytest.raises(InputError, match=r"menace_agents\.as_policy\(model, env\)"):
            evaluate(given, game)


def test_truncated_players_leave_the_pettingzoo_env(game):
    env = pettingzoo.env(game)
    env.reset()
    env.truncations = dict.fromkeys(env.agents, True)
    for _ in env.agent_iter(2):
        env.step(None)
    assert env.agents == []
