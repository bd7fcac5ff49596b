"""Beads as people see them: their colours, and pictures of boxes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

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

ARROW_COLOURS = {"red": "#d42a2a", "yellow": "#ffe14d", "blue": "#1c3f9e", "green": "#2e9e57"}
"""For a box's first move, its second, and so on, where pieces move."""

DARK = ("black", "green", "red", "blue")


class Colour(NamedTuple):
    name: str
    paint: str

    @property
    def ink(self) -> str:
        """The colour in which to write on it."""
        return "white" if self.name in DARK else "black"


def bead_count(beads: float) -> str:
    """Beads are whole, unless credit fades or a reward is a fraction."""
    return f"{beads:,.0f}" if beads == round(beads) or beads >= 100 else f"{beads:.1f}"


def draw_boxes(chosen: Sequence[Any], title: str = "", columns: int = 6) -> Figure:
    """Each box's board as the machine sees it, with its beads on the moves that they stand for."""
    game = chosen[0].game if len(chosen) else get_game("tictactoe")
    boards, captions = np.array([box.board for box in chosen]), [f"box {b.number}" for b in chosen]
    figure = gallery(game, boards, captions=captions, title=title, columns=columns)
    for axes, box in zip(figure.axes, chosen, strict=True):
        draw_beads(axes, box, np.arange(game.n_actions))
    return figure


def draw_beads(axes: Axes, box: Any, actions: Ints) -> None:
    """On a board, a bead of each colour with its count: on its square, or on its move's arrow.

    `actions` says which action each of the box's colours stands for on this board.
    """
    from matplotlib.patches import Circle

    across = box.game.shape[1]
    points = axes.get_window_extent().width / axes.figure.dpi * 72 / across  # The side of a square.
    for action in np.flatnonzero(box.colours):
        colour, count = box.colour(action), bead_count(box.beads[action])
        origin, target = box.game.action_squares(box.board, actions[action])
        end = np.array([target % across, target // across])
        (x, y), radius = end, 0.4
        if origin is not None:
            start = np.array([origin % across, origin // across])
            # Short of halfway, so that the beads of two arrows that cross stay apart.
            (x, y), radius = start + 0.33 * (end - start), 0.16
            shape = {"width": 0.07, "head_width": 0.24, "head_length": 0.22}
            paints = {"fc": colour.paint, "ec": "0.3", "lw": 0.5, "zorder": 3}
            dx, dy = 0.55 * (end - start)
            axes.arrow(x, y, dx, dy, length_includes_head=True, **shape, **paints)
        axes.add_patch(Circle((x, y), radius, fc=colour.paint, ec="0.5", lw=0.5, zorder=4))
        size = points * min(radius * 1.4, 0.4, 2.9 * radius / len(count))
        style = {"size": size, "color": colour.ink, "ha": "center", "va": "center", "zorder": 5}
        axes.text(x, y + 0.075 * radius, count, **style)
