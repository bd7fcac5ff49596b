"""The rules, counts and exact values of tic-tac-toe, against an independent enumeration."""

from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from menace_gym import InputError, evaluate, get_game, greedy, solve
from menace_gym.policies import uniform
from menace_gym.rules import DRAWN, PASSED, WON

GAME = get_game("tictactoe")


def classes(positions):
    no_moves = np.zeros((len(positions), 9), dtype=bool)
    return np.unique(GAME.canonical(positions, no_moves).positions, axis=0)


def random_policy(observations, masks):
    return uniform(masks)


def test_positions_by_marks_on_the_board():
    positions = GAME.tree.positions
    assert np.bincount(GAME.turns(positions)).tolist() == [1, 9, 72, 252, 756, 1140, 1372, 696, 222]
    by_class = np.bincount(GAME.turns(classes(positions)))
    assert by_class.tolist() == [1, 3, 12, 38, 108, 153, 183, 95, 34]


def test_finished_positions():
    tree = GAME.tree
    finished = tree.boards[np.unique(tree.after[tree.masks & (tree.results >= WON)])]
    assert (len(finished), len(classes(finished))) == (958, 138)


def test_number_of_games():
    tree, endings = GAME.tree, Counter()
    paths = Counter({0: 1})
    for position, action in zip(*np.nonzero(tree.masks), strict=True):
        result = tree.results[position, action]
        if result == PASSED:
            paths[tree.after[position, action]] += paths[position]
        else:
            endings["draw" if result == DRAWN else tree.seats[position]] += paths[position]
    assert endings == {0: 131_184, 1: 77_904, "draw": 46_080}


@pytest.mark.parametrize(
    ("first", "second", "shares"),
    [
        ("random", "random", "737/1260 8/63 121/420"),
        ("random", "careful", "691/11340 1357/5670 529/756"),
        ("random", "perfect", "0 757/3402 2645/3402"),
        ("careful", "random", "20311/22680 37/405 11/840"),
        ("careful", "careful", "1177/3780 139/270 73/420"),
        ("careful", "perfect", "0 263/315 52/315"),
        ("perfect", "random", "75257/77760 2503/77760 0"),
        ("perfect", "careful", "10039/12960 2921/12960 0"),
    ],
)
def test_exact_shares_from_both_seats(first, second, shares):
    expected = pytest.approx([float(Fraction(share)) for share in shares.split()], abs=1e-12)
    one = evaluate(first, opponent=second)
    other = evaluate(second, opponent=first, seat="second")
    assert [one.win, one.draw, one.loss] == expected
    assert [other.loss, other.draw, other.win] == expected


@pytest.mark.parametrize(
    ("seat", "opponent", "best"),
    [
        ("first", "random", 191 / 192),
        ("first", "careful", 89 / 96),
        ("first", "perfect", 0),
        ("second", "random", 874 / 945),
        ("second", "careful", 2 / 5),
        ("second", "perfect", 0),
        ("random", "careful", (89 / 96 + 2 / 5) / 2),
    ],
)
def test_regret_is_measured_from_the_best_possible_score(seat, opponent, best):
    result = evaluate(random_policy, opponent=opponent, seat=seat)
    assert result.regret + result.score == pytest.approx(best, abs=1e-12)


def test_only_perfect_play_is_unbeatable():
    assert evaluate("perfect", seat="random").worst_loss == 0
    assert evaluate("careful").worst_loss > 52 / 315


def test_worst_loss_finds_the_hole_in_a_fixed_policy():
    def lowest_square(observations, masks):
        return np.eye(9)[masks.argmax(axis=1)]

    assert evaluate(lowest_square).worst_loss == 1


def test_resigning_and_illegal_moves_lose_for_either_side():
    def resign(observations, masks):
        return np.zeros(masks.shape)

    def always_centre(observations, masks):
        return np.tile(np.eye(9)[4], (len(masks), 1))

    for policy in (resign, always_centre):
        assert evaluate(policy).loss == pytest.approx(1)
        assert evaluate("random", opponent=policy, seat="second").win == pytest.approx(1)
    assert evaluate(greedy(resign)).loss == 1


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda masks: masks * np.nan, "NaN in position"),
        (lambda masks: uniform(masks) + np.eye(9)[0] * 2 - np.eye(9)[1] * 2, "negative"),
        (lambda masks: masks * 0.3, "sums to"),
        (lambda masks: masks[:, :3], "not shape"),
        (lambda masks: None, "returned None"),
        (lambda masks: "centre", "array of numbers"),
    ],
)
def test_a_bad_policy_is_named_for_what_it_is(answer, message):
    with pytest.raises(InputError, match=message):
        evaluate(lambda observations, masks: answer(masks))


def minimax(board, square):
    rows = [(0, 1, 2), (3, 4, 5), (6, 7, 8)]
    lines = [*rows, *zip(*rows, strict=True), (0, 4, 8), (2, 4, 6)]
    after = [1 if i == square else mark for i, mark in enumerate(board)]
    if any(all(after[i] == 1 for i in line) for line in lines):
        return 1
    theirs = [-mark for mark in after]
    return -max((minimax(theirs, i) for i in range(9) if not after[i]), default=0)


@given(st.integers(82, 4519))
def test_solve_agrees_with_plain_minimax(number):
    board = GAME.tree.positions[number].tolist()
    expected = [np.nan if board[i] else minimax(board, i) for i in range(9)]
    np.testing.assert_array_equal(solve("tictactoe", board), expected)


@given(st.integers(0, 4519), st.sampled_from(["", " ", ",", " | "]), st.booleans())
def test_a_typed_board_reads_back(number, gap, lower):
    position = GAME.tree.positions[number]
    squares = [c if c in "XO" else "." for c in GAME.text(position) if c.isalnum()]
    typed = gap.join(squares)
    assert GAME.position(typed.lower() if lower else typed).tolist() == position.tolist()
    assert GAME.position(str(position.tolist())).tolist() == position.tolist()


@given(st.text())
def test_any_text_is_a_position_or_a_clear_error(text):
    try:
        position = GAME.position(text)
    except InputError:
        return
    assert GAME.tree.number(position) < 4520


def test_exactly_the_reachable_positions_are_accepted():
    boards = np.array(np.meshgrid(*[[-1, 0, 1]] * 9), dtype=np.int8).reshape(9, -1).T
    accepted = {board.tobytes() for board in boards if GAME.fault(board) is None}
    assert accepted == {position.tobytes() for position in GAME.tree.positions}
