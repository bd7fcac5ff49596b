import numpy as np
import pytest

from menace_gym import InputError, make_env
from menace_gym.simulator import Simulator


def test_a_planner_can_solve_an_ending_with_it():
    simulator = make_env().get_wrapper_attr("simulator")()

    def value(position):
        steps = (simulator.step(position, a) for a in np.flatnonzero(simulator.legal(position)))
        return max(s.reward if s.terminated else -value(s.position) for s in steps)

    assert value([1, -1, 0, 0, 1, 0, 0, 0, -1]) == 1  # Square 3 or 6 makes two threats.
    assert value([-1, -1, 0, -1, 1, 1, 0, 1, 0]) == -1  # It cannot block both 2 and 6.


@pytest.mark.parametrize("game", ["tictactoe", "quarto"])
def test_a_batch_moves_as_its_positions_do_one_by_one(game):
    simulator, rng = Simulator(game), np.random.default_rng(0)
    positions, moves = np.tile(simulator.start, (6, 1)), 0
    while len(positions):
        masks, before = simulator.legal(positions), positions.copy()
        actions = (masks * rng.random(masks.shape)).argmax(axis=1)
        batch = simulator.step(positions, actions)
        for row, pair in enumerate(zip(positions, actions, strict=True)):
            for one, many in zip(simulator.step(*pair), batch, strict=True):
                assert np.array_equal(one, many[row])
        assert (positions == before).all()
        positions, moves = batch.position[~batch.terminated], moves + 2 * len(positions)
    assert simulator.moves == moves


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda s: s.step([1, -1, 0, 0, 0, 0, 0, 0, 0], 0), "legal move"),
        (lambda s: s.step(s.start, 1.5), "whole number"),
        (lambda s: s.step([0, 0], 0), "shape"),
        (lambda s: s.count(-1), "from 0 up"),
        (lambda s: s.record_games(1, 0.5, 0), "drawn"),
    ],
)
def test_misuse_is_refused_and_counts_nothing(misuse, message):
    simulator = Simulator()
    with pytest.raises(InputError, match=message):
        misuse(simulator)
    assert simulator.moves == simulator.games == 0
