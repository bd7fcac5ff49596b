"""`evaluate` and `solve`: how good is a policy, and how good is a move?"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from menace_gym.arrays import Floats
from menace_gym.errors import InputError, one_of
from menace_gym.exact import get_exam
from menace_gym.game import Game, Progress
from menace_gym.players import SEATS, Player, get_player
from menace_gym.policies import Policy
from menace_gym.registry import get_game
from menace_gym.sampled import blunder_rate, play_out

MAX_SAMPLE = 10_000_000
VERDICTS = {1: "wins", 0: "draws", -1: "loses"}
"""The values that `solve` gives, in words."""


@dataclass(frozen=True)
class Evaluation:
    """A policy's chances against one opponent."""

    win: float
    draw: float
    loss: float
    regret: float | None = None
    """The best score that any policy can reach, minus this one's. Exact games only."""
    worst_loss: float | None = None
    """The chance of losing to an opponent who knows the policy. Exact games only."""
    games: int | None = None
    """How many games were sampled; None when the figures are exact."""
    blunder_rate: float | None = None
    """The probability put on moves that lose value, in the game's solved positions."""

    def _repr_markdown_(self) -> str:
        """How a notebook shows it."""
        shares = f"Wins {self.win:.1%}, draws {self.draw:.1%} and loses {self.loss:.1%}"
        if self.games is None:
            return f"{shares}, computed exactly. Regret: {self.regret:.3f}."
        return f"{shares}, in a sample of {self.games:,} games."

    @property
    def exact(self) -> bool:
        return self.games is None

    @property
    def score(self) -> float:
        """Win minus loss."""
        return self.win - self.loss

    @cached_property
    def intervals(self) -> dict[str, tuple[float, float]]:
        """95% Wilson intervals for the sampled win, draw and loss; empty when they are exact."""
        if self.games is None:
            return {}
        from scipy.stats import binomtest

        shares = {"win": self.win, "draw": self.draw, "loss": self.loss}
        bounds = {
            name: binomtest(round(share * self.games), self.games).proportion_ci(method="wilson")
            for name, share in shares.items()
        }
        return {name: (float(low), float(high)) for name, (low, high) in bounds.items()}


def evaluate(
    policy: str | Policy | Player,
    game: str | Game = "tictactoe",
    opponent: str | Policy | Player = "random",
    seat: str = "first",
    *,
    games: int = 2000,
    seed: int | np.random.SeedSequence = 0,
) -> Evaluation:
    """A policy's, or a named player's, chances against an opponent.

    They are exact for a small game. For a large one they come from `games` games, played on
    dice made from `seed`.

    >>> round(evaluate("random").win * 1260)
    737
    """
    rules = get_game(game)
    player, rival = get_player(rules, policy), get_player(rules, opponent)
    one_of("seat", seat, SEATS)
    if rules.small:
        exam = get_exam(rival, seat)
        return Evaluation(*exam.mark(player.probabilities(exam.observations)))

    if not isinstance(games, int | np.integer) or not 1 <= games <= MAX_SAMPLE:
        raise InputError(f"games is a whole number from 1 to {MAX_SAMPLE:,}, not {games!r}.")
    counts = play_out(player, rival, seat, games, np.random.default_rng(seed))
    win, draw, loss = (counts / games).tolist()
    puzzles = rules.puzzles()
    # The perfect player made the puzzles' answers, so asking it would show nothing, slowly.
    if puzzles is None or player.name == "perfect":
        return Evaluation(win, draw, loss, games=games)
    blunders = blunder_rate(puzzles, player.probabilities(puzzles.positions))
    return Evaluation(win, draw, loss, games=games, blunder_rate=blunders)


def solve(game: str | Game, position: ArrayLike, progress: Progress | None = None) -> Floats:
    """+1, 0 or -1 for each action of the player to move under perfect play; NaN where illegal.

    >>> solve("tictactoe", "x../.../...").tolist()
    [nan, -1.0, -1.0, -1.0, 0.0, -1.0, -1.0, -1.0, -1.0]
    """
    rules = get_game(game)
    return rules.solve(rules.position(position), progress)
