"""A position as a vector: the sum of the rows of a table that its patterns pick out."""

from functools import cache

import numpy as np

from menace_agents.networks.lanes import Singles
from menace_agents.ntuple.patterns import Patterns, get_patterns, pair_for
from menace_gym import Game
from menace_gym.arrays import Position
from menace_gym.jit import rule

MAX_LINE, MAX_CONTENTS = 7, 100_000
"""The longest line, and the most ways of filling one, that are worth a table."""


@cache
def patterns_of(game: Game) -> Patterns:
    """`ntuple`'s patterns. Where they do not fit, each entry stands alone and shares nothing."""
    entries, base = np.arange(len(game.start)), game.high - game.low + 1
    count, length = game.lines.shape
    # Those patterns see one entry off the lines at most.
    covered = len(np.setdiff1d(entries, game.lines)) <= 1
    if count and covered and length <= MAX_LINE and base**length <= MAX_CONTENTS:
        return get_patterns(game)
    values = np.arange(base, dtype=np.int16)
    return Patterns(
        lines=entries[:, None],
        offsets=entries * base,
        contents=values,
        alone=values,
        together=np.zeros((base, base), np.int16),
        aside=-1,
        low=game.low,
        base=base,
        count=len(entries) * base,
    )


@rule
def embed(position: Position, patterns: Patterns, table: Singles, vector: Singles) -> None:
    """Add to a vector the rows of a table that a position's lines pick out."""
    for line in range(len(patterns.lines)):
        alone, together = pair_for(position, line, patterns)
        add(table[alone], vector)
        if patterns.aside >= 0:
            add(table[together], vector)


@rule
def unembed(position: Position, patterns: Patterns, table: Singles, vector: Singles) -> None:
    """The transpose of `embed`: add the vector to those rows."""
    for line in range(len(patterns.lines)):
        alone, together = pair_for(position, line, patterns)
        add(vector, table[alone])
        if patterns.aside >= 0:
            add(vector, table[together])


@rule
def add(source: Singles, target: Singles) -> None:
    for k in range(len(source)):
        target[k] += source[k]
