import numpy as np
import pytest

from menace_agents.search.network import Network
from menace_agents.search.puct import Plan, search
from menace_gym import get_game, solve

TICTACTOE, QUARTO = get_game("tictactoe"), get_game("quarto")


def searched(game, positions, simulations):
    network = Network(game, 8, np.random.default_rng(0))
    return search(network, game.batch(positions), game.legal(positions), Plan(simulations, 1.5))


@pytest.mark.parametrize("simulations", [1, 20])
def test_proven_bounds_hold_the_true_value(simulations):
    found = searched(TICTACTOE, TICTACTOE.tree.positions, simulations)
    values = np.nanmax(TICTACTOE.tree.values, axis=1)
    assert ((found.lows <= values) & (values <= found.highs)).all()
    assert 0.3 < np.mean(found.lows == found.highs) < 1


@pytest.mark.parametrize("game", [TICTACTOE, QUARTO])
def test_a_long_search_proves_the_value_and_keeps_it(game):
    if game is QUARTO:
        puzzles = game.puzzles().positions
        positions = puzzles[np.count_nonzero(puzzles[:, :16], axis=1) >= 11][:30]
    else:
        positions = game.tree.positions[::100]
    found = searched(game, positions, 20_000)
    values = np.array([solve(game, position) for position in positions])
    best = np.nanmax(values, axis=1)
    assert found.lows.tolist() == found.highs.tolist() == best.tolist()
    assert not found.policies[values != best[:, None]].any()


def test_a_position_gets_the_same_search_in_any_batch():
    positions = QUARTO.puzzles().positions[:70]
    together = searched(QUARTO, positions, 30).policies
    assert np.array_equal(searched(QUARTO, positions[::-1], 30).policies[::-1], together)
    assert np.array_equal(searched(QUARTO, positions[5:6], 30).policies[0], together[5])


def test_every_move_tried_is_counted():
    # One simulation on the empty board tries 9 moves, and 8 replies to each.
    assert searched(TICTACTOE, TICTACTOE.start[None], 1).simulated_moves == 9 + 9 * 8


def test_the_value_of_a_draw_counts_for_the_root_player():
    drawn = TICTACTOE.position("xox/xoo/ox.")[None]
    network = Network(TICTACTOE, 8, np.random.default_rng(0))
    assert search(network, drawn, TICTACTOE.legal(drawn), Plan(5, 1.5, 0.5)).values == [0.5]
