"""A fixed sample of any game's positions, on which it is checked and by which it is recognised."""

import hashlib

import numpy as np

from menace_gym.arrays import Positions
from menace_gym.core.solving import Solving
from menace_gym.errors import InputError
from menace_gym.rules import PASSED, WON

MAX_SAMPLE, GAMES = 20_000, 100
MAX_MOVES = 10_000


def sample(game: Solving) -> Positions:
    """A small game's positions, thinned if they are many; or those of some random games."""
    if game.small:
        return game.tree.positions[:: 1 + len(game.tree.positions) // MAX_SAMPLE]
    rng = np.random.RandomState(0)  # NumPy promises never to change this generator's numbers.
    met = [np.tile(game.start, (GAMES, 1))]
    while len(met[-1]):
        masks = game.legal(met[-1])
        for stuck in met[-1][~masks.any(axis=1)]:
            raise InputError(
                f"In {game.title}, {stuck.tolist()} has no legal move, but the move that led to it "
                "did not end the game."
            )
        if len(met) > MAX_MOVES:
            raise InputError(
                f"{game.title} seems to have a cycle: it went on for {MAX_MOVES:,} moves."
            )
        after, results = game.play(met[-1], ((1 + rng.rand(*masks.shape)) * masks).argmax(axis=1))
        after[results == PASSED] = game.swap_sides(after[results == PASSED])
        met.append(after[results < WON])
    return np.concatenate(met)


def checksum_of(game: Solving) -> str:
    """A checksum of how a game plays, so that an edit counts only if results could differ."""
    positions, symmetries = sample(game), game.symmetries
    rows, actions = np.nonzero(game.legal(positions))
    parts = [positions, actions, game.careful(positions), game.turns(positions), game.features]
    parts += [*game.play(positions[rows], actions), symmetries.cells, symmetries.actions]
    digest = hashlib.sha256()
    for part in [*parts, game.tree.successors] if game.small else parts:
        digest.update(np.ascontiguousarray(part).data)
    return digest.hexdigest()
