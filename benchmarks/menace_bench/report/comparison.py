"""The report of a comparison."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure

from menace_agents.core.settings import spell
from menace_bench.analysis.statistics import ENOUGH_SEEDS
from menace_bench.analysis.tables import Tables
from menace_bench.report import wording
from menace_bench.report.pages import write_page
from menace_bench.report.style import looks

MAX_IN_A_GRID = 12
"""With more agents, the table of pairs is left to pairs.csv."""


def write_report(results: Tables, figures: Mapping[str, Figure], path: Path) -> None:
    record, puzzles = results.record, results.game.puzzles()
    write_page(
        "report.html",
        path,
        figures,
        results=results,
        record=record,
        game=results.game,
        words=wording,
        spell=spell,
        looks=looks((agent.label, agent.name) for agent in record.agents),
        pairs={(row.agent, row.opponent, row.opponent): row for row in results.pairs.itertuples()},
        show_pairs=1 < len(record.agents) <= MAX_IN_A_GRID,
        enough_seeds=ENOUGH_SEEDS,
        resamples=0,
        puzzles=len(puzzles.positions) if puzzles else 0,
    )
