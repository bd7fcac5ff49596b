"""What marking leaves behind: the table of marks, the leaderboard and the feedback pages."""

import hashlib
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from menace_bench.marking.markbook import FEEDBACK, LEADERBOARD, MARKS, Mark, Markbook
from menace_bench.report.pages import write_page
from menace_bench.report.style import COLOURS, FAINT
from menace_bench.storage.csv_files import write_table

COLUMNS = "submission status learning_time final_regret note alias"
YARDSTICKS = {"menace": "MENACE", "q": "Q-learning"}
MAX_PAGE_NAME = 100
"""In bytes. File systems allow 255, and a draft's name is longer than its file's."""


class Row(NamedTuple):
    rank: int | None
    """Only submissions that are ok have one."""
    name: str
    mark: Mark
    page: str | None
    """Its feedback, unless names are hidden."""
    yardstick: bool = False


def leaderboard(book: Markbook, hide_names: bool) -> list[Row]:
    """Submissions and yardsticks together, the best first. Equal marks share a rank."""
    times = [mark.place for mark in book.submissions.values() if mark.status == "ok"]
    rows = [Row(None, YARDSTICKS.get(n, n), m, None, True) for n, m in book.yardsticks.items()]
    for name, mark in book.submissions.items():
        rank = 1 + sum(time < mark.place for time in times) if mark.status == "ok" else None
        if hide_names:  # A note names files and classes, and so their authors.
            shown = Mark("", mark.status, "", mark.scores, mark.interval)
            rows.append(Row(rank, book.alias(name), shown, None))
        else:
            rows.append(Row(rank, name, mark, page_of(name)))
    return sorted(rows, key=lambda row: (row.mark.place, row.name))


def page_of(name: str) -> str:
    stem = name.replace("\\", "_")
    if len(stem.encode()) > MAX_PAGE_NAME:
        start = stem.encode()[: MAX_PAGE_NAME - 9].decode(errors="ignore")
        stem = f"{start}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"
    return f"{FEEDBACK}/{stem}.html"


def write_all(book: Markbook, out: Path, hide_names: bool) -> None:
    marks = [
        (name, mark.status, mark.learning_time, mark.final_regret, mark.note, book.alias(name))
        for name, mark in sorted(book.submissions.items())
    ]
    table = pd.DataFrame(marks, columns=COLUMNS.split())
    write_table(table.astype({"learning_time": float, "final_regret": float}).round(4), out / MARKS)
    rows = leaderboard(book, hide_names)
    yardsticks = [
        (YARDSTICKS.get(name, name), COLOURS.get(name, FAINT), mark)
        for name, mark in book.yardsticks.items()
    ]
    shared = {"settings": book.settings, "yardsticks": yardsticks}
    write_page("leaderboard.html", out / LEADERBOARD, {}, rows=rows, hidden=hide_names, **shared)
    for name, mark in book.submissions.items():
        own = {"name": name, "mark": mark, "alias": book.alias(name)}
        write_page("feedback.html", out / page_of(name), {}, **own, **shared)
