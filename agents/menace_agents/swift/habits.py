"""How does the opponent choose? Each move gets a grade, and each grade has some appeal for it.

The opponent is taken to pick a move in proportion to the appeal of its grade (Luce's choice
rule). Equal appeals describe a random player, and steeply rising ones a perfect player.
"""

import numpy as np

from menace_agents.swift.theories import HARMLESS
from menace_gym.arrays import Floats, Ints
from menace_gym.jit import compiled

LOSES_NOW, LOSES_NEXT, LOSES_LATER, LEVEL, WINS_LATER, WINS_NOW = GRADES = range(6)
BY_VERDICT = np.array([LEVEL, LEVEL, LOSES_NOW, WINS_NOW, LOSES_NOW])
"""The grade of a move that ends the game."""
BY_BEST_REPLY = np.array([WINS_LATER, WINS_LATER, WINS_LATER, LEVEL, LOSES_LATER, LOSES_NEXT])
"""The grade of any other move."""
ROUNDS = 20


@compiled
def grade(after: Ints, verdicts: Ints) -> Ints:
    """For each board, how good the move that made it was, if both sides play best from there."""
    grades = BY_VERDICT[verdicts]
    for board in range(len(after) - 1, -1, -1):
        if verdicts[board] == HARMLESS:
            best = -1
            for following in after[board]:
                if following >= 0:
                    best = max(best, grades[following])
            if best >= 0:
                grades[board] = BY_BEST_REPLY[best]
    return grades


def fit_appeals(after: Ints, replies: Floats, grades: Ints) -> Floats:
    """The appeal of each grade, from the rows of `after` and `replies` for the boards met.

    Each round raises the appeal of a grade that was chosen more often than expected, and lowers
    the others. One imagined choice for each grade, and one against, keeps the appeals finite.
    """
    graded = (grades[after, None] == GRADES) & (after[..., None] >= 0)
    offered, chosen = graded.sum(axis=1, dtype=float), np.tensordot(replies, graded)
    visits, appeals = replies.sum(axis=1), np.ones(len(GRADES))
    for _ in range(ROUNDS):
        expected = appeals * (visits / (offered @ appeals) @ offered)
        appeals *= (chosen + 1) / (expected + 2 * appeals / (appeals + 1))
    return appeals
