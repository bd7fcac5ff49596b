"""The two sheets that are used in play: the board with its pieces, and the score sheet."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from reportlab.graphics.shapes import Drawing, Line, Polygon, Rect
from reportlab.lib.colors import Color, black, gray
from reportlab.lib.units import mm

from menace_app.kit.contents import Kit
from menace_app.kit.drawings import board, centred, piece, placed, text
from menace_app.kit.pages import heading, paragraph, title

SQUARE, SHEET_GAMES = 50 * mm, 40
SHADE, FAINT = Color(0.87, 0.91, 0.96), Color(0.7, 0.7, 0.7)


def playing_board(
    pieces: Sequence[str], numbered: bool = False, far: str = "", near: str = ""
) -> list[Any]:
    """`far` and `near` are written along the board's two sides."""
    drawing, margin = Drawing(3 * SQUARE, 3 * SQUARE + 24 * mm), 12 * mm
    drawing.add(placed(board([""] * 9, SQUARE, numbered=numbered), 0, margin))
    drawing.add(centred(1.5 * SQUARE, 3 * SQUARE + 1.5 * margin, far, 13, bold=True))
    drawing.add(centred(1.5 * SQUARE, 0.5 * margin, near, 13, bold=True))
    side = min(28 * mm, 175 * mm / len(pieces))
    cut_outs = Drawing(side * len(pieces), side)
    for place, mark in enumerate(pieces):
        dashed = {"fillColor": None, "strokeColor": gray, "strokeDashArray": [3, 2]}
        cut_outs.add(Rect(place * side, 0, side, side, strokeWidth=0.5, **dashed))
        cut_outs.add(piece(mark, (place + 0.5) * side, side / 2, side * (1 if numbered else 1.7)))
    drawing.hAlign = cut_outs.hAlign = "CENTER"
    return [title("The board"), drawing, heading("Pieces to cut out"), cut_outs]


def score_sheet(kit: Kit, width: float, height: float) -> list[Any]:
    """A grid for the machine's wins less its losses, over the range of the simulated machines."""
    rewards = kit.forecasts["careful"].rewards[:, :SHEET_GAMES]
    totals = np.pad(rewards.cumsum(axis=1), ((0, 0), (1, 0)))
    worst = min(f.rewards[:, :SHEET_GAMES].cumsum(axis=1).min() for f in kit.forecasts.values())
    lowest = max(min(int(worst) // 5 * 5, -15), -SHEET_GAMES)
    drawing, margin = Drawing(width, height - 42 * mm), 13 * mm
    across = (width - margin - 2 * mm) / SHEET_GAMES
    up = (drawing.height - margin - 2 * mm) / (SHEET_GAMES - lowest)

    def at(game: float, score: float) -> tuple[float, float]:
        return margin + game * across, margin + (score - lowest) * up

    def stroke(number: int) -> dict[str, Any]:
        weight = 1.2 if number == 0 else 0.3 if number % 5 else 0.5
        return {"strokeWidth": weight, "strokeColor": FAINT if number % 5 else black}

    low, high = ([*enumerate(edge)] for edge in np.percentile(totals, [10, 90], axis=0))
    band = [number for point in low + high[::-1] for number in at(*point)]
    drawing.add(Polygon(band, fillColor=SHADE, strokeColor=None))
    for game in range(SHEET_GAMES + 1):
        drawing.add(Line(*at(game, lowest), *at(game, SHEET_GAMES), **stroke(game)))
        drawing.add(centred(at(game, 0)[0], margin - 3 * mm, str(game), 7, bold=game % 5 == 0))
    for score in range(lowest, SHEET_GAMES + 1):
        drawing.add(Line(*at(0, score), *at(SHEET_GAMES, score), **stroke(score)))
        if score % 5 == 0:
            drawing.add(text(margin - 4, at(0, score)[1] - 3, str(score), 9, textAnchor="end"))
    drawing.add(centred(at(SHEET_GAMES / 2, 0)[0], 3 * mm, "Games played", 10))
    upright = placed(Drawing(0, 0, centred(0, 0, "The machine's wins minus its losses", 10)), 0, 0)
    upright.translate(2 * mm, drawing.height / 2)
    upright.rotate(90)
    drawing.add(upright)
    draws = " After a draw, stay level." * (kit.game.name == "tictactoe")
    how = (
        "Put your pencil on 0 at the left. After each game, draw one step to the right: "
        f"<b>one up if the machine won, and one down if you won.</b>{draws} "
        "A line that bends upward shows that it is learning. Against a careful player, "
        "about 8 in 10 simulated machines were in the shaded band at any one game."
    )
    return [title("Score sheet"), paragraph(how), drawing]
