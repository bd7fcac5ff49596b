"""Evaluation of a game too large to list: sampled games, and a set of solved positions."""

from collections.abc import Sequence
from functools import partial
from math import nan, sqrt
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from menace_gym import views
from menace_gym.arrays import Bools, Floats, Ints, Positions
from menace_gym.errors import InputError
from menace_gym.evaluation.evaluator import COLUMNS, Evaluation, Evaluator, Probe
from menace_gym.game import Game, Puzzles
from menace_gym.opponents.match import play_matches
from menace_gym.opponents.players import SEATS, Player, PolicyPlayer
from menace_gym.opponents.policies import uniform

BATCH = 8192
MAX_SAMPLE = 10_000_000


class SampledEvaluator(Evaluator):
    """For a game that cannot be listed. A target is a greedy score."""

    exact = False
    columns = (*COLUMNS, "score_low", "score_high", "greedy_score_low", "greedy_score_high")
    columns += ("blunder_rate", "greedy_blunder_rate", "met_before")

    def evaluate(self, player: Player, games: int, seed: Any) -> Evaluation:
        if not isinstance(games, int | np.integer) or not 1 <= games <= MAX_SAMPLE:
            raise InputError(f"games is a whole number from 1 to {MAX_SAMPLE:,}, not {games!r}.")
        counts = play_out(player, self.opponent, self.seat, games, np.random.default_rng(seed))
        win, draw, loss = (counts / games).tolist()
        # The perfect player made the puzzles' answers, so asking it would show nothing, slowly.
        puzzles = None if player.intended.name == "perfect" else self.game.puzzles()
        blunders = None
        if puzzles:
            blunders = blunder_rate(puzzles, player.probabilities(puzzles.positions))
        return Evaluation(win, draw, loss, games=games, blunder_rate=blunders)

    def read(self, agent: Probe, games: int, seed: Any) -> Sequence[float]:
        game, rng = self.game, np.random.default_rng(seed)
        met: list[Bools] = []

        def noting_what_was_met(observations: Positions, masks: Bools) -> ArrayLike:
            if agent.met_before:
                met.append(agent.met_before(observations))
            return agent.policy(observations, masks)

        reading = dict.fromkeys(self.columns, nan)
        for prefix, policy in ("", noting_what_was_met), ("greedy_", agent.greedy):
            player = PolicyPlayer(game, partial(views.ask_through, game, self.view, policy))
            counts = play_out(player, self.opponent, self.seat, games, rng)
            for ending, count in zip(("win", "draw", "loss"), counts, strict=True):
                reading[prefix + ending] = count / games
            low, high = score_interval(*counts.tolist())
            reading[prefix + "score_low"], reading[prefix + "score_high"] = low, high
        if met:
            reading["met_before"] = np.concatenate(met).mean()
        if puzzles := game.puzzles():
            shown = views.show(game, self.view, puzzles.positions, game.legal(puzzles.positions))
            probabilities, greedy = agent.answer(shown.positions, shown.masks)
            reading["blunder_rate"] = blunder_rate(puzzles, shown.for_real_moves(probabilities))
            greedily = shown.for_real_moves(uniform(greedy))
            reading["greedy_blunder_rate"] = blunder_rate(puzzles, greedily)
        return list(reading.values())

    @staticmethod
    def target(game: Game, opponent: str, given: float | None) -> float:
        if given is not None and given > 1:
            raise InputError(f"target={given}: a score is never above 1.")
        usual = game.target_scores
        return usual.get(opponent, usual.get("careful", 0.0)) if given is None else given


def play_out(
    player: Player, opponent: Player, seat: str, games: int, rng: np.random.Generator
) -> Ints:
    """How many of some games a player wins, draws and loses. Two seats take turns."""
    counts = np.zeros(3, dtype=np.int64)
    choosers = [partial(each.moves, rng=rng) for each in (player, opponent)]
    for done in range(0, games, BATCH):
        openers = np.resize(SEATS[seat], min(BATCH, games - done))
        rewards = play_matches(player.game, choosers, openers)
        counts += [np.count_nonzero(rewards == reward) for reward in (1, 0, -1)]
    return counts


def blunder_rate(puzzles: Puzzles, probabilities: Floats) -> float:
    """The mean probability put on moves that lose value. Resigning is such a move."""
    sound = np.where(puzzles.blunders, 0, probabilities).sum(axis=1)
    return max(float(1 - sound.mean()), 0.0)


def score_interval(won: int, drawn: int, lost: int) -> tuple[float, float]:
    """A 95% interval for win minus loss: Wald's, after adding one win and one loss."""
    games = won + drawn + lost + 2
    score = (won - lost) / games
    half = 1.96 * sqrt(((won + lost + 2) / games - score**2) / games)
    return max(score - half, -1.0), min(score + half, 1.0)
