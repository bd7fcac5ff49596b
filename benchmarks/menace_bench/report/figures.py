"""The figures of a comparison, and of one run."""

from collections.abc import Callable, Sequence
from math import isfinite
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from menace_bench.analysis.tables import Tables
from menace_bench.report import wording
from menace_bench.report.style import ENDINGS, FAINT, INK, games_axis, looks, short, styled
from menace_gym.pictures import new_figure

WIDTH = 11
Measure = Callable[[pd.DataFrame], "pd.Series[float]"]


def draw_all(results: Tables) -> dict[str, Figure]:
    if results.curves.empty:
        return {}
    with styled():
        if results.exact:
            curves = {"regret": regret(results), "unbeatable": unbeatable(results)}
        else:
            curves = {"score": score(results), "blunders": blunders(results)}
        rest = {"outcomes": outcomes(results), "losses": losses(results)}
        return {"ranking": ranking(results), **curves, **rest}


def ranking(results: Tables) -> Figure:
    """Games to the target, with intervals."""
    figure, panels = _panels(results, 1.3 + 0.42 * len(results.record.agents), sharey=False)
    style, last = _looks(results), results.record.settings["games"]
    for opponent, axes in zip(results.record.opponents, panels, strict=False):
        rows = wording.rows(results, opponent.label)
        games_axis(axes, last * 3, "Games to the target (median)")
        for place, row in enumerate(rows):
            value, low, high = results.estimate(row.agent, row.opponent)
            colour = style[row.agent]["color"]
            if isfinite(low):
                axes.plot([low, min(high, row.games)], [place] * 2, color=colour, lw=6, alpha=0.35)
            if isfinite(value):
                axes.plot(value, place, **style[row.agent], markersize=9, clip_on=False)
                text, spot = wording.count(value), value
            else:
                axes.plot(row.games, place, ">", color=colour, markerfacecolor="white", ms=9)
                text, spot = f"not within {wording.count(row.games)}", row.games
            side = "center" if isfinite(value) else "right"
            axes.annotate(text, (spot, place), (0, 7), textcoords="offset points", ha=side, size=11)
        axes.set_yticks(range(len(rows)), [short(row.agent, 26) for row in rows])
        axes.set_ylim(max(len(rows), 1) - 0.6, -0.8)
        axes.grid(visible=False, axis="y")
    return figure


def regret(results: Tables) -> Figure:
    figure, panels = _curves(results, lambda curves: curves["greedy_regret"])
    for opponent, axes in zip(results.record.opponents, panels, strict=False):
        _level(axes, opponent.target, "target", "--")
        _level(axes, 0, "best possible play", "-")
        # Square roots open up the region near 0, where the race is decided.
        axes.set_yscale("function", functions=(_root, lambda y: y * abs(y)))
    top = max(panels[0].get_ylim()[1], 0.1)
    ticks = [tick for tick in (0, 0.01, 0.05, 0.1, 0.25, 0.5, 1, 2) if tick <= top]
    panels[0].set_yticks(ticks, [f"{tick:g}" for tick in ticks])
    panels[0].set(ylim=(-0.001, top), ylabel="Regret of greedy play")
    return figure


def score(results: Tables) -> Figure:
    figure, panels = _curves(results, lambda curves: curves["greedy_win"] - curves["greedy_loss"])
    for opponent, axes in zip(results.record.opponents, panels, strict=False):
        _level(axes, opponent.target, "target", "--")
        _level(axes, 1, "every game won", "-")
    panels[0].set(ylim=(-1.03, 1.15), ylabel="Sampled greedy score (win − loss)")
    return figure


def blunders(results: Tables) -> Figure:
    figure, panels = _curves(results, lambda curves: curves["greedy_blunder_rate"])
    for axes in panels:
        _level(axes, 0, "perfect play", "-")
    panels[0].set(ylabel="Blunders in solved positions")
    panels[0].yaxis.set_major_formatter(PercentFormatter(1, 0))
    return figure


def unbeatable(results: Tables) -> Figure:
    figure, panels = _curves(results, lambda curves: (curves["worst_loss"] == 0) * 1.0, band=False)
    panels[0].set(ylim=(-0.03, 1.03), ylabel="Seeds that are unbeatable")
    panels[0].yaxis.set_major_formatter(PercentFormatter(1, 0))
    return figure


def losses(results: Tables) -> Figure:
    figure, panels = _curves(results, lambda curves: curves["lost"] * 1.0)
    panels[0].set_yscale("symlog", linthresh=1, linscale=0.3)
    panels[0].yaxis.set_major_formatter("{x:,.0f}")
    panels[0].set(ylim=(0, None), ylabel="Training games lost so far")
    return figure


def outcomes(results: Tables) -> Figure:
    """Win, draw and loss of the policy as it plays while learning: a panel for each pairing."""
    agents = [a for a in results.record.agents if a.label in set(results.runs["agent"])]
    opponents, across = results.record.opponents, min(len(agents), 4 if len(agents) > 6 else 6)
    bands = -(-len(agents) // across)
    figure = new_figure(figsize=(WIDTH, 0.9 + 2.1 * bands * len(opponents)), layout="constrained")
    grid = figure.add_gridspec(bands * len(opponents), across)
    best: Any = {"color": INK, "lw": 1, "ls": "--", "label": "best possible play (win − loss)"}
    for r, opponent in enumerate(opponents):
        for a, agent in enumerate(agents):
            if (curves := results.groups.get((agent.label, opponent.label))) is None:
                continue
            axes = figure.add_subplot(grid[r * bands + a // across, a % across])
            for ending, colour in ENDINGS.items():
                _line(
                    axes, curves, curves[ending], {"color": FAINT if ending == "draw" else colour}
                )
            if opponent.best_score is not None:
                axes.axhline(opponent.best_score, **best)
            games_axis(axes, agent.games, "")
            axes.set_xticks(axes.get_xticks()[2::2] if agent.games >= 1000 else axes.get_xticks())
            axes.set_title(short(agent.label, 96 // across), size=11)
            axes.set(ylim=(-0.02, 1.02), yticks=[0, 0.5, 1], yticklabels=[])
            axes.tick_params(labelsize=10)
            if a % across == 0:
                axes.set(
                    ylabel=f"against {short(opponent.label, 14)}", yticklabels=["0", "50%", "100%"]
                )
    keys = [Patch(color=FAINT if e == "draw" else c, label=e) for e, c in ENDINGS.items()]
    marks = [Line2D([], [], **best)] if results.exact else []
    figure.legend(handles=[*keys, *marks], loc="outside upper center", ncols=4)
    figure.supxlabel("Training games", size=12)
    return figure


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


def _panels(results: Tables, height: float, sharey: bool = True) -> tuple[Figure, list[Axes]]:
    """A panel for each opponent."""
    opponents = results.record.opponents
    across = len(opponents) if len(opponents) <= 3 and sharey else min(len(opponents), 2)
    down = -(-len(opponents) // across)
    size = WIDTH if across > 1 else 8, height * down
    figure = new_figure(figsize=size, layout="constrained")
    panels = list(figure.subplots(down, across, sharey=sharey, squeeze=False).flat)
    for opponent, axes in zip(opponents, panels, strict=False):
        axes.set_title(f"Against {short(opponent.label, 26)}")
    for axes in panels[len(opponents) :]:
        axes.remove()
    return figure, panels[: len(opponents)]


def _curves(results: Tables, measure: Measure, band: bool = True) -> tuple[Figure, list[Axes]]:
    style = _looks(results)
    shown = [a.label for a in results.record.agents if a.label in set(results.runs["agent"])]
    widths = np.cumsum(sorted((len(short(label)) + 6 for label in shown), reverse=True))
    across = max(1, int((widths <= (95 if results.record.opponents[1:] else 70)).sum()))
    figure, panels = _panels(results, 4.3 + 0.28 * -(-len(shown) // across))
    for opponent, axes in zip(results.record.opponents, panels, strict=False):
        for label in shown:
            if (curves := results.groups.get((label, opponent.label))) is not None:
                _line(axes, curves, measure(curves), style[label], band)
        games_axis(axes, results.record.settings["games"])
    keys = [Line2D([], [], lw=2, **style[label]) for label in shown]
    figure.legend(keys, list(map(short, shown)), loc="outside lower center", ncols=across)
    return figure, panels


def _line(
    axes: Axes,
    curves: pd.DataFrame,
    values: "pd.Series[float]",
    look: dict[str, Any],
    band: bool = True,
) -> None:
    """The median over seeds, in a band of the middle half; or without `band`, the mean."""
    grouped = values.groupby(curves["games"])
    middle = grouped.median() if band else grouped.mean()
    axes.plot(middle.index, middle, lw=2, markevery=0.14, markersize=6, **look)
    if band:
        low, high = grouped.quantile(0.25), grouped.quantile(0.75)
        axes.fill_between(middle.index, low, high, color=look["color"], alpha=0.16, lw=0)


def _level(axes: Axes, height: float, name: str, dashes: Any) -> None:
    axes.axhline(height, color=INK, lw=1, ls=dashes, zorder=1.5)
    spot = axes.get_yaxis_transform()
    axes.annotate(name, (0.01, height), (0, 3), spot, "offset points", size=10.5, color=INK)


def _looks(results: Tables) -> dict[str, dict[str, Any]]:
    return looks((agent.label, agent.name) for agent in results.record.agents)


def _root(values: Any) -> Any:
    return np.sign(values) * np.sqrt(np.abs(values))
