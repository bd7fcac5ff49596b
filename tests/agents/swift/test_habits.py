import numpy as np
import pytest

from menace_agents.swift import habits, theories
from menace_agents.swift.boards import get_boards
from menace_agents.swift.planning import plan
from menace_gym import get_game

GAME = get_game("tictactoe")
BOARDS = get_boards(GAME)


@pytest.fixture(scope="module")
def verdicts():
    """Those of the true theory of tic-tac-toe."""
    lines = np.isin(BOARDS.sets, (0b000000111, 0b000111000, 0b001010100))
    return theories.verdicts(BOARDS, lines[None] * theories.WINS)[BOARDS.held, 0]


def test_under_the_true_rules_the_grades_agree_with_the_solver(verdicts):
    _, choices = BOARDS.locate(GAME.tree.positions)
    grades, legal = habits.grade(BOARDS.after, verdicts)[choices], choices >= 0
    assert np.array_equal(np.sign(grades - habits.LEVEL)[legal], GAME.tree.values[legal])


def test_under_the_true_rules_the_plan_has_the_best_score_against_random(verdicts):
    values = plan(BOARDS.after, verdicts, np.ones(len(verdicts)), 0.0 * BOARDS.after, 1.0)
    assert values[BOARDS.after[0]].max() == pytest.approx(191 / 192)
    assert values[0] == pytest.approx(874 / 945)


def test_appeals_follow_the_replies_and_allow_for_how_many_moves_had_each_grade():
    after, grades = np.array([[0, 1, 1, -1]]), np.array([habits.WINS_NOW, habits.LEVEL])
    appeals = habits.fit_appeals(after, np.array([[3000.0, 1000, 1000, 0]]), grades)
    assert appeals[habits.WINS_NOW] / appeals[habits.LEVEL] == pytest.approx(3, rel=0.01)
