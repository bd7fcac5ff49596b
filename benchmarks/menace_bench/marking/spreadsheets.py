"""CSV files that go back and forth between us, a platform and a teacher's spreadsheet."""

import csv
from io import StringIO
from pathlib import Path
from typing import NamedTuple

from menace_gym import InputError
from menace_gym.inputs.files import read_bytes, replacing

DELIMITERS = ",;\t"
MAX_BYTES = 50 * 2**20


class Sheet(NamedTuple):
    above: list[list[str]]
    """Any rows before the headings."""
    headings: list[str]
    rows: list[list[str]]
    """None is shorter than the headings."""
    delimiter: str = ","

    def column(self, name: str) -> int | None:
        """The place of a heading, in any letter case."""
        headings = [heading.strip().casefold() for heading in self.headings]
        return headings.index(name.casefold()) if name.casefold() in headings else None


def read_sheet(path: Path, known: tuple[str, ...]) -> Sheet:
    """The headings are in the first row that has one of the `known` ones."""
    try:
        text = read_bytes(path, MAX_BYTES).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not in UTF-8. In Excel, save it as CSV UTF-8.") from None
    for delimiter in DELIMITERS:
        try:
            rows = list(csv.reader(StringIO(text, newline=""), delimiter=delimiter, strict=True))
        except csv.Error:
            continue
        for place, headings in enumerate(rows):
            below = [row + [""] * (len(headings) - len(row)) for row in rows[place + 1 :] if row]
            sheet = Sheet(rows[:place], headings, below, delimiter)
            if any(sheet.column(name) is not None for name in known):
                return sheet
    raise InputError(f"{path} is no CSV file with a column called {' or '.join(known)}.")


def write_sheet(sheet: Sheet, path: Path) -> None:
    """It begins with a byte order mark, without which Excel garbles accents."""
    with (
        replacing(path, or_beside=True) as draft,
        draft.open("w", encoding="utf-8-sig", newline="") as file,
    ):
        writer = csv.writer(file, delimiter=sheet.delimiter)
        writer.writerows([*sheet.above, sheet.headings, *sheet.rows])


def number_in(cell: str) -> float | None:
    """Points, with a decimal point or a decimal comma.

    >>> number_in(" 12,5"), number_in("EX")
    (12.5, None)
    """
    digits = cell.strip().replace(",", ".")
    return float(digits) if digits.replace(".", "", 1).isdecimal() else None
