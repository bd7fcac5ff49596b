"""Tic-tac-toe boards as text and as pictures. X always moves first."""

import re

import numpy as np

from menace_gym.arrays import Axes, Position
from menace_gym.errors import InputError

TYPED = {"x": 1, "o": -1, ".": 0, "-": 0, "_": 0}
X_COLOUR, O_COLOUR = "#0072B2", "#D55E00"


def read(text: str) -> list[int]:
    """A board typed as marks, or as the nine numbers of an observation.

    >>> read("x../.o./..x") == read("-1,0,0, 0,1,0, 0,0,-1")
    True
    """
    if re.fullmatch(r"[\s\[(]*([+-]?\d+[\s,/;\])]+)+([+-]?\d+)?", text):
        return [int(number) for number in re.findall(r"[+-]?\d+", text)]
    symbols = re.sub(r"[\s/|,]", "", text).lower()
    for symbol in symbols:
        if symbol not in TYPED:
            raise InputError(
                f"Cannot read {symbol!r} in the position. Type nine squares row by row, "
                "as X, O or a dot: X../.O./..."
            )
    crosses, noughts = symbols.count("x"), symbols.count("o")
    if len(symbols) == 9 and crosses - noughts not in (0, 1):
        raise InputError(f"X moves first, so there cannot be {crosses} X and {noughts} O.")
    mover = 1 if crosses == noughts else -1
    return [mover * TYPED[symbol] for symbol in symbols]


def marks(position: Position, seat: int | None = None) -> list[str]:
    """Each square as "X", "O" or ""."""
    own_is_second = np.count_nonzero(position) % 2 if seat is None else seat
    return [("", "O", "X")[v] if own_is_second else ("", "X", "O")[v] for v in position]


def text(position: Position, seat: int | None = None) -> str:
    """The board, with its number on each empty square."""
    squares = [mark or str(square) for square, mark in enumerate(marks(position, seat))]
    return "\n---+---+---\n".join(" " + " | ".join(squares[i : i + 3]) for i in (0, 3, 6))


def draw(axes: Axes, position: Position, seat: int | None = None) -> None:
    from matplotlib.patches import Circle

    axes.set(xlim=(-0.55, 2.55), ylim=(2.55, -0.55), aspect="equal")
    axes.set_axis_off()
    side = axes.get_window_extent().width / axes.figure.dpi * 72 / 3  # of a square, in points
    for edge in (0.5, 1.5):
        axes.plot([edge, edge], [-0.45, 2.45], color="0.35", linewidth=side / 40)
        axes.plot([-0.45, 2.45], [edge, edge], color="0.35", linewidth=side / 40)
    for square, mark in enumerate(marks(position, seat)):
        y, x = divmod(square, 3)
        if mark == "X":
            for slope in (-0.25, 0.25):
                axes.plot([x - 0.25, x + 0.25], [y - slope, y + slope], X_COLOUR, lw=side / 11)
        elif mark == "O":
            axes.add_patch(Circle((x, y), 0.28, fill=False, color=O_COLOUR, lw=side / 11))
        if side > 30:  # Numbers would be unreadable on a smaller board.
            axes.text(x - 0.42, y - 0.42, str(square), size=side / 7, color="0.45", va="top")
