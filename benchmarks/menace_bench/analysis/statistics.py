"""Estimates over seeds, with 95% intervals that hold from five seeds up.

Bootstraps and Student's interval do not: five seeds too often miss a rare, slow kind of run.
"""

from math import nan
from typing import NamedTuple

import numpy as np

from menace_gym.arrays import Floats

TAIL, LONE_TAIL = 0.025, 0.04
ENOUGH_SEEDS = 5
"""With fewer, no interval keeps its promise, and no difference is claimed."""


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    """NaN for a single seed."""


UNKNOWN = Estimate(nan, nan, nan)


def median(values: Floats) -> Estimate:
    """With the interval between two order statistics, which holds for any distribution.

    Up to eight seeds that is their range. Infinity may stand for "never".

    >>> median(np.array([10, 20, np.inf]))
    Estimate(value=20.0, low=10.0, high=inf)
    """
    from scipy.special import bdtr

    ordered, n = np.sort(values), len(values)
    if n < 2:
        return Estimate(float(ordered[0]), nan, nan) if n else UNKNOWN
    # The seeds below the true median are as many as the heads in n tosses of a coin.
    outside = max(int((bdtr(np.arange(n), n, 0.5) <= TAIL).sum()) - 1, 0)
    middle = (ordered[(n - 1) // 2] + ordered[n // 2]) / 2
    return Estimate(float(middle), float(ordered[outside]), float(ordered[-1 - outside]))


def mean(values: Floats, unseen: tuple[float, float] | None = None) -> Estimate:
    """With an interval that allows for one more seed, as low or as high as `unseen` says.

    Unless given, that seed lies as far outside the values as they lie apart. This is Gaffke's
    bound: a quantile of the mean under uniformly random weights, with the unseen seed among them.

    >>> [round(number, 2) for number in mean(np.ones(5), unseen=(0, 1))]
    [1.0, 0.48, 1.0]
    """
    if len(values) < 2:
        return Estimate(float(values[0]), nan, nan) if len(values) else UNKNOWN
    lowest, highest = unseen or (values.min() - np.ptp(values), values.max() + np.ptp(values))
    centre = float(values.mean())
    low = _weighted_mean_quantile(np.append(values, lowest), TAIL)
    high = _weighted_mean_quantile(np.append(values, highest), 1 - TAIL)
    return Estimate(centre, min(low, centre), max(high, centre))


def _weighted_mean_quantile(values: Floats, quantile: float) -> float:
    """From the beta distribution with the same range, mean and variance, so with no sampling."""
    from scipy.special import betaincinv

    if (span := np.ptp(values)) < 1e-9:
        return float(values[0])
    scaled = (values - values.min()) / span
    centre, variance = scaled.mean(), scaled.var() / (len(values) + 1)
    size = centre * (1 - centre) / variance - 1
    return float(values.min() + span * betaincinv(centre * size, (1 - centre) * size, quantile))


def share(value: float, n: int) -> Estimate:
    """A share of `n` trials, with Clopper and Pearson's interval.

    A share of 0 or 1 can be wrong on one side only, where the tail is then `LONE_TAIL`.

    >>> round(share(1.0, 5).low, 2)
    0.53
    """
    from scipy.special import betaincinv

    if n < 2:
        return Estimate(value, nan, nan)
    hits, misses, tail = value * n, (1 - value) * n, TAIL if 0 < value < 1 else LONE_TAIL
    low = betaincinv(hits, misses + 1, tail) if hits else 0
    high = betaincinv(hits + 1, misses, 1 - tail) if misses else 1
    return Estimate(value, float(low), float(high))


def chance_faster(ours: Floats, theirs: Floats) -> Estimate:
    """The chance that a run of ours takes less than one of theirs. A tie counts as half.

    It varies no more than a share of as many trials as the smaller side has seeds.

    >>> chance_faster(np.array([1.0, 3.0]), np.array([3.0, np.inf])).value
    0.875
    """
    if np.isnan(ours).any():
        return UNKNOWN
    ordered = np.sort(theirs)
    sooner = (np.searchsorted(ordered, ours) + np.searchsorted(ordered, ours, "right")).mean() / 2
    return share(1 - float(sooner) / len(theirs), min(len(ours), len(theirs)))
