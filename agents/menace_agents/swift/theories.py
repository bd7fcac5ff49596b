"""Which sets of squares end a game? Theories, drawn by how well they explain what was seen.

A theory makes a claim about each set of up to four squares: it is harmless, or it ends the game
in a draw, a loss or a win for the player who holds it. Of the sets within a holding, the one with
the highest claim gives the verdict. There are two claims of a loss, below and above a win, so
that a theory also says what happens when one move completes both kinds of set.
"""

import numpy as np

from menace_agents.swift.boards import Boards
from menace_gym.arrays import Bools, Floats, Ints
from menace_gym.jit import compiled, rule
from menace_gym.opponents.policies import pick

HARMLESS, DRAWS, LOSES, WINS, LOSES_ANYWAY = range(5)
PAYS = np.array([0.0, 0.0, -1.0, 1.0, -1.0])
"""What each verdict pays to the player who has just moved."""
SHARES = np.array([0.05, 0.25, 0.45, 0.25])
"""How the prior belief that a set ends a game is divided among the four ways of ending it."""

# What was seen to happen when a player's move gave them a holding.
UNSEEN, WENT_ON, DREW, LOST, WON, FILLED_BOARD = range(6)
FITS = np.array(
    [
        # HARMLESS, DRAWS, LOSES, WINS, LOSES_ANYWAY
        [1, 1, 1, 1, 1],  # UNSEEN
        [1, 0, 0, 0, 0],  # WENT_ON
        [0, 1, 0, 0, 0],  # DREW
        [0, 0, 1, 0, 1],  # LOST
        [0, 0, 0, 1, 0],  # WON
        [1, 1, 0, 0, 0],  # FILLED_BOARD, with no winner
    ],
    dtype=bool,
)
UNEXPLAINED = 1e-4
"""The chance of an ending that does not fit the rules, as when an opponent resigns."""
SWEEPS = 20


def draw_theories(
    boards: Boards, seen: Ints, prior: float, count: int, rng: np.random.Generator
) -> Ints:
    """Some theories, one a row, with a claim for each of `boards.sets`."""
    # A set is harmless for certain once a game has gone on with it. The others are suspects.
    suspect = ~boards.within(boards.sets, np.flatnonzero(seen == WENT_ON)).any(axis=1)
    endings = np.flatnonzero(seen > WENT_ON)
    present = boards.within(boards.sets[suspect], endings)
    likelihood = np.where(FITS[seen[endings]], 1, UNEXPLAINED)
    priors = np.array([1 - prior, *prior * SHARES])
    theories = np.full((count, len(boards.sets)), HARMLESS)
    for theory in theories:
        theory[suspect] = gibbs_sample(present, likelihood, priors, rng)
    return theories


@compiled
def gibbs_sample(
    present: Bools, likelihood: Floats, priors: Floats, rng: np.random.Generator
) -> Ints:
    """Draw each suspect's claim in turn by Bayes' rule, given the others, and do so many times.

    `present[suspect, ending]` says whether the set was held when that game ended, and
    `likelihood[ending, verdict]` is the chance of that ending under a verdict.
    """
    claims = np.full(len(present), HARMLESS)
    tallies = np.zeros(likelihood.shape, np.int64)  # Of the harmful claims at each ending.
    for _ in range(SWEEPS):
        for suspect in range(len(claims)):
            endings, weights = np.flatnonzero(present[suspect]), priors.copy()
            for ending in endings:
                tallies[ending, claims[suspect]] -= 1
                others = highest(tallies[ending])
                for claim in range(len(weights)):
                    weights[claim] *= likelihood[ending, max(claim, others)]
                weights /= weights.sum()  # A long product would round to zero.
            claims[suspect] = pick(weights, rng.random())
            for ending in endings:
                tallies[ending, claims[suspect]] += 1
    return claims


@rule
def highest(tally: Ints) -> int:
    """The highest claim that any set makes."""
    claim = LOSES_ANYWAY
    while claim > HARMLESS and not tally[claim]:
        claim -= 1
    return claim


def verdicts(boards: Boards, theories: Ints) -> Ints:
    """For each holding and theory, the highest claim of any set within the holding."""
    claims = np.full((len(boards.least), len(theories)), HARMLESS)
    claims[boards.sets] = theories.T
    claims = claims[boards.least]
    for square in range(len(claims).bit_length() - 1):
        # A holding with this square inherits the claim of the same holding without it.
        without, with_it = claims.reshape(-1, 2, 1 << square, len(theories)).swapaxes(0, 1)
        np.maximum(with_it, without, out=with_it)
    return np.asarray(claims)
