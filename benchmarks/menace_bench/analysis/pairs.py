"""Which of two agents learns faster, by how much, and how sure that is.

With `MANY_SEEDS` on both sides, Welch's test compares the logarithms of the two mean learning
times. With fewer, Mann and Whitney's exact test asks whether a run of one is usually faster.
Holm's procedure then allows for the number of pairs.
"""

from collections.abc import Mapping, Sequence
from itertools import count
from math import ceil, comb, inf, log, nan, sqrt
from typing import NamedTuple, TypeVar

import numpy as np

from menace_bench.analysis.statistics import FEWEST_SEEDS, MANY_SEEDS, Estimate
from menace_gym.arrays import Floats

K = TypeVar("K")

LEVEL = 0.05
"""The chance that any of the differences claimed for a set of pairs is false."""
WELCH_SHARE = 0.5
"""Welch's test is held to this share of a level, since skewed times make it err too often."""
SAME = 1.1
"""Two learning times are the same if neither can be more than this many times the other."""
POWER = 0.8
"""The chance of a verdict, with the seeds that an undecided pair is said to need."""
USUAL_SPREAD = 0.4
"""A learning time's standard deviation over its mean, for an agent with only one seed."""
MAX_EXACT = 10_000
"""With more pairs of runs, the rank test's exact distribution is slow, and as good as normal."""
OPPOSITE = {"faster": "slower", "slower": "faster"}


class Pair(NamedTuple):
    ratio: Estimate
    """An agent's mean learning time over its rival's."""
    confidence: float
    """Of the ratio's interval."""
    verdict: str = "undecided"
    """Or "faster", "slower" or "same"."""
    test: str = "none"
    """Or "welch" or "rank"."""
    p_value: float = nan
    """As the test gives it, with no allowance for other pairs."""
    seeds_needed: float = nan
    """About how many seeds of each agent would settle an undecided pair."""

    def reversed(self) -> "Pair":
        """The same finding, from the rival's side."""
        value, low, high = (1 / number if number else inf for number in self.ratio)
        verdict = OPPOSITE.get(self.verdict, self.verdict)
        return self._replace(ratio=Estimate(value, high, low), verdict=verdict)


def compare_all(times: Mapping[K, tuple[Floats, Floats]]) -> dict[K, Pair]:
    """Judge some pairs together, each from the learning times of an agent's and a rival's seeds.

    >>> quick, slow = np.linspace(90, 110, 30), np.linspace(180, 220, 30)
    >>> pair = compare_all({"only": (quick, slow)})["only"]
    >>> pair.verdict, [round(number, 2) for number in pair.ratio]
    ('faster', [0.5, 0.48, 0.52])
    """
    tests = {key: _test(ours, theirs) for key, (ours, theirs) in times.items()}
    level = holm_level([p / WELCH_SHARE if test == "welch" else p for test, p in tests.values()])
    return {key: _judged(*times[key], *tests[key], level) for key in times}


def untested(ours: Floats, theirs: Floats) -> Pair:
    """The ratio of a pair of which nothing is claimed."""
    return Pair(ratio(ours, theirs, LEVEL), 1 - LEVEL)


def could_differ(ours: int, theirs: int, pairs: int) -> bool:
    """With so many seeds, could a large enough gap be found in one of so many pairs?

    >>> could_differ(3, 9, pairs=6), could_differ(3, 10, pairs=6), could_differ(2, 200, pairs=1)
    (False, True, False)
    """
    return min(ours, theirs) >= FEWEST_SEEDS and _least_p_value(ours, theirs) <= LEVEL / pairs


def _least_p_value(ours: int, theirs: int) -> float:
    """The rank test's, with so many seeds: when each run of one beats each run of the other."""
    return 2 / comb(ours + theirs, ours)


def holm_level(p_values: Sequence[float]) -> float:
    """The level at which Holm's procedure stops. It rejects just the p-values that are no higher.

    >>> holm_level([0.001, 0.03, 0.5])
    0.025
    """
    level = LEVEL
    for rejected, p in enumerate(sorted(p_values)):
        level = LEVEL / (len(p_values) - rejected)
        if p > level:
            break
    return level


def ratio(ours: Floats, theirs: Floats, level: float) -> Estimate:
    """Of two means, with Welch's interval for its logarithm."""
    from scipy.special import stdtrit

    our_mean, their_mean = float(ours.mean()), float(theirs.mean())
    if their_mean == 0:
        return Estimate(inf if our_mean else 1.0, nan, nan)
    value = our_mean / their_mean
    if not value > 0 or min(len(ours), len(theirs)) < FEWEST_SEEDS:
        return Estimate(value, nan, nan)
    error, freedom = _error_of_log_ratio(ours, theirs)
    with np.errstate(over="ignore"):
        factor = float(np.exp(stdtrit(freedom, 1 - level / 2) * error))
    return Estimate(value, value / factor, value * factor)


def _test(ours: Floats, theirs: Floats) -> tuple[str, float]:
    """The test that suits these seeds, and its two-sided p-value."""
    from scipy.special import stdtr

    seeds = min(len(ours), len(theirs))
    if seeds < FEWEST_SEEDS:
        return "none", 1.0
    if seeds >= MANY_SEEDS and ours.mean() > 0 and theirs.mean() > 0:
        error, freedom = _error_of_log_ratio(ours, theirs)
        return "welch", 2 * float(stdtr(freedom, -abs(log(ours.mean() / theirs.mean())) / error))

    from scipy.stats import mannwhitneyu  # It takes a second to import.

    pairs_of_runs = len(ours) * len(theirs)
    found = mannwhitneyu(ours, theirs, method="exact" if pairs_of_runs <= MAX_EXACT else "auto")
    # One run that locks in can make the usually faster agent the slower on average.
    agree = (found.statistic < pairs_of_runs / 2) == (ours.mean() < theirs.mean())
    return "rank", float(found.pvalue) if agree else 1.0


def _judged(ours: Floats, theirs: Floats, test: str, p: float, level: float) -> Pair:
    welch_level = level * WELCH_SHARE
    # Only Welch's verdict is read from the interval. Any other pair has a plain, rough one.
    interval_level = welch_level if test == "welch" else LEVEL
    found = ratio(ours, theirs, interval_level)
    pair = Pair(found, 1 - interval_level, test=test, p_value=nan if test == "none" else p)
    if test == "welch" and found.low >= 1 / SAME and found.high <= SAME:
        return pair._replace(verdict="same")
    if p <= (welch_level if test == "welch" else level):
        return pair._replace(verdict="faster" if found.value < 1 else "slower")
    return pair._replace(seeds_needed=_seeds_needed(ours, theirs, found.value, level))


def _error_of_log_ratio(ours: Floats, theirs: Floats) -> tuple[float, float]:
    """Its standard error by the delta method, and Welch and Satterthwaite's degrees of freedom."""
    # The floor spares an agent whose seeds are all alike a division by zero.
    a, b = (max(_spread(times) ** 2 / len(times), 1e-24) for times in (ours, theirs))
    return sqrt(a + b), (a + b) ** 2 / (a**2 / (len(ours) - 1) + b**2 / (len(theirs) - 1))


def _spread(times: Floats) -> float:
    if len(times) < 2 or times.mean() <= 0:
        return USUAL_SPREAD
    return float(times.std(ddof=1) / times.mean())


def _seeds_needed(ours: Floats, theirs: Floats, value: float, level: float) -> int:
    """For a verdict of either kind, if the ratio and the spreads are as they now seem."""
    from scipy.special import ndtri

    distance = abs(log(value)) if value else inf
    margin = log(SAME) - distance
    errors = ndtri(1 - level * WELCH_SHARE / 2) + ndtri(POWER)
    by_spread = (errors / max(distance, margin)) ** 2 * (_spread(ours) ** 2 + _spread(theirs) ** 2)
    # With fewer, the rank test's least p-value is above the level. It never finds two the same.
    by_test = next(n for n in count(FEWEST_SEEDS) if _least_p_value(n, n) <= level)
    by_test = MANY_SEEDS if margin > distance else by_test
    needed = ceil(max(by_spread, by_test, 1.2 * min(len(ours), len(theirs))))
    step: int = 10 ** max(len(str(needed)) - 2, 0)
    return ceil(needed / step) * step
