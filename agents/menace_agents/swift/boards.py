"""All the ways of marking nine squares in turn, up to symmetry. It knows of no line and no win."""

from functools import cache
from itertools import combinations, product

import numpy as np

from menace_gym.arrays import Ints, Positions

PLACES = 3 ** np.arange(9)


class Boards:
    """Boards from the side of the player to move, numbered by how many marks they have.

    Attributes:
        after: the board after the mover marks a square, or -1 if that is taken.
        after_other: the board if the other player had that square, and moved last.
        kinds: for each triple of squares, the number of its symmetry class.
        held: the kinds of triple that the player who moved last holds, one a bit.
    """

    def __init__(self, turnings: Ints) -> None:
        every = np.array(list(product((0, 1, -1), repeat=9)))[:, ::-1]
        least = (every[:, turnings] % 3 @ PLACES).min(axis=1)
        # Also those on which the other player is two ahead, for `after_other`.
        kept = (least == np.arange(len(every))) & np.isin(every.sum(axis=1), (0, -1, -2))
        order = np.argsort(np.count_nonzero(every[kept], axis=1), kind="stable")
        boards = every[kept][order]
        numbers = np.zeros(len(every), dtype=np.int64)
        numbers[np.flatnonzero(kept)[order]] = np.arange(len(boards))
        self._numbers = numbers[least]

        square = np.eye(9, dtype=bool)
        self.after = np.where(boards == 0, self.number(-np.where(square, 1, boards[:, None])), -1)
        self.after_other = self.number(np.where(square, -1, boards[:, None]))

        triples = list(combinations(range(9), 3))
        classes = (1 << turnings[:, triples]).sum(axis=2).min(axis=0)
        kinds = np.unique(classes, return_inverse=True)[1]
        self.kinds = dict(zip(triples, kinds.tolist(), strict=True))
        self.n_kinds = int(kinds.max()) + 1
        self.held = np.bitwise_or.reduce((boards[:, triples] == -1).all(axis=2) << kinds, axis=1)

    def number(self, boards: Positions | Ints) -> Ints:
        return np.asarray(self._numbers[boards % 3 @ PLACES])


@cache
def get_boards(turnings: bytes) -> Boards:
    return Boards(np.frombuffer(turnings, dtype=np.int64).reshape(-1, 9))
