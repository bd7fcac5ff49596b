from itertools import product

import numpy as np
import pytest

from menace_agents.swift import theories
from menace_agents.swift.boards import get_boards
from menace_agents.swift.theories import DRAWS, DREW, HARMLESS, LOST, PAYS, WENT_ON, WINS, WON
from menace_gym import get_game

BOARDS = get_boards(get_game("tictactoe"))


def holding(*squares):
    return BOARDS.least[sum(1 << square for square in squares)]


def verdicts_after(results, count=30):
    seen = np.zeros(512, int)
    for squares, result in results.items():
        seen[holding(*squares)] = result
    drawn = theories.draw_theories(BOARDS, seen, 0.15, count, np.random.default_rng(0))
    return theories.verdicts(BOARDS, drawn)


def test_the_sampler_agrees_with_bayes_rule_over_every_theory():
    present = np.array([[True, False], [True, True], [False, True]])
    likelihood = np.array([[0.05, 0.1, 0.1, 1, 0.1], [0.05, 0.1, 1, 0.1, 1]])
    priors, exact = np.array([0.6, 0.05, 0.1, 0.15, 0.1]), np.zeros((3, 5))
    for a, b, c in product(range(5), repeat=3):
        chance = priors[[a, b, c]].prod() * likelihood[0, max(a, b)] * likelihood[1, max(b, c)]
        exact[range(3), [a, b, c]] += chance
    rng = np.random.default_rng(0)
    drawn = np.array([theories.gibbs_sample(present, likelihood, priors, rng) for _ in range(3000)])
    shares = (drawn[..., None] == np.arange(5)).mean(axis=0)
    assert shares == pytest.approx(exact / exact[0].sum(), abs=0.03)


@pytest.mark.parametrize(("result", "verdict"), [(WON, WINS), (DREW, DRAWS)])
def test_the_only_suspect_is_blamed_with_its_images(result, verdict):
    found = verdicts_after({(0, 1): WENT_ON, (0, 2): WENT_ON, (0, 1, 2): result})
    assert (found[0b100100100] == verdict).mean() > 0.9  # An ending may go unexplained.
    assert (found[0b000000110] == HARMLESS).all()


@pytest.mark.parametrize(("both", "pay"), [(WON, 1), (LOST, -1)])
def test_a_move_that_completes_a_winning_and_a_losing_set_may_do_either(both, pay):
    found = verdicts_after({(0, 1, 2): WON, (0, 1, 3): LOST, (0, 1, 2, 3): both})
    paid = PAYS[found[[holding(0, 1, 2), holding(0, 1, 3), holding(0, 1, 2, 3)]]]
    assert paid.mean(axis=1) == pytest.approx([1, -1, pay], abs=0.3)
