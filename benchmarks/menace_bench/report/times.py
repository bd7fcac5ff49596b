"""Figures of learning times: by agent, by the size of the game, and by a grid's options."""

from collections.abc import Sequence
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from menace_agents.core.settings import spell
from menace_bench.analysis.rankings import Ranking, Standing, by_size
from menace_bench.analysis.statistics import ENOUGH_SEEDS, UNKNOWN
from menace_bench.analysis.tables import Tables
from menace_bench.report import wording
from menace_bench.report.canvas import LETTERS_AN_INCH, Canvas
from menace_bench.report.style import FAINT, INK, MARKERS, SPARE, games_axis, short
from menace_bench.storage.record import GameRecord

LABEL = "Learning time (games)"
MAX_PANELS = 12
UPRIGHT = 11
"""The fewest letters a line with which a game's name can be read."""


def headlines(results: Tables) -> list[Ranking]:
    """The rankings that sum a study up."""
    return results.overall_rankings or results.rankings


def ranking(canvas: Canvas) -> Figure:
    rankings, scale = headlines(canvas.results), canvas.medium.scale
    rows = max(len(each.ranked) + len(each.groups) for each in rankings)
    figure, panels = canvas.panels([*map(canvas.title, rankings)], 1.5 + 0.33 * rows, across=2)
    for each, axes in zip(rankings, panels, strict=True):
        names, place = {}, 0
        for told, standings in each.groups.items():
            heading = wording.capital(wording.TOLD[told])
            look: Any = {"va": "center", "size": "small", "color": FAINT}
            axes.text(0.02, place, heading, transform=axes.get_yaxis_transform(), **look)
            for place, standing in enumerate(standings, place + 1):  # noqa: B020
                _bar(canvas, axes, standing, place)
                published = standing.agent.origin == "published"
                names[place] = canvas.names[standing.label] + " (published)" * published
            place += 1
        slowest = max([each.games, *(s.estimate.value for s in each.ranked)])
        label = f"Learning time, of {wording.games(each.games)}"
        games_axis(axes, 1.4 * max(slowest, 1), label, first=_floor(each.ranked))
        if each.ranked:
            axes.axvline(each.games, color=FAINT, lw=scale, ls="--")
            axes.text(
                each.games, -0.7, "random ", ha="right", size="small", color=FAINT, va="bottom"
            )
        else:
            why = "Nothing to learn" if each.nothing_to_learn else "No agent is ranked"
            axes.text(0.5, 0.5, why, transform=axes.transAxes, ha="center")
        axes.set_yticks(list(names), list(names.values()))
        axes.set_ylim(max(rows, 1) - 0.4, -1.4)
        axes.grid(visible=False, axis="y")
    return figure


def _bar(canvas: Canvas, axes: Axes, standing: Standing, place: int) -> None:
    look, (value, low, high) = canvas.looks[standing.label], standing.estimate
    if standing.seeds >= ENOUGH_SEEDS:
        width = 7 * canvas.medium.scale
        axes.plot(
            [low, high], [place] * 2, c=look["color"], lw=width, alpha=0.35, solid_capstyle="butt"
        )
    axes.plot(value, place, **look, ms=8 * canvas.medium.scale, clip_on=False)
    axes.text(1.01, place, wording.count(value), transform=axes.get_yaxis_transform(), va="center")


def size(canvas: Canvas) -> Figure:
    """The games stand in order of size at equal steps, since several may have the same."""
    overall, games = canvas.results.overall_rankings, by_size(canvas.results.record.games)
    titles = [canvas.title(each).replace("Over all games, a", "A") for each in overall]
    figure, panels = canvas.panels(titles, 6, across=2, sharey=True)
    room = int(1.1 * LETTERS_AN_INCH * figure.get_figwidth() / canvas.medium.scale)
    letters, shown = room // min(len(panels), canvas.medium.across, 2) // len(games), []
    for whole, axes in zip(overall, panels, strict=True):
        for turn, standing in enumerate(whole.standings):
            own = [standing.in_game(game, whole.games) for game in games]
            places = np.arange(len(games)) + 0.3 * ((turn + 0.5) / len(whole.standings) - 0.5)
            _points(axes, places, own, canvas.look(standing.label))
            shown += own
        axes.axhline(whole.games, color=FAINT, lw=0.8, ls="--")
        look: Any = {"size": "small", "color": FAINT, "textcoords": "offset points"}
        axes.annotate("random", (0.01, whole.games), (0, 2), axes.get_yaxis_transform(), **look)
        _name_games(axes, games, letters)
    tops = [e.estimate.high if e.seeds >= ENOUGH_SEEDS else e.estimate.value for e in shown]
    slowest = np.nanmax([1.3 * overall[0].games, *tops])
    games_axis(panels[0], 1.3 * slowest, LABEL, axis="y", first=_floor(shown))
    canvas.legend(figure)
    return figure


def _name_games(axes: Axes, games: Sequence[GameRecord], letters: int) -> None:
    """Upright, if there is room for so many `letters` a line under each game; or else slanted."""
    names, slant = [], {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    for game in games:
        count = f"{game.positions:,}" if game.positions else "uncounted"
        title = short(game.title, 48).replace(" × ", "\N{NO-BREAK SPACE}×\N{NO-BREAK SPACE}")
        upright = f"{count}\n{fill(title, max(letters, UPRIGHT))}"
        names.append(upright if letters >= UPRIGHT else fill(f"{title}: {count}", 28))
    look: Any = {} if letters >= UPRIGHT else slant
    axes.set_xticks(range(len(games)), names, size="small", **look)
    axes.set(xlim=(-0.4, len(games) - 0.6), xlabel="Positions in the game")


def _floor(standings: Sequence[Standing]) -> float:
    """Where a logarithmic axis begins: a little below every interval, or at 0."""
    least = min((n for each in standings for n in each.estimate if not np.isnan(n)), default=0)
    return least / 1.5 if least >= 1.5 else 0


def sweeps(results: Tables) -> list[tuple[Ranking, str, list[Standing]]]:
    """Each option that a grid varies, with the ranked agents of that grid."""
    found = []
    order = {agent.label: place for place, agent in enumerate(results.record.agents)}
    for each in headlines(results):
        grids: dict[tuple[str | None, ...], list[Standing]] = {}
        for standing in sorted(each.ranked, key=lambda standing: order[standing.label]):
            grids.setdefault((standing.agent.family, *standing.agent.grid), []).append(standing)
        for standings in grids.values():
            for key in standings[0].agent.grid:
                if len({spell(standing.agent.grid[key]) for standing in standings}) > 1:
                    found.append((each, key, standings))
    return found[:MAX_PANELS]


def sensitivity(canvas: Canvas) -> Figure:
    """Learning time against each option, with a line for each setting of the grid's others."""
    found = sweeps(canvas.results)
    titles = [f"{canvas.title(each)}: {grid[0].agent.family}" for each, _, grid in found]
    figure, panels = canvas.panels(titles, 4.2, across=2)
    for (_, key, standings), axes in zip(found, panels, strict=True):
        values = list(dict.fromkeys(spell(each.agent.grid[key]) for each in standings))
        lines: dict[str, dict[str, Standing]] = {}
        for each in standings:
            point = {name: spell(value) for name, value in each.agent.grid.items()}
            value, rest = point.pop(key), ", ".join(f"{k}={v}" for k, v in point.items())
            lines.setdefault(rest, {})[value] = each
        named = 1 < len(lines) <= len(SPARE)
        for turn, (rest, points) in enumerate(lines.items()):
            look = (
                {"color": SPARE[turn], "marker": MARKERS[turn]}
                if named
                else {"color": INK, "marker": "o", "alpha": len(lines) ** -0.5}
            )
            places = np.arange(len(values)) + 0.2 * ((turn + 0.5) / len(lines) - 0.5)
            _points(axes, places, [*map(points.get, values)], look | {"label": short(rest)})
        step = -(-len(values) // 8)
        axes.set_xticks(range(0, len(values), step), [short(value, 10) for value in values[::step]])
        axes.set(xlabel=key, ylabel=LABEL, ylim=(0, None))
        if named:
            axes.legend(fontsize="small", loc="upper left", bbox_to_anchor=(1, 1), handlelength=1)
    return figure


def _points(
    axes: Axes, places: Any, standings: Sequence[Standing | None], look: dict[str, Any]
) -> None:
    values, lows, highs = np.array([each.estimate if each else UNKNOWN for each in standings]).T
    (line,) = axes.plot(places, values, **look)
    sure = [each is not None and each.seeds >= ENOUGH_SEEDS for each in standings]
    colour, width = line.get_color(), 0.7 * line.get_linewidth()
    axes.vlines(places[sure], lows[sure], highs[sure], color=colour, alpha=0.5, lw=width)
