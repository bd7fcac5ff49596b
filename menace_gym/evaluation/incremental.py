"""Exact readings of a growing table, from compiled code, with no work where nothing was learnt.

Where a table has no row it plays uniformly. So a node keeps its first value until the table has
a row for it or for a node below it, and only those nodes are swept again.
"""

from typing import NamedTuple

import numpy as np

from menace_gym.arrays import Bools, Floats, Ints
from menace_gym.evaluation.exact import ROUNDING, ExactEvaluator
from menace_gym.evaluation.mdp import DRAW, ENDINGS, LOSS, MDP, WIN
from menace_gym.jit import compiled
from menace_gym.opponents.policies import TIE_TOLERANCE

GREEDY, WORST = 3, 6
"""A node's values are win, draw and loss, the same for greedy play, and greedy's worst loss."""


class Sweeps(NamedTuple):
    """What one run's readings keep from each to the next."""

    mdp: MDP
    best_score: float
    values: Floats
    changing: Bools
    """Has the table a row for this node, or for one below it?"""


def begin_sweeps(evaluator: ExactEvaluator) -> Sweeps:
    nodes = len(evaluator.mdp.targets)
    values = np.zeros((nodes, WORST + 1))
    return Sweeps(evaluator.mdp, evaluator.best_score, values, np.zeros(nodes, bool))


@compiled
def read_table(sweeps: Sweeps, row_of: Ints, weights: Floats, reading: Floats) -> None:
    """Write the evaluator's columns into `reading`.

    In the tree's position `n`, the table plays in proportion to `weights[row_of[n]]`, or
    uniformly if `row_of[n]` is -1.
    """
    mdp, best_score, values, changing = sweeps
    targets, chances, actions, masks = mdp.targets, mdp.chances, mdp.actions, mdp.masks
    moves, first_time = masks.shape[1], values[WIN, WIN] == 0
    for ending in range(ENDINGS):
        values[ending, ending] = values[ending, GREEDY + ending] = 1
    values[LOSS, WORST] = 1

    # Unsigned indices spare numba its check for negative ones, which is much of the work here.
    at, chance = np.uint32, np.empty(moves)
    leads_to = np.empty(moves, np.uint32)
    for node in range(at(ENDINGS), at(len(targets))):
        mine, shown = mdp.mine[node], at(mdp.shown[0, node])
        row = row_of[at(mdp.numbers[shown])] if mine else -1
        if not changing[node]:
            found = row >= 0
            for move in range(moves):
                found |= changing[at(targets[node, move])]
            changing[node] = found
            if not found and not first_time:
                continue

        possible, total, floor, worst = at(0), 0.0, 0.0, 0.0
        for move in range(moves):
            if mine:
                target = at(targets[node, at(actions[at(mdp.turned[0, node]), move])])
                weight = weights[at(row), move] if row >= 0 else 1.0 * masks[shown, move]
                floor = max(floor, weight * (1 - TIE_TOLERANCE))
            else:
                target, weight = at(targets[node, move]), chances[at(mdp.reply[node]), move]
                worst = max(worst, values[target, WORST])
            leads_to[possible], chance[possible] = target, weight
            possible, total = at(possible + at(weight != 0)), total + weight
        if possible == 0:  # Whoever is to move resigns.
            possible, total, chance[0], leads_to[0] = at(1), 1.0, 1.0, LOSS if mine else WIN

        win = draw = loss = greedy_win = greedy_draw = greedy_loss = threat = ties = 0.0
        for move in range(possible):
            target, weight = leads_to[move], chance[move]
            greedy = 1.0 * (weight > floor) if mine else weight
            ties += greedy
            win += weight * values[target, WIN]
            draw += weight * values[target, DRAW]
            loss += weight * values[target, LOSS]
            greedy_win += greedy * values[target, GREEDY + WIN]
            greedy_draw += greedy * values[target, GREEDY + DRAW]
            greedy_loss += greedy * values[target, GREEDY + LOSS]
            threat += greedy * values[target, WORST]
        values[node, WIN], values[node, GREEDY + WIN] = win / total, greedy_win / ties
        values[node, DRAW], values[node, GREEDY + DRAW] = draw / total, greedy_draw / ties
        values[node, LOSS], values[node, GREEDY + LOSS] = loss / total, greedy_loss / ties
        values[node, WORST] = threat / ties if mine else worst

    for column in range(WORST + 1):  # In a reading, a regret follows each win, draw and loss.
        both_seats = values[mdp.starts[0], column] + values[mdp.starts[-1], column]
        reading[column + column // ENDINGS] = min(both_seats, 2) / 2
    for first in (0, ENDINGS + 1):
        regret = best_score - (reading[first + WIN] - reading[first + LOSS])
        reading[first + ENDINGS] = regret if regret > ROUNDING else 0.0
