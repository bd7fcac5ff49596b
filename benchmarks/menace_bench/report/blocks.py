"""The figure of one training run."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from menace_bench.report.style import ENDINGS, styled
from menace_gym.pictures import new_figure


def blocks(rows: Sequence[tuple[int, int, int, int, int]]) -> Figure:
    """One run's training games. A row is a block's first and last game, won, drawn and lost."""
    first, last, *counts = np.array(rows).reshape(-1, 5).T
    with styled():
        figure = new_figure(figsize=(8, 3), layout="constrained")
        axes, sizes, below = figure.subplots(), last - first + 1, 0
        for (ending, colour), count in zip(ENDINGS.items(), counts, strict=True):
            look: Any = {"color": colour, "edgecolor": "white", "label": ending}
            axes.bar(first - 1, count / sizes, sizes, below, align="edge", **look)
            below += count / sizes
        axes.set(xlabel="Training games", ylim=(0, 1), xmargin=0)
        axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
        figure.legend(loc="outside right center", reverse=True)
    return figure
