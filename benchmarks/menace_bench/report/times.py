"""Figures of learning times: by agent, by the size of the game, and by a grid's options."""

from collections.abc import Sequence
from statistics import mode
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from menace_agents.core.settings import spell
from menace_bench.analysis.rankings import Ranking, Standing, by_size
from menace_bench.analysis.statistics import MANY_SEEDS, UNKNOWN
from menace_bench.analysis.tables import Tables
from menace_bench.report import wording
from menace_bench.report.canvas import LETTERS_AN_INCH, Canvas
from menace_bench.report.style import COLUMN, FAINT, INK, MARKERS, SCREEN, SPARE, games_axis, short
from menace_bench.storage.record import GameRecord
from menace_gym.arrays import Floats

LABEL = "Learning time (games)"
INTERVALS = f"with its 95% interval, which is rough below {MANY_SEEDS} seeds"
MAX_PANELS = 12
FAR = 3
"""An agent that is so many times as fast as all of the first group is off the ranking's scale."""
NAME_LETTERS = {COLUMN: 18, SCREEN: 34}
"""How many a line has room for, beside a ranking's axes."""
UPRIGHT = 11
"""The fewest letters a line with which a game's name can be read."""


def ranking(canvas: Canvas) -> Figure:
    rankings = canvas.results.headlines
    rows = max(len(each.ranked) + len(each.groups) for each in rankings)
    caption = (
        "Mean learning time on a logarithmic scale, and its ratio to the fastest of the first "
        f"group (? if undecided). A bar is a 95% interval; below {MANY_SEEDS} seeds, ticks show "
        "the runs instead."
    )
    if any(each.twins for each in rankings):
        caption += " Rings are runs of Stable-Baselines3's own code."
    titles = [*map(canvas.title, rankings)]
    breaks = [_row_name(canvas, each, one).count("\n") for each in rankings for one in each.ranked]
    row_height = 0.33 + 0.22 * max(breaks, default=0)
    figure, panels = canvas.panels(titles, 1.5 + row_height * rows, caption, across=2)
    for each, axes in zip(rankings, panels, strict=True):
        _ranking_axis(canvas, axes, each)
        names, place = {}, 0
        for told, standings in each.groups.items():
            heading = wording.capital(wording.TOLD[told])
            look: Any = {"va": "center", "size": "small", "color": FAINT}
            axes.text(0.02, place, heading, transform=axes.get_yaxis_transform(), **look)
            for standing in standings:
                place += 1
                _row(canvas, axes, each, standing, place)
                names[place] = _row_name(canvas, each, standing)
            place += 1
        axes.set_yticks(list(names), list(names.values()))
        axes.set_ylim(max(rows, 1) - 0.4, -0.6)
        axes.grid(visible=False, axis="y")
    return figure


def _ranking_axis(canvas: Canvas, axes: Axes, ranking: Ranking) -> None:
    """It spans the first group. An agent that is told far more would squeeze them together."""
    label = f"Learning time, of {wording.games(ranking.games)}"
    if not ranking.ranked:
        games_axis(axes, max(ranking.games, 1), label)
        why = "Nothing to learn" if ranking.nothing_to_learn else "No agent is ranked"
        axes.text(0.5, 0.5, why, transform=axes.transAxes, ha="center")
        return
    first_group = next(iter(ranking.groups.values()))
    near = [s for s in ranking.ranked if FAR * s.estimate.value >= first_group[0].estimate.value]
    shown = np.concatenate([_extent(each) for each in (*near, *ranking.checks)])
    first, last = shown.min() / 1.2, max(shown.max(), 1)
    last *= (last / max(first, 1)) ** 0.25 * 1.1  # Room for the last ratio.
    games_axis(axes, last, label, first=first if first >= 1 else 0)
    if first < ranking.games < last:
        axes.axvline(ranking.games, color=FAINT, lw=canvas.medium.scale, ls="--")
        look: Any = {"ha": "right", "va": "top", "size": "small", "color": FAINT}
        axes.text(ranking.games, 0.5, "random", rotation=90, **look)


def _extent(standing: Standing) -> Floats:
    """The learning times that are drawn for an agent."""
    return standing.times if standing.seeds < MANY_SEEDS else np.array(standing.estimate)


def _row(canvas: Canvas, axes: Axes, ranking: Ranking, standing: Standing, place: int) -> None:
    look, (value, low, high) = canvas.looks[standing.label], standing.estimate
    colour, scale, left = look["color"], canvas.medium.scale, axes.get_xlim()[0]
    if value < left:
        axes.text(left, place, " ← off the scale", va="center", size="small", color=colour)
    else:
        if standing.seeds >= MANY_SEEDS:
            bar: Any = {"lw": 9 * scale, "alpha": 0.4, "solid_capstyle": "butt"}
            axes.plot([low, high], [place, place], color=colour, **bar)
        else:
            places = np.full(standing.seeds, place)
            axes.plot(standing.times, places, "|", color=colour, ms=12 * scale, alpha=0.7)
        axes.plot(value, place, **look, ms=7 * scale, clip_on=False)
    for check, twin in ranking.twins:
        if twin is standing:
            ring: Any = {"mfc": "none", "mec": INK, "mew": 0.7 * scale, "ms": 4.5 * scale}
            axes.plot(check.times, np.full(check.seeds, place + 0.3), "o", **ring)

    axes.text(1.02, place, wording.count(value), transform=axes.get_yaxis_transform(), va="center")
    if standing is not ranking.reference:
        pair = canvas.results.verdicts[standing, ranking.reference]
        text = f"{wording.ratio(pair.ratio.value)}×{' ?' if pair.verdict == 'undecided' else ''}"
        anchor, gap = (left, 92) if value < left else (_extent(standing).max(), 7)
        beside: Any = {"textcoords": "offset points", "va": "center", "size": "small"}
        backing = {"fc": "white", "lw": 0, "pad": 0.5}
        axes.annotate(text, (anchor, place), (gap * scale, 0), bbox=backing, **beside)


def _row_name(canvas: Canvas, ranking: Ranking, standing: Standing) -> str:
    """The view is named where it is not the one that most of the ranked agents have."""
    name, view = canvas.names[standing.label], standing.agent.view
    usual_view = mode(each.agent.view for each in ranking.ranked)
    notes = ["published"] if standing.agent.origin == "published" else []
    if view != usual_view and f"={view}" not in name:
        notes.append(f"{view} view")
    return fill(f"{name} ({', '.join(notes)})" if notes else name, NAME_LETTERS[canvas.medium])


def size(canvas: Canvas) -> Figure:
    """The games stand in order of size at equal steps, since several may have the same."""
    overall, games = canvas.results.overall_rankings, by_size(canvas.results.record.games)
    titles = [canvas.title(each).replace("Over all games, a", "A") for each in overall]
    caption = f"Mean learning time on a logarithmic scale, {INTERVALS}."
    figure, panels = canvas.panels(titles, 6, caption, across=2, sharey=True)
    room = int(1.1 * LETTERS_AN_INCH * figure.get_figwidth() / canvas.medium.scale)
    letters, shown = room // min(len(panels), canvas.medium.across, 2) // len(games), []
    for whole, axes in zip(overall, panels, strict=True):
        rivals = [each for each in whole.standings if not each.agent.twin]
        for turn, standing in enumerate(rivals):
            own = [standing.in_game(game, whole.games) for game in games]
            places = np.arange(len(games)) + 0.3 * ((turn + 0.5) / len(rivals) - 0.5)
            _points(axes, places, own, canvas.look(standing.label))
            shown += own
        axes.axhline(whole.games, color=FAINT, lw=0.8, ls="--")
        look: Any = {"size": "small", "color": FAINT, "textcoords": "offset points"}
        axes.annotate("random", (0.01, whole.games), (0, 2), axes.get_yaxis_transform(), **look)
        _name_games(axes, games, letters)
    slowest = np.nanmax([1.3 * overall[0].games, *(each.estimate.value for each in shown)])
    games_axis(panels[0], 1.3 * slowest, LABEL, axis="y", first=_floor(shown))
    canvas.legend(figure)
    return figure


def _name_games(axes: Axes, games: Sequence[GameRecord], letters: int) -> None:
    """Upright, if there is room for so many `letters` a line under each game; or else slanted."""
    names, slant = [], {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    for game in games:
        count = f"{game.positions:,}" if game.positions else "too many"
        title = short(game.title, 48).replace(" × ", "\N{NO-BREAK SPACE}×\N{NO-BREAK SPACE}")
        upright = f"{count}\n{fill(title, max(letters, UPRIGHT))}"
        names.append(upright if letters >= UPRIGHT else fill(f"{title}: {count}", 28))
    look: Any = {} if letters >= UPRIGHT else slant
    axes.set_xticks(range(len(games)), names, size="small", **look)
    axes.set(xlim=(-0.4, len(games) - 0.6), xlabel="Positions in the game")


def _floor(standings: Sequence[Standing]) -> float:
    """Where a logarithmic axis begins: a little below every learning time, or at 0."""
    least = min((each.estimate.value for each in standings if len(each.times)), default=0)
    return least / 1.5 if least >= 1.5 else 0


def sweeps(results: Tables) -> list[tuple[Ranking, str, list[Standing]]]:
    """Each option that a grid varies, with the ranked agents of that grid."""
    found = []
    order = {agent.label: place for place, agent in enumerate(results.record.agents)}
    for each in results.headlines:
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
    caption = f"Mean learning time on a linear scale, {INTERVALS}."
    figure, panels = canvas.panels(titles, 4.2, caption, across=2)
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
    colour, width = line.get_color(), 0.7 * line.get_linewidth()
    axes.vlines(places, lows, highs, color=colour, alpha=0.5, lw=width)
