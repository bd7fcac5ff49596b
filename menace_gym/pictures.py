"""Positions as pictures."""

from collections.abc import Mapping, Sequence
from functools import partial
from io import BytesIO
from math import ceil, isqrt

import numpy as np
from numpy.typing import ArrayLike, NDArray

from menace_gym.arrays import Figure, Position, Positions
from menace_gym.game import Game
from menace_gym.games.registry import get_game

FRAME_INCHES, FRAME_DPI = 4, 96


def frame(game: Game, position: Position, seat: int | None = None) -> NDArray[np.uint8]:
    """The position as RGB pixels."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    figure = new_figure(figsize=(FRAME_INCHES, FRAME_INCHES), dpi=FRAME_DPI)
    canvas = FigureCanvasAgg(figure)
    game.draw(figure.add_axes((0.02, 0.02, 0.96, 0.96)), position, seat)
    pixels, (width, height) = canvas.print_to_buffer()  # type: ignore[no-untyped-call]
    return np.frombuffer(pixels, np.uint8).reshape(height, width, 4)[..., :3].copy()


def draw(
    *positions: ArrayLike, game: str | Game = "tictactoe", captions: Sequence[str] = ()
) -> Figure:
    """Positions in which a move is due, as observations or typed: `draw("x../.o./...")`."""
    game = get_game(game)
    return gallery(game, np.array([*map(game.position, positions)]), captions=captions, columns=8)


def gallery(
    game: Game,
    positions: Positions,
    labels: Sequence[Mapping[int, str]] = (),
    captions: Sequence[str] = (),
    title: str = "",
    columns: int = 6,
    seats: Sequence[int] = (),
) -> Figure:
    """Boards in rows. `labels` holds, for each board, what to write on some of its squares."""
    tall, side = board_shape(game)
    if tall == 1 and not game.shape and type(game).draw is not Game.draw:
        tall = side = 3  # Its own picture is no row of entries.
    columns = max(min(columns, len(positions)), 1)
    rows = max(ceil(len(positions) / columns), 1)
    inches = side if columns < 3 else side / 2
    top = 0.45 if title else 0.0
    height = rows * inches * (max(tall / side, 0.5) + (0.15 if captions else 0)) + top
    figure = new_figure(figsize=(max(columns * inches, 0.1 * len(title)), height))
    figure.suptitle(title, y=1 - 0.1 / height, size=12)
    grid = figure.add_gridspec(
        rows, columns, left=0.02, right=0.98, bottom=0.25 / height, top=1 - (top + 0.05) / height
    )
    for i, position in enumerate(positions):
        axes = figure.add_subplot(grid[i])
        game.draw(axes, position, seats[i] if seats else None)
        for square, text in (labels[i] if labels else {}).items():
            row, column = divmod(square, side)
            axes.text(column, row + 0.05, text, size=24 * inches / side, ha="center", va="center")
        if captions:
            axes.text(0.5, -0.02, captions[i], transform=axes.transAxes, ha="center", va="top")
    return figure


def board_shape(game: Game) -> tuple[int, int]:
    """The rows and columns in which a game is drawn, even one that does not say."""
    side = isqrt(game.lines.max(initial=-1) + 1)
    return game.shape or ((side, side) if side else (1, len(game.start)))


def new_figure(**settings: object) -> Figure:
    """A figure that belongs to no window, and shows itself in a notebook."""
    from matplotlib.figure import Figure

    figure = Figure(**settings)  # type: ignore[arg-type]
    figure._repr_png_ = partial(png, figure)  # type: ignore[attr-defined]
    return figure


def png(figure: Figure) -> bytes:
    content = BytesIO()
    figure.savefig(content, format="png", dpi=100)
    return content.getvalue()
