"""Learning time: the area under a regret curve, in games of random play."""

import numpy as np
from numpy.typing import ArrayLike

from menace_bench.analysis.statistics import UNKNOWN, Estimate, mean
from menace_gym.arrays import Floats

MIN_REGRET = 1e-9
"""Where a random player has no more regret than this, there is nothing to learn."""


def learning_time(
    games: ArrayLike, regrets: ArrayLike, random_regret: float, until: float = np.inf
) -> Floats:
    """For each run, from its `regrets` (the last axis) at the checkpoints `games`.

    Readings are joined by straight lines. `until` ends the runs sooner.

    >>> float(learning_time([0, 300, 300, 1000], [0.7, 0.7, 0, 0], random_regret=0.7))
    300.0
    """
    stops, heights = np.asarray(games, float), np.asarray(regrets, float)
    widths = np.diff(np.minimum(stops, until))
    reached = widths / np.maximum(np.diff(stops), 1)
    middles = heights[..., :-1] + np.diff(heights) * reached / 2
    divisor = random_regret if random_regret > MIN_REGRET else np.nan
    # Rounding gives a player that stays random exactly the run's length.
    return np.asarray(np.round((middles * widths).sum(axis=-1) / divisor, 8))


def mean_time(times: Floats, games: int, worst: float) -> Estimate:
    """The mean of learning times over runs of so many `games`, in which none can exceed `worst`.

    Learners lock in now and then, and a few seeds may not show it. So the interval allows for an
    unseen seed that learns at once, or for one that is slower than the slowest by as large a
    factor as that is slower than the fastest: three to five times, and 1% of the run more.
    """
    if not len(times) or np.isnan(times).any():
        return UNKNOWN
    factor = np.clip(times.max() / max(times.min(), 1), 3, 5)
    slowest = min(times.max() * factor + games / 100, worst)
    return mean(times, unseen=(min(times.min(), 0), max(slowest, times.max())))
