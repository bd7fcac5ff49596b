"""Every interval that we print covers the truth in at least 93% of studies, from five seeds up."""

from math import inf

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom, multinomial

from menace_bench import compare
from menace_bench.analysis.learning_time import mean_time
from menace_bench.analysis.statistics import chance_faster, mean, median, share
from menace_gym.evaluation.evaluator import Evaluation
from menace_gym.evaluation.sampled import score_interval

PROMISED, STUDIES, GAMES = 0.93, 400, 3000
SEEDS = (5, 7, 20)
RNG = np.random.default_rng(0)
SHAPES = {
    "steady": RNG.normal(300, 25, 2000),
    "skewed": RNG.lognormal(5.5, 0.6, 2000),
    "quick, with stragglers": RNG.lognormal(1.2, 1.1, 2000),
    "a fifth lock in": RNG.lognormal(np.where(RNG.random(2000) < 0.2, 7.1, 5.7), 0.3),
    "most never learn": np.where(RNG.random(2000) < 0.6, 3000, RNG.exponential(30, 2000)),
}


@pytest.fixture(scope="module")
def real():
    """MENACE locks in against careful, and with resigning it may stop playing for good."""
    agents = ["menace", "menace,empty=resign", "q"]
    return compare(agents=agents, games=GAMES, seeds=150, checkpoints=20, jobs=1).entries


def coverage(interval, truth, *populations, seeds):
    rng = np.random.default_rng(1)
    samples = [rng.choice(p, (STUDIES, n)) for p, n in zip(populations, seeds, strict=True)]
    bounds = np.array([interval(*study)[1:] for study in zip(*samples, strict=True)])
    return np.mean((bounds[:, 0] <= truth + 1e-9) & (truth - 1e-9 <= bounds[:, 1]))


def covers_the_mean_time(times, worst):
    def interval(study):
        return mean_time(study, GAMES, worst)

    return min(coverage(interval, times.mean(), times, seeds=[n]) for n in SEEDS)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_mean_learning_time_is_covered(shape):
    assert covers_the_mean_time(SHAPES[shape], worst=6000) >= PROMISED


@pytest.mark.parametrize("greedy", [True, False])
def test_the_mean_learning_times_of_real_runs_are_covered(real, greedy):
    for entry in real:
        times = entry.learning_times(greedy=greedy)
        assert covers_the_mean_time(times, entry.worst_time(GAMES)) >= PROMISED, entry.agent.label


def test_the_interval_of_a_learning_time_narrows_with_seeds():
    few, many = (mean_time(SHAPES["steady"][:n], GAMES, 6000) for n in (5, 200))
    assert 130 < few.low < few.high < 750
    assert 280 < many.low < many.high < 325


@pytest.mark.parametrize("seeds", range(5, 60))
def test_a_median_is_covered_whatever_the_distribution(seeds):
    _, low, high = median(np.arange(seeds, dtype=float))
    # The interval holds the median if more than `low` seeds, and at most `high`, fall below it.
    assert binom.cdf(high, seeds, 0.5) - binom.cdf(low, seeds, 0.5) >= PROMISED


def test_the_median_first_touches_and_regrets_of_real_runs_are_covered(real):
    for entry in real:
        for values in (entry.first_touches, entry.regrets()[:, 8]):
            truth = np.quantile(values, 0.5, method="lower")
            # Five seeds cover 15 in 16 exactly, which is too near the promise to show by sampling.
            assert min(coverage(median, truth, values, seeds=[n]) for n in (7, 10)) >= PROMISED


@pytest.mark.parametrize("seeds", [(5, 5), (5, 200), (10, 10)])
def test_a_pair_is_covered(real, seeds):
    menace, resigning, q = (entry for entry in real if entry.opponent.label == "careful")
    steady = SHAPES["steady"]
    for ours, theirs in [
        *((steady, steady + lead) for lead in (0, 40, 80)),
        (SHAPES["a fifth lock in"], steady + 300),
        (resigning.learning_times(), q.learning_times()),
        (menace.first_touches, q.first_touches),
    ]:
        truth = np.mean((ours[:, None] < theirs) + (ours[:, None] == theirs) / 2)
        assert coverage(chance_faster, truth, ours, theirs, seeds=seeds) >= PROMISED


def least_coverage(bounds):
    """Of a share's intervals, one for each count of hits, over the true shares."""
    lows, highs = np.array(bounds).T[:, :, None]
    truths, n = np.linspace(0, 1, 2001), len(bounds) - 1
    chances = binom.pmf(np.arange(n + 1)[:, None], n, truths)
    return (chances * ((lows <= truths) & (truths <= highs))).sum(axis=0).min()


@pytest.mark.parametrize("n", [*range(5, 21), 50, 200])
def test_a_share_of_seeds_is_covered(n):
    assert least_coverage([share(hits / n, n)[1:] for hits in range(n + 1)]) >= PROMISED


def test_a_share_of_sampled_games_is_covered():
    found = (Evaluation(won / 60, 0, 1 - won / 60, games=60) for won in range(61))
    assert least_coverage([each.intervals["win"] for each in found]) >= PROMISED


@pytest.mark.parametrize("games", [50, 400])
@pytest.mark.parametrize(
    "chances", [(0.5, 0, 0.5), (0.9, 0.02, 0.08), (0.99, 0, 0.01), (0, 0.02, 0.98), (0, 0.8, 0.2)]
)
def test_a_sampled_score_is_covered(games, chances):
    counts = multinomial.rvs(games, chances, size=4000, random_state=0)
    lows, highs = np.array([score_interval(*each) for each in counts.tolist()]).T
    truth = chances[0] - chances[2]
    assert np.mean((lows <= truth) & (truth <= highs)) >= PROMISED


@pytest.mark.parametrize("shape", [(20, 20), (8, 2), (20, 2)])
def test_a_mean_sampled_score_is_covered(shape):
    rng = np.random.default_rng(0)
    scores = rng.binomial(400, rng.beta(*shape, 2000)) / 200 - 1
    assert min(coverage(mean, scores.mean(), scores, seeds=[n]) for n in SEEDS) >= PROMISED


times = st.lists(st.sampled_from([0.0, 1.0, 5.0, 20.0, inf]), min_size=2, max_size=12).map(np.array)


@given(times, times)
def test_statistics_agree_with_their_definitions(ours, theirs):
    wins = np.mean([(a < b) + (a == b) / 2 for a in ours for b in theirs])
    chance, middle = chance_faster(ours, theirs), median(ours)
    assert chance.value == pytest.approx(wins)
    assert chance.low <= chance.value <= chance.high
    assert chance.low < chance.high
    assert middle.low <= middle.value == np.median(ours) <= middle.high
