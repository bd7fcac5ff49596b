"""The report of a comparison."""

from pathlib import Path

from menace_agents.settings import spell
from menace_bench import wording
from menace_bench.results import Results
from menace_bench.statistics import ENOUGH_SEEDS, RESAMPLES

MOST_IN_A_GRID = 12
"""With more agents, the table of pairs is left to pairs.csv."""


def write_report(results: Results, path: Path) -> None:
    from menace_bench.pages import write_page
    from menace_bench.style import looks

    record, puzzles = results.record, results.game.puzzles()
    write_page(
        "report.html",
        path,
        results.figures,
        results=results,
        record=record,
        game=results.game,
        words=wording,
        spell=spell,
        looks=looks((agent.label, agent.name) for agent in record.agents),
        pairs={(row.agent, row.rival, row.opponent): row for row in results.pairs.itertuples()},
        show_pairs=1 < len(record.agents) <= MOST_IN_A_GRID,
        enough_seeds=ENOUGH_SEEDS,
        resamples=RESAMPLES,
        puzzles=len(puzzles.positions) if puzzles else 0,
    )
