"""Quarto positions as pictures. Size, shade, shape and a hole tell the attributes: no hue."""

from menace_gym.arrays import Axes, Position
from menace_gym.games.quarto.notation import attributes, pieces_left
from menace_gym.games.quarto.rules import HAND

LIGHT, DARK, HOLE, INK, FAINT = "#F0C878", "#33261A", "white", "0.1", "0.45"
TRAY = 4.25
"""The height at which the piece in hand and the pieces left are centred, below the board."""


def draw(axes: Axes, position: Position, seat: int | None = None) -> None:
    """The board, and under it the piece in hand and the pieces left."""
    axes.set(xlim=(-0.55, 3.55), ylim=(TRAY + 0.65, -0.55), aspect="equal")
    axes.set_axis_off()
    box = axes.get_window_extent()
    side = min(box.width / 4.1, box.height / (TRAY + 1.2)) / axes.figure.dpi * 72  # in points

    def write(x: float, y: float, words: object, **style: str) -> None:
        if side > 24:  # Text would be unreadable on a smaller board.
            axes.text(x, y, str(words), {"size": side / 6.5, "va": "center", "color": INK} | style)

    def show(piece: int, x: float, y: float) -> None:
        draw_piece(axes, piece, x, y, 1.0, side)
        write(x + 0.47, y + 0.41, piece, ha="right", weight="bold")

    edges = [edge - 0.5 for edge in range(5)]
    axes.hlines(edges, -0.5, 3.5, color="0.6", linewidth=side / 60)
    axes.vlines(edges, -0.5, 3.5, color="0.6", linewidth=side / 60)
    for square, piece in enumerate(position[:HAND]):
        row, column = divmod(square, 4)
        write(column - 0.46, row - 0.38, square, color=FAINT)
        if piece:
            show(piece, column, row)

    write(0, TRAY - 0.56, "in hand", ha="center", color=FAINT)
    if position[HAND]:
        show(position[HAND], -0.05, TRAY)
    write(2.1, TRAY - 0.56, "pieces left", ha="center", color=FAINT)
    for piece in pieces_left(position):
        row, column = divmod(piece - 1, 8)
        x, y = 0.85 + 0.355 * column, TRAY - 0.28 + 0.56 * row
        draw_piece(axes, piece, x, y, 0.48, side)
        write(x, y + 0.27, piece, ha="center", weight="bold")


def draw_piece(axes: Axes, piece: int, x: float, y: float, scale: float, side: float) -> None:
    """One piece centred on (x, y), where a square of the board is `side` points wide."""
    from matplotlib.patches import Circle, Rectangle

    big, dark, square, hollow = attributes(piece)
    radius = scale * (0.32 if big else 0.19)
    half = radius * 0.92  # A square looks larger than a circle of its width.
    body = Rectangle((x - half, y - half), 2 * half, 2 * half) if square else Circle((x, y), radius)
    parts = [(body, DARK if dark else LIGHT)] + hollow * [(Circle((x, y), radius * 0.45), HOLE)]
    for patch, colour in parts:
        patch.set(facecolor=colour, edgecolor=INK, linewidth=scale * side / 50, zorder=2)
        axes.add_patch(patch)
