"""How well can a player start by luck? This sets the floors in analysis/eligibility.py.

It prints the least regret among untrained players, as a share of random play's regret.
"""

import numpy as np

from menace_gym import Game, evaluate, get_game
from menace_gym.arrays import Bools, Floats, Positions

PLAYERS = 200
GAMES = (
    "tictactoe",
    "hexapawn",
    "inarow,misere=true",
    *(f"mystery,rules={n}" for n in range(1, 5)),
)


def untrained_regret(game: Game, opponent: str, seat: str, seed: int) -> float:
    """Of a network with random weights. An odd seed ignores the board, and plays a fixed order."""
    rng = np.random.default_rng(seed)
    hidden, bias = rng.normal(size=(len(game.start), 16)), rng.normal(size=game.n_actions)
    output = rng.normal(size=(16, game.n_actions)) * (seed % 2 == 0)

    def policy(observations: Positions, masks: Bools) -> Floats:
        values = np.where(masks, np.tanh(observations @ hidden) @ output + bias, -np.inf)
        return np.asarray(np.eye(game.n_actions)[values.argmax(axis=1)])

    return evaluate(policy, game, opponent, seat).regret or 0.0


if __name__ == "__main__":
    for game in map(get_game, GAMES):
        for opponent in ("random", "careful", "perfect"):
            for seat in ("first", "second"):
                if (scale := evaluate("random", game, opponent, seat).regret or 0.0) > 1e-9:
                    least = min(untrained_regret(game, opponent, seat, s) for s in range(PLAYERS))
                    print(f"{game.name}, {seat} seat against {opponent}: {least / scale:.2f}")
