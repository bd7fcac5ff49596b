"""The two sheets that are used in play: the board with its pieces, and the score sheet."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from reportlab.graphics.shapes import Drawing, Group, Line, Polygon, Rect
from reportlab.lib.colors import Color, black, gray, white
from reportlab.lib.units import mm

from menace_app.kit.contents import Kit
from menace_app.kit.drawings import PAWNS, board, centred, piece, placed, text
from menace_app.kit.pages import PLAYERS, heading, paragraph, title
from menace_gym.arrays import Ints

SQUARE, MARGIN = 50 * mm, 13 * mm
COLUMNS = 40
"""Of the score sheet. In a longer run, a column stands for several games."""
FAINT = Color(0.7, 0.7, 0.7)
SHADES = {"random": Color(0.99, 0.92, 0.8), "careful": Color(0.84, 0.89, 0.96)}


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
        scale = 1.7 if mark in PAWNS else 1
        cut_outs.add(piece(mark, (place + 0.5) * side, side / 2, side * scale))
    drawing.hAlign = cut_outs.hAlign = "CENTER"
    return [title("The board"), drawing, heading("Pieces to cut out"), cut_outs]


@dataclass(frozen=True)
class Grid:
    """Where the games and the scores lie on the sheet."""

    games: int
    lowest: int
    highest: int
    width: float
    height: float

    @property
    def block(self) -> int:
        """The games in a column, which is also the score from one line to the next."""
        return self.games // COLUMNS

    def at(self, game: float, score: float) -> tuple[float, float]:
        up = (score - self.lowest) / (self.highest - self.lowest)
        return MARGIN + self.width * game / self.games, MARGIN + self.height * up


def score_sheet(kit: Kit, bands: Mapping[str, str], width: float, height: float) -> list[Any]:
    """A grid for the machine's wins less its losses, over the range of the simulated machines.

    `bands` has the opponents whose results are shaded, each with the name of its band.
    """
    totals = {
        opponent: np.pad(forecast.rewards.cumsum(axis=1), ((0, 0), (1, 0)))
        for opponent, forecast in kit.forecasts.items()
    }
    block = kit.games // COLUMNS
    bold = 5 * block
    lowest = min(int(min(each.min() for each in totals.values())) // bold * bold, -3 * bold)
    highest = max(int(max(each.max() for each in totals.values())) // bold * bold + bold, 3 * bold)
    drawing = Drawing(width, height - 42 * mm)
    tally_height = block * 4.5 * mm + 3 * mm if block > 1 else 0
    grid = Grid(
        games=kit.games,
        lowest=max(lowest, -kit.games),
        highest=min(highest, kit.games),
        width=width - MARGIN - 3 * mm,
        height=drawing.height - MARGIN - 2 * mm - tally_height,
    )
    for opponent in bands:
        drawing.add(_band(grid, totals[opponent], SHADES[opponent]))
    _add_lines(drawing, grid)
    _add_legend(drawing, grid, bands)

    draws = " After a draw, stay level." if kit.game.name == "tictactoe" else ""
    how = (
        "Put your pencil on 0 at the left. After each game, draw one step to the right: "
        f"<b>one up if the machine won, and one down if you won.</b>{draws}"
    )
    if block > 1:
        _add_tally(drawing, grid)
        how = (
            "After each game, fill in a small square, down each column in turn: <b>+ if the "
            "machine won, – if you won, and 0 for a draw.</b> When a column is full, work out its "
            "wins minus its losses so far, and mark that on the line to the column's right."
        )
    meaning = (
        "A line that bends upward shows that it is learning. About 8 in 10 simulated machines "
        "were inside a shaded band at any one game."
    )
    return [title("Score sheet"), paragraph(f"{how} {meaning}"), drawing]


def _band(grid: Grid, totals: Ints, colour: Any) -> Any:
    low, high = (list(enumerate(edge)) for edge in np.percentile(totals, [10, 90], axis=0))
    outline = [number for point in low + high[::-1] for number in grid.at(*point)]
    return Polygon(outline, fillColor=colour, fillOpacity=0.75, strokeColor=gray, strokeWidth=0.3)


def _add_lines(drawing: Any, grid: Grid) -> None:
    def stroke(line: int) -> dict[str, Any]:
        if line % 5:
            return {"strokeWidth": 0.3, "strokeColor": FAINT}
        return {"strokeWidth": 0.5 if line else 1.2, "strokeColor": black}

    for column, game in enumerate(range(0, grid.games + 1, grid.block)):
        bottom, top = grid.at(game, grid.lowest), grid.at(game, grid.highest)
        drawing.add(Line(*bottom, *top, **stroke(column)))
        if grid.block == 1 or column % 5 == 0:
            size = 7 if grid.block == 1 else 9
            drawing.add(centred(bottom[0], MARGIN - 3 * mm, str(game), size, bold=column % 5 == 0))
    for score in range(grid.lowest, grid.highest + 1, grid.block):
        left, right, row = grid.at(0, score), grid.at(grid.games, score), score // grid.block
        drawing.add(Line(*left, *right, **stroke(row)))
        if row % 5 == 0:
            drawing.add(text(MARGIN - 4, left[1] - 3, str(score), 9, textAnchor="end"))
    drawing.add(centred(MARGIN + grid.width / 2, 3 * mm, "Games played", 10))
    upright = Group(centred(0, 0, "The machine's wins minus its losses", 10))
    upright.translate(2 * mm, MARGIN + grid.height / 2)
    upright.rotate(90)
    drawing.add(upright)


def _add_legend(drawing: Any, grid: Grid, bands: Mapping[str, str]) -> None:
    left, top = grid.at(grid.block, grid.highest - grid.block)
    tall = (3 + 5 * len(bands)) * mm
    drawing.add(Rect(left, top - tall, 110 * mm, tall, fillColor=white, strokeWidth=0.3))
    for row, (opponent, name) in enumerate(bands.items()):
        y = top - (5.5 + 5 * row) * mm
        paints = {"fillColor": SHADES[opponent], "strokeWidth": 0.3}
        drawing.add(Rect(left + 2 * mm, y - 1, 6 * mm, 3 * mm, **paints))
        drawing.add(text(left + 10 * mm, y, f"{name}: against {PLAYERS[opponent]}", 9))


def _add_tally(drawing: Any, grid: Grid) -> None:
    """A square for each game, above its column."""
    for game in range(grid.games):
        column, row = divmod(game, grid.block)
        x, _ = grid.at(column * grid.block, 0)
        y = drawing.height - 2 * mm - (row + 1) * 4.5 * mm
        drawing.add(Rect(x, y, grid.width / COLUMNS, 4.5 * mm, fillColor=None, strokeWidth=0.3))
