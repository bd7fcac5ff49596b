"""A position as an image."""

import numpy as np
from numpy.typing import NDArray

from menace_gym.arrays import Position
from menace_gym.game import Game

FRAME_INCHES, FRAME_DPI = 4, 96


def frame(game: Game, position: Position, seat: int | None = None) -> NDArray[np.uint8]:
    """The position as RGB pixels."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    figure = Figure(figsize=(FRAME_INCHES, FRAME_INCHES), dpi=FRAME_DPI)
    canvas = FigureCanvasAgg(figure)
    game.draw(figure.add_axes((0.02, 0.02, 0.96, 0.96)), position, seat)
    pixels, (width, height) = canvas.print_to_buffer()  # type: ignore[no-untyped-call]
    return np.frombuffer(pixels, np.uint8).reshape(height, width, 4)[..., :3].copy()
