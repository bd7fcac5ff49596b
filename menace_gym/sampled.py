"""Evaluation of a large game: many games played side by side, and a set of solved positions."""

import numpy as np

from menace_gym.arrays import Floats, Ints
from menace_gym.game import Puzzles
from menace_gym.players import SEATS, Player
from menace_gym.rules import LOST, PASSED, REWARDS, WON

BATCH = 8192


def play_out(
    player: Player, opponent: Player, seat: str, games: int, dice: np.random.Generator
) -> Ints:
    """How many of some games a player wins, draws and loses. Two seats take turns."""
    counts = np.zeros(3, dtype=np.int64)
    for done in range(0, games, BATCH):
        rewards = _rewards(
            (player, opponent), np.resize(SEATS[seat], min(BATCH, games - done)), dice
        )
        counts += [np.count_nonzero(rewards == reward) for reward in (1, 0, -1)]
    return counts


def _rewards(players: tuple[Player, Player], movers: Ints, dice: np.random.Generator) -> Floats:
    """Play games to the end. `movers` says which of the players opens each."""
    game = players[0].game
    positions = np.tile(game.start, (len(movers), 1))
    rewards = []
    while len(positions):
        actions = np.empty(len(positions), dtype=np.int64)
        for side in np.unique(movers):
            actions[movers == side] = players[side].moves(positions[movers == side], dice)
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
