"""A published figure beside ours, and the one rule that gives the verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf, isnan, nan
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from menace_bench.analysis.statistics import share

COLUMNS = ["source", "claim", "published", "ours", "low", "high", "verdict"]
RULE = (
    "A claim agrees if the published figure lies in our range, give or take its own rounding, and "
    "differs if it does not. For a figure from one run, our range holds 95% of our seeds; for a "
    "count, it is the count; for a share of seeds, it is a 95% exact interval. A claim is not "
    "comparable if no figure was published, or if it came from play against a person."
)
ROUNDING = 0.005
WIDE = 0.5


class Ours(NamedTuple):
    value: float
    low: float
    high: float
    runs: ArrayLike = ()


def exactly(count: int) -> Ours:
    return Ours(int(count), int(count), int(count))


def over_seeds(runs: ArrayLike) -> Ours:
    """The median, and the range of 95% of the runs."""
    values = np.asarray(runs, dtype=float)
    values = values[~np.isnan(values)]
    if not len(values):
        return Ours(nan, nan, nan)
    low, high = np.quantile(values, [0.025, 0.975], method="inverted_cdf").tolist()
    return Ours(float(np.median(values)), low, high, values)


def share_of_seeds(happened: ArrayLike) -> Ours:
    return Ours(*share(float(np.mean(np.asarray(happened))), np.size(happened)))


@dataclass(frozen=True)
class Claim:
    source: str
    claim: str
    published: float | None
    found: Ours
    note: str = ""
    unit: str = "share"
    """Or "count"."""
    comparable: bool = True

    ours = property(lambda self: self.found.value)
    low = property(lambda self: self.found.low)
    high = property(lambda self: self.found.high)

    @property
    def verdict(self) -> str:
        if self.published is None or not self.comparable or isnan(self.ours):
            return "not comparable"
        slack = ROUNDING if self.unit == "share" else 0
        return "agrees" if self.low - slack <= self.published <= self.high + slack else "differs"

    @property
    def explanation(self) -> str:
        runs = np.asarray(self.found.runs)
        if self.verdict == "not comparable" or self.published is None:
            lead = "No figure was published." if self.published is None else ""
        elif len(runs):
            below, above = (runs < self.published).mean(), (runs > self.published).mean()
            lead = f"Of our {len(runs):,} runs, {below:.0%} are lower and {above:.0%} higher."
        elif self.low == self.high:
            lead = f"Our count is {'' if self.verdict == 'agrees' else 'not '}the same."
        else:
            lead = f"It lies {'within' if self.verdict == 'agrees' else 'outside'} our interval."
        if self.verdict == "agrees" and self.unit == "share" and self.high - self.low > WIDE:
            lead += " So wide a range is a weak test."
        return f"{lead} {self.note}".strip()

    def show(self, number: float | None) -> str:
        if number is None or isnan(number):
            return "–"
        if number == inf:
            return "never"
        return f"{number:.1%}".replace(".0%", "%") if self.unit == "share" else f"{number:,.0f}"

    @property
    def range(self) -> str:
        return f"{self.show(self.low)} to {self.show(self.high)}" if self.low < self.high else ""


class Grid(NamedTuple):
    caption: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Section:
    title: str
    text: str
    claims: list[Claim] = field(default_factory=list)
    grids: list[Grid] = field(default_factory=list)
    figures: dict[str, Figure] = field(default_factory=dict)
