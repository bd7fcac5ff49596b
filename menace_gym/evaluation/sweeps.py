"""Dynamic programming on an MDP: a node's chances follow from those of the nodes that it leads to.

Every move leads to a lower node, so one sweep over the nodes is enough.
"""

import numpy as np

from menace_gym.arrays import Floats
from menace_gym.borrowing import borrowed
from menace_gym.evaluation.mdp import DRAW, ENDINGS, LOSS, MDP, WIN, Indices
from menace_gym.jit import compiled, rule

WORST = 3
"""Beside WIN, DRAW and LOSS: the chance of losing to an opponent who knows the policy."""
ROUNDING = 1e-14
"""A regret below this is rounding error."""


@rule
def target(mdp: MDP, node: int, move: int) -> int:
    """Where a move leads. The learner's moves are numbered as it is shown them."""
    action = mdp.actions[mdp.turned[0, node], move] if mdp.mine[node] else np.uint32(move)
    following: int = mdp.targets[node, action]
    return following


@rule
def back_up(
    mdp: MDP, node: int, weights: Floats, answer: int, values: Floats, rows: Indices | None
) -> tuple[float, float, float, float, float]:
    """Win, draw, loss and worst loss, summed over a node's moves by weight; and the total weight.

    The learner's moves weigh `weights[answer]`. A node's chances are `values[rows[node]]`, or
    `values[node]` if `rows` is None.
    """
    mine = mdp.mine[node]
    win = draw = loss = worst = total = 0.0
    for move in range(weights.shape[1]):
        weight = weights[answer, move] if mine else mdp.chances[mdp.reply[node], move]
        after = target(mdp, node, move) if rows is None else rows[target(mdp, node, move)]
        total += weight
        win += weight * values[after, WIN]
        draw += weight * values[after, DRAW]
        loss += weight * values[after, LOSS]
        threat = values[after, WORST]
        worst = worst + weight * threat if mine else max(worst, threat)
    if total == 0:  # Whoever is to move resigns.
        return (0.0, 0.0, 1.0, 1.0, 1.0) if mine else (1.0, 0.0, 0.0, worst, 1.0)
    return win, draw, loss, worst, total


@compiled
def sweep(mdp: MDP, probabilities: Floats) -> Floats:
    """The learner's chances from every node, given its probabilities for `mdp.observations`."""
    mdp, probabilities = borrowed((mdp, probabilities))
    values = np.zeros((len(mdp.mine), WORST + 1))
    values[WIN, WIN] = values[DRAW, DRAW] = values[LOSS, LOSS] = values[LOSS, WORST] = 1
    for node in range(ENDINGS, len(values)):
        chances = back_up(mdp, node, probabilities, mdp.shown[0, node], values, None)
        for column in range(WORST + 1):
            values[node, column] = chances[column]
    return values


@rule
def from_the_start(
    first: Floats, second: Floats, best_score: float
) -> tuple[float, float, float, float, float]:
    """Win, draw, loss, regret and worst loss, from the chances at the start in two seats.

    For a learner that keeps to one seat, both are that seat's.
    """
    win = min(first[WIN] + second[WIN], 2) / 2
    draw = min(first[DRAW] + second[DRAW], 2) / 2
    loss = min(first[LOSS] + second[LOSS], 2) / 2
    worst = min(first[WORST] + second[WORST], 2) / 2
    regret = best_score - (win - loss)
    return win, draw, loss, regret if regret > ROUNDING else 0.0, worst


@compiled
def best_scores(mdp: MDP) -> Floats:
    """From every node, the highest win minus loss that any policy can reach."""
    scores = np.zeros(len(mdp.mine))
    scores[WIN], scores[LOSS] = 1, -1
    for node in range(ENDINGS, len(scores)):
        best, expected, total = -1.0, 0.0, 0.0
        for move in range(mdp.masks.shape[1]):
            score, chance = scores[mdp.targets[node, move]], mdp.chances[mdp.reply[node], move]
            best = max(best, score)
            expected += chance * score
            total += chance
        if mdp.mine[node]:
            scores[node] = best
        else:
            scores[node] = expected if total else scores[WIN]
    return scores


@compiled
def reach(mdp: MDP, probabilities: Floats) -> Floats:
    """The chance that a game passes through each node."""
    mdp = borrowed(mdp)
    chances = np.zeros(len(mdp.mine))
    for start in mdp.starts:
        chances[start] = 1 / len(mdp.starts)
    for node in range(len(chances) - 1, ENDINGS - 1, -1):
        if chances[node] == 0:
            continue
        mine, row = mdp.mine[node], mdp.shown[0, node]
        for move in range(probabilities.shape[1]):
            chance = probabilities[row, move] if mine else mdp.chances[mdp.reply[node], move]
            chances[target(mdp, node, move)] += chances[node] * chance
    return chances
