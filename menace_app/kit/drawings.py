"""The kit's pictures: boards with marks, pawns and arrows, and the two kinds of label."""

from collections.abc import Sequence
from math import atan2, degrees, hypot
from typing import Any, NamedTuple

import numpy as np
from reportlab.graphics.shapes import Circle, Drawing, Group, Polygon, Rect, String
from reportlab.lib.colors import HexColor, black, gray, toColor, white
from reportlab.lib.units import mm
from reportlab.pdfbase.pdfmetrics import stringWidth

from menace_agents.tabular.bead_plots import COLOURS, Colour
from menace_agents.tabular.matchboxes import Box

END_LABEL, LID_LABEL = (35 * mm, 15 * mm), (50 * mm, 35 * mm)
SQUARE_COLOURS = [Colour(*each) for each in COLOURS.items()]
BEAD_LIST_POINTS = 7.5
PAWNS = {"W": white, "B": black}


class Arrow(NamedTuple):
    origin: int
    target: int
    colour: Colour | None = None
    """None for a move that no bead chose."""


def board(
    marks: Sequence[str], side: float, arrows: Sequence[Arrow] = (), numbered: bool = False
) -> Any:
    """A 3 × 3 board whose squares measure `side`."""
    drawing = Drawing(3 * side, 3 * side)
    for square, mark in enumerate(marks):
        x, y = _centre(square, side)
        outline = {"fillColor": None, "strokeColor": gray, "strokeWidth": max(side / 90, 0.4)}
        drawing.add(Rect(x - side / 2, y - side / 2, side, side, **outline))
        if mark:
            drawing.add(piece(mark, x, y, side))
        if numbered:
            size = max(side / 6, 7)
            drawing.add(text(x - 0.45 * side, y + side / 2 - size, str(square), size))
    for arrow in arrows:
        drawing.add(_arrow(arrow, side))
    return drawing


def piece(mark: str, x: float, y: float, side: float) -> Any:
    """A pawn or a mark, to suit a square of that side."""
    if mark in PAWNS:
        return Circle(x, y, 0.24 * side, fillColor=PAWNS[mark], strokeWidth=side / 35)
    return centred(x, y, mark, 0.75 * side, bold=True)


def colour_key(colours: Sequence[int], title: str, side: float) -> Any:
    """A board with each square's number, and the colour of bead that stands for it."""
    drawing = Drawing(3 * side, 3 * side + 5 * mm)
    drawing.add(text(0, 3 * side + 1.5 * mm, title, 10, bold=True))
    for square, colour in enumerate(SQUARE_COLOURS[number] for number in colours):
        (x, y), ink = _centre(square, side), toColor(colour.ink)
        paints = {"fillColor": HexColor(colour.paint), "strokeWidth": 0.5}
        drawing.add(Rect(x - side / 2, y - side / 2, side, side, **paints))
        drawing.add(text(x - 0.45 * side, y + side / 2 - 7, str(square), 7, fillColor=ink))
        drawing.add(centred(x, y - 2, colour.name, side / 3.6, fillColor=ink))
    return drawing


def end_label(box: Box) -> Any:
    """For a matchbox's end: the board at the left, and the box's number and beads at the right."""
    (width, height), side, edge = END_LABEL, 4.3 * mm, 1.05 * mm
    picture, colours = board(box.game.words(box.board), side), np.flatnonzero(box.colours)
    for square in colours.tolist():  # Diamonds, because a round white bead looks like an O.
        (x, y), reach = _centre(square, side), 1.2 * mm
        corners = [x - reach, y, x, y + reach, x + reach, y, x, y - reach]
        picture.add(Polygon(corners, fillColor=HexColor(box.colour(square).paint), strokeWidth=0.3))
    drawing = _outline(END_LABEL)
    drawing.add(placed(picture, edge, edge))
    drawing.add(text(height - 1, height - 3.1 * mm, f"Box {box.number}", 8, bold=True))
    rows = 4 if len(colours) <= 8 else 5
    pitch, room = 10.6 * mm / rows, (width - height) / 2
    for place, words in enumerate(_contents(box)):
        column, row = divmod(place, rows)
        size = _fit(words, min(BEAD_LIST_POINTS, pitch), room - 1)
        x, y = height - 1 + column * room, height - 3.3 * mm - (row + 1) * pitch
        drawing.add(text(x, y, words, size))
    return drawing


def lid_label(box: Box, pictures: Sequence[tuple[list[str], list[Arrow]]]) -> Any:
    """For a matchbox's lid: each board that the box serves, with an arrow for each colour."""
    (width, height), side, gap = LID_LABEL, 7.7 * mm, 1.6 * mm
    drawing, step = _outline(LID_LABEL), 3 * side + gap
    left = (width - len(pictures) * step + gap) / 2
    for place, (marks, arrows) in enumerate(pictures):
        drawing.add(placed(board(marks, side, arrows), left + place * step, 5.6 * mm))
    top, beads = height - 4.5 * mm, ", ".join(_contents(box))
    drawing.add(text(1.5 * mm, top, f"Move {box.move}", 10, bold=True))
    drawing.add(text(width - 1.5 * mm, top, f"Box {box.number}", 8, textAnchor="end"))
    drawing.add(centred(width / 2, 2.9 * mm, beads, _fit(beads, 8, width - 3 * mm)))
    return drawing


def placed(drawing: Any, x: float, y: float) -> Any:
    return Group(*drawing.contents, transform=(1, 0, 0, 1, x, y))


def text(x: float, y: float, words: str, size: float, bold: bool = False, **style: Any) -> Any:
    font = "Helvetica-Bold" if bold else "Helvetica"
    return String(x, y, words, fontName=font, fontSize=size, **style)


def centred(x: float, y: float, words: str, size: float, **style: Any) -> Any:
    return text(x, y - 0.36 * size, words, size, textAnchor="middle", **style)


def _arrow(arrow: Arrow, side: float) -> Any:
    """It carries its colour's initial, for black-and-white printers and colour-blind readers."""
    (x, y), (to_x, to_y) = _centre(arrow.origin, side), _centre(arrow.target, side)
    paint, diagonal = HexColor(arrow.colour.paint) if arrow.colour else gray, x != to_x
    tip = hypot(to_x - x, to_y - y) - (0.22 if diagonal else -0.05) * side
    tail, neck, shaft, head = 0.25 * side, tip - 0.3 * side, 0.05 * side, 0.16 * side
    half = [(tail, shaft), (neck, shaft), (neck, head)]
    points = [*half, (tip, 0), *((along, -out) for along, out in reversed(half))]
    shape = Group(Polygon(np.ravel(points).tolist(), fillColor=paint, strokeWidth=0.4))
    shape.translate(x, y)
    shape.rotate(degrees(atan2(to_y - y, to_x - x)))
    if not arrow.colour:
        return shape
    share = 0.31 if diagonal else 0.5  # So that no two initials overlap, even where arrows cross.
    x, y, ink = x + share * (to_x - x), y + share * (to_y - y), toColor(arrow.colour.ink)
    initial = centred(x, y, arrow.colour.name[0].upper(), 0.3 * side, bold=True, fillColor=ink)
    return Group(shape, Circle(x, y, 0.185 * side, fillColor=paint, strokeWidth=0.4), initial)


def _centre(square: int, side: float) -> tuple[float, float]:
    return (square % 3 + 0.5) * side, (2.5 - square // 3) * side


def _outline(size: tuple[float, float]) -> Any:
    return Drawing(*size, Rect(0, 0, *size, fillColor=None, strokeColor=gray, strokeWidth=0.25))


def _contents(box: Box) -> list[str]:
    colours = np.flatnonzero(box.colours).tolist()
    return [f"{box.beads[each]:.0f} {box.colour(each).name}" for each in colours]


def _fit(words: str, size: float, room: float) -> float:
    return float(min(size, room / stringWidth(words, "Helvetica", 1)))
