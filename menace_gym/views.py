"""The three views in which an agent can learn, for a batch of positions."""

import numpy as np

from menace_gym.arrays import Bools, Floats, Positions
from menace_gym.game import Game
from menace_gym.opponents.policies import Policy, ask
from menace_gym.symmetry import Shown

VIEWS = ("raw", "canonical", "augmented")


def show(game: Game, view: str, positions: Positions, masks: Bools) -> Shown:
    """Positions as an agent is asked about them. Augmentation is for training only."""
    if view == "canonical":
        return game.canonical(positions, masks)
    return Shown(positions, masks, np.tile(np.arange(game.n_actions), (len(positions), 1)))


def ask_through(
    game: Game, view: str, policy: Policy, positions: Positions, masks: Bools
) -> Floats:
    """Ask a policy in its own view, and give its answer for the real positions."""
    shown = show(game, view, game.batch(positions), np.array(masks, dtype=bool))
    return shown.for_real_moves(ask(policy, shown.positions, shown.masks))
