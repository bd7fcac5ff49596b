import pickle
import warnings
from functools import cache, reduce
from itertools import permutations

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.env_checker import check_env as check_sb3_env
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv

from menace_gym import InputError, get_game, make_env, solve
from menace_gym.wrappers import CanonicalSymmetry, OneHot, RandomSymmetry, StateIndex

GAME = get_game("tictactoe")
WRAPPERS = [CanonicalSymmetry, RandomSymmetry, OneHot, StateIndex]
GRID = np.arange(9).reshape(3, 3)
ORDERS = np.array([np.rot90(face, k).ravel() for face in (GRID, GRID.T) for k in range(4)])


def stacked(wrappers, game="tictactoe", **keywords):
    return reduce(lambda env, wrapper: wrapper(env), wrappers, make_env(game, **keywords))


def images(position):
    return np.asarray(position)[ORDERS]


def symmetry_class(position):
    return least_image(tuple(np.asarray(position).tolist()))


@cache
def least_image(position):
    return min(map(tuple, images(position).tolist()))


def after(position, square):
    board = position.tolist()
    board[square] += 1
    return least_image(tuple(board))


def resigning(observations, masks):
    return np.zeros(masks.shape)


@pytest.mark.parametrize(
    ("game", "wrappers"),
    [("tictactoe", [wrapper]) for wrapper in WRAPPERS]
    + [("quarto", [wrapper]) for wrapper in WRAPPERS[:3]]
    + [("tictactoe", []), ("quarto", []), ("quarto", WRAPPERS[:3])],
)
def test_both_env_checkers_pass_without_a_warning(game, wrappers):
    env = stacked(wrappers, game, seat="random")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        # Gymnasium says this of every wrapped env, whatever the wrapper.
        warnings.filterwarnings("ignore", ".*different from the unwrapped version")
        check_env(env)
        check_sb3_env(env)
    assert type(gymnasium.make(env.spec)) is type(env)


def test_positions_look_the_same_exactly_when_they_are_symmetric():
    env = CanonicalSymmetry(make_env())
    seen = {
        tuple(position): tuple(env.reset(options={"position": position})[0])
        for position in GAME.tree.positions
    }
    for position, shown in seen.items():
        assert {seen[tuple(image)] for image in images(position)} == {shown}
        assert symmetry_class(shown) == symmetry_class(position)
    assert len(set(seen.values())) == 627


@pytest.mark.parametrize("distinct_moves", [True, False])
def test_canonical_moves_are_translated_in_every_position(distinct_moves):
    env = CanonicalSymmetry(make_env(opponent=resigning), distinct_moves)
    for position in GAME.tree.positions:
        shown, info = env.reset(options={"position": position})
        offered = np.flatnonzero(info["action_mask"])
        assert np.flatnonzero(env.action_masks()).tolist() == offered.tolist()
        real = np.flatnonzero(position == 0)
        assert {after(shown, a) for a in offered} == {after(position, a) for a in real}
        stabiliser = [order for order in ORDERS if (shown[order] == shown).all()]
        orbits = {min(order[a] for order in stabiliser) for a in np.flatnonzero(shown == 0)}
        assert len(offered) == (len(orbits) if distinct_moves else len(real))
        assert symmetry_class(env.step(offered[-1])[0]) == after(shown, offered[-1])


def test_every_symmetry_keeps_every_move_and_its_value():
    tree = GAME.tree
    turned = []
    for symmetry in range(8):
        shown = GAME.symmetries.show(symmetry, tree.positions, tree.masks)
        assert (shown.masks == (shown.positions == 0)).all()
        real_values = np.take_along_axis(tree.values, shown.actions, axis=1)
        np.testing.assert_array_equal(tree.values[tree.numbers(shown.positions)], real_values)
        turned.append(shown.positions)
    for position, found in zip(tree.positions, np.stack(turned, axis=1), strict=True):
        assert sorted(map(tuple, found)) == sorted(map(tuple, images(position)))


@pytest.mark.parametrize("wrapper", [OneHot, StateIndex])
def test_an_encoding_tells_every_board_apart(wrapper):
    encoding, boards = wrapper(make_env()).encoding, GAME.tree.boards
    np.testing.assert_array_equal(encoding.decode(encoding.encode(boards)), boards)


@pytest.mark.parametrize(
    "wrappers", [*permutations(WRAPPERS), (CanonicalSymmetry, RandomSymmetry, CanonicalSymmetry)]
)
def test_perfect_play_through_any_stack_never_loses(wrappers):
    env = stacked(wrappers, opponent="perfect", seat="random", illegal="raise")
    for seed in range(15):
        (observation, info), over = env.reset(seed=seed), False
        while not over:
            assert env.observation_space.contains(observation)
            assert (info["action_mask"].dtype, env.action_masks().dtype) == (np.int8, bool)
            assert (info["action_mask"] == env.action_masks()).all()
            values = solve("tictactoe", env.encoding.decode(observation))
            action = np.where(info["action_mask"], values, -2).argmax()
            observation, reward, over, _, info = env.step(action)
        assert reward == 0
        assert not info["action_mask"].any()


def test_state_index_says_why_quarto_is_too_large():
    with pytest.raises(InputError, match="too many positions"):
        StateIndex(make_env("quarto"))


class CountIllegal(BaseCallback):
    illegal = 0

    def _on_step(self):
        self.illegal += sum(info["illegal"] for info in self.locals["infos"])
        return True


@pytest.mark.parametrize(
    ("vec_env", "game", "wrappers"),
    [(DummyVecEnv, "tictactoe", pair) for pair in permutations(WRAPPERS, 2)]
    + [(DummyVecEnv, "quarto", WRAPPERS[:3]), (SubprocVecEnv, "tictactoe", WRAPPERS[2::-1])],
)
def test_stock_maskable_ppo_never_plays_an_illegal_move(vec_env, game, wrappers):
    # Built from library parts alone, since a subprocess cannot import this test module.
    def build():
        env = make_env(game)
        for wrapper in wrappers:
            env = wrapper(env)
        return env

    envs, counter = vec_env([build]), CountIllegal()
    model = MaskablePPO("MlpPolicy", envs, n_steps=64, n_epochs=1, seed=0)
    model.learn(128, callback=counter)
    envs.close()
    assert (counter.n_calls, counter.illegal) == (128, 0)


def test_a_copy_of_an_indexed_env_does_not_carry_the_games_tree():
    env = StateIndex(make_env())
    env.reset(seed=0)
    assert len(pickle.dumps(env.encoding)) < 2000
    assert pickle.loads(pickle.dumps(env)).step(4)[0] == env.step(4)[0]
