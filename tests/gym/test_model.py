from collections import Counter

import numpy as np
import pytest

from menace_gym import InputError, make_env, per_board
from menace_gym.wrappers import CanonicalSymmetry, RandomSymmetry, StateIndex


def best_value(env):
    """Value iteration as it is often written for FrozenLake, with no regard to `terminated`."""
    P, values = env.P, np.zeros(len(env.P))
    for _ in range(2):
        for s in reversed(range(len(P))):
            values[s] = max(sum(p * (r + values[t]) for p, t, r, _ in P[s][a]) for a in range(9))
    return env.initial_state_distrib @ values


@pytest.mark.parametrize(
    ("opponent", "seat", "value"), [("random", "first", 191 / 192), ("careful", "second", 2 / 5)]
)
def test_value_iteration_finds_the_best_score(opponent, seat, value):
    assert best_value(make_env(opponent=opponent, seat=seat).unwrapped) == pytest.approx(value)


@pytest.mark.parametrize("illegal", ["lose", "random"])
@pytest.mark.parametrize("view", [lambda env: env, CanonicalSymmetry, RandomSymmetry])
def test_the_model_predicts_the_env_in_its_view(view, illegal):
    env = StateIndex(
        view(make_env(opponent="careful,mistakes=0.5", seat="random", illegal=illegal))
    )
    starts, rng = env.initial_state_distrib, np.random.default_rng(0)
    env.reset(seed=0)
    for _ in range(60):
        state, over = env.reset()[0], False
        assert starts[state] > 0
        while not over:
            action = rng.integers(9)
            row = env.P[state][action]
            state, reward, over, _, _ = env.step(action)
            assert (state, reward, over) in [outcome[1:] for outcome in row]
            assert sum(outcome[0] for outcome in row) == pytest.approx(1)
    assert starts.sum() == pytest.approx(1)
    assert starts[0] == 0.5


def test_the_canonical_model_merges_symmetric_answers():
    env = StateIndex(CanonicalSymmetry(make_env(seat="second")))
    assert [p for p, *_ in env.P[0][4]] == pytest.approx([0.5, 0.5])
    ninths = Counter(np.round(env.initial_state_distrib * 9).tolist())
    assert (ninths[4], ninths[1]) == (2, 1)


def test_the_model_follows_an_assigned_opponent():
    env = make_env().unwrapped
    assert len(env.P[0][0]) == 8
    env.opponent = "perfect"
    assert len(env.P[0][0]) == 1


def test_where_there_is_no_exact_model_none_is_given():
    lopsided = make_env(opponent=per_board(lambda _, mask: mask.argmax()))
    assert len(StateIndex(lopsided).P[0][4]) == 1
    for env, said in [
        (make_env("quarto").unwrapped, "too many positions"),
        (StateIndex(CanonicalSymmetry(lopsided)), "symmetric positions differently"),
        (StateIndex(RandomSymmetry(CanonicalSymmetry(make_env()))), "no exact model"),
    ]:
        assert not hasattr(env, "P")
        with pytest.raises(InputError, match=said):
            _ = env.P
