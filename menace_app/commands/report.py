"""`report`: draw a stored run again."""

from pathlib import Path

from menace_app.ranking import show_ranking
from menace_bench.comparison import redraw


def main(folder: Path) -> None:
    show_ranking(redraw(folder))
