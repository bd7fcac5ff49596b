"""The rules, counts and exact values of tic-tac-toe, against an independent enumeration."""

from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from menace_gym import InputError, get_game, solve
from menace_gym.rules import DRAWN, PASSED, WON

GAME = get_game("tictactoe")


def classes(positions):
    no_moves = np.zeros((len(positions), 9), dtype=bool)
    return np.unique(GAME.canonical(positions, no_moves).positions, axis=0)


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
