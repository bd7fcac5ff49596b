"""Rules in plain Python, turned into tables. All such games share the kernels that read them."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property
from operator import index
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from menace_gym.arrays import Bools, Position, Positions
from menace_gym.core.index import Index, Slots, copy, slot_for
from menace_gym.core.mechanics import Mechanics
from menace_gym.errors import InputError
from menace_gym.jit import rule
from menace_gym.rules import AGAIN, LOST, PASSED, WON, Kernels

MAX_POSITIONS = 200_000
"""Python takes about ten seconds to list so many."""
MAX_RETRIED = 500
"""So many moves are made again, to see that they do the same."""
Board = tuple[int, ...]


class Tables(NamedTuple):
    """A row for each board, then one with no legal moves, for a board that no game shows."""

    boards: Positions
    slots: Slots
    legal: Bools
    careful: Bools
    after: NDArray[np.int32]
    results: NDArray[np.int8]
    swapped: NDArray[np.int32]


@rule
def row_of(position: Position, tables: Tables) -> int:
    return int(tables.slots[slot_for(tables.boards, tables.slots, position)])


@rule
def legal(position: Position, mask: Any, tables: Tables) -> None:
    copy(tables.legal[row_of(position, tables)], mask)


@rule
def careful(position: Position, mask: Any, tables: Tables) -> None:
    copy(tables.careful[row_of(position, tables)], mask)


@rule
def play(position: Position, action: int, tables: Tables) -> int:
    row = row_of(position, tables)
    if tables.legal[row, action]:
        copy(tables.boards[tables.after[row, action]], position)
    return int(tables.results[row, action])


@rule
def swap_sides(position: Position, tables: Tables) -> None:
    row = row_of(position, tables)
    if row >= 0:
        copy(tables.boards[tables.swapped[row]], position)


class Tabulated(Mechanics):
    """Each method is given a position as a list of its own, which it may change."""

    kernels = Kernels(legal, careful, play, swap_sides)

    @abstractmethod
    def moves(self, position: list[int]) -> Iterable[int]:
        """The legal actions."""

    @abstractmethod
    def move(self, position: list[int], action: int) -> tuple[Sequence[int], int]:
        """The position after a legal action, still on the mover's side, and what it led to."""

    def other_side(self, position: list[int]) -> Sequence[int]:
        """The position as the other player sees it. By default, both see the same."""
        return position

    def careful_moves(self, position: list[int]) -> Iterable[int] | None:
        """The actions that the careful opponent picks among, if they are not the usual ones."""
        return None

    @cached_property
    def low(self) -> int:  # type: ignore[override]
        return int(self.parameters.boards.min(initial=0))

    @cached_property
    def high(self) -> int:  # type: ignore[override]
        return int(self.parameters.boards.max(initial=0))

    @cached_property
    def parameters(self) -> Tables:
        numbers: dict[Board, int] = {}
        swapped: list[int] = []

        def number(board: Board) -> int:
            """A board and its other side are numbered together."""
            if board not in numbers:
                first, other = len(numbers), self._other(board)
                if self._other(other) != board:
                    raise InputError(
                        f"In {self.title}, other_side of other_side of {list(board)} is "
                        f"{list(self._other(other))}, and not the same position."
                    )
                numbers[board] = first
                numbers.setdefault(other, first + 1)
                swapped.extend([first] if other == board else [first + 1, first])
            return numbers[board]

        waiting = [tuple(self.start.tolist())]
        due, made, preferred = set(waiting), [], {}
        for position in waiting:
            row = number(position)
            for action in self._actions("moves", position) or ():
                after, result = self._after(position, action)
                made.append((row, action, number(after), result))
                following = self._other(after) if result == PASSED else after
                if result < WON and following not in due:
                    due.add(following)
                    waiting.append(following)
            if chosen := self._actions("careful_moves", position):
                preferred[row] = chosen
            if len(due) > MAX_POSITIONS:
                raise InputError(
                    f"{self.title} has over {MAX_POSITIONS:,} positions, which is too many for "
                    "rules in plain Python. Write them as compiled Rules."
                )
        boards = list(numbers)
        for row, action, led_to, result in made[:: 1 + len(made) // MAX_RETRIED]:
            self._need_the_same(boards[row], action, (boards[led_to], result))
        return _tables(boards, swapped, made, preferred, self.n_actions)

    def _need_the_same(self, position: Board, action: int, earlier: tuple[Board, int]) -> None:
        """Tables would freeze chance or a hidden state, and so give exact scores of no game."""
        for _ in range(2):  # A state that alternates is right every other time.
            legal = action in (self._actions("moves", position) or ())
            if not legal or self._after(position, action) != earlier:
                raise InputError(
                    f"In {self.title}, action {action} in {list(position)} does not always do the "
                    "same. A game may have no chance, and no state besides its position."
                )

    @cached_property
    def _as_written(self) -> "Tabulated":
        """The game on which the rules run. Its `start` is no int8 array, whose sums overflow."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), start=self.written_start)
        return twin

    def _call(self, method: str, position: Board, *more: int) -> Any:
        try:
            answer = getattr(self._as_written, method)(list(position), *more)
            return answer if answer is None else list(answer)
        except Exception as error:
            given = ", ".join(map(str, [list(position), *more]))
            cause = f"{type(error).__name__}: {error}"
            raise InputError(f"In {self.title}, {method}({given}) raised {cause}") from error

    def _actions(self, method: str, position: Board) -> list[int] | None:
        actions: list[int] | None = self._call(method, position)
        for action in actions or ():
            if not np.issubdtype(type(action), np.integer) or not 0 <= action < self.n_actions:
                raise InputError(
                    f"In {self.title}, {method}({list(position)}) gives {action!r}, but an action "
                    f"is a whole number from 0 to n_actions - 1, which is {self.n_actions - 1}."
                )
        return actions

    def _after(self, position: Board, action: int) -> tuple[Board, int]:
        answer = self._call("move", position, action)
        if len(answer or ()) != 2 or not _is_result(answer[1]):
            raise InputError(
                f"In {self.title}, move({list(position)}, {action}) returns {answer}, and not a "
                "position together with PASSED, AGAIN, WON, DRAWN or LOST."
            )
        return self._board("move", answer[0]), answer[1]

    def _other(self, board: Board) -> Board:
        return self._board("other_side", self._call("other_side", board))

    def _board(self, method: str, given: Any) -> Board:
        try:
            board = tuple(map(index, given))
        except TypeError:
            board = ()
        if len(board) != len(self.start) or not -128 <= min(board) <= max(board) <= 127:
            raise InputError(
                f"In {self.title}, {method} gives the position {given!r}, but a position is "
                f"a list of whole numbers from -128 to 127, of length {len(self.start)}."
            )
        return board


def _is_result(value: Any) -> bool:
    return np.issubdtype(type(value), np.integer) and AGAIN <= value <= LOST


def _tables(
    boards: list[Board],
    swapped: list[int],
    made: list[tuple[int, int, int, int]],
    preferred: dict[int, list[int]],
    n_actions: int,
) -> Tables:
    known, shape = Index(len(boards[0])), (len(boards) + 1, n_actions)
    known.add(np.array(boards, np.int8))
    masks, after = np.zeros(shape, bool), np.zeros(shape, np.int32)
    results, other = np.full(shape, LOST, np.int8), np.array(swapped, np.int32)
    rows, actions, *outcome = np.array(made, np.int32).reshape(-1, 4).T
    masks[rows, actions], (after[rows, actions], results[rows, actions]) = True, outcome

    wins = results == WON
    safe = (results != LOST) & ~((results == PASSED) & wins.any(axis=1)[other[after]])
    choices = masks.copy()
    for better in (safe, wins):
        choices[better.any(axis=1)] = better[better.any(axis=1)]
    for row, chosen in preferred.items():
        choices[row] = np.isin(range(n_actions), chosen)
    return Tables(known.rows, known.slots, masks, choices, after, results, other)
