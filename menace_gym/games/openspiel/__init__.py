"""OpenSpiel's small games as ours. Each is listed once, and is then played from tables."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from menace_gym.arrays import Axes, Ints, Position
from menace_gym.core import grid, tabulated
from menace_gym.core.index import ABSENT
from menace_gym.errors import InputError
from menace_gym.game import Game
from menace_gym.games.openspiel.loading import load, refusal
from menace_gym.games.openspiel.positions import tabulate
from menace_gym.games.openspiel.states import list_states
from menace_gym.inputs import specs
from menace_gym.rules import PASSED

START = -2
"""The start's row: the last state, as the first seat sees it."""
_tables: dict[str, tabulated.Tables] = {}
"""By the game's spec, since a game is built anew each time that it is asked for."""


class OpenSpiel(Game):
    """One of OpenSpiel's small games, by its name and with its parameters."""

    kernels = tabulated.KERNELS
    small = True

    def __init__(self, name: str, **options: Any) -> None:
        by_spec = type(self) is OpenSpiel
        # A spec may come from someone else's saved agent, and says nothing of a file's content.
        if by_spec and any("file" in key.lower() for key in options):
            raise InputError("A spec cannot name a file for OpenSpiel. Give it in a subclass.")
        self.spiel, parameters = load(name, options)
        """OpenSpiel's own game."""
        kind = self.spiel.get_type()
        spelt = {key: specs.spell(value) for key, value in parameters.items()}
        self.name = specs.join("openspiel", {"name": kind.short_name} | spelt)
        self.title = f"OpenSpiel's {kind.long_name}"
        if spelt:
            self.title += f" ({', '.join(f'{key}={text}' for key, text in spelt.items())})"
        if by_spec and self.name not in _tables:
            _tables[self.name] = _tabulated(self.spiel)
        self.parameters = _tables[self.name] if by_spec else _tabulated(self.spiel)
        boards = self.parameters.boards
        self.start, self.n_actions = boards[START], self.spiel.num_distinct_actions()
        self.start.flags.writeable = False
        self.low, self.high = int(boards.min()), int(boards.max())

    def position_after(self, history: Iterable[int]) -> Position:
        """The position after some actions, such as an OpenSpiel state's `history()`.

        It is from the side of the player to move or, at the end, of the one who moved last.
        """
        tables, row = self.parameters, len(self.parameters.boards) + START
        for action in history:
            first, end = tables.first_move[row : row + 2]
            actions = tables.actions[first:end].tolist()
            if action not in actions:
                raise InputError(f"Action {action} is not legal there. Choose from {actions}.")
            move = first + actions.index(action)
            row = tables.after[move]
            if tables.results[move] == PASSED:
                row = tables.swapped[row]
        return np.array(tables.boards[row])

    def state(self, position: Position) -> Any:
        """A new OpenSpiel state for a position. Its history is one of those that lead there."""
        tables, history = self.parameters, []
        row = tabulated.find(self.batch([position])[0], tables)
        if row == ABSENT:
            raise InputError(f"No game passes through {np.asarray(position).tolist()}.")
        while (move := self._arrivals[row // 2]) >= 0:
            history.append(int(tables.actions[move]))
            row = int(np.searchsorted(tables.first_move, move, side="right")) - 1
        state = self.spiel.new_initial_state()
        for action in reversed(history):
            state.apply_action(action)
        return state

    @cached_property
    def _arrivals(self) -> Ints:
        """For each state, a move that leads to it; and -1 for the start."""
        arrivals = np.full(len(self.parameters.boards) // 2, -1)
        states, moves = np.unique(self.parameters.after // 2, return_index=True)
        arrivals[states] = moves
        return arrivals

    @cached_property
    def description(self) -> str:
        return (
            f"The rules, the action numbers and the text are those of {self.spiel} in OpenSpiel. "
            "Type a position as the actions that lead to it, by number or by name, or as start."
        )

    def read(self, text: str) -> ArrayLike:
        numbers = grid.read_numbers(text)
        if numbers and len(numbers) == len(self.start):
            given = np.clip(numbers, -128, 127).astype(np.int8)
            if tabulated.find(given, self.parameters) != ABSENT:
                return numbers
        if numbers is not None:
            return self.position_after(numbers)
        state, left = self.spiel.new_initial_state(), text.strip().removeprefix("start").strip()
        while left:
            named = {state.action_to_string(action): action for action in state.legal_actions()}
            # A name may have spaces or commas in it, so the text cannot simply be split.
            fitting = [name for name in named if re.match(rf"{re.escape(name)}(\s|,|$)", left)]
            if not fitting:
                choices = f"Choose from: {' '.join(named)}." if named else "The game is over."
                raise InputError(f"Cannot read {left!r} as a move there. {choices}")
            name = max(fitting, key=len)
            state.apply_action(named[name])
            left = left.removeprefix(name).lstrip(", \t\n")
        return self.position_after(state.history())

    def text(self, position: Position, seat: int | None = None) -> str:
        return str(self.state(position)).rstrip("\n")

    def draw(self, axes: Axes, position: Position, seat: int | None = None) -> None:
        grid.draw_text(axes, self.text(position))

    def move_name(self, position: Position, action: int) -> str:
        return str(self.state(position).action_to_string(action))


def _tabulated(game: Any) -> tabulated.Tables:
    try:
        nodes = list_states(game)
    except InputError:
        raise
    except (RuntimeError, ValueError) as error:  # Some parameters are found wrong only in play.
        raise refusal(game, f"OpenSpiel says: {error}") from error
    if len(nodes) == 1:
        raise refusal(game, "it is over before it begins")
    return tabulate(nodes)
