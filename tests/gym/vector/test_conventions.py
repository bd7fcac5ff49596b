"""The vector env beside Gymnasium's own `SyncVectorEnv`, on single envs."""

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import SyncVectorEnv
from gymnasium.wrappers import TimeLimit
from gymnasium.wrappers.vector import RecordEpisodeStatistics

from menace_gym import InputError, make_env, vector, vectorize
from menace_gym.wrappers import CanonicalSymmetry, MaskInObservation, OneHot, RandomSymmetry

ID = "Menace/TicTacToe-v0"


def lowest(observations, masks):
    return np.eye(masks.shape[1])[masks.argmax(axis=1)]


def highest(observations, masks):
    return lowest(observations, masks[:, ::-1])[:, ::-1]


def wrapped(game, **keywords):
    env = CanonicalSymmetry(make_env(game, opponent=lowest, seat="second", **keywords), False)
    return MaskInObservation(OneHot(env), keys=("obs", "mask"))


@pytest.mark.parametrize("game", ["tictactoe", "quarto"])
@pytest.mark.parametrize("limit", [None, 2])
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_vectorized_env_gives_what_its_copies_give(game, limit, mode):
    ours = vectorize(wrapped(game), 6, autoreset_mode=mode, max_episode_steps=limit)
    theirs = SyncVectorEnv(
        [lambda: wrapped(game, max_episode_steps=limit)] * 6, autoreset_mode=mode
    )
    assert ours.observation_space == theirs.observation_space
    (seen, _), choose = ours.reset(), vector.RandomMoves(0)
    assert data_equivalence(seen, theirs.reset()[0])
    for turn in range(25):
        actions = choose(seen["mask"])
        actions[turn % 6] = 0
        (*found, infos), (*expected, their_infos) = ours.step(actions), theirs.step(actions)
        assert data_equivalence(tuple(found), tuple(expected))
        seen = found[0]
        assert (ours.action_masks() == seen["mask"]).all()
        for key in ("illegal", "_illegal"):
            assert (infos[key] == their_infos.get(key, False)).all()
        for key in {"final_obs", "final_info"} & their_infos.keys():
            assert data_equivalence(infos[key], their_infos[key])


def test_make_vec_takes_a_limit_on_steps():
    envs = gymnasium.make_vec(ID, 2, max_episode_steps=1)
    envs.reset(seed=0)
    assert envs.step([0, 1])[3].all()
    boards, _, _, truncated, _ = envs.step([99, 99])
    assert not boards.any()
    assert not truncated.any()
    with pytest.raises(InputError, match="max_episode_steps"):
        gymnasium.make_vec(ID, 2, max_episode_steps=0)


def test_a_partial_reset_leaves_the_other_boards_as_they_were_shown():
    envs = vector.RandomSymmetry(RecordEpisodeStatistics(gymnasium.make_vec(ID, 40)))
    envs.reset(seed=0)
    before, options = envs.step(np.zeros(40, int))[0], {"reset_mask": np.arange(40) == 0}
    after = envs.reset(options=options)[0]
    assert not after[0].any()
    assert (after[1:] == before[1:]).all()


@pytest.mark.parametrize("first", ["random", lowest])
def test_an_assigned_opponent_takes_over_the_games_as_they_stand(first):
    envs = gymnasium.make_vec(ID, 2, opponent=first)
    envs.reset(seed=0, options={"position": "xx./oo./..."})
    envs.reset(options={"reset_mask": np.array([False, True]), "position": "x../.o./..."})
    envs.unwrapped.opponent = highest
    assert envs.step([2, 1])[0][1].tolist() == [1, 1, 0, 0, -1, 0, 0, 0, -1]
    envs.unwrapped.opponent, envs.unwrapped.seat = "careful", "second"
    assert envs.action_masks().sum(axis=1).tolist() == [0, 5]
    boards, rewards, over, _, _ = envs.step([0, 3])
    assert (boards[0].sum(), rewards.tolist(), over.tolist()) == (-1, [0, 0], [False, False])
    assert boards[1, [2, 6]].sum() == -1


def test_vectorize_draws_its_seed_from_a_seeded_env():
    def boards(seed):
        env = RandomSymmetry(make_env(seat="second"))
        env.reset(seed=seed)
        return [vectorize(env, 30).reset()[0].tolist() for _ in range(2)]

    assert boards(0) == boards(0) != boards(1)
    assert boards(0)[0] != boards(0)[1]


def test_vectorize_refuses_to_drop_a_wrapper():
    with pytest.raises(InputError, match="TimeLimit wraps one env"):
        vectorize(TimeLimit(make_env(), 2), 4)


def test_the_mask_wrapper_passes_the_env_checker_and_checks_its_keys():
    with pytest.warns(UserWarning, match="different from the unwrapped"):
        check_env(MaskInObservation(OneHot(make_env())), skip_render_check=True)
    for keys in ("om", ("obs", "obs"), ("obs",)):
        with pytest.raises(InputError, match="two names"):
            MaskInObservation(make_env(), keys)
