"""Medians and comparisons of "games to the target", where infinity means "never got there"."""

from math import inf, nan
from typing import NamedTuple

import numpy as np

from menace_gym.arrays import Floats

RESAMPLES = 4000
ENOUGH_SEEDS = 5
"""With fewer, the interval of a median is their range, and covers far less than 95%."""
NEVER = 1e30
"""Stands in for infinity, which an interpolated percentile would turn into NaN."""


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    """A 95% interval over seeds. A bootstrap gives NaN for a single seed."""


def median(times: Floats) -> Estimate:
    """
    >>> median(np.array([10, 20, np.inf]))
    Estimate(value=20.0, low=10.0, high=inf)
    """
    from scipy.stats import bootstrap

    finite = np.sort(np.minimum(times, NEVER))
    found = [float(np.median(finite)), nan, nan]
    if len(times) > 1:
        found[1:] = bootstrap(
            (finite,),
            np.median,
            n_resamples=RESAMPLES,
            batch=max(1, 2_000_000 // len(times)),
            method="percentile",
            rng=0,
        ).confidence_interval
    return Estimate(*(inf if value > NEVER**0.5 else float(value) for value in found))


def mean(scores: Floats) -> Estimate:
    """With Student's interval, which for a single seed is the score itself.

    >>> [round(number, 2) for number in mean(np.array([1.0, 2.0, 3.0]))]
    [2.0, -0.48, 4.48]
    """
    from scipy.stats import t

    centre, n = float(scores.mean()), len(scores)
    half = float(t.ppf(0.975, n - 1) * scores.std(ddof=1) / n**0.5) if n > 1 else 0.0
    return Estimate(centre, centre - half, centre + half)


def chance_faster(ours: Floats, theirs: Floats) -> Estimate:
    """The chance that a run of ours gets there before one of theirs. A tie counts as half.

    >>> chance_faster(np.array([1.0, 3.0]), np.array([3.0, np.inf])).value
    0.875
    """
    # Times fall on a few checkpoints, so resampling their counts is as good as resampling seeds.
    levels, rng = np.union1d(ours, theirs), np.random.default_rng(0)
    shares = []
    for times in (ours, theirs):
        observed = np.bincount(np.searchsorted(levels, times), minlength=len(levels)) / len(times)
        resampled = rng.multinomial(len(times), observed, RESAMPLES) / len(times)
        shares.append(np.vstack([observed, resampled]))
    later = 1 - shares[1].cumsum(axis=1) + shares[1] / 2
    chances = (shares[0] * later).sum(axis=1).clip(0, 1).round(12)
    if min(len(ours), len(theirs)) < 2:
        return Estimate(float(chances[0]), nan, nan)
    low, high = np.percentile(chances[1:], [2.5, 97.5]).tolist()
    return Estimate(float(chances[0]), low, high)
