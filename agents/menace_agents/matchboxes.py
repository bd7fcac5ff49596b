"""A tic-tac-toe MENACE as the real thing: numbered boxes that hold coloured beads."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from menace_agents.learner import Learner
from menace_agents.menace import Menace
from menace_gym import Game, InputError, get_game, views
from menace_gym.arrays import Bools, Floats, Ints, Position, Positions
from menace_gym.errors import one_of
from menace_gym.pictures import gallery, png
from menace_gym.players import SEATS

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

COLOURS = {
    **{"white": "#ffffff", "lilac": "#c9a7e8", "silver": "#b9bfc7"},
    **{"black": "#23262b", "gold": "#e8c62a", "green": "#2e9e57"},
    **{"amber": "#f08c1a", "red": "#d42a2a", "pink": "#f7a8c4"},
}
"""Michie's colour for each square, row by row."""
NAMES = tuple(COLOURS)
DARK = ("black", "green", "red")
PLACES = ("corner", "edge", "corner", "edge", "centre", "edge", "corner", "edge", "corner")


class Box(NamedTuple):
    number: int
    """Counted from 1, in the order of the moves."""
    move: int
    """Which of the machine's own moves it is for, from 1."""
    board: Position
    colours: Bools
    """The squares that have a colour in this box: one of each set of equivalent moves."""
    beads: Floats
    opened: int
    """How many times."""

    def _repr_png_(self) -> bytes:
        return png(draw_boxes([self]))


def has_boxes(learner: Learner) -> bool:
    return isinstance(learner.agent, Menace) and learner.game.n_actions == len(COLOURS)


def boxes(learner: Learner, seat: str | None = None) -> list[Box]:
    """The boxes for a seat, by default the one that it trained in. A forced move needs none.

    >>> from menace_agents import make
    >>> len(boxes(make("menace"))), len(boxes(make("menace"), "second"))
    (304, 289)
    """
    if not has_boxes(learner):
        raise InputError(f"Only a tic-tac-toe menace has matchboxes, and this is {learner!r}.")
    game, table = learner.game, learner.agent.table
    boards, masks = _labels(game, learner.view, one_of("seat", seat or learner.seat, SEATS))
    rows = table.find(boards)
    opened = np.where(rows >= 0, table.rows.visits[rows], 0).tolist()
    moves = (game.turns(boards) // 2 + 1).tolist()
    contents = zip(
        moves, boards.copy(), masks.copy(), table.values(boards, masks), opened, strict=True
    )
    return [Box(number, *content) for number, content in enumerate(contents, start=1)]


def choices(game: Game, seat: str) -> tuple[Positions, Bools]:
    """Every real position in which a seat has more than one move, with its mask."""
    tree = game.tree
    own = np.isin(tree.seats, SEATS[seat]) & (tree.masks.sum(axis=1) > 1)
    return tree.positions[own], tree.masks[own]


@cache
def _labels(game: Game, view: str, seat: str) -> tuple[Positions, Bools]:
    shown = views.show(game, view, *choices(game, seat))
    boards, first = np.unique(shown.positions, axis=0, return_index=True)
    order = np.argsort(game.turns(boards[::-1]), kind="stable")
    return boards[::-1][order], shown.masks[first][::-1][order]


def bead_count(beads: float) -> str:
    """Beads are whole, unless credit fades or a reward is a fraction."""
    return f"{beads:,.0f}" if beads == round(beads) or beads >= 100 else f"{beads:.1f}"


def draw_boxes(chosen: Sequence[Box], title: str = "", columns: int = 6) -> Figure:
    """Each box's board, with its beads on the squares that they stand for."""
    boards, captions = np.array([box.board for box in chosen]), [f"box {b.number}" for b in chosen]
    figure = gallery(get_game("tictactoe"), boards, captions=captions, title=title, columns=columns)
    for axes, box in zip(figure.axes, chosen, strict=True):
        draw_beads(axes, box, np.arange(len(COLOURS)))
    return figure


def draw_beads(axes: Axes, box: Box, squares: Ints) -> None:
    """On a board, a bead of each colour with its count. `squares` says where each colour goes."""
    from matplotlib.patches import Circle

    points = axes.get_window_extent().width / axes.figure.dpi * 72 / 3  # The side of a square.
    for colour in np.flatnonzero(box.colours):
        (row, column), (name, paint) = divmod(squares[colour], 3), list(COLOURS.items())[colour]
        count, ink = bead_count(box.beads[colour]), "white" if name in DARK else "black"
        axes.add_patch(Circle((column, row), 0.4, facecolor=paint, edgecolor="0.5", lw=0.5))
        size = points * min(0.4, 1.15 / len(count))
        axes.text(column, row + 0.03, count, size=size, color=ink, ha="center", va="center")
