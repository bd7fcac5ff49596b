"""A position as the search sees it: not where each piece stands, but what can still win.

The ten lines fill two words, a byte each, with the traits that the line's pieces share so far.
Above its five lines, the first word holds the empty squares and the second the unplaced pieces.
Two more words count each line's empty squares, its *gaps*. Pieces are 0..15 here.

Every table is built from the lines and traits in `rules.py`. The functions run compiled only.
"""

import numpy as np

from menace_gym.arrays import Position
from menace_gym.core.intrinsics import count
from menace_gym.games.quarto.rules import LINES, NONE, TRAITS
from menace_gym.jit import rule

Board = tuple[int, int, int, int]

SETS = 40
"""The bit at which the empty squares and the unplaced pieces begin."""
ONES = 0x0101010101
ALL_LINES = 255 * ONES
EMPTY_BOARD = ((1 << 56) - 1, (1 << 56) - 1, 4 * ONES, 4 * ONES)

_ON_LINE = (np.arange(16)[:, None, None] == LINES).any(axis=2)
THROUGH = _ON_LINE.reshape(16, 2, 5) @ (1 << 8 * np.arange(5))
"""For each square and word, a 1 in the byte of each line through the square."""

_MEMBERS = 1 << np.arange(16)
_TAKEN = np.stack(np.meshgrid(_MEMBERS, _MEMBERS, indexing="ij"), axis=2) << SETS
KEPT = ~(THROUGH[:, None] * (255 ^ TRAITS[1:, None]) | _TAKEN)
"""For each square, piece and word, the bits that survive that placement."""

SAFE = (np.arange(256)[:, None] & TRAITS[1:] == 0) @ _MEMBERS
"""For each set of traits, the pieces that have none of them."""

_SUPPLY = np.bitwise_count(np.arange(1 << 16)[:, None] & ~SAFE[1 << np.arange(8)])
SCARCE = np.hstack([np.packbits(n >= _SUPPLY, axis=1, bitorder="little") for n in range(4)])
"""For each set of pieces and each n below 4, the traits that at most n of them have."""


@rule
def lowest(members: int) -> int:
    """The first member of a set of squares or pieces. The mask spares numba a sign check."""
    return count(~members & (members - 1)) & 15


@rule
def empty_squares(board: Board) -> int:
    return board[0] >> SETS


@rule
def place(board: Board, square: int, piece: int) -> Board:
    return (
        board[0] & KEPT[square, piece, 0],
        board[1] & KEPT[square, piece, 1],
        board[2] - THROUGH[square, 0],
        board[3] - THROUGH[square, 1],
    )


@rule
def board_of(position: Position) -> Board:
    """The piece in hand counts as unplaced."""
    board = EMPTY_BOARD
    for square in range(16):
        if position[square] != NONE:
            board = place(board, square, position[square] - 1)
    return board


@rule
def wider(gaps: int, n: int) -> int:
    """A 1 in the byte of each line with more than `n` gaps: the sum carries into its bit 3."""
    return (gaps + (7 - n) * ONES) >> 3 & ONES


@rule
def within(board: Board, n: int) -> tuple[int, int]:
    """The shared traits of the lines that have at most `n` gaps."""
    first, second = wider(board[2], n) ^ ONES, wider(board[3], n) ^ ONES
    return board[0] & 255 * first, board[1] & 255 * second


@rule
def any_line(words: tuple[int, ...]) -> int:
    """The traits that some line shares."""
    traits = (words[0] | words[1]) & ALL_LINES
    traits |= traits >> 32
    traits |= traits >> 16
    return (traits | traits >> 8) & 255


@rule
def tally(words: tuple[int, ...], traits: int) -> int:
    """How many times a line shares one of these traits."""
    return count(words[0] & traits * ONES) + count(words[1] & traits * ONES)


@rule
def safe_pieces(board: Board) -> int:
    """The unplaced pieces that cannot win at once."""
    return int(SAFE[any_line(within(board, 1))] & board[1] >> SETS)


@rule
def without_lost_causes(board: Board) -> Board:
    """Forget each trait of a line that too few of the unplaced pieces have to fill it."""
    first, second, first_gaps, second_gaps = board
    for n in range(4):
        scarce = int(SCARCE[board[1] >> SETS & 0xFFFF, n])
        first &= ~(wider(first_gaps, n) * scarce)
        second &= ~(wider(second_gaps, n) * scarce)
    return first, second, first_gaps, second_gaps


@rule
def alive(word: int) -> int:
    """A 1 in the byte of each line that shares a trait."""
    return ((word & 127 * ONES) + 127 * ONES | word) >> 7 & ONES


@rule
def distinct_squares(board: Board) -> int:
    """The empty squares, but only one of those on no live line, or on the same single one."""
    first, second = alive(board[0]), alive(board[1])
    squares, distinct, seen = empty_squares(board), 0, 0
    while squares:
        square = lowest(squares)
        squares &= squares - 1
        lines = (first & THROUGH[square, 0]) | (second & THROUGH[square, 1]) << 1
        lines |= 4 * (lines == 0)  # A bit that no line uses stands for "none".
        single = lines & (lines - 1) == 0
        distinct |= (seen & lines * single == 0) << square
        seen |= lines * single
    return distinct


@rule
def distinct_gifts(board: Board) -> int:
    """The safe pieces, but only one of those that agree in each attribute that can still win."""
    traits = any_line(board)
    relevant = (traits | traits >> 4) & 15
    pieces, distinct, seen = safe_pieces(board), 0, 0
    while pieces:
        piece = lowest(pieces)
        pieces &= pieces - 1
        distinct |= (~seen >> (piece & relevant) & 1) << piece
        seen |= 1 << (piece & relevant)
    return distinct
