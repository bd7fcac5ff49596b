"""marks.csv: a row for each student, which keeps what the teacher has added to it."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from menace_bench.marking.markbook import MARKS, Mark, Markbook
from menace_bench.marking.scale import Scale
from menace_bench.marking.spreadsheets import Sheet, number_in, read_sheet, write_sheet
from menace_bench.storage.csv_files import as_text
from menace_gym import InputError

COLUMNS = ["submission", "status", "learning_time", "final_regret", "note", "alias"]
COLUMNS += ["student", "id", "late", "file", "points", "points_low", "points_high"]
MOST_NAMED = 5


@dataclass
class Additions:
    """What the teacher has typed into marks.csv."""

    headings: list[str] = field(default_factory=list)
    cells: dict[str, list[str]] = field(default_factory=dict)
    """Under those headings, by submission."""
    points: dict[str, float] = field(default_factory=dict)
    strays: list[tuple[str, list[str]]] = field(default_factory=list)
    """The first cell and the teacher's cells of each row that is for no submission in the book."""


def read_additions(book: Markbook, out: Path) -> Additions:
    path = out / MARKS
    if not path.exists():
        return Additions()
    sheet = read_sheet(path, ("submission", "alias"))
    ours = {column: sheet.column(column) for column in COLUMNS}
    width = max(map(len, [sheet.headings, *sheet.rows]))
    theirs = [place for place in range(width) if place not in ours.values()]
    headings = sheet.headings + [""] * width
    additions = Additions([headings[place] for place in theirs])

    names = _names_by_cell(book)
    for row in sheet.rows:
        row = row + [""] * (width - len(row))
        cell = {column: "" if place is None else row[place] for column, place in ours.items()}
        own = [row[place] for place in theirs]
        found = names.get(cell["alias"]) or names.get(cell["submission"])
        if found and not any(additions.cells.get(found, ())):
            additions.cells[found] = own
        elif any(own):
            additions.strays.append((cell["submission"], own))
        if found and cell["points"].strip():
            points = number_in(cell["points"])
            if points is None:
                raise InputError(f"{path}: {found}'s points, {cell['points']!r}, are no number.")
            if points not in book.points_written.get(found, ()):
                additions.points[found] = points
    return additions


def _names_by_cell(book: Markbook) -> dict[str, str]:
    """Each submission's name, by what its row may call it: a name or an alias, present or earlier.

    A spreadsheet may change a name such as 007, and leaves an alias alone.
    """
    known = [(old, name) for old, name in book.renamed.items() if name in book.submissions]
    known += [(name, name) for name in book.submissions]
    names = {}
    for known_as, name in known:
        names[book.alias(known_as)] = name
        names[as_text(known_as)] = name
    return names


def write_marks(book: Markbook, scale: Scale, additions: Additions, out: Path) -> dict[str, float]:
    """Gives the points: the scale's for work that is ok, unless the teacher has given others."""
    by_scale = {
        name: scale.points(mark.learning_time)
        for name, mark in book.submissions.items()
        if mark.status == "ok" and mark.learning_time is not None
    }
    points = by_scale | additions.points
    for name in sorted(book.submissions):
        written = book.points_written.setdefault(name, [])
        if name in points and name not in additions.points and points[name] not in written:
            written.append(points[name])
    book.write(out)  # First, or after a crash our new points would pass for the teacher's.

    alike = defaultdict(list)
    for name, mark in sorted(book.submissions.items()):
        if mark.fingerprint:
            alike[mark.fingerprint].append(name)
    rows = []
    for name, mark in sorted(book.submissions.items()):
        copies = [other for other in alike[mark.fingerprint] if other != name]
        cells = _cells(name, mark, scale) | {
            "note": _note(mark, scale, copies, by_teacher=name in additions.points),
            "alias": book.alias(name),
            "points": points.get(name),
        }
        own = additions.cells.get(name, [""] * len(additions.headings))
        rows.append([*(_shown(cells[column]) for column in COLUMNS), *own])
    rows += [[first, *[""] * (len(COLUMNS) - 1), *own] for first, own in additions.strays]
    write_sheet(Sheet([], [*COLUMNS, *additions.headings], rows), out / MARKS)
    return points


def _note(mark: Mark, scale: Scale, copies: list[str], by_teacher: bool) -> str:
    """The row's note. `copies` have the same code, and the points may be given `by_teacher`."""
    notes = [mark.note, *mark.advice]
    if copies:
        notes.append(_copies(copies))
    if by_teacher:
        notes.append("The points are the teacher's.")
    if mark.learning_time is not None and (mark.status != "ok" or by_teacher):
        notes.append(f"The scale gives {scale.points(mark.learning_time):g}.")
    return " ".join(filter(None, notes))


def _cells(name: str, mark: Mark, scale: Scale) -> dict[str, object]:
    student = mark.origin.student
    interval = mark.interval if mark.status == "ok" else None
    return {
        "submission": name,
        "status": mark.status,
        "learning_time": mark.learning_time,
        "final_regret": mark.final_regret,
        "student": student.name or name,
        "id": student.id,
        "late": student.late,
        "file": mark.file,
        "points_low": scale.points(interval[1]) if interval else None,
        "points_high": scale.points(interval[0]) if interval else None,
    }


def _shown(cell: object) -> str:
    if isinstance(cell, float):
        return str(round(cell, 4))
    return "" if cell is None else str(as_text(cell))


def _copies(others: list[str]) -> str:
    more = f", and {len(others) - MOST_NAMED} more" if len(others) > MOST_NAMED else ""
    return f"Its code is identical to that of {', '.join(others[:MOST_NAMED])}{more}."
