"""Exact evaluation: ask a policy once about every position, then sweep back from the end."""

from functools import lru_cache

import numpy as np

from menace_gym.arena import DRAW, ENDINGS, LOSS, WIN, Arena, get_arena
from menace_gym.arrays import Floats
from menace_gym.jit import compiled
from menace_gym.players import Player

ROUNDING = 1e-14
"""A regret below this is rounding error."""
WORST = 3
"""Beside WIN, DRAW and LOSS: the chance of losing to an opponent who knows the policy."""


@compiled
def sweep(arena: Arena, probabilities: Floats) -> Floats:
    """The learner's chances from every node, given its probabilities for `arena.observations`."""
    targets, chances, actions = arena.targets, arena.chances, arena.actions[0]
    values = np.zeros((len(targets), 4))
    values[WIN, WIN] = values[DRAW, DRAW] = values[LOSS, LOSS] = values[LOSS, WORST] = 1
    for node in range(ENDINGS, len(targets)):
        mine, row = arena.mine[node], arena.shown[0, node]
        win = draw = loss = worst = total = 0.0
        for move in range(chances.shape[1]):
            chance = probabilities[row, move] if mine else chances[node, move]
            target = targets[node, actions[node, move] if mine else move]
            total += chance
            win += chance * values[target, WIN]
            draw += chance * values[target, DRAW]
            loss += chance * values[target, LOSS]
            threat = values[target, WORST]
            worst = worst + chance * threat if mine else max(worst, threat)
        if total == 0 and mine:
            loss = worst = 1.0
        elif total == 0:
            win = 1.0
        values[node, WIN], values[node, DRAW], values[node, LOSS] = win, draw, loss
        values[node, WORST] = worst
    return values


@compiled
def best_score(arena: Arena) -> float:
    """The highest win minus loss that any policy can reach."""
    scores = np.zeros(len(arena.targets))
    scores[WIN], scores[LOSS] = 1, -1
    for node in range(ENDINGS, len(scores)):
        targets, best, expected, total = arena.targets[node], -1.0, 0.0, 0.0
        for move, chance in enumerate(arena.chances[node]):
            best = max(best, scores[targets[move]])
            expected, total = expected + chance * scores[targets[move]], total + chance
        scores[node] = best if arena.mine[node] else expected if total else scores[WIN]
    return float(scores[arena.starts[0]] + scores[arena.starts[-1]]) / 2


@compiled
def visits(arena: Arena, probabilities: Floats) -> Floats:
    """The chance that a game passes through each of `arena.observations`."""
    reach, found = np.zeros(len(arena.targets)), np.zeros(len(probabilities))
    for start in arena.starts:
        reach[start] = 1 / len(arena.starts)
    for node in range(len(reach) - 1, ENDINGS - 1, -1):
        mine, row = arena.mine[node], arena.shown[0, node]
        found[row] += reach[node] * mine
        for move in range(probabilities.shape[1]):
            chance = probabilities[row, move] if mine else arena.chances[node, move]
            target = arena.targets[node, arena.actions[0, node, move] if mine else move]
            reach[target] += reach[node] * chance
    return found


@compiled
def _from_the_start(arena: Arena, probabilities: Floats) -> Floats:
    values, mean = sweep(arena, probabilities), np.empty(4)
    for column in range(4):
        mean[column] = (
            min(values[arena.starts[0], column] + values[arena.starts[-1], column], 2) / 2
        )
    return mean


class Exam:
    """The questions to put to a policy that sees a view, and the marking of its answers."""

    def __init__(self, opponent: Player, seat: str, view: str) -> None:
        canonical = view == "canonical"
        # When both sides treat symmetric positions alike, one of each class is enough.
        merged = canonical and opponent.name is not None
        self.arena = get_arena(opponent, seat, view if canonical else "raw", merged)
        self.observations, self.masks = self.arena.observations, self.arena.masks
        self.best_score = best_score(self.arena)

    def mark(self, probabilities: Floats) -> tuple[float, float, float, float, float]:
        """Win, draw, loss, regret and worst loss, for checked answers to `observations`."""
        win, draw, loss, worst = _from_the_start(self.arena, probabilities).tolist()
        regret = self.best_score - (win - loss)
        return win, draw, loss, regret if regret > ROUNDING else 0.0, worst


_remembered = lru_cache(maxsize=32)(Exam)


def get_exam(opponent: Player, seat: str, view: str = "raw") -> Exam:
    """An `Exam`, set only once for an opponent that never changes."""
    return (_remembered if opponent.fixed else Exam)(opponent, seat, view)
