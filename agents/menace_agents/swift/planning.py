"""The best play under one theory, by a pass from the fullest boards back to the empty one."""

import numpy as np

from menace_agents.swift.theories import HARMLESS, PAYS
from menace_gym.arrays import Bools, Floats, Ints
from menace_gym.jit import compiled

TIE = 1e-12
"""Values closer than this differ by rounding alone."""


@compiled
def plan(after: Ints, verdicts: Ints, appeals: Floats, replies: Floats, trust: float) -> Floats:
    """What each board is worth to the learner, when its own move has just made that board.

    The opponent is expected to go to a board in proportion to its appeal. That expectation
    counts as `trust` replies, beside the `replies` really seen on the same board.
    """
    mine = PAYS[verdicts]
    theirs = -mine  # The worth to the learner, when the opponent's move made the board.
    for board in range(len(after) - 1, -1, -1):
        if verdicts[board] != HARMLESS:
            continue
        best, by_habit, appeal, by_record, visits = -1.0, 0.0, 0.0, 0.0, 0.0
        for move, following in enumerate(after[board]):
            if following >= 0:
                best = max(best, mine[following])
                by_habit += appeals[following] * theirs[following]
                appeal += appeals[following]
                by_record += replies[board, move] * theirs[following]
                visits += replies[board, move]
        if appeal:  # Otherwise the board is full, and the game drawn.
            theirs[board] = best
            mine[board] = (trust * by_habit / appeal + by_record) / (trust + visits)
    return np.asarray(mine)


def best_moves(values: Floats, masks: Bools) -> Bools:
    """The legal moves of the highest value, in one position or in each of many."""
    legal = np.where(masks, values, -np.inf)
    return np.asarray(masks & (legal >= legal.max(axis=-1, keepdims=True) - TIE))
