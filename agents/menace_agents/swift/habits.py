"""Swift's picture of an opponent: two habits, and what it has done on each board.

A habit is how much more often than by luck it takes a square that would end the game for it, or
failing that, blocks one that would for the other player.
"""

import numpy as np

from menace_gym.arrays import Floats, Ints
from menace_gym.jit import compiled

BLOCK, TAKE = 1, 2


@compiled
def predict(after: Ints, after_other: Ints, ends: Floats, replies: Floats, trust: float) -> Floats:
    """The chance of each of the opponent's replies on each board."""
    kinds = np.zeros(after.shape, np.int64)  # The habit, if any, that each reply would follow.
    due = np.zeros(len(after), np.int64)  # The habit that applies to each board.
    free, habitual, seen = np.zeros(len(after)), np.zeros(len(after)), np.zeros(len(after))
    beyond_luck, chances_to_show = np.zeros(3), np.zeros(3)
    for board in range(len(after)):
        for square in range(9):
            if after[board, square] >= 0:
                takes, blocks = ends[after[board, square]], ends[after_other[board, square]]
                kinds[board, square] = TAKE if takes > 0.5 else BLOCK if blocks > 0.5 else 0
                due[board] = max(due[board], kinds[board, square])
                free[board], seen[board] = free[board] + 1, seen[board] + replies[board, square]
        for square in range(9):
            if due[board] and kinds[board, square] == due[board]:
                habitual[board] += 1
                beyond_luck[due[board]] += replies[board, square] - seen[board] / free[board]
        if due[board]:
            chances_to_show[due[board]] += seen[board] * (1 - habitual[board] / free[board])

    chances = np.zeros(after.shape)
    for board, kind in enumerate(due):
        habit = (beyond_luck[kind] + 0.5) / (chances_to_show[kind] + 1) if kind else 0
        habit = min(max(habit, 0), 1)
        for square in range(9):
            if after[board, square] >= 0:
                by_habit = habit / habitual[board] if kind and kinds[board, square] == kind else 0
                guess = by_habit + (1 - habit) / free[board]
                chances[board, square] = (trust * guess + replies[board, square]) / (
                    trust + seen[board]
                )
    return chances
