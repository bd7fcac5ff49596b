"""A board of squares as typed text, as printed text and as a picture."""

import re
from collections.abc import Sequence
from math import ceil

from menace_gym.arrays import Axes
from menace_gym.errors import InputError

X_COLOUR, O_COLOUR = "#0072B2", "#D55E00"
DISCS = {"W": "white", "B": "0.15"}


def read_numbers(text: str) -> list[int] | None:
    """The whole numbers that were typed, or None if it holds anything else.

    >>> read_numbers("[3, 4, -5]"), read_numbers("x..")
    ([3, 4, -5], None)
    """
    if re.fullmatch(r"[\s\[(]*[+-]?\d+([\s,/;\])]+[+-]?\d+)*[\s,/;\])]*", text):
        return [int(number) for number in re.findall(r"[+-]?\d+", text)]
    return None


def read_marks(text: str, marks: tuple[str, str]) -> list[int]:
    """A typed board, with +1 for the first player's letter and -1 for the second's."""
    typed = {marks[0].lower(): 1, marks[1].lower(): -1, ".": 0, "-": 0, "_": 0}
    symbols = re.sub(r"[\s/|,]", "", text).lower()
    for symbol in symbols:
        if symbol not in typed:
            raise InputError(
                f"Cannot read {symbol!r} in the position. Type the squares row by row, "
                "as {0}, {1} or a dot: {0}../.{1}./...".format(*marks)
            )
    return [typed[symbol] for symbol in symbols]


def text(words: Sequence[str], labels: Sequence[str], columns: int) -> str:
    """The board, with its label on each empty square."""
    width = max(map(len, [*words, *labels]))
    squares = [(word or label).rjust(width) for word, label in zip(words, labels, strict=True)]
    rows = (squares[first : first + columns] for first in range(0, len(squares), columns))
    ruled = "\n" + "+".join(["-" * (width + 2)] * columns) + "\n"
    return ruled.join(" " + " | ".join(row) for row in rows)


def draw_text(axes: Axes, text: str) -> None:
    """Printed text as a picture, as large as fits."""
    lines = re.sub(r"\x1b\[[\d;]*m", "", text).splitlines() or [""]  # Without a terminal's colours.
    axes.set_axis_off()
    box, points = axes.get_window_extent(), 72 / axes.figure.dpi
    longest = max(1, *map(len, lines))
    size = points * min(box.width / (0.7 * longest), box.height / (1.4 * max(len(lines), 3)))
    block = "\n".join(line.ljust(longest) for line in lines)
    axes.text(
        0.5,
        0.5,
        block,
        transform=axes.transAxes,
        family="monospace",
        size=size,
        ha="center",
        va="center",
        parse_math=False,
    )


def draw(axes: Axes, words: Sequence[str], labels: Sequence[str], columns: int) -> None:
    """X and O are drawn as marks, W and B as discs, and any other word is written."""
    from matplotlib.patches import Circle

    rows = ceil(len(words) / columns)
    axes.set(xlim=(-0.55, columns - 0.45), ylim=(rows - 0.45, -0.55), aspect="equal")
    axes.set_axis_off()
    box = axes.get_window_extent()
    side = min(box.width / columns, box.height / rows) / axes.figure.dpi * 72  # in points
    for edge in range(1, columns):
        axes.plot([edge - 0.5] * 2, [-0.45, rows - 0.55], color="0.35", linewidth=side / 40)
    for edge in range(1, rows):
        axes.plot([-0.45, columns - 0.55], [edge - 0.5] * 2, color="0.35", linewidth=side / 40)
    for square, (word, label) in enumerate(zip(words, labels, strict=True)):
        y, x = divmod(square, columns)
        if word == "X":
            for slope in (-0.25, 0.25):
                axes.plot([x - 0.25, x + 0.25], [y - slope, y + slope], X_COLOUR, lw=side / 11)
        elif word == "O":
            axes.add_patch(Circle((x, y), 0.28, fill=False, color=O_COLOUR, lw=side / 11))
        elif word in DISCS:
            axes.add_patch(Circle((x, y), 0.28, fc=DISCS[word], ec="0.15", lw=side / 30))
        elif word:
            size = side / max(2, len(word))
            axes.text(x, y, word, size=size, ha="center", va="center", parse_math=False)
        if side > 30:  # Numbers would be unreadable on a smaller board.
            axes.text(x - 0.42, y - 0.42, label, size=side / 7, color="0.45", va="top")
