"""The kit's pictures: a box's label, and a board of colours."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from reportlab.graphics.shapes import Circle, Drawing, Line, Rect, String
from reportlab.lib.colors import HexColor, black, gray, white
from reportlab.lib.units import mm
from reportlab.pdfbase.pdfmetrics import stringWidth

from menace_agents.tabular.bead_plots import COLOURS, DARK, NAMES
from menace_agents.tabular.matchboxes import Box

LABEL = 35 * mm, 15 * mm
PAINTS = [HexColor(code) for code in COLOURS.values()]


def label(box: Box, marks: Sequence[str]) -> Any:
    """The board at the left, and the box's number and beads at the right."""
    width, height = LABEL
    drawing, side, edge = Drawing(*LABEL), 4.3 * mm, 1.05 * mm
    drawing.add(Rect(0, 0, *LABEL, fillColor=None, strokeColor=gray, strokeWidth=0.25))
    for line in (edge + side, edge + 2 * side):
        drawing.add(Line(line, edge, line, height - edge, strokeWidth=0.4))
        drawing.add(Line(edge, line, height - edge, line, strokeWidth=0.4))
    for square, mark in enumerate(marks):
        x, y = edge + (square % 3 + 0.5) * side, edge + (2.5 - square // 3) * side
        if mark:
            drawing.add(text(x, y - 3.6, mark, 10, bold=True, textAnchor="middle"))
        elif box.colours[square]:
            drawing.add(Circle(x, y, 0.8 * mm, fillColor=PAINTS[square], strokeWidth=0.25))
    drawing.add(text(height, height - 3.6 * mm, f"Box {box.number}", 8, bold=True))
    colours = np.flatnonzero(box.colours)
    rows = 4 if len(colours) <= 8 else 5
    for place, colour in enumerate(colours):
        words, room = f"{box.beads[colour]:.0f} {NAMES[colour]}", (width - height) / 2
        size = min(5.5, (room - 2) / stringWidth(words, "Helvetica", 1))
        y = height - 3.7 * mm - (place % rows + 1) * 9.9 * mm / rows
        drawing.add(text(height + place // rows * room, y, words, size))
    return drawing


def colour_board(colours: Sequence[int], title: str, side: float = 13 * mm) -> Any:
    """A board with each square's number, and the colour of bead that stands for it."""
    drawing = Drawing(3 * side, 3 * side + 6 * mm)
    drawing.add(text(0, 3 * side + 2 * mm, title, 10, bold=True))
    for square, colour in enumerate(colours):
        x, y = square % 3 * side, (2 - square // 3) * side
        ink = white if NAMES[colour] in DARK else black
        drawing.add(Rect(x, y, side, side, fillColor=PAINTS[colour], strokeWidth=0.5))
        drawing.add(text(x + 2, y + side - 8, str(square), 7, fillColor=ink))
        drawing.add(
            text(
                x + side / 2, y + side / 2 - 4, NAMES[colour], 9, fillColor=ink, textAnchor="middle"
            )
        )
    return drawing


def text(x: float, y: float, words: str, size: float, bold: bool = False, **style: Any) -> Any:
    return String(
        x, y, words, fontName="Helvetica-Bold" if bold else "Helvetica", fontSize=size, **style
    )
