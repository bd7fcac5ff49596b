"""A fixed sample of any game's positions, on which it is checked and by which it is recognised."""

from __future__ import annotations

import hashlib
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from menace_gym import moves
from menace_gym.arrays import Ints, Positions
from menace_gym.core.enumeration import dead_end
from menace_gym.errors import InputError
from menace_gym.listing import is_listed, tree_of
from menace_gym.rules import PASSED, WON

if TYPE_CHECKING:
    from menace_gym.game import Game

MAX_SAMPLE = 20_000
GAMES = 100
MAX_MOVES = 10_000


class RandomGames(NamedTuple):
    positions: Positions
    turns: Ints
    """How many turns had been finished in each."""
    steps_per_turn: int
    """The most that any turn took."""


def sample(game: Game) -> Positions:
    """A listed game's positions, thinned if they are many; or those of some random games."""
    if is_listed(game):
        return thinned(tree_of(game).positions, MAX_SAMPLE)
    return random_games(game).positions


def thinned(positions: Positions, most: int) -> Positions:
    """At most so many of some positions, evenly spaced."""
    return positions[:: 1 + len(positions) // most]


@cache
def random_games(game: Game) -> RandomGames:
    """The positions of some random games, which are always the same ones."""
    rng = np.random.RandomState(0)  # NumPy promises never to change this generator's numbers.
    positions = moves.batch(game, [game.start] * GAMES)
    turns, steps, most_steps = np.zeros(GAMES, np.int64), np.ones(GAMES, np.int64), 1
    met, turns_met = [], []
    while len(positions):
        met.append(positions)
        turns_met.append(turns)
        most_steps = max(most_steps, int(steps.max()))
        masks = game.legal(positions)
        stuck = positions[~masks.any(axis=1)]
        if len(stuck):
            raise dead_end(game, stuck[0])
        if len(met) > MAX_MOVES:
            raise InputError(
                f"{game.title} seems to have a cycle: it went on for {MAX_MOVES:,} moves."
            )
        actions = ((1 + rng.rand(*masks.shape)) * masks).argmax(axis=1)
        after, results = moves.step(game, positions, actions)
        going, passed = results < WON, results == PASSED
        positions, turns = after[going], (turns + passed)[going]
        steps = np.where(passed, 1, steps + 1)[going]
    return RandomGames(np.concatenate(met), np.concatenate(turns_met), most_steps)


def turns_shown(game: Game, positions: Positions) -> Ints:
    """The marks added since the start, if each turn adds one. Otherwise it is unknown, and 0."""
    added = _marks_added(game, positions)
    return added.clip(0) if _adds_a_mark_each_turn(game) else np.zeros_like(added)


@cache
def _adds_a_mark_each_turn(game: Game) -> bool:
    played = random_games(game)
    return np.array_equal(_marks_added(game, played.positions), played.turns)


def _marks_added(game: Game, positions: Positions) -> Ints:
    return np.asarray(np.count_nonzero(positions, axis=1) - np.count_nonzero(game.start))


def checksum_of(game: Game) -> str:
    """A checksum of how a game plays, so that an edit counts only if results could differ.

    Saved agents and run folders hold it, so its parts and their order must never change.
    """
    positions = sample(game)
    _, actions, after, results = moves.every_move(game, positions)
    parts = [
        positions,
        actions,
        moves.careful(game, positions),
        game.turns(positions),
        game.features,
        after,
        results,
        game.symmetries.cells,
        game.symmetries.actions,
    ]
    if is_listed(game):
        parts.append(tree_of(game).successors)
    digest = hashlib.sha256()
    for part in parts:
        digest.update(np.ascontiguousarray(part).data)
    return digest.hexdigest()
