"""Listing a game, and what its tree then tells: turns, which positions can occur, and values."""

from __future__ import annotations

import sys
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from menace_gym import events
from menace_gym.arrays import Floats, Ints, Position, Positions
from menace_gym.core.enumeration import enumerate_game, most_positions
from menace_gym.core.tree import Tree
from menace_gym.errors import InputError

if TYPE_CHECKING:
    from menace_gym.game import Ending, Game


def list_game(game: Game) -> Tree | None:
    """A game's tree, built afresh; None if it has too many positions."""
    found = enumerate_game(game)
    game.settled = True
    return Tree(game, *found) if found else None


_listed_once = cache(list_game)


def fits(game: Game) -> bool:
    """Has the game few enough positions? Only listing them can tell."""
    return _listed_once(game) is not None


def is_listed(game: Game) -> bool:
    """Does the game have a tree? It does if it fits, unless its class says `small = False`."""
    return game.small


@cache
def tree_of(game: Game) -> Tree:
    """Every position and move of a listed game."""
    tree = _listed_once(game) if is_listed(game) else None
    if tree is None:
        raise InputError(
            f"{game.title} has too many positions to list them all: the limit is "
            f"{most_positions(game):,}."
        )
    return tree


def fewest_turns(game: Game, positions: Positions) -> Ints:
    """The fewest turns that lead to each position, and 0 where no move is due."""
    tree = tree_of(game)
    numbers = tree.find(positions)
    return np.where(numbers < 0, 0, tree.turns[numbers])


def fault(game: Game, position: Position) -> str | None:
    """Why no move can be due in a position, if none can."""
    if is_listed(game) and tree_of(game).find(position[None])[0] < 0:
        return "the game is finished, or no game passes through it"
    return None if game.legal(position[None]).any() else "there is no legal move"


def need_solver(game: Game) -> None:
    """Refuse a game in which nothing can tell what perfect play is."""
    if not game.solvable:
        raise InputError(_no_solver(game))


def _no_solver(game: Game) -> str:
    return (
        f"{game.title} has too many positions to list, and no solver of its own, so it cannot be "
        "solved and has no perfect player. For strong play, use the search agent: "
        "mcts,simulations=1000."
    )


def fault_of_ending(ending: Ending | None) -> str | None:
    """An ending as the reason why no move is due."""
    if ending is None:
        return None
    where = f" on squares {list(ending.squares)}" if ending.squares else ""
    return f"the game is finished, with {ending.why}{where}"


def solve(game: Game, position: Position) -> Floats:
    """Each action's value under perfect play, and NaN where it is illegal."""
    if not is_listed(game):
        raise InputError(_no_solver(game))
    tree = tree_of(game)
    return np.array(tree.move_values(np.array([tree.number(position)]))[0])


TREE_EVENTS = {
    "values": events.SOLVE,
    "move_values": events.SOLVE,
    "timed_values": events.SOLVE,
    "successors": events.RULES,
    "after": events.RULES,
}


class PublicTree:
    """What `game.tree` gives: the tree, with an event for each table that holds answers."""

    def __init__(self, game: Game) -> None:
        self._game, self._tree = game, tree_of(game)

    def __getattr__(self, name: str) -> Any:
        if name in TREE_EVENTS:
            sys.audit(TREE_EVENTS[name])
        return getattr(self._tree, name)

    def __reduce__(self) -> tuple[type[PublicTree], tuple[Game]]:
        return PublicTree, (self._game,)
