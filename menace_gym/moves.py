"""A game's rules applied to positions. Nothing here raises an event."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from menace_gym.arrays import Bools, Ints, Positions
from menace_gym.errors import InputError
from menace_gym.rules import batch_loops

if TYPE_CHECKING:
    from menace_gym.game import Game


def batch(game: Game, positions: ArrayLike) -> Positions:
    """A copy of some positions that is safe to hand to compiled code."""
    given = np.asarray(positions)
    if given.shape[1:] != (len(game.start),):
        raise InputError(
            f"Positions of {game.title} have shape (n, {len(game.start)}), not {given.shape}."
        )
    if given.size and not game.low <= given.min() <= given.max() <= game.high:
        raise InputError(f"A position holds numbers from {game.low} to {game.high}.")
    return np.array(given, dtype=np.int8, order="C")


def legal(game: Game, positions: Positions) -> Bools:
    """The legal moves of unfinished positions."""
    masks = np.empty((len(positions), game.n_actions), dtype=bool)
    batch_loops(game.kernels).legal(game.parameters, batch(game, positions), masks)
    return masks


def careful(game: Game, positions: Positions) -> Bools:
    """The moves that the careful opponent picks among."""
    masks = np.empty((len(positions), game.n_actions), dtype=bool)
    batch_loops(game.kernels).careful(game.parameters, batch(game, positions), masks)
    return masks


def are_legal(masks: Bools, actions: Ints) -> bool:
    """Is there one action for each mask, and is each one legal?"""
    if actions.shape != (len(masks),) or not ((actions >= 0) & (actions < masks.shape[1])).all():
        return False
    return bool(masks[np.arange(len(masks)), actions].all())


def play(game: Game, positions: Positions, actions: ArrayLike) -> tuple[Positions, Ints]:
    """The positions after legal moves, still on the mover's side, and what each led to."""
    after, chosen = batch(game, positions), np.array(actions, dtype=np.int64)
    if not are_legal(legal(game, after), chosen):
        raise InputError("play takes one legal move for each position.")
    return after, batch_loops(game.kernels).play(game.parameters, after, chosen)


def every_move(game: Game, positions: Positions) -> tuple[Ints, Ints, Positions, Ints]:
    """For every legal move: its position's row, its action, and what `play` gives."""
    rows, actions = np.nonzero(legal(game, positions))
    return rows, actions, *play(game, positions[rows], actions)


def step(game: Game, positions: Positions, actions: ArrayLike) -> tuple[Positions, Ints]:
    """`play`, with each position turned to whoever moves next. An illegal move loses."""
    after, chosen = batch(game, positions), np.array(actions, dtype=np.int64)
    if chosen.shape != (len(after),):
        raise InputError("step takes one move for each position.")
    mask = np.empty(game.n_actions, dtype=bool)
    return after, batch_loops(game.kernels).step(game.parameters, after, chosen, mask)


def swap_sides(game: Game, positions: Positions) -> Positions:
    """The positions as the other player sees them."""
    swapped = batch(game, positions)
    batch_loops(game.kernels).swap_sides(game.parameters, swapped)
    return swapped
