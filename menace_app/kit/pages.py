"""The kit's pages: guide, shopping list, colour key, labels and index."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from reportlab.lib.colors import lightgrey
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import mm
from reportlab.platypus import ListFlowable, PageBreak, Paragraph, Spacer, Table

from menace_agents.tabular.bead_plots import NAMES
from menace_app.kit.contents import LESSON_GAMES, TRIALS, TURNS, Entry, Kit
from menace_app.kit.drawings import LABEL, colour_board, label

BODY = ParagraphStyle("body", fontName="Helvetica", fontSize=11, leading=15, spaceAfter=5)
TITLE = ParagraphStyle("title", fontName="Helvetica-Bold", fontSize=20, leading=26, spaceAfter=6)
HEADING = ParagraphStyle("heading", TITLE, fontSize=13, leading=17, spaceBefore=8, spaceAfter=3)
INDEX_COLUMNS, INDEX_ROW, PADDING = 7, 9, 12
SIDES = ("LEFT", "RIGHT", "TOP", "BOTTOM")
TIGHT = [(f"{side}PADDING", (0, 0), (-1, -1), 0) for side in SIDES]


def story(kit: Kit, width: float, height: float) -> list[Any]:
    labels = [label(box, kit.game.words(box.board)) for box in kit.boxes]
    return [
        *(*guide(kit), PageBreak(), *shopping(kit), *key(kit), PageBreak()),
        Table(_rows(labels, int((width - PADDING) // LABEL[0])), *LABEL, style=TIGHT),
        *index(kit, width - PADDING, height - PADDING),
    ]


def footer(canvas: Any, document: Any) -> None:
    canvas.setFont("Helvetica", 8)
    words = f"MENACE, page {document.page}. Print at 100%: a label measures 35 × 15 mm."
    canvas.drawCentredString(document.pagesize[0] / 2, 9 * mm, words)


def guide(kit: Kit) -> list[Any]:
    s, mark = kit.learner.settings, "X" if kit.seat == "first" else "O"
    example = next(
        e
        for e in kit.index[len(kit.index) // 8 :]
        if e.turn != "A" or kit.learner.view != "canonical"
    )

    def change(beads: float) -> str:
        if beads > 0 and s.reward == "remove":
            return f"put the bead back, and take away {beads:g} of every other colour"
        if beads >= 0:
            return f"put the bead back, and add {beads:g} more of its colour"
        return "take the bead away" + (f", and {-beads - 1:g} more of its colour" * (beads != -1))

    empty = (
        "refill it as a fresh box"
        if s.empty == "refill"
        else "MENACE resigns when it next opens it"
    )
    start = ", ".join(f"{n:g}" for n in kit.learner.start(np.arange(4)))
    fading = f"Whatever the result, multiply the change by {s.fade:g} for each box back."
    sections = {
        "Build it": [
            f"Cut out the {len(kit.boxes):,} labels, and glue each to the end of a matchbox.",
            "Put into each box the beads that its label lists.",
            "Stack the boxes in order. They run from MENACE's first move to its fourth.",
        ],
        "Make MENACE's move": [
            "Write down the squares that hold an X, then those that hold an O, and find that in "
            f"the index. <b>{_code(example)}</b> has X on {', '.join(example.crosses)} and O on "
            f"{', '.join(example.noughts)}; it gives box {example.box}, turn {example.turn}.",
            "Shake that box, and draw one bead without looking.",
            f"Find the bead's colour in the colour key for that turn. Put an {mark} on its square.",
            "Leave the box open, with the bead on top, until the game is over.",
            "If only one square is left, MENACE takes it, and needs no box.",
        ],
        "After the game, in every open box": [
            f"If MENACE won: {change(s.win)}.",
            f"If it was a draw: {change(s.draw)}.",
            f"If MENACE lost: {change(s.loss)}.",
            *[fading] * (s.fade < 1),
            f"If a box is now empty, {empty}. A fresh box holds {start} beads of each of its "
            "colours, for the first to the fourth move.",
        ],
    }
    parts = [
        Paragraph("MENACE: the operator's guide", TITLE),
        Paragraph(
            "In 1961 Donald Michie built a machine of matchboxes that learns tic-tac-toe. "
            f"This one moves {kit.seat}, as {mark}. "
            "Squares are numbered 0 to 8, row by row from the top left.",
            BODY,
        ),
    ]
    for heading, steps in sections.items():
        items = ListFlowable([Paragraph(step, BODY) for step in steps], bulletFontSize=11)
        parts += [Paragraph(heading, HEADING), items]
    plot = (
        f"After each game add {s.win:g} for a win, {s.draw:g} for a draw or {s.loss:g} for a loss "
        "to a running total, and plot it, as Michie did. The line bends upward as it learns."
    )
    return [*parts, Paragraph("Watch it learn", HEADING), Paragraph(plot, BODY)]


def shopping(kit: Kit) -> list[Any]:
    counts = {"In the boxes": kit.beads, "Spare": kit.spares, "To buy": kit.beads + kit.spares}
    rows = [["Beads", *NAMES, "all"]]
    rows += [[name, *(f"{n:,}" for n in (*beads, beads.sum()))] for name, beads in counts.items()]
    style = [
        ("ALIGN", (1, 0), (-1, -1), "RIGHT"),
        ("LINEBELOW", (0, 0), (-1, -1), 0.5, lightgrey),
        ("FONTNAME", (0, -1), (-1, -1), "Helvetica-Bold"),
    ]
    needs = (
        f"{len(kit.boxes):,} matchboxes with ends of at least 35 × 15 mm, glue, scissors, nine "
        "cups for spare beads, and beads of one size, so that fingers cannot tell them apart."
    )
    spares = f"The spares sufficed in {TRIALS} simulated lessons of {LESSON_GAMES} games each."
    return [
        *(Paragraph("Shopping list", TITLE), Paragraph(needs, BODY)),
        *(Table(rows, style=style, hAlign="LEFT"), Spacer(0, 3 * mm), Paragraph(spares, BODY)),
    ]


def key(kit: Kit) -> list[Any]:
    turns = zip(TURNS, kit.game.symmetries.actions, strict=True)
    boards = [colour_board(np.argsort(squares).tolist(), f"Turn {turn}") for turn, squares in turns]
    how = (
        "One box serves a position and all its turned and mirrored twins. The index says which "
        "turn your board is; the key for that turn shows the square that each colour stands for. "
        "The labels are drawn in turn A."
    )
    return [
        Spacer(0, 8 * mm),
        Paragraph("Colour key", TITLE),
        Paragraph(how, BODY),
        Table(_rows(boards, 4)),
    ]


def index(kit: Kit, width: float, height: float) -> list[Any]:
    heading = Paragraph(
        "Index: X's squares / O's squares, then <b>box and turn</b>. Fewer marks come first.", BODY
    )
    rows, parts = int((height - 3 * BODY.leading) // INDEX_ROW), []
    style = [*TIGHT, ("FONT", (0, 0), (-1, -1), "Helvetica", 7.5, INDEX_ROW)]
    for column in range(1, 2 * INDEX_COLUMNS, 2):
        style.append(("FONT", (column, 0), (column, -1), "Helvetica-Bold", 7.5, INDEX_ROW))
        style.append(("ALIGN", (column - 1, 0), (column - 1, -1), "RIGHT"))
        style.append(("LEFTPADDING", (column, 0), (column, -1), 4))
        style.append(("LINEAFTER", (column, 0), (column, -1), 0.5, lightgrey))
    for first in range(0, len(kit.index), rows * INDEX_COLUMNS):
        entries = kit.index[first : first + rows * INDEX_COLUMNS]
        lines = [
            [cell for e in entries[row::rows] for cell in (_code(e), f"{e.box} {e.turn}")]
            for row in range(min(rows, len(entries)))
        ]
        lines = [(line + [""] * 2 * INDEX_COLUMNS)[: 2 * INDEX_COLUMNS] for line in lines]
        widths = [share * width / INDEX_COLUMNS for share in (0.52, 0.48)] * INDEX_COLUMNS
        parts += [PageBreak(), heading, Table(lines, widths, INDEX_ROW, style=style)]
    return parts


def _code(entry: Entry) -> str:
    return f"{entry.crosses or '-'}/{entry.noughts or '-'}"


def _rows(items: Sequence[Any], across: int) -> list[list[Any]]:
    padded = [*items, *[""] * (-len(items) % across)]
    return [padded[first : first + across] for first in range(0, len(padded), across)]
