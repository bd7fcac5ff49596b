"""Beads as people see them: Michie's colours, and pictures of boxes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from menace_gym import get_game
from menace_gym.arrays import Axes, Figure, Ints
from menace_gym.pictures import gallery

COLOURS = {
    **{"white": "#ffffff", "lilac": "#c9a7e8", "silver": "#b9bfc7"},
    **{"black": "#23262b", "gold": "#e8c62a", "green": "#2e9e57"},
    **{"amber": "#f08c1a", "red": "#d42a2a", "pink": "#f7a8c4"},
}
"""Michie's colour for each square, row by row."""

NAMES = tuple(COLOURS)

DARK = ("black", "green", "red")


def bead_count(beads: float) -> str:
    """Beads are whole, unless credit fades or a reward is a fraction."""
    return f"{beads:,.0f}" if beads == round(beads) or beads >= 100 else f"{beads:.1f}"


def draw_boxes(chosen: Sequence[Any], title: str = "", columns: int = 6) -> Figure:
    """Each box's board, with its beads on the squares that they stand for."""
    boards, captions = np.array([box.board for box in chosen]), [f"box {b.number}" for b in chosen]
    figure = gallery(get_game("tictactoe"), boards, captions=captions, title=title, columns=columns)
    for axes, box in zip(figure.axes, chosen, strict=True):
        draw_beads(axes, box, np.arange(len(COLOURS)))
    return figure


def draw_beads(axes: Axes, box: Any, squares: Ints) -> None:
    """On a board, a bead of each colour with its count. `squares` says where each colour goes."""
    from matplotlib.patches import Circle

    points = axes.get_window_extent().width / axes.figure.dpi * 72 / 3  # The side of a square.
    for colour in np.flatnonzero(box.colours):
        (row, column), (name, paint) = divmod(squares[colour], 3), list(COLOURS.items())[colour]
        count, ink = bead_count(box.beads[colour]), "white" if name in DARK else "black"
        axes.add_patch(Circle((column, row), 0.4, facecolor=paint, edgecolor="0.5", lw=0.5))
        size = points * min(0.4, 1.15 / len(count))
        axes.text(column, row + 0.03, count, size=size, color=ink, ha="center", va="center")
