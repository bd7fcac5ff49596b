import tracemalloc
import zlib

import numpy as np
import pytest

from menace_gym import get_game, make_env, per_board
from menace_gym.opponents import dynamics
from menace_gym.opponents.players import PolicyPlayer, get_player


def digest(game, opponent, games=100):
    env = make_env(game, opponent=opponent, seat="random", illegal="random")
    rng, seen = np.random.default_rng(1), []
    env.reset(seed=7)
    for _ in range(games):
        (board, info), over = env.reset(), False
        while not over:
            board, reward, over, _, info = env.step(rng.integers(env.action_space.n))
            seen.append((board.tolist(), info["action_mask"].tolist(), reward, info["illegal"]))
    return zlib.crc32(repr(seen).encode())


@pytest.mark.parametrize(
    ("game", "opponent", "released"),
    [
        ("tictactoe", "random", 3827847894),
        ("tictactoe", "careful", 3301994670),
        ("tictactoe", "perfect", 1162469860),
        ("quarto", "careful", 2426954984),
    ],
)
def test_a_seed_gives_the_games_that_it_gave_in_the_first_release(game, opponent, released):
    assert digest(game, opponent) == released


def test_past_the_limit_on_nodes_the_games_are_the_same_and_memory_stops_growing(monkeypatch):
    game = get_game("tictactoe")
    careful, expected = get_player(game, "careful"), digest(game, "careful")
    monkeypatch.setattr(dynamics, "MAX_NODES", 20)
    twin = PolicyPlayer(game, lambda boards, _: careful.probabilities(boards), fixed=True)
    assert digest(game, twin) == expected
    tracemalloc.start()
    digest(game, twin, games=300)
    grown = tracemalloc.take_snapshot().filter_traces([tracemalloc.Filter(True, dynamics.__file__)])
    tracemalloc.stop()
    assert sum(trace.size for trace in grown.traces) < 40_000


def test_an_assigned_opponent_answers_the_very_next_move():
    env = make_env(opponent=per_board(lambda _, mask: mask.nonzero()[0][0]))
    for _ in range(2):
        env.reset()
        assert env.step(4)[0].argmin() == 0
    env.reset()
    env.unwrapped.opponent = per_board(lambda _, mask: mask.nonzero()[0][-1])
    assert env.step(4)[0].argmin() == 8
    env.unwrapped.opponent = "careful"
    with pytest.raises(ValueError, match="Did you mean 'perfect'"):
        env.unwrapped.opponent = "perfct"
    assert env.unwrapped.opponent.name == "careful"
