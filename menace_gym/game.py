"""The one description of a game that everything else is written against."""

import inspect
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import Any, NamedTuple, Self

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from menace_gym import events, listing, moves, survey
from menace_gym.arrays import Axes, Bools, Floats, Ints, Position, Positions, Progress
from menace_gym.core import grid, plain_rules, presentation, tabulated
from menace_gym.core.options import is_built_in
from menace_gym.errors import InputError
from menace_gym.rules import Kernels, Rules, as_kernels, for_one
from menace_gym.symmetry import Shown, Symmetries, permuting

__all__ = ["Ending", "Game", "PlainGame", "Progress", "Puzzles"]

CHANGEABLE = ("name", "title", "description", "marks", "serial", "settled")
"""What may still be set on a game that is in use, as no result depends on it."""


class Ending(NamedTuple):
    """What ended a game."""

    squares: tuple[int, ...]
    """The squares to highlight. There are none if the board is simply full."""
    why: str
    """A noun phrase, such as "three in a line"."""


FULL_BOARD = Ending((), "a full board")


class Puzzles(NamedTuple):
    """Solved positions, for a game that is scored on a sample."""

    positions: Positions
    blunders: Bools
    """The actions that lose value, illegal ones included."""


class Game:
    """A game for two players, with no chance and nothing hidden, in which no position recurs.

    A position is the observation of the player to move; there is no other state. A subclass gives
    the parts at the top, and may replace any default below them. `get_game` checks it, makes its
    `start` an array, and adds its options to its `name`.
    """

    # What a game must give.

    start: Position
    n_actions: int
    low: int
    high: int
    """Every entry of a position lies in `low..high`."""
    rules: Rules
    """Compiled rules. A game may give `kernels` instead, and a `PlainGame` needs neither."""

    # What a game may give.

    name: str
    """The game's spec, with its options spelt in one way."""
    title: str
    env_id: str
    shape: tuple[int, int] | None = None
    """The board's rows and columns, which are the first entries of a position. None if no board."""
    marks: tuple[str, str] = ("X", "O")
    """The letters of the first and the second player, if a position holds only +1, -1 and 0."""
    lines: Ints = np.zeros((0, 0), np.int64)
    """The squares of each line, if the game has lines. A square is an index into the position."""
    target_scores: Mapping[str, float] = MappingProxyType({"random": 0.8, "careful": 0.2})
    """For a sampled game: the score (win minus loss) that counts as learnt, by opponent."""

    def __init__(self) -> None:
        """A subclass's keyword arguments are the game's options."""

    @cached_property
    def kernels(self) -> Kernels:
        """The rules, to be inlined into compiled loops. Each takes `parameters` last."""
        return as_kernels(self.rules)

    @cached_property
    def parameters(self) -> Any:
        """What the kernels need to know of this game: numbers, arrays and tuples of those."""
        return 0

    @cached_property
    def symmetries(self) -> Symmetries:
        """The whole symmetry group. By default there is no symmetry."""
        return permuting([range(len(self.start))], [range(self.n_actions)])

    @cached_property
    def features(self) -> NDArray[np.float32]:
        """How `OneHot` writes an entry `v`: row `v`, a negative `v` counting from the end."""
        return np.eye(max(self.high, 0) - min(self.low, 0) + 1, dtype=np.float32)

    # Defaults that come from a listed game's tree. In a sampled game, some come from random games.

    @cached_property
    def small(self) -> bool:
        """Can every position be listed? A class that says `small = False` is sampled instead."""
        return listing.fits(self)

    @cached_property
    def longest(self) -> int:
        """The most actions that one player can take in a game, or a bound on them."""
        return listing.tree_of(self).lengths.game if listing.is_listed(self) else survey.MAX_MOVES

    @cached_property
    def steps_per_turn(self) -> int:
        """The most actions in one turn."""
        if listing.is_listed(self):
            return listing.tree_of(self).lengths.turn
        return survey.random_games(self).steps_per_turn

    def turns(self, positions: Positions) -> Ints:
        """How many turns both players together have finished. Even means the first seat moves."""
        if listing.is_listed(self):
            return listing.fewest_turns(self, positions)
        return survey.turns_shown(self, positions)

    def fault(self, position: Position) -> str | None:
        """Why play cannot go on from a position, or None. Its length and range are sound."""
        return listing.fault(self, position)

    def canonical(self, positions: Positions, masks: Bools, distinct_moves: bool = True) -> Shown:
        """One representative for all symmetric positions, finished ones included."""
        return self.symmetries.canonical(positions, masks, distinct_moves)

    def solve(self, position: Position, progress: Progress | None = None) -> Floats:
        """Each action's value under perfect play, and NaN where it is illegal."""
        sys.audit(events.SOLVE)
        return listing.solve(self, position)

    def perfect_move(self, position: Position, rng: np.random.Generator) -> int:
        """A move that keeps the position's value."""
        values = self.solve(position)
        return int(rng.choice(np.flatnonzero(values == np.nanmax(values))))

    def puzzles(self) -> Puzzles | None:
        """A fixed set of solved positions on which to count blunders."""
        return None

    # Typing and showing. `seat` (0 or 1) says whose side a position is from, if not the mover's.

    @cached_property
    def description(self) -> str:
        """The rules, in words."""
        return inspect.cleandoc(type(self).__doc__ or "")

    def read(self, text: str) -> ArrayLike:
        """The position that a person typed, in the game's own notation; not yet checked."""
        return presentation.read(self, text)

    def words(self, position: Position, seat: int | None = None) -> list[str]:
        """What each entry of the position holds, in words; "" for nothing."""
        return presentation.words(self, position, seat)

    def text(self, position: Position, seat: int | None = None) -> str:
        """The position for a terminal."""
        columns = presentation.columns(self)
        return grid.text(self.words(position, seat), self.square_labels(), columns)

    def draw(self, axes: Axes, position: Position, seat: int | None = None) -> None:
        """Draw the position, with the square in row r and column c centred on (c, r)."""
        columns = presentation.columns(self)
        grid.draw(axes, self.words(position, seat), self.square_labels(), columns)

    def square_labels(self) -> list[str]:
        """What a person calls each entry, to be shown where it is empty."""
        return [str(square) for square in range(len(self.start))]

    def spare(self, position: Position) -> dict[int, str]:
        """The things beside the board that an action can choose, in words, by that action."""
        return {}

    def ending(self, position: Position) -> Ending | None:
        """Why a game is over, if the position shows it; None if it does not, or play goes on."""
        return None

    def action_squares(self, position: Position, action: int) -> tuple[int | None, int | None]:
        """The square that a legal action moves from, and the one it moves to, if there are any."""
        return None, action if presentation.actions_are_squares(self) else None

    def action_label(self, action: int) -> tuple[str, int]:
        """What an action chooses, and the number by which a person knows it."""
        return "square" if presentation.actions_are_squares(self) else "move", action

    def action_name(self, action: int) -> str:
        """An action in words."""
        chosen, number = self.action_label(action)
        return f"{chosen} {number}"

    def move_name(self, position: Position, action: int) -> str:
        """A legal action in words, for a game in which they depend on the position."""
        return self.action_name(action)

    # What every game inherits. A subclass has no need to replace these.

    def observation_space(self) -> spaces.Box:
        return spaces.Box(self.low, self.high, (len(self.start),), np.int8)

    def action_space(self) -> "spaces.Discrete[np.int64]":  # Not generic in Gymnasium 1.1.
        return spaces.Discrete(self.n_actions)

    def position(self, given: ArrayLike) -> Position:
        """A position in which a move is due, from an observation or from typed text."""
        return presentation.position(self, given)

    def batch(self, positions: ArrayLike) -> Positions:
        """A copy of some positions that is safe to hand to compiled code."""
        return moves.batch(self, positions)

    def legal(self, positions: Positions) -> Bools:
        """The legal moves of unfinished positions."""
        return moves.legal(self, positions)

    def careful(self, positions: Positions) -> Bools:
        """The moves that the careful opponent picks among. It counts as trying each legal move."""
        sys.audit(events.MOVES, int(moves.legal(self, positions).sum()))
        return moves.careful(self, positions)

    def play(self, positions: Positions, actions: ArrayLike) -> tuple[Positions, Ints]:
        """The positions after legal moves, still on the mover's side, and what each led to."""
        after, results = moves.play(self, positions, actions)
        sys.audit(events.MOVES, len(after))
        return after, results

    def swap_sides(self, positions: Positions) -> Positions:
        """The positions as the other player sees them."""
        return moves.swap_sides(self, positions)

    @property
    def compiled(self) -> Kernels:
        """The kernels, to be called from Python on one position."""
        return for_one(self.kernels)

    @cached_property
    def tree(self) -> listing.PublicTree:
        """Every position and move of a listed game."""
        return listing.PublicTree(self)

    @property
    def positions(self) -> int | None:
        """In how many positions a move is due; None if the game is not listed."""
        return len(listing.tree_of(self).positions) if listing.is_listed(self) else None

    @property
    def solvable(self) -> bool:
        """Has it a perfect player? It has if it is listed, or gives its own way to find moves."""
        kind = type(self)
        own = kind.solve is not Game.solve or kind.perfect_move is not Game.perfect_move
        return own or listing.is_listed(self)

    @cached_property
    def checksum(self) -> str | None:
        """Changes when a user's game comes to play differently. None for a built-in game."""
        return None if is_built_in(type(self)) else survey.checksum_of(self)

    # Identity: envs, agents and other processes must all mean the same game.

    init_arguments: tuple[tuple[Any, ...], dict[str, Any]]
    """The arguments and keywords that it was built with."""
    serial: str | None = None
    """Set when the game is taken into use. Other processes know the game by it."""
    settled = False
    """Are its parts fixed? They are once it is in use, or tables are made from its rules."""

    def __new__(cls, *arguments: Any, **keywords: Any) -> Self:
        game = super().__new__(cls)
        game.init_arguments = arguments, keywords
        return game

    def __init_subclass__(cls) -> None:
        """A subclass is another game, so it inherits no name, title or id."""
        own = vars(cls)
        letters = re.sub(r"[^A-Za-z0-9_]", "", cls.__name__) or "Game"
        cls.name = own.get("name", cls.__name__.lower())
        cls.title = own.get("title", cls.__name__)
        cls.env_id = own.get("env_id", f"Menace/{letters}-v0")

    def __setattr__(self, name: str, value: Any) -> None:
        """Refuse to change a settled game, since envs, agents and tables share it."""
        changeable = name in CHANGEABLE or name.startswith("_")
        if self.settled and not changeable and hasattr(self, name):
            raise InputError(
                f"{self.title} is in use, so its {name} cannot be changed. Make another game: "
                "give it other options, or change the class and pass that."
            )
        super().__setattr__(name, value)

    def __deepcopy__(self, memo: object) -> Self:
        """Copies of an env share the game, and so its tables."""
        return self

    def __repr__(self) -> str:
        return f"<game {self.name}>"


class PlainGame(Game):
    """A game whose rules are plain Python: give `start`, `n_actions`, `moves` and `move`.

    They are run over every position, and from then on the game is played from tables. Each method
    is given a position as a list of its own, which it may change.
    """

    shared_pieces = False
    """Do the marks on the board belong to neither player? Then `other_side` is not needed."""

    def moves(self, position: list[int]) -> Iterable[int]:
        """The legal actions."""
        raise NotImplementedError

    def move(self, position: list[int], action: int) -> tuple[Sequence[int], int]:
        """The position after a legal action, still on the mover's side, and what it led to."""
        raise NotImplementedError

    def other_side(self, position: list[int]) -> Sequence[int]:
        """The position as the other player sees it. By default, both see the same."""
        return position

    def careful_moves(self, position: list[int]) -> Iterable[int] | None:
        """The actions that the careful opponent picks among, if they are not the usual ones."""
        return None

    kernels = tabulated.KERNELS

    @cached_property
    def parameters(self) -> tabulated.Tables:
        tables = plain_rules.tabulate(self)
        self.settled = True
        return tables

    @cached_property
    def low(self) -> int:  # type: ignore[override]
        return int(self.parameters.boards.min(initial=0))

    @cached_property
    def high(self) -> int:  # type: ignore[override]
        return int(self.parameters.boards.max(initial=0))
