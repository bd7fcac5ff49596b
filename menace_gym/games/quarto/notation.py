"""Quarto positions as text: typed by a person, and shown in a terminal."""

import re

from menace_gym.arrays import Position
from menace_gym.errors import InputError
from menace_gym.games.quarto.rules import GIVE, GRID, HAND, NONE

ATTRIBUTES = (("small", "big"), ("light", "dark"), ("round", "square"), ("filled", "hollow"))
"""What each bit of `piece - 1` means when it is 0 and when it is 1, lowest bit first."""
LETTERS = ("sB", "lD", "rQ", "fH")
KEY = "small/Big light/Dark round/sQuare filled/Hollow"
HOW_TO_TYPE = (
    "Type 16 squares row by row, each a piece 1 to 16 or a dot, "
    "then the piece in hand if there is one: 1,16../..../.7../.... 4"
)


def attributes(piece: int) -> list[int]:
    """The four attributes of a piece, each 0 or 1."""
    return [(int(piece) - 1) >> bit & 1 for bit in range(4)]


def words(piece: int) -> list[str]:
    """A piece in words.

    >>> words(6)
    ['big', 'light', 'square', 'filled']
    """
    return [pair[bit] for pair, bit in zip(ATTRIBUTES, attributes(piece), strict=True)]


def label(piece: int) -> str:
    """A piece's number, and a letter for each attribute.

    >>> label(6)
    ' 6:BlQf'
    """
    letters = (pair[bit] for pair, bit in zip(LETTERS, attributes(piece), strict=True))
    return f"{piece:2}:{''.join(letters)}"


def pieces_left(position: Position) -> list[int]:
    """The pieces that are neither on the board nor in hand."""
    return sorted(set(range(1, 17)) - set(position.tolist()))


def action_name(action: int) -> str:
    if action <= GIVE:
        return f"square {action}"
    return f"piece {action - GIVE} ({' '.join(words(action - GIVE))})"


def read(text: str) -> list[int]:
    """The 16 squares and the piece in hand, which may be left out.

    >>> read("1,16../..../.7../.... 4")
    [1, 16, 0, 0, 0, 0, 0, 0, 0, 7, 0, 0, 0, 0, 0, 0, 4]
    """
    entries = []
    for token in re.findall(r"-?[0-9]+|[^\s,;/|()\[\]]", text):
        if not re.fullmatch(r"\.|0?[0-9]|1[0-6]", token):
            raise InputError(f"Cannot read {token[:20]!r} in the position. {HOW_TO_TYPE}")
        entries.append(NONE if token == "." else int(token))
    if len(entries) not in (16, 17):
        raise InputError(f"A Quarto position has 17 entries, not {len(entries)}. {HOW_TO_TYPE}")
    return [*entries, NONE][:17]


def text(position: Position, seat: int | None = None) -> str:
    """The board, with its number on each empty square. It looks the same from both seats."""
    squares = [label(piece) if piece else f"{s:^7}" for s, piece in enumerate(position[:HAND])]
    rows = [(" " + " | ".join(squares[s] for s in row)).rstrip() for row in GRID]
    left = [label(piece) for piece in pieces_left(position)]
    shelves = ["  ".join(left[i : i + 4]) for i in range(0, len(left), 4)]
    return "\n".join(
        [
            f"\n{'+'.join(['-' * 9] * 4)}\n".join(rows),
            "",
            f"In hand: {label(position[HAND]) if position[HAND] else 'none'}",
            "Left:    " + ("\n         ".join(shelves) or "none"),
            f"Key:     {KEY}",
        ]
    )
