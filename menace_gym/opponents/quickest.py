"""The perfect player as a person meets it: it takes the quickest win, and puts off a loss.

The `perfect` of training and scoring picks among all the moves that keep the game's value, so it
may pass over a win in one. To a person that looks like a mistake. So this player goes by the timed
values that `core/tree.py` describes.
"""

import numpy as np

from menace_gym import moves
from menace_gym.arrays import Floats, Ints, Positions
from menace_gym.core.tree import HORIZON
from menace_gym.game import Game
from menace_gym.listing import is_listed, tree_of
from menace_gym.opponents.players import FalliblePlayer, PerfectPlayer, Player, among_best
from menace_gym.opponents.policies import draw_moves
from menace_gym.rules import PASSED, REWARDS, WON

MAX_DEPTH, MAX_WIDTH = 20, 50_000
"""How far it looks in a game that is not listed: in moves, and in positions at one depth."""


def for_people(player: Player) -> Player:
    """The same player, unless it is `perfect`, with or without mistakes."""
    if player.intended.name != "perfect":
        return player
    quickest = QuickestPlayer(player.game)
    return FalliblePlayer(quickest, player.mistakes) if player.mistakes else quickest


class QuickestPlayer(PerfectPlayer):
    def values(self, positions: Positions) -> Floats:
        if is_listed(self.game):
            tree = tree_of(self.game)
            return tree.timed_values(tree.numbers(positions))
        keeps_the_value = among_best(super().values(positions)) > 0
        return np.where(keeps_the_value, _look_ahead(self.game, positions, MAX_DEPTH), np.nan)

    def moves(self, positions: Positions, rng: np.random.Generator) -> Ints:
        if is_listed(self.game):
            return draw_moves(self.probabilities(positions), rng)
        # To value every move can take a solver minutes, so it is asked for just one.
        chosen, values = super().moves(positions, rng), _look_ahead(self.game, positions, MAX_DEPTH)
        sees_a_win = np.nanmax(values, axis=1) > 0
        is_lost = values[np.arange(len(chosen)), chosen] < 0
        return np.where(sees_a_win | is_lost, draw_moves(among_best(values), rng), chosen)


def _look_ahead(game: Game, positions: Positions, depth: int) -> Floats:
    """Each move's timed value, and NaN where it is illegal. What is out of sight is a draw."""
    rows, actions = np.nonzero(game.legal(positions))
    after, results = moves.step(game, positions[rows], actions)
    found = HORIZON * np.take(REWARDS, results)
    going = (results < WON) & ~np.isin(rows, rows[results == WON])
    if depth and 0 < going.sum() <= MAX_WIDTH:
        later = np.nanmax(_look_ahead(game, after[going], depth - 1), axis=1)
        found[going] = np.where(results[going] == PASSED, -1, 1) * (later - np.sign(later))
    values = np.full((len(positions), game.n_actions), np.nan)
    values[rows, actions] = found
    return values
