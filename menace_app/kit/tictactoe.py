"""Michie's tic-tac-toe machine: guide, shopping list, colour keys, labels and index."""

from typing import Any, NamedTuple

import numpy as np
from reportlab.lib.colors import lightgrey
from reportlab.lib.units import mm
from reportlab.platypus import Spacer, Table

from menace_app.kit import pages
from menace_app.kit.contents import MACHINES, Kit
from menace_app.kit.drawings import END_LABEL, board, colour_key, end_label
from menace_app.kit.pages import TIGHT, paragraph, steps, title
from menace_app.kit.sheets import playing_board, score_sheet

KEYS = "ABCDEFGH"
"""A colour key for each way in which a label can be turned or mirrored to match the board."""
MARKS = {"first": "X", "second": "O"}
INDEX_COLUMNS, INDEX_ROW = 7, 9


class IndexEntry(NamedTuple):
    crosses: str
    noughts: str
    """The squares of each kind of mark, as digits in order."""
    box: int
    key: str

    @property
    def code(self) -> str:
        return f"{self.crosses or '-'}/{self.noughts or '-'}"


def sections(kit: Kit, width: float, height: float) -> list[list[Any]]:
    labels, entries = [*map(end_label, kit.boxes)], index(kit)
    return [
        pages.one_page(guide(kit, entries, width), width, height),
        [*shopping(kit), Spacer(0, 8 * mm), *colour_keys(kit)],
        playing_board("XXXXXOOOO", numbered=True, near="Sit here, with square 0 at the top left."),
        score_sheet(kit, {"random": "Upper band", "careful": "Lower band"}, width, height),
        [pages.grid(labels, int(width // END_LABEL[0]), *END_LABEL, style=TIGHT)],
        *index_pages(entries, width, height),
    ]


def index(kit: Kit) -> list[IndexEntry]:
    """Every position that needs a box, in the order in which a person would look for it."""
    symmetries, entries = kit.game.symmetries.actions.tolist(), []
    for position, box, squares in kit.situations:
        marks = np.array(kit.game.words(position))
        crosses, noughts = ("".join(map(str, np.flatnonzero(marks == mark))) for mark in "XO")
        key = KEYS[symmetries.index(squares.tolist())]
        entries.append(IndexEntry(crosses, noughts, box.number, key))
    return sorted(entries, key=lambda entry: (len(entry.crosses), entry))


def guide(kit: Kit, entries: list[IndexEntry], width: float) -> list[Any]:
    build = [
        f"Cut out the {len(kit.boxes):,} labels, and glue each to the end of a matchbox. "
        "Stack the boxes in order.",
        "Put into each box the beads that its label lists. On a label, diamonds stand for beads.",
    ]
    moving = [
        "Write the board's code: the squares that hold an X, <b>smallest number first</b>, then a "
        "stroke, then those that hold an O, smallest first. Write a dash for none: the empty "
        "board is <b>-/-</b>.",
        "Find the code in the index. It gives the number of a box, and the letter of a colour key. "
        "The box's label may show your board turned or mirrored: the key puts that right.",
        "Shake the box, and take one bead without looking. Leave the bead on top of its box.",
        f"Find the bead's colour in that key, and put an {MARKS[kit.seat]} on its square.",
        *pages.exceptions(kit),
    ]
    return [
        title("MENACE: the operator's guide"),
        paragraph(
            "In 1961 Donald Michie built a machine of matchboxes that learns tic-tac-toe. "
            f"This one moves {kit.seat}, as {MARKS[kit.seat]}. Three in a line win. "
            "Squares are numbered 0 to 8, row by row from the top left."
        ),
        *steps("Build the machine", build),
        *steps("Make the machine's move", moving),
        example(kit, entries, width),
        *pages.after_the_game(kit, can_draw=True),
        *pages.forecast(kit, "With so many boxes, it needs more than one lesson."),
    ]


def example(kit: Kit, entries: list[IndexEntry], width: float) -> Any:
    """One move, on a board with digits to sort and, if there is one, a key other than the first."""
    candidates = [entry for entry in entries if len(entry.crosses) == 2]
    entry = next((e for e in candidates[len(candidates) // 3 :] if e.key != "A"), candidates[0])
    box, squares = kit.boxes[entry.box - 1], kit.game.symmetries.actions[KEYS.index(entry.key)]
    colour = max(np.flatnonzero(box.colours).tolist(), key=lambda each: squares[each] != each)
    side = 11 * mm
    taken = dict.fromkeys(entry.crosses, "X") | dict.fromkeys(entry.noughts, "O")
    marks = [taken.get(digit, "") for digit in "012345678"]
    name, square, mark = box.colour(colour).name, squares[colour], MARKS[kit.seat]
    panels = [
        (
            board(marks, side, numbered=True),
            f"<b>An example.</b> X is on {' and '.join(entry.crosses)}, and O on "
            f"{' and '.join(entry.noughts)}. The code is <b>{entry.code}</b>.",
        ),
        (
            end_label(box),
            f"The index says <b>{entry.box} {entry.key}</b>: box {entry.box}, key {entry.key}. "
            f"Say that the bead you draw is {name}.",
        ),
        (_key(kit, entry.key, side), f"In key {entry.key}, {name} is on square {square}."),
        (
            board([*marks[:square], mark, *marks[square + 1 :]], side, numbered=True),
            f"So the machine puts its {mark} on square {square}.",
        ),
    ]
    return pages.strip(panels, [width / 4] * 4)


def shopping(kit: Kit) -> list[Any]:
    inside, spare = np.array([*kit.beads.values()]), np.array([*kit.spares.values()])
    counts = {"In the boxes": inside, "Spare": spare, "To buy": inside + spare}
    rows = [["Beads", *kit.beads, "all"]]
    rows += [[name, *(f"{n:,}" for n in (*beads, beads.sum()))] for name, beads in counts.items()]
    needs = (
        f"{len(kit.boxes):,} matchboxes with ends of at least 35 × 15 mm, glue, scissors, nine "
        "cups for spare beads, and beads of one size, so that fingers cannot tell them apart."
    )
    spares = (
        f"The spares sufficed for {MACHINES} simulated machines, each after {kit.games} games "
        "against random play."
    )
    return [title("Shopping list"), paragraph(needs), pages.figures(rows, -1), paragraph(spares)]


def colour_keys(kit: Kit) -> list[Any]:
    how = (
        "One box serves a board and all its turned and mirrored twins, so a colour does not "
        "always mean the same square. The index names the key for your board, and the key shows "
        "the square that each colour stands for. Never turn the board or the key."
    )
    keys = [_key(kit, letter, 13 * mm) for letter in KEYS]
    return [title("Colour keys"), paragraph(how), pages.grid(keys, 4)]


def index_pages(entries: list[IndexEntry], width: float, height: float) -> list[list[Any]]:
    how = "Index: X's squares / O's squares, then <b>box and key</b>. Fewer marks come first."
    rows, parts = int((height - 3 * pages.BODY.leading) // INDEX_ROW), []
    style = [*TIGHT, ("FONT", *pages.ALL, "Helvetica", 7.5, INDEX_ROW)]
    for column in range(1, 2 * INDEX_COLUMNS, 2):
        style.append(("FONT", (column, 0), (column, -1), "Helvetica-Bold", 7.5, INDEX_ROW))
        style.append(("ALIGN", (column - 1, 0), (column - 1, -1), "RIGHT"))
        style.append(("LEFTPADDING", (column, 0), (column, -1), 4))
        style.append(("LINEAFTER", (column, 0), (column, -1), 0.5, lightgrey))
    for first in range(0, len(entries), rows * INDEX_COLUMNS):
        page = entries[first : first + rows * INDEX_COLUMNS]
        lines = [
            [cell for e in page[row::rows] for cell in (e.code, f"{e.box} {e.key}")]
            for row in range(min(rows, len(page)))
        ]
        lines = [(line + [""] * 2 * INDEX_COLUMNS)[: 2 * INDEX_COLUMNS] for line in lines]
        widths = [share * width / INDEX_COLUMNS for share in (0.52, 0.48)] * INDEX_COLUMNS
        parts.append([paragraph(how), Table(lines, widths, INDEX_ROW, style=style)])
    return parts


def _key(kit: Kit, letter: str, side: float) -> Any:
    squares = kit.game.symmetries.actions[KEYS.index(letter)]
    return colour_key(np.argsort(squares).tolist(), f"Key {letter}", side)


EDITION = pages.Edition("menace", "first", 200, END_LABEL, sections)
