"""The search of the last five squares, where sorting and remembering cost more than they save.

Each function answers the question of `search.py` for one number of empty squares: can the player
who must give make sure of at least `goal`? They are inlined into one nest of loops.
"""

from collections.abc import Callable

from menace_gym.games.quarto.bitboard import (
    SETS,
    Board,
    any_line,
    empty_squares,
    lowest,
    place,
    safe_pieces,
)
from menace_gym.jit import rule

DRAW, WIN = 0, 1


@rule
def last_two(board: Board, goal: int) -> bool:
    """A safe gift draws at least. It wins if the last piece completes a line either way round."""
    safe = safe_pieces(board) != 0
    if goal == DRAW:
        return safe
    squares, pieces = empty_squares(board), board[1] >> SETS
    s, t = lowest(squares), lowest(squares & (squares - 1))
    p, q = lowest(pieces), lowest(pieces & (pieces - 1))
    one_way, other_way = place(place(board, s, p), t, q), place(place(board, t, p), s, q)
    return safe & (any_line(one_way) != 0) & (any_line(other_way) != 0)


def one_square_earlier(
    later: Callable[[Board, int], bool], n_empty: int
) -> Callable[[Board, int], bool]:
    @rule
    def earlier(board: Board, goal: int) -> bool:
        pieces = safe_pieces(board)
        while pieces:
            piece = lowest(pieces)
            pieces &= pieces - 1
            squares, refuted = empty_squares(board), False
            for _ in range(n_empty):
                refuted |= later(place(board, lowest(squares), piece), 1 - goal)
                squares &= squares - 1
                # Three replies are quicker to try than a branch is to mispredict.
                if n_empty > 3 and refuted:
                    break
            if not refuted:
                return True
        return False

    return earlier


last_five = one_square_earlier(one_square_earlier(one_square_earlier(last_two, 3), 4), 5)
