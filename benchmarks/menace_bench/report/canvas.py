"""What the figures of one comparison share: panels, names, colours and legends."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from textwrap import fill
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D

from menace_bench.analysis.entries import AgentRuns
from menace_bench.analysis.rankings import Ranking
from menace_bench.analysis.tables import Tables
from menace_bench.report import wording
from menace_bench.report.style import (
    COLUMN,
    FAINT,
    PALE,
    SCREEN,
    Medium,
    Plot,
    looks,
    short,
    short_labels,
)

MAX_COLOURED = 9
"""More lines than this cannot be followed, so the others are drawn in grey."""
BOTH_COLUMNS = 6.9
LETTERS_AN_INCH = 9.5


@dataclass(frozen=True)
class Canvas:
    results: Tables
    medium: Medium = SCREEN

    @cached_property
    def looks(self) -> dict[str, dict[str, Any]]:
        # Those that are drawn in colour come first, to get the colours that differ most.
        agents = sorted(self.results.record.agents, key=lambda a: a.label not in self.coloured)
        found = looks((agent.label, agent.name) for agent in agents)
        for agent in agents:
            if agent.twin:
                found[agent.label]["color"] = found[agent.twin]["color"]
        return found

    @cached_property
    def names(self) -> dict[str, str]:
        labels = [agent.label for agent in self.results.record.agents]
        return short_labels(labels, 24 if self.medium == COLUMN else 32)

    @cached_property
    def coloured(self) -> list[str]:
        """The agents that get a colour: MENACE, and those that rank highest anywhere."""
        places: dict[str, int] = {}
        for ranking in self.results.rankings:
            for place, each in enumerate(ranking.standings):
                if each.seeds and not each.agent.twin:
                    own = -1 if each.label == "menace" else place
                    places[each.label] = min(own, places.get(each.label, own))
        chosen = sorted(places, key=places.__getitem__)[:MAX_COLOURED]
        return [label for label in self.names if label in chosen]

    def _setting(self, shown: Sequence[AgentRuns]) -> str:
        """What holds for every panel, so that a figure can stand alone in a paper."""
        record = self.results.record
        titles = [short(game.title, 36) for game in record.games]
        games = wording.listing(titles) if len(titles) <= 3 else f"{len(titles)} games"
        opponents = wording.listing([*dict.fromkeys(short(o.label) for o in record.opponents)])
        seeds = wording.span([each.seeds for each in shown] or [0])
        noun = "seed" if seeds == "1" else "seeds"
        sampled = wording.sampling(record.games, record.settings["sample"])
        where = f"{games}, {wording.seat_of_runs(record)}, trained against {opponents}{sampled}"
        return wording.capital(f"{where}; {seeds} {noun}.")

    @property
    def _rivals(self) -> list[AgentRuns]:
        return [each for each in self.results.entries if each.seeds and not each.agent.twin]

    def look(self, label: str) -> dict[str, Any]:
        """Of an agent's line."""
        grey = {"color": PALE, "lw": self.medium.scale, "zorder": 1.6}
        return self.looks[label] if label in self.coloured else grey

    def title(self, ranking: Ranking) -> str:
        return wording.title(ranking, with_game=len(self.results.record.games) > 1)

    def panels(
        self,
        titles: Sequence[str],
        height: float,
        caption: str,
        across: int = 3,
        sharey: bool = False,
        shown: Sequence[AgentRuns] = (),
    ) -> tuple[Figure, list[Axes]]:
        """A panel for each title, `height` inches high on a screen. `caption` gives the scale.

        The seeds that it names are those of the runs `shown`, or else of all the rivals.
        """
        width, most = self.medium.width, min(across, self.medium.across)
        if self.medium == COLUMN and len(titles) > 3:
            width, most = BOTH_COLUMNS, across
        across = 2 if len(titles) == 4 and most > 1 else min(len(titles), most)
        down = -(-len(titles) // across)
        width, scale = width if across > 1 else min(width, 8), self.medium.scale
        caption = f"{self._setting(shown or self._rivals)} {caption}"
        caption = fill(caption, int(1.35 * width * LETTERS_AN_INCH / scale))
        height = scale * (0.9 * height * down + 0.17 * caption.count("\n"))
        layout = ConstrainedLayoutEngine(wspace=0.06, hspace=0.05)
        figure = Plot(figsize=(width, height), layout=layout)
        panels = list(figure.subplots(down, across, sharey=sharey, squeeze=False).flat)
        letters = int(0.8 * width / across * LETTERS_AN_INCH / scale)
        for title, axes in zip(titles, panels, strict=False):
            axes.set_title(fill(short(title, 2 * letters), letters))
        figure.suptitle(caption, x=0.01, ha="left", size="small", color=FAINT)
        for axes in panels[len(titles) :]:
            axes.remove()
        return figure, panels[: len(titles)]

    def legend(self, figure: Figure) -> None:
        """The agents' key, under the panels. The figure grows to hold it."""
        unranked = {each.label for r in self.results.rankings if r.ranked for each in r.unranked}
        keys = [Line2D([], [], **self.looks[label]) for label in self.coloured]
        names = [self.names[label] + " (unranked)" * (label in unranked) for label in self.coloured]
        if rest := len({each.agent.label for each in self._rivals}) - len(keys):
            keys.append(Line2D([], [], color=PALE))
            names.append(f"{rest} more")
        width, height = figure.get_size_inches()
        room = width * LETTERS_AN_INCH * 1.15 / self.medium.scale
        rows = -(-len(names) // max(1, int(room // (max(map(len, names)) + 6))))
        figure.legend(keys, names, loc="outside lower center", ncols=-(-len(names) // rows))
        figure.set_size_inches(width, height + 0.28 * rows * self.medium.scale)
