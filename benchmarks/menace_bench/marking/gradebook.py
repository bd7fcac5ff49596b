"""Filling the points into a copy of the CSV that a platform's gradebook exports.

Canvas's export has the columns `Student` and `ID`, one such as `Homework 3 (4711)` for each
assignment, and a row of `Points Possible`. Moodle's grading worksheet has `Identifier`, such as
`Participant 88101`, with `Full name`, `Grade` and `Maximum Grade`. Any other has only names.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from menace_bench.marking.markbook import Markbook
from menace_bench.marking.platforms import Student
from menace_bench.marking.spreadsheets import Sheet, number_in, read_sheet, write_sheet
from menace_gym import InputError

NAMES = ["Student", "Full name", "Name", "LastName", "Last name", "Surname"]
NAMES += ["FirstName", "First name"]
LOGINS = ("SIS Login ID", "SIS User ID", "ID", "ID number", "Username", "Email address", "Email")
ASSIGNMENT = re.compile(r".+ \(\d+\)|Assignment: .+|Grade|Points", re.IGNORECASE)
SUFFIX = re.compile(r"^assignment: | \((\d+|real)\)$")
EMPTY = ("", "-")


@dataclass
class Filling:
    """What came of it, for the teacher to read."""

    column: str
    filled: int = 0
    out_of: float | None = None
    """The column's maximum, if the sheet gives one. Our points are scaled to it."""
    unmatched: list[str] = field(default_factory=list)
    """Submissions that have no one row."""
    without_work: list[str] = field(default_factory=list)
    without_points: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    """Students who have another grade there already."""


class Gradebook:
    def __init__(self, path: Path, column: str | None) -> None:
        self.path = path
        self.sheet = sheet = read_sheet(path, (*NAMES, "Identifier"))
        self.column = _column_for_points(sheet, column, path)
        self._points_possible = next(filter(_is_points_possible, sheet.rows), None)

    def fill(self, book: Markbook, points: Mapping[str, float], most: float, to: Path) -> Filling:
        """Write the copy. `most` is the top of the scale. No grade that is there is replaced."""
        sheet, filling = self.sheet, Filling(self.sheet.headings[self.column])
        rows = [list(row) for row in sheet.rows]
        students = [row for row in rows if not _is_points_possible(row) and self._name(row)]
        places = {
            name: self._places_of(mark.origin.student, name, students)
            for name, mark in sorted(book.submissions.items())
        }
        claims = Counter(place for found in places.values() for place in found)
        filling.without_work = [self._name(r) for at, r in enumerate(students) if not claims[at]]
        for name, found in places.items():
            if len(found) != 1 or claims[found[0]] > 1:
                filling.unmatched.append(name)
            elif name not in points:
                filling.without_points.append(f"{name} ({book.submissions[name].status})")
            else:
                self._enter(students[found[0]], points[name], most, filling)
        write_sheet(sheet._replace(rows=rows), to)
        return filling

    def _enter(self, row: list[str], points: float, most: float, filling: Filling) -> None:
        maximum = self._cell(row, "Maximum Grade")
        if self._points_possible:
            maximum = self._points_possible[self.column]
        filling.out_of = number_in(maximum)
        if filling.out_of:
            points = round(points * filling.out_of / most, 2)
        there = row[self.column].strip()
        if there in EMPTY:
            decimal_mark = "," if "," in maximum else "."
            row[self.column] = f"{points:g}".replace(".", decimal_mark)
            filling.filled += 1
        elif number_in(there) != points:
            filling.kept.append(f"{self._name(row)} ({there}, and not {points:g})")

    def _places_of(self, student: Student, submission: str, rows: list[list[str]]) -> list[int]:
        """Which of the rows may be this student's."""
        return [at for at, row in enumerate(rows) if self._matches(student, submission, row)]

    def _matches(self, student: Student, submission: str, row: list[str]) -> bool:
        """A platform's own id decides where the sheet has it, and otherwise a name or a login."""
        name = self._name(row)
        if student.platform == "canvas" and self.sheet.column("ID") is not None:
            return self._cell(row, "ID").removesuffix(".0") == student.id
        if student.platform == "moodle" and self.sheet.column("Identifier") is not None:
            # The folder of a group's work has the group's number, which may be some student's too.
            same_id = re.findall(r"\d+", self._cell(row, "Identifier")) == [student.id]
            full_name = self._cell(row, "Full name")
            return same_id and set(_words(full_name)) <= set(_words(student.name))
        words = _words(student.name or Path(submission).stem)
        logins = [_words(self._cell(row, login).partition("@")[0]) for login in LOGINS]
        same_name = sorted(words) == sorted(_words(name)) or words == ["".join(_words(name))]
        return bool(words) and (same_name or words in logins)

    def _name(self, row: list[str]) -> str:
        parts = filter(None, (self._cell(row, heading) for heading in NAMES))
        return " ".join(parts) or self._cell(row, "Identifier")

    def _cell(self, row: list[str], heading: str) -> str:
        place = self.sheet.column(heading)
        return "" if place is None else row[place].strip()


def _is_points_possible(row: list[str]) -> bool:
    return any(cell.strip().casefold() == "points possible" for cell in row)


def _words(name: str) -> list[str]:
    """
    >>> _words("O'Müller, Zoë")
    ['omuller', 'zoe']
    """
    letters = unicodedata.normalize("NFKD", name.casefold())
    plain = "".join(
        each for each in letters if not unicodedata.combining(each) and each not in "'’"
    )
    return re.findall(r"[^\W_]+", plain)


def _column_for_points(sheet: Sheet, wanted: str | None, path: Path) -> int:
    headings = [heading.strip() for heading in sheet.headings]
    assignments = [place for place, each in enumerate(headings) if ASSIGNMENT.fullmatch(each)]
    found = assignments
    if wanted:
        found = [
            place
            for place, heading in enumerate(map(str.casefold, headings))
            if wanted.strip().casefold() in (heading, SUFFIX.sub("", heading))
        ]
    if len(found) != 1:
        choices = "; ".join(headings[place] for place in assignments or range(len(headings)))
        problem = f"has no one column called {wanted!r}" if wanted else "needs --column"
        raise InputError(f"{path} {problem}. Name the column for the points, from: {choices}")
    return found[0]
