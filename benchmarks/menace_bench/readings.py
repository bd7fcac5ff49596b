"""How well an agent plays now: exactly in a small game, and from a sample in a large one."""

from collections.abc import Sequence
from math import nan, sqrt
from typing import Any

import numpy as np

from menace_agents import Learner
from menace_agents.global_dice import rewound
from menace_gym import Game, views
from menace_gym.arrays import Bools, Floats, Positions
from menace_gym.exact import get_exam
from menace_gym.players import Player, PolicyPlayer, get_player
from menace_gym.policies import ask, greedy, most_probable
from menace_gym.sampled import blunder_rate, play_out

COUNTS = ("games", "won", "drawn", "lost")
EXACT = (
    *("win", "draw", "loss", "regret"),
    *("greedy_win", "greedy_draw", "greedy_loss", "greedy_regret", "worst_loss"),
)
SAMPLED = (
    *("score_low", "score_high", "greedy_score_low", "greedy_score_high"),
    *("blunder_rate", "greedy_blunder_rate", "met_before"),
)
READING_STREAM = 3


def columns(game: Game) -> tuple[str, ...]:
    """The names of a reading's numbers."""
    return EXACT if game.small else EXACT + SAMPLED


def shortfall(game: Game, row: Sequence[float], target: float) -> float:
    """How far a row of a curve is from the target. At 0 or below, it has been reached."""
    return float(gap(dict(zip(COUNTS + columns(game), row, strict=True)), game.small, target))


def gap(curves: Any, exact: bool, target: float) -> Any:
    """The same, for anything that has the columns of a curve."""
    if exact:
        return curves["greedy_regret"] - target - 1e-12
    return target - (curves["greedy_win"] - curves["greedy_loss"]) - 1e-12


class Reader:
    """Takes readings of one agent, and leaves no trace on what it goes on to learn."""

    def __init__(self, learner: Learner, opponent: Player, seat: str, sample: int) -> None:
        self.learner, self.opponent, self.seat, self.sample = learner, opponent, seat, sample
        self._read = self._exact if learner.game.small else self._sampled

    def __call__(self, games: int) -> Sequence[float]:
        if self.learner.recipe.built_in:
            return self._read(games)
        with rewound(*getattr(self.learner.agent, "__dict__", {}).values()):
            return self._read(games)

    def _exact(self, games: int) -> Sequence[float]:
        exam = get_exam(self.opponent, self.seat, self.learner.view)
        answers = ask(self.learner.agent.policy, exam.observations, exam.masks)
        return exam.mark(answers)[:4] + exam.mark(most_probable(answers))

    def _sampled(self, games: int) -> Sequence[float]:
        learner, game = self.learner, self.learner.game
        # The dice depend on the games played, not on which other readings are taken.
        dice = np.random.default_rng([learner.seed, READING_STREAM, games])
        met: list[Bools] = []

        def watched(positions: Positions, masks: Bools) -> Floats:
            if hasattr(learner.agent, "met_before"):
                shown = views.show(game, learner.view, positions, masks)
                met.append(learner.agent.met_before(shown.positions))
            return learner.policy(positions, masks)

        shares: list[float] = []
        bounds: list[float] = []
        for policy in (watched, greedy(learner.policy)):
            counts = play_out(
                PolicyPlayer(game, policy), self.opponent, self.seat, self.sample, dice
            )
            shares += [*(counts / self.sample), nan]
            bounds += score_interval(*counts.tolist())
        blunders = [nan, nan]
        if puzzles := game.puzzles():
            answers = learner.policy(puzzles.positions, game.legal(puzzles.positions))
            blunders = [blunder_rate(puzzles, each) for each in (answers, most_probable(answers))]
        return [*shares, nan, *bounds, *blunders, np.concatenate(met).mean() if met else nan]


def read_exactly(learner: Learner, opponent: str, seat: str) -> dict[str, float]:
    """One reading in a small game, against a named opponent, by the names in `EXACT`."""
    reader = Reader(learner, get_player(learner.game, opponent), seat, sample=0)
    return dict(zip(EXACT, reader(0), strict=True))


def score_interval(won: int, drawn: int, lost: int) -> tuple[float, float]:
    """A 95% interval for win minus loss: Wald's, after adding one win and one loss."""
    games = won + drawn + lost + 2
    score = (won - lost) / games
    half = 1.96 * sqrt(((won + lost + 2) / games - score**2) / games)
    return max(score - half, -1.0), min(score + half, 1.0)
