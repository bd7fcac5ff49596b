from fractions import Fraction

import numpy as np
import pytest

from menace_gym import InputError, evaluate, greedy
from menace_gym.opponents.policies import uniform


def random_policy(observations, masks):
    return uniform(masks)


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


def test_an_evaluation_prints_as_a_labelled_table():
    found = evaluate("random")
    assert repr(found).splitlines()[:2] == ["evaluation     exact", "win            58.5%"]
    assert "| regret | 0.698 |" in found._repr_markdown_()
