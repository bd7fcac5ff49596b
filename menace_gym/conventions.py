"""What every form of the env has in common: its modes, its options, and its checks of an action."""

from difflib import get_close_matches
from operator import index
from typing import Any

import numpy as np

from menace_gym.arrays import Bools, Position
from menace_gym.errors import InputError, unknown
from menace_gym.game import Game
from menace_gym.pictures import frame

ILLEGAL = ("lose", "raise", "random")
RENDER_MODES = ("ansi", "rgb_array", "human")

Info = dict[str, Any]


class IllegalMoveError(InputError):
    """An illegal move was played with `illegal="raise"`."""


def checked_action(action: Any, n_actions: int) -> int:
    """An action as a plain int, if it is in the action space."""
    try:
        if not isinstance(action, bool) and 0 <= (number := index(action)) < n_actions:
            return number
    except TypeError:
        pass
    raise InputError(f"An action is a whole number from 0 to {n_actions - 1}, not {action!r}.")


def instead_of(
    action: int, position: Position, mask: Bools, mode: str, rng: np.random.Generator
) -> int:
    """The move that replaces an illegal one in the mode "random". The mode "raise" refuses it."""
    legal = np.flatnonzero(mask)
    if mode == "raise":
        raise IllegalMoveError(
            f"Action {action} is illegal in {position.tolist()}. "
            f"The legal actions are {legal.tolist()}."
        )
    return int(rng.choice(legal))


def start_position(game: Game, options: Info) -> Position | None:
    """The position that `reset`'s options ask for, if any."""
    for key in options.keys() - {"position"}:  # Wrappers may have options, so only a typo is wrong.
        if get_close_matches(str(key).lower(), ["position"], cutoff=0.8):
            raise unknown("option", key, ["position"])
    position = options.get("position")
    return None if position is None else game.position(position)


def render(game: Game, position: Position, seat: int, mode: str | None) -> Any:
    """A position in one of the render modes. "human" prints it."""
    if mode == "rgb_array":
        return frame(game, position, seat)
    if mode == "human":
        print(game.text(position, seat), end="\n\n")
    return game.text(position, seat) if mode == "ansi" else None
