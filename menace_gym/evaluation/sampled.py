"""Evaluation of a large game: many games played side by side, and a set of solved positions."""

from collections.abc import Sequence
from functools import partial
from math import nan, sqrt
from typing import Any

import numpy as np

from menace_gym import views
from menace_gym.arrays import Bools, Floats, Ints, Positions
from menace_gym.errors import InputError
from menace_gym.evaluation.evaluator import COLUMNS, Evaluation, Evaluator
from menace_gym.game import Game, Puzzles
from menace_gym.opponents.players import SEATS, Player, PolicyPlayer
from menace_gym.opponents.policies import greedy, most_probable
from menace_gym.rules import LOST, PASSED, REWARDS, WON

BATCH = 8192
MAX_SAMPLE = 10_000_000


class SampledEvaluator(Evaluator):
    """For a large game. A target is a greedy score."""

    exact = False
    columns = (
        *(*COLUMNS, "score_low", "score_high", "greedy_score_low", "greedy_score_high"),
        *("blunder_rate", "greedy_blunder_rate", "met_before"),
    )

    def evaluate(self, player: Player, games: int, seed: Any) -> Evaluation:
        if not isinstance(games, int | np.integer) or not 1 <= games <= MAX_SAMPLE:
            raise InputError(f"games is a whole number from 1 to {MAX_SAMPLE:,}, not {games!r}.")
        counts = play_out(player, self.opponent, self.seat, games, np.random.default_rng(seed))
        win, draw, loss = (counts / games).tolist()
        # The perfect player made the puzzles' answers, so asking it would show nothing, slowly.
        puzzles = None if player.intended.name == "perfect" else self.game.puzzles()
        blunders = (
            blunder_rate(puzzles, player.probabilities(puzzles.positions)) if puzzles else None
        )
        return Evaluation(win, draw, loss, games=games, blunder_rate=blunders)

    def read(self, agent: Any, games: int, seed: Any) -> Sequence[float]:
        game, rng = self.game, np.random.default_rng(seed)
        policy = partial(views.ask_through, game, self.view, agent.policy)
        met: list[Bools] = []

        def watched(positions: Positions, masks: Bools) -> Floats:
            if hasattr(agent, "met_before"):
                met.append(agent.met_before(views.show(game, self.view, positions, masks)[0]))
            return policy(positions, masks)

        shares: list[float] = []
        bounds: list[float] = []
        for each in (watched, greedy(policy)):
            counts = play_out(PolicyPlayer(game, each), self.opponent, self.seat, games, rng)
            shares += [*(counts / games), nan]
            bounds += score_interval(*counts.tolist())
        blunders = [nan, nan]
        if puzzles := game.puzzles():
            answers = policy(puzzles.positions, game.legal(puzzles.positions))
            blunders = [blunder_rate(puzzles, each) for each in (answers, most_probable(answers))]
        return [*shares, nan, *bounds, *blunders, np.concatenate(met).mean() if met else nan]

    @staticmethod
    def target(game: Game, opponent: str, given: float | None) -> float:
        if (given or 0) > 1:
            raise InputError(f"target={given}: a score is never above 1.")
        usual = game.target_scores
        return usual.get(opponent, usual.get("careful", 0.0)) if given is None else given

    @staticmethod
    def shortfall(readings: Any, target: float) -> Any:
        return target - (readings["greedy_win"] - readings["greedy_loss"]) - 1e-12


def play_out(
    player: Player, opponent: Player, seat: str, games: int, rng: np.random.Generator
) -> Ints:
    """How many of some games a player wins, draws and loses. Two seats take turns."""
    counts = np.zeros(3, dtype=np.int64)
    for done in range(0, games, BATCH):
        rewards = _rewards(
            (player, opponent), np.resize(SEATS[seat], min(BATCH, games - done)), rng
        )
        counts += [np.count_nonzero(rewards == reward) for reward in (1, 0, -1)]
    return counts


def _rewards(players: tuple[Player, Player], movers: Ints, rng: np.random.Generator) -> Floats:
    """`Match` for a batch, since policies answer far faster so. `movers` says who opens each."""
    game = players[0].game
    positions = np.tile(game.start, (len(movers), 1))
    rewards = []
    while len(positions):
        actions = np.empty(len(positions), dtype=np.int64)
        for side in np.unique(movers):
            actions[movers == side] = players[side].moves(positions[movers == side], rng)
        legal = (game.legal(positions) & (actions[:, None] == np.arange(game.n_actions))).any(1)
        results = np.full(len(positions), LOST)
        positions[legal], results[legal] = game.play(positions[legal], actions[legal])

        over, passed = results >= WON, results == PASSED
        rewards.append(np.take(REWARDS, results[over]) * (1 - 2 * movers[over]))
        positions[passed] = game.swap_sides(positions[passed])
        positions, movers = positions[~over], (movers ^ passed)[~over]
    return np.concatenate(rewards)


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
