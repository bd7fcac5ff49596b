"""Every way of placing marks on a board in turn, up to symmetry. It knows of no line and no win.

Marks pile up in columns, and a move chooses a column. A board without gravity is the case of a
single row, in which each square is a column of its own.

A holding is a set of squares, written as a number with one bit for each square.
"""

from functools import lru_cache

import numpy as np

from menace_gym import Game, InputError
from menace_gym.arrays import Bools, Ints, Position, Positions

MAX_SQUARES = 16
MAX_ARRANGEMENTS = 1_000_000
"""Ways to pile up marks of two kinds. It admits 12 squares, or 4 x 4 with gravity."""
MAX_SET = 4
"""The most squares in a set that ends a game."""
NOT_PLACING = "swift met a board that cannot come from players placing one mark each in turn."


def check_board(game: Game) -> None:
    """Refuse a game that does not look like placing marks, or is too large to plan over."""
    rows, left_over = divmod(len(game.start), game.n_actions)
    if (game.low, game.high, game.steps_per_turn) != (-1, 1, 1) or game.start.any() or left_over:
        raise InputError(
            f"it cannot play {game.title}, because it needs a game in which players take turns "
            "to mark the squares of an empty board."
        )
    if game.lines.shape[1] > MAX_SET:
        raise InputError(
            f"it cannot play {game.title}, because it looks for sets of up to {MAX_SET} squares."
        )
    if len(game.start) > MAX_SQUARES or (2 ** (rows + 1) - 1) ** game.n_actions > MAX_ARRANGEMENTS:
        raise InputError(
            f"it cannot play {game.title}, because it plans over every board, and there are too "
            "many. Its limit is 12 squares, or about 4 x 4 with gravity."
        )


class Boards:
    """Boards from the side of the player to move, numbered so that a move leads to a later one.

    Attributes:
        keys: each board as one number, in rising order.
        after: for each board and move, the next board, or -1 if there is no room for the mark.
        marks: for each board, how many marks it has.
        held: for each board, the holding of the player who moved last.
        images: for each holding, what each symmetry makes of it.
        least: for each holding, the least of its images, which stands for them all.
        sets: the holdings that might end a game, one for each class of symmetric ones.
    """

    def __init__(self, cells: Ints, actions: Ints) -> None:
        self._moves = np.argsort(actions)  # What each symmetry makes of each move.
        self._located: dict[bytes, tuple[int, Ints]] = {}
        squares = np.arange(cells.shape[1])
        self._places = 3 ** np.argsort(cells).T  # Of each square's digit, in each image.

        # One layer of boards for each count of marks, until no move is left.
        layers, following = [np.zeros(1, np.int64)], []
        while len(layers[-1]):
            following.append(self._following(layers[-1]))
            layers.append(np.setdiff1d(following[-1], -1))
        self.keys, next_keys = np.concatenate(layers), np.concatenate(following)
        self.after = np.where(next_keys < 0, -1, self.keys.searchsorted(next_keys))
        self.marks = self.keys // 3 ** len(squares)
        self.held = (self._positions(self.keys) == -1) @ (1 << squares)

        holdings = np.arange(1 << len(squares))
        self.images = ((holdings[:, None] >> squares & 1) @ (1 << cells.T)).astype(np.uint16)
        self.least = self.images.min(axis=1)
        self.sets = np.setdiff1d(self.least[np.bitwise_count(holdings) <= MAX_SET], 0)

    def image_keys(self, positions: Positions) -> Ints:
        """A number for each image of each position: its count of marks, then a digit a square.

        The least of them is the board's key.
        """
        marks = np.abs(positions).sum(axis=-1, keepdims=True)
        return np.asarray(marks * 3 ** len(self._places) + positions % 3 @ self._places)

    def locate(self, positions: Positions) -> tuple[Ints, Ints]:
        """Which board each position is, and its row of `after` in the position's own order."""
        image_keys = self.image_keys(positions)
        keys, symmetries = image_keys.min(axis=1), image_keys.argmin(axis=1)
        numbers = self.keys.searchsorted(keys)
        if (self.keys.take(numbers, mode="clip") != keys).any():
            raise InputError(NOT_PLACING)
        return numbers, self.after[numbers[:, None], self._moves[symmetries]]

    def locate_one(self, position: Position) -> tuple[int, Ints]:
        """The same for one position. Games repeat their positions, so answers are kept."""
        key = position.tobytes()
        if key not in self._located:
            numbers, choices = self.locate(position[None])
            self._located[key] = int(numbers[0]), choices[0].copy()
        return self._located[key]

    def within(self, sets: Ints, holdings: Ints) -> Bools:
        """For each set and holding, does the holding contain some image of the set?"""
        outside = self.images[sets, :, None] & ~holdings.astype(np.uint16)
        return np.asarray((outside == 0).any(axis=1))

    def _positions(self, keys: Ints) -> Positions:
        return np.array([0, 1, -1], np.int8)[keys[:, None] // self._places[:, 0] % 3]

    def _following(self, keys: Ints) -> Ints:
        """The key after each move on each of some boards, or -1."""
        positions, columns = self._positions(keys), self._moves.shape[1]
        room = (positions == 0).reshape(len(keys), -1, columns).sum(axis=1)
        lowest_free = (room - 1) * columns + np.arange(columns)
        marked = positions[:, None] + (lowest_free[..., None] == np.arange(positions.shape[1]))
        return np.where(room > 0, self.image_keys(-marked).min(axis=2), -1)


@lru_cache(maxsize=4)
def get_boards(game: Game) -> Boards:
    """The boards of a game, of which only the symmetries are read."""
    return Boards(game.symmetries.cells, game.symmetries.actions)
