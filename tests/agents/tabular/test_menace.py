from collections import Counter

import numpy as np
import pytest

from menace_agents import boxes, make
from menace_bench.running.loop import run_training
from menace_gym import get_game, make_env
from menace_gym.opponents.players import get_player

GAME = get_game("tictactoe")


def counts(spec, opponent, stops, seeds):
    found = []
    for seed in range(seeds):
        run_training(
            make(spec, seed=seed),
            get_player(GAME, opponent),
            "first",
            stops[-1],
            stops,
            found.append,
        )
    return np.array(found).reshape(seeds, len(stops), 3).mean(axis=0)


def changes(spec, reward):
    """What one game of three moves, with this reward, does to the boxes that it opened."""
    agent = make(f"{spec},view=raw")
    before, moves = boxes(agent), {".........": 0, "xo.......": 4, "xoo.x....": 8}
    for place, (text, move) in enumerate(moves.items()):
        board = GAME.position(text)
        mask = GAME.legal(board[None])[0]
        agent.agent.table.add(board[None], mask[None])
        assert agent.act(board, np.arange(9) == move) == move
        agent.update(board, move, reward * (place == 2), board, mask, place == 2)
    return [
        (old.beads, new.beads) for old, new in zip(before, boxes(agent), strict=True) if new.opened
    ]


@pytest.mark.parametrize(
    ("spec", "seat", "expected"),
    [
        ("menace", "first", [1, 12, 108, 183]),
        ("menace", "second", [3, 38, 153, 95]),
        ("menace,view=raw", "first", [1, 72, 756, 1372]),
        ("menace,view=raw", "second", [9, 252, 1140, 696]),
    ],
)
def test_boxes_by_move(spec, seat, expected):
    assert list(Counter(box.move for box in boxes(make(spec), seat)).values()) == expected


def test_starting_beads():
    assert {(box.move, box.beads.max()) for box in boxes(make("menace"))} == {
        (1, 4),
        (2, 3),
        (3, 2),
        (4, 1),
    }
    assert boxes(make("menace,beads=8/4/2/1"))[0].beads.sum() == 24


@pytest.mark.parametrize(
    ("spec", "reward", "expected"),
    [
        ("menace", 1, [3, 3, 3]),
        ("menace", 0, [1, 1, 1]),
        ("menace", -1, [-1, -1, -1]),
        ("menace,win=8,fade=0.5", 1, [2, 4, 8]),
        ("menace,reward=remove,win=1", 1, [-8, -6, -4]),
        ("menace,reward=remove", -1, [-1, -1, -1]),
    ],
)
def test_reinforcement(spec, reward, expected):
    assert [(new - old).sum() for old, new in changes(spec, reward)] == expected


def test_means_over_seeds_match_the_reference_run():
    random = counts("menace", "random", [1000, 2000], 150) / 1000
    careful = counts("menace", "careful", [300, 600, 2700, 3000], 300) / 300
    perfect = counts("menace", "perfect", [300, 600], 150) / 300
    assert [random[0, 0], random[1, 0] - random[0, 0]] == pytest.approx([0.747, 0.819], abs=0.01)
    assert careful[0, [0, 2]] == pytest.approx([0.276, 0.209], abs=0.025)
    assert careful[1, 2] - careful[0, 2] == pytest.approx(0.024, abs=0.007)
    assert careful[3, 0] - careful[2, 0] == pytest.approx(0.655, abs=0.03)
    assert [perfect[0, 2], perfect[1, 2] - perfect[0, 2]] == pytest.approx(
        [0.138, 0.006], abs=0.008
    )
    assert perfect[1, 0] == 0


@pytest.mark.parametrize(
    ("opponent", "share"), [("random", 0), ("careful", 0.33), ("perfect", 0.615)]
)
def test_a_resigning_machine_dies_as_often_as_in_separate_implementations(opponent, share):
    lost = []
    for seed in range(600):
        agent = make("menace,empty=resign", seed=seed)
        run_training(agent, get_player(GAME, opponent), "first", 1000, [1000], lambda _: None)
        lost.append(not agent.policy(GAME.start[None], GAME.legal(GAME.start[None])).any())
    assert np.mean(lost) == pytest.approx(share, abs=0.08)  # Four standard errors.


@pytest.mark.parametrize(
    ("spec", "opponent", "seat"),
    [
        ("menace", "random", "first"),
        ("menace,empty=resign", "perfect", "second"),
        ("menace,view=raw,reward=remove,fade=0.7", "careful", "random"),
        ("menace,view=augmented", "careful", "random"),
        ("menace,rule=gardner", "careful", "random"),
        ("q", "careful", "second"),
        ("q,view=augmented,half_life=50", "random", "first"),
        ("pegasus", "careful", "random"),
    ],
)
def test_the_compiled_and_the_step_by_step_paths_learn_the_same(spec, opponent, seat):
    compiled, stepped = make(spec, seed=3), make(spec, seed=3)
    run_training(compiled, get_player(GAME, opponent), seat, 300, [7, 300], lambda _: None)
    stepped.learn(make_env(opponent=opponent, seat=seat), 300)
    everywhere = GAME.tree.positions, GAME.tree.masks
    np.testing.assert_allclose(
        compiled.policy(*everywhere), stepped.policy(*everywhere), atol=1e-12
    )
    assert not np.allclose(compiled.policy(*everywhere), make(spec).policy(*everywhere))
