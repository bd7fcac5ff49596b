"""Tables of finished text, which the page, the terminal and LaTeX each set in their own way."""

from collections.abc import Callable, Mapping
from itertools import combinations
from math import isfinite
from typing import NamedTuple

import numpy as np

from menace_agents.core.settings import spell
from menace_bench.analysis.rankings import Ranking, Standing
from menace_bench.analysis.statistics import FEWEST_SEEDS, Estimate, median
from menace_bench.analysis.tables import Tables
from menace_bench.report import wording
from menace_bench.report.wording import TOLD, capital, count, regret, seconds, share, within

Column = Callable[[Standing], str]
PAIR_HEADINGS = ["Agent", "Beside", "Seeds", "Ratio", "Interval", "Verdict"]
MEDIAN_SEEDS = 5
"""With fewer, even the range of the seeds too often misses the median."""


class Sheet(NamedTuple):
    headings: list[str]
    groups: dict[str, list[list[str]]]
    """The rows under each group's title. A row starts with the agent's label."""

    def without(self, *headings: str) -> "Sheet":
        kept = [place for place, heading in enumerate(self.headings) if heading not in headings]
        groups = {
            title: [[row[place] for place in kept] for row in rows]
            for title, rows in self.groups.items()
        }
        return Sheet([self.headings[place] for place in kept], groups)


def ranking_sheet(results: Tables, ranking: Ranking) -> Sheet:
    """The headline. Every figure in a row is a mean over its seeds."""
    standings = ranking.standings
    columns: dict[str, Column] = {}
    if not all(each.label.partition(",")[0].endswith(each.agent.name) for each in standings):
        columns["Code"] = lambda s: s.agent.name
    columns["Settings"] = lambda s: s.agent.origin
    if len({each.agent.view for each in standings}) > 1:
        columns["View"] = lambda s: s.agent.view
    for key in dict.fromkeys(key for each in standings for key in each.agent.grid):
        columns[key] = _option(key)
    columns["Learning time"] = lambda s: count(s.estimate.value)
    columns["95% interval"] = wording.interval
    columns["Seeds"] = lambda s: count(s.seeds) if s.entries else "–"
    if len(ranking.ranked) > 1:
        columns["Ratio"] = lambda s: _ratio(results, ranking, s)
    if not ranking.game:
        return _sheet(ranking, columns)
    measures: dict[str, Column] = {
        "Given away": lambda s: count(s.entry.learning_time(ranking.games, greedy=False).value)
    }
    if any(each.agent.games != ranking.games for each in standings):
        measures["In its whole run"] = lambda s: (
            f"{count(s.entry.learning_time().value)} of {count(s.agent.games)}"
        )
    if any(each.entry.simulated > 0 for each in standings):
        measures["Simulated moves"] = lambda s: count(round(s.entry.simulated))
    measures["Initial mean regret"] = lambda s: regret(s.entry.regrets()[:, 0].mean())
    if ranking.game.exact:
        measures["Final mean regret"] = lambda s: regret(s.entry.regrets()[:, -1].mean())
    else:
        measures["Final score, sampled"] = lambda s: _score(s, results.record.settings["sample"])
    return _sheet(ranking, columns | _measured(measures))


def stages_sheet(ranking: Ranking) -> Sheet:
    def column(medians: dict[str, Estimate]) -> Column:
        def cell(standing: Standing) -> str:
            if standing.label not in medians:
                return "–"
            value, low, high = map(regret, medians[standing.label])
            return f"{value}\n{low} to {high}" if standing.seeds >= MEDIAN_SEEDS else value

        return cell

    columns = {f"After {count(games)}": column(each) for games, each in ranking.stages.items()}
    return _sheet(ranking, columns, only_ranked=True)


def pairs_sheet(results: Tables, ranking: Ranking) -> Sheet:
    """Each agent beside each that has a lower learning time."""
    pairs = combinations(ranking.ranked, 2)
    rows = [_pair_row(results, slower, faster) for faster, slower in pairs]
    return Sheet(PAIR_HEADINGS, {"": rows})


def checks_sheet(results: Tables) -> Sheet:
    several = len(results.record.games) > 1
    groups = {
        wording.title(ranking, several): [_pair_row(results, *pair) for pair in ranking.twins]
        for ranking in results.rankings
        if ranking.twins
    }
    return Sheet(PAIR_HEADINGS, groups)


def details_sheet(ranking: Ranking) -> Sheet:
    columns: dict[str, Column] = {
        "First touch": first_touch,
        "Seeds that touched": lambda s: share(np.isfinite(s.entry.first_touches).mean()),
        "Final win / draw / loss": lambda s: " / ".join(
            share(s.entry.final(f"greedy_{ending}")) for ending in ("win", "draw", "loss")
        ),
    }
    if ranking.game and ranking.game.exact:
        columns["First touch of unbeatable"] = lambda s: within(
            median(s.entry.first(s.entry.readings("worst_loss") == 0)).value, s.agent.games
        )
        columns["Unbeatable at the end"] = lambda s: share(
            (s.entry.readings("worst_loss")[:, -1] == 0).mean()
        )
    else:
        columns["Blunder rate"] = lambda s: share(s.entry.final("greedy_blunder_rate"))
        columns["Positions met before"] = lambda s: share(s.entry.final("met_before"))
    columns["Games lost"] = lambda s: count(round(s.entry.final("lost")))
    columns["Time of a run"] = lambda s: seconds(s.entry.runs["seconds"].median())
    return _sheet(ranking, _measured(columns))


def first_touch(standing: Standing) -> str:
    """The median, and on a second line its interval."""
    (value, low, high), limit = median(standing.entry.first_touches), standing.agent.games
    if standing.seeds < MEDIAN_SEEDS or not isfinite(low):
        return within(value, limit)
    end = count(high) if isfinite(high) else f"over {count(limit)}"
    return f"{within(value, limit)}\n{count(low)} to {end}"


def _ratio(results: Tables, ranking: Ranking, standing: Standing) -> str:
    """To the ranking's reference, and on a second line how sure that is."""
    if standing.note or standing is ranking.reference:
        return "–" if standing.note else "1"
    pair = results.verdicts[standing, ranking.reference]
    mark = {"same": ", same", "undecided": ", undecided"}.get(pair.verdict, "")
    return f"{wording.ratio(pair.ratio.value)}{mark}\n{wording.ratio_interval(pair)}"


def _pair_row(results: Tables, ours: Standing, theirs: Standing) -> list[str]:
    pair = results.verdicts[ours, theirs]
    return [
        ours.label,
        theirs.label,
        f"{count(ours.seeds)} and {count(theirs.seeds)}",
        wording.ratio(pair.ratio.value),
        wording.ratio_interval(pair),
        wording.verdict(pair),
    ]


def _sheet(ranking: Ranking, columns: Mapping[str, Column], only_ranked: bool = False) -> Sheet:
    groups = {capital(TOLD[told]): standings for told, standings in ranking.groups.items()}
    if ranking.checks and not only_ranked:
        groups["SB3's own, as a check"] = ranking.checks
    if ranking.unranked and not only_ranked:
        groups["Unranked"] = ranking.unranked
    rows = {
        title: [[each.label, *(cell(each) for cell in columns.values())] for each in standings]
        for title, standings in groups.items()
    }
    return Sheet(["Agent", *columns], rows)


def _measured(columns: Mapping[str, Column]) -> dict[str, Column]:
    """The same columns, left empty for an agent whose every run failed."""

    def guarded(cell: Column) -> Column:
        return lambda standing: cell(standing) if standing.seeds else "–"

    return {heading: guarded(cell) for heading, cell in columns.items()}


def _option(key: str) -> Column:
    return lambda each: spell(each.agent.grid[key]) if key in each.agent.grid else ""


def _score(standing: Standing, sample: int) -> str:
    value, low, high = standing.entry.final_score(sample)
    bounds = f"\n{low:+.2f} to {high:+.2f}" if standing.seeds >= FEWEST_SEEDS else ""
    return f"{value:+.2f}{bounds}"
