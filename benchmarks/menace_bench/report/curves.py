"""Figures of readings against training games. A line is the mean over an agent's seeds."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from menace_bench.analysis.entries import AgentRuns
from menace_bench.analysis.rankings import Ranking
from menace_bench.analysis.statistics import MANY_SEEDS, half_width
from menace_bench.report import wording
from menace_bench.report.canvas import Canvas
from menace_bench.report.style import FAINT, INK, games_axis
from menace_gym.arrays import Floats

Measure = Callable[[AgentRuns], Floats]
Limits = tuple[float, float]
SHARES, SCORES, REGRETS, COUNTS = (0, 1), (-1, 1), (0, 2), (0, np.inf)
WINDOW = np.array([1, 2, 3, 2, 1]) / 9
"""The mean of few seeds zigzags, and is smoothed with these weights."""
REGRET_TICKS = (0, 0.01, 0.05, 0.1, 0.25, 0.5, 1, 1.5, 2)
MEANS = (
    f"Lines are means, with 95% bands that are rough below {MANY_SEEDS} seeds. "
    "Games are on a logarithmic scale"
)
MAX_CHECKS = 12


def regret(canvas: Canvas) -> Figure:
    rankings = _drawn(canvas)
    caption = f"{MEANS}, and regret on a square-root scale."
    label = "Regret of greedy play"
    figure, panels = _curves(canvas, rankings, AgentRuns.regrets, REGRETS, label, caption)
    highest = max(axes.get_ylim()[1] for axes in panels)
    randoms = (1.08 * each.opponent.references.get("random", 0) for each in rankings)
    _as_regrets(panels[0], top=max(min(highest, 2), *randoms, 0.1))
    for ranking, axes in zip(rankings, panels, strict=True):
        best = "best" if ranking.opponent.best_score is not None else "ceiling"
        _levels(axes, {best: 0, **ranking.opponent.references})
        if ranking.nothing_to_learn:
            axes.text(0.5, 0.5, "Nothing to learn", transform=axes.transAxes, ha="center")
    return figure


def checks(canvas: Canvas) -> Figure:
    """Each run of Stable-Baselines3's own agent, over the spread of its compiled twin's runs."""
    cells = [
        (ranking, check, twin)
        for ranking in canvas.results.rankings
        for check, twin in sorted(ranking.twins, key=lambda pair: pair[0].label)
    ][:MAX_CHECKS]
    titles = [f"{canvas.title(ranking)}: {check.label}" for ranking, check, _ in cells]
    runs_each = wording.span([check.seeds for _, check, _ in cells])
    caption = (
        f"Thin lines are the {runs_each} runs of Stable-Baselines3's own code. The thick line is "
        "the mean of the compiled twin, and the band holds 95% of its runs. Games are on a "
        "logarithmic scale, and regret on a square-root scale."
    )
    shown = [each.entry for _, check, twin in cells for each in (check, twin)]
    figure, panels = canvas.panels(titles, 3.3, caption, sharey=True, shown=shown)
    for (_, check, twin), axes in zip(cells, panels, strict=True):
        colour, games, runs = (
            canvas.looks[twin.label]["color"],
            twin.entry.checkpoints,
            twin.entry.regrets(),
        )
        low, high = np.quantile(runs, [0.025, 0.975], axis=0)
        axes.fill_between(games, low, high, color=colour, alpha=0.3, lw=0)
        axes.plot(games, runs.mean(axis=0), color=colour, lw=3 * canvas.medium.scale)
        alpha = min(0.8, 1.5 / check.seeds**0.5)
        axes.plot(games, check.entry.regrets().T, c=INK, lw=0.7 * canvas.medium.scale, alpha=alpha)
        games_axis(axes, twin.agent.games)
    _name_rows(panels, "Regret of greedy play")
    _as_regrets(panels[0], top=2, ticks=(0, 0.1, 0.5, 1, 2))
    return figure


def score(canvas: Canvas) -> Figure:
    rankings = _drawn(canvas)
    figure, panels = _curves(
        canvas, rankings, AgentRuns.scores, SCORES, "Greedy score (win − loss)"
    )
    panels[0].set_ylim(-1.05, 1.05)
    for ranking, axes in zip(rankings, panels, strict=True):
        ceiling, references = ranking.opponent.ceiling, ranking.opponent.references
        _levels(axes, {"ceiling": ceiling} | {name: ceiling - r for name, r in references.items()})
    return figure


def blunders(canvas: Canvas) -> Figure:
    figure, panels = _curves(
        canvas,
        _drawn(canvas),
        _column("greedy_blunder_rate"),
        SHARES,
        "Blunders in solved positions",
    )
    panels[0].set_ylim(bottom=-0.01)
    for axes in panels:
        _levels(axes, {"perfect": 0})
    panels[0].yaxis.set_major_formatter(PercentFormatter(1, 0))
    return figure


def unbeatable(canvas: Canvas) -> Figure:
    def proved(entry: AgentRuns) -> Floats:
        return np.asarray(entry.readings("worst_loss") == 0, float)

    figure, panels = _curves(canvas, _drawn(canvas), proved, SHARES, "Seeds that are unbeatable")
    _as_shares(panels[0])
    return figure


def losses(canvas: Canvas) -> Figure:
    rankings, label = _drawn(canvas), "Training games lost so far"
    figure, panels = _curves(
        canvas, rankings, _column("lost"), COUNTS, label, f"{MEANS}, as are losses.", smooth=False
    )
    games_axis(panels[0], 1.2 * max(panels[0].get_ylim()[1], 1), label, axis="y")
    return figure


def outcomes(canvas: Canvas) -> Figure:
    """Win, draw and loss of the policy as it plays while learning."""
    endings = {"win": "wins", "draw": "draws", "loss": "losses"}
    cells = [(ranking, ending) for ranking in _drawn(canvas) for ending in endings]
    titles = [f"{canvas.title(ranking)}: {endings[ending]}" for ranking, ending in cells]
    figure, panels = canvas.panels(titles, 3.2, f"{MEANS}.", sharey=True)
    for (ranking, ending), axes in zip(cells, panels, strict=True):
        _lines(canvas, axes, ranking, _column(ending), SHARES)
    _as_shares(panels[0])
    canvas.legend(figure)
    return figure


def smoothed(line: Floats) -> Floats:
    """A moving average over five readings, which keeps the first and the last as they are.

    >>> smoothed(np.array([0.0, 0, 0, 9, 0, 0, 0])).round(2).tolist()
    [0.0, 1.0, 2.0, 3.0, 2.0, 1.0, 0.0]
    """
    inner = np.convolve(np.pad(line, 2, "edge"), WINDOW, "valid")[1:-1]
    return np.concatenate([line[:1], inner, line[-1:]])


def _drawn(canvas: Canvas) -> list[Ranking]:
    return [r for r in canvas.results.rankings if any(each.seeds for each in r.standings)]


def _column(name: str) -> Measure:
    return lambda entry: entry.readings(name)


def _curves(
    canvas: Canvas,
    rankings: Sequence[Ranking],
    measure: Measure,
    possible: Limits,
    label: str,
    caption: str = f"{MEANS}.",
    smooth: bool = True,
) -> tuple[Figure, list[Axes]]:
    height = 4.8 if len(rankings) <= 2 else 3.8
    across = 2 if len({ranking.opponent.labels for ranking in rankings}) == 2 else 3
    figure, panels = canvas.panels(
        [*map(canvas.title, rankings)], height, caption, across, sharey=True
    )
    for ranking, axes in zip(rankings, panels, strict=True):
        _lines(canvas, axes, ranking, measure, possible, smooth)
    _name_rows(panels, label)
    canvas.legend(figure)
    return figure, panels


def _lines(
    canvas: Canvas,
    axes: Axes,
    ranking: Ranking,
    measure: Measure,
    possible: Limits,
    smooth: bool = True,
) -> None:
    """A band stops at the ends of what is `possible` for the measure."""
    entries = [s.entry for s in reversed(ranking.standings) if s.seeds and not s.agent.twin]
    for place, entry in enumerate(entries):
        runs, look = measure(entry), canvas.look(entry.agent.label)
        line, half = runs.mean(axis=0), half_width(runs)
        # With few checkpoints, five readings would span too much of the run.
        if smooth and entry.seeds < MANY_SEEDS and len(line) >= 30:
            line, half = smoothed(line), smoothed(half)
        marks = slice(1 + 2 * place % 9, None, max(len(line) // 6, 1))
        axes.plot(entry.checkpoints, line, markevery=marks, **look)
        if entry.agent.label in canvas.coloured:
            band = np.clip([line - half, line + half], *possible)
            axes.fill_between(entry.checkpoints, *band, color=look["color"], alpha=0.18, lw=0)
    games_axis(axes, max(each.agent.games for each in ranking.standings))


def _name_rows(panels: Sequence[Axes], label: str) -> None:
    for axes in panels:
        if (place := axes.get_subplotspec()) and place.is_first_col():
            axes.set_ylabel(label)


def _as_regrets(axes: Axes, top: float, ticks: Sequence[float] = REGRET_TICKS) -> None:
    """Square roots open up the region near 0, where the race is decided."""
    ticks = [tick for tick in ticks if tick <= top]
    axes.set_yscale("function", functions=(_root, lambda y: y * abs(y)))
    axes.set_yticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.set_ylim(-0.0005, top)


def _levels(axes: Axes, heights: Mapping[str, float]) -> None:
    """Lines for fixed players, named in the margin. Names that would collide are stacked."""
    last = -np.inf
    for name, height in sorted(heights.items(), key=lambda pair: pair[1]):
        look: Any = {"color": INK} if name in ("best", "ceiling") else {"color": FAINT, "ls": "--"}
        axes.axhline(height, lw=0.8, zorder=1.5, **look)
        place = (axes.transScale + axes.transLimits).transform((1, height))[1]
        last = max(place, last + 0.06)
        axes.text(1.01, last, name, transform=axes.transAxes, va="center", size="small", c=FAINT)


def _as_shares(axes: Axes) -> None:
    axes.set(ylim=(-0.03, 1.03), yticks=[0, 0.25, 0.5, 0.75, 1])
    axes.yaxis.set_major_formatter(PercentFormatter(1, 0))


def _root(values: Any) -> Any:
    return np.sign(values) * np.sqrt(np.abs(values))
