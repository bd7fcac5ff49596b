"""A tic-tac-toe MENACE as the real thing: numbered boxes that hold coloured beads."""

from functools import cache
from typing import NamedTuple

import numpy as np

from menace_agents.core.learner import Learner
from menace_agents.tabular.bead_plots import draw_boxes
from menace_agents.tabular.menace import Menace
from menace_gym import Game, InputError, views
from menace_gym.arrays import Bools, Floats, Position, Positions
from menace_gym.errors import one_of
from menace_gym.opponents.players import SEATS
from menace_gym.pictures import png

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
    return isinstance(learner.agent, Menace) and learner.game.name == "tictactoe"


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
