"""An exact search to the end of the game: alpha-beta with a null window.

It answers yes or no: can the player to move make sure of at least `goal`, a DRAW or a WIN?
A player makes sure of `goal` exactly when the other cannot make sure of `1 - goal`.
"""

import numpy as np

from menace_gym.arrays import Ints, Position
from menace_gym.core.intrinsics import count
from menace_gym.games.quarto import bitboard as bits
from menace_gym.games.quarto.bitboard import Board, lowest, place, tally, within
from menace_gym.games.quarto.endgame import DRAW, WIN, last_five
from menace_gym.games.quarto.rules import HAND, NONE, TRAITS
from menace_gym.jit import compiled, rule

TABLE_BITS = 18
"""The table has 2**18 slots of 16 bytes, 4 MiB in all, and never grows."""
FLAG = 1 << 56
"""A bit above those of a board. It holds the goal in a slot's first word, and the answer in its
second. A slot holds the whole board, not a hash, so that it can never answer for another."""


def new_table() -> Ints:
    """A board with an empty square is never 0, so zeros are free slots."""
    return np.zeros((1 << TABLE_BITS, 2), dtype=np.int64)


@rule
def slot_of(key: int, second: int) -> int:
    mixed = (key * 0x2545F4914F6CDD1D + second) * 0x5851F42D4C957F2D
    return mixed >> (64 - TABLE_BITS) & ((1 << TABLE_BITS) - 1)


@rule
def gift_rank(board: Board, piece: int) -> int:
    """Lowest is tried first: a piece that fits many lines, above all the half-filled ones."""
    return -tally(board, TRAITS[piece + 1]) - 3 * tally(within(board, 2), TRAITS[piece + 1])


@rule
def placement_rank(after: Board, goal: int) -> int:
    """Lowest is tried first: leave few safe gifts, and so a narrow tree.

    Half-filled lines soon narrow it further. Other live lines help only if the goal is to win.
    """
    live = tally(after, 255) if goal == DRAW else -tally(after, 255)
    return 8 * count(bits.safe_pieces(after)) - 2 * tally(within(after, 2), 255) + live


@rule
def take_lowest(queue: Ints, length: int) -> int:
    """Remove the first-ranked move from a queue whose entries are `16 * rank + move`."""
    best = 0
    for i in range(1, length):
        best = i if queue[i] < queue[best] else best
    move = int(queue[best] & 15)
    queue[best] = queue[length - 1]
    return move


@compiled
def giver_secures(board: Board, goal: int, table: Ints) -> bool:
    """Is there a gift after which no placement lets the other player spoil the goal?"""
    board = bits.without_lost_causes(board)
    if not bits.any_line(board):
        return goal == DRAW
    if count(bits.empty_squares(board)) == 5:
        # With the goal a constant, each copy of the loops drops the branches of the other.
        return last_five(board, DRAW) if goal == DRAW else last_five(board, WIN)
    key = board[0] | FLAG * goal
    slot = slot_of(key, board[1])
    if table[slot, 0] == key and table[slot, 1] & ~FLAG == board[1]:
        return bool(table[slot, 1] & FLAG)

    gifts, replies = np.empty(16, np.int64), np.empty(16, np.int64)
    pieces, squares, n_gifts = bits.distinct_gifts(board), bits.distinct_squares(board), 0
    while pieces:
        gifts[n_gifts] = 16 * gift_rank(board, lowest(pieces)) + lowest(pieces)
        pieces, n_gifts = pieces & (pieces - 1), n_gifts + 1

    secured = False
    while n_gifts and not secured:
        piece, n_gifts = take_lowest(gifts, n_gifts), n_gifts - 1
        n_replies, secured = list_replies(board, squares, piece, 1 - goal, replies), True
        while n_replies and secured:
            square, n_replies = take_lowest(replies, n_replies), n_replies - 1
            secured = not giver_secures(place(board, square, piece), 1 - goal, table)
    table[slot, 0], table[slot, 1] = key, board[1] | FLAG * secured
    return secured


@rule
def list_replies(board: Board, squares: int, piece: int, goal: int, queue: Ints) -> int:
    """Queue the placements that leave a safe gift, and count them. The others lose."""
    length = 0
    while squares:
        square = lowest(squares)
        squares &= squares - 1
        after = place(board, square, piece)
        queue[length] = 16 * placement_rank(after, goal) + square
        length += bits.safe_pieces(after) != 0
    return length


@compiled
def secures(position: Position, goal: int, table: Ints) -> bool:
    """Can the player to move in an unfinished position make sure of at least `goal`?"""
    board = bits.board_of(position)
    if position[HAND] == NONE:
        return giver_secures(board, goal, table)
    piece = position[HAND] - 1
    if not bits.safe_pieces(board) >> piece & 1:
        return True
    for square in range(16):
        if position[square] == NONE and giver_secures(place(board, square, piece), goal, table):
            return True
    return False
