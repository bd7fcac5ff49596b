"""Exact evaluation: ask a policy about the positions it can meet, then sweep back from the end."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np

from menace_gym.arrays import Floats
from menace_gym.errors import InputError
from menace_gym.evaluation.asking import answers_that_matter
from menace_gym.evaluation.evaluator import Evaluation, Evaluator
from menace_gym.evaluation.mdp import DRAW, ENDINGS, LOSS, MDP, WIN, chunks, get_mdp
from menace_gym.game import Game
from menace_gym.jit import compiled
from menace_gym.opponents.players import Player
from menace_gym.opponents.policies import ask, most_probable

ROUNDING = 1e-14
"""A regret below this is rounding error."""
TARGET_REGRET = 0.05
WORST = 3
"""Beside WIN, DRAW and LOSS: the chance of losing to an opponent who knows the policy."""


@compiled
def sweep(mdp: MDP, probabilities: Floats) -> Floats:
    """The learner's chances from every node, given its probabilities for `mdp.observations`."""
    targets, chances, actions = mdp.targets, mdp.chances, mdp.actions
    values = np.zeros((len(targets), 4))
    values[WIN, WIN] = values[DRAW, DRAW] = values[LOSS, LOSS] = values[LOSS, WORST] = 1
    for node in range(ENDINGS, len(targets)):
        mine, row = mdp.mine[node], mdp.shown[0, node]
        reply, turned = mdp.reply[node], mdp.turned[0, node]
        win = draw = loss = worst = total = 0.0
        for move in range(chances.shape[1]):
            chance = probabilities[row, move] if mine else chances[reply, move]
            target = targets[node, actions[turned, move] if mine else move]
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
def best_score(mdp: MDP) -> float:
    """The highest win minus loss that any policy can reach."""
    scores = np.zeros(len(mdp.targets))
    scores[WIN], scores[LOSS] = 1, -1
    for node in range(ENDINGS, len(scores)):
        targets, best, expected, total = mdp.targets[node], -1.0, 0.0, 0.0
        for move, chance in enumerate(mdp.chances[mdp.reply[node]]):
            best = max(best, scores[targets[move]])
            expected, total = expected + chance * scores[targets[move]], total + chance
        scores[node] = best if mdp.mine[node] else expected if total else scores[WIN]
    return float(scores[mdp.starts[0]] + scores[mdp.starts[-1]]) / 2


@compiled
def visits(mdp: MDP, probabilities: Floats) -> Floats:
    """The chance that a game passes through each of `mdp.observations`."""
    reach, found = np.zeros(len(mdp.targets)), np.zeros(len(probabilities))
    for start in mdp.starts:
        reach[start] = 1 / len(mdp.starts)
    for node in range(len(reach) - 1, ENDINGS - 1, -1):
        mine, row = mdp.mine[node], mdp.shown[0, node]
        found[row] += reach[node] * mine
        for move in range(probabilities.shape[1]):
            chance = probabilities[row, move] if mine else mdp.chances[mdp.reply[node], move]
            target = mdp.targets[node, mdp.actions[mdp.turned[0, node], move] if mine else move]
            reach[target] += reach[node] * chance
    return found


@compiled
def _from_the_start(mdp: MDP, probabilities: Floats) -> Floats:
    values, mean = sweep(mdp, probabilities), np.empty(4)
    for column in range(4):
        mean[column] = min(values[mdp.starts[0], column] + values[mdp.starts[-1], column], 2) / 2
    return mean


class ExactEvaluator(Evaluator):
    """For a small game. A target is a greedy regret."""

    exact = True
    best_score: float

    def __init__(self, opponent: Player, seat: str, view: str) -> None:
        super().__init__(opponent, seat, view)
        canonical = view == "canonical"
        # When both sides treat symmetric positions alike, one of each class is enough.
        merged = canonical and opponent.name is not None
        self.mdp = get_mdp(opponent, seat, view if canonical else "raw", merged)
        self.observations, self.masks = self.mdp.observations, self.mdp.masks
        self.best_score = best_score(self.mdp)

    def score(self, probabilities: Floats) -> tuple[float, float, float, float, float]:
        """Win, draw, loss, regret and worst loss, for checked answers to `observations`."""
        win, draw, loss, worst = _from_the_start(self.mdp, probabilities).tolist()
        regret = self.best_score - (win - loss)
        return win, draw, loss, regret if regret > ROUNDING else 0.0, worst

    def evaluate(self, player: Player, games: int, seed: Any) -> Evaluation:
        answers = answers_that_matter(self.mdp, lambda boards, _: player.probabilities(boards))
        return Evaluation(*self.score(answers))

    def read(self, agent: Any, games: int, seed: Any) -> Sequence[float]:
        answers = answers_that_matter(self.mdp, partial(ask, agent.policy), greedy_worst=True)
        as_it_plays = self.score(answers)[:4]
        for part in chunks(len(answers)):
            answers[part] = most_probable(answers[part])
        return as_it_plays + self.score(answers)

    @staticmethod
    def target(game: Game, opponent: str, given: float | None) -> float:
        if (given or 0) < 0:
            raise InputError(f"target={given}: a regret is never below 0.")
        return TARGET_REGRET if given is None else given

    @staticmethod
    def shortfall(readings: Any, target: float) -> Any:
        return readings["greedy_regret"] - target - 1e-12


_remembered = lru_cache(maxsize=32)(ExactEvaluator)


def exact_evaluator(opponent: Player, seat: str, view: str = "raw") -> ExactEvaluator:
    """It is built only once for an opponent that never changes."""
    return (_remembered if opponent.fixed else ExactEvaluator)(opponent, seat, view)
