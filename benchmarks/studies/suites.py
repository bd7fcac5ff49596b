"""Which games need the board? This chooses the games of swift.toml and swift-second.toml.

It prints what the best fixed order of moves leaves of random play's regret, against random and
against careful, for the games in which both shares are at least `LEAST_LEFT`. Then it estimates the
share for the sampled games of games.toml, in that study's seat and against its opponent.
"""

import numpy as np

from menace_gym import evaluate, get_game
from menace_gym.arrays import Bools, Floats, Positions
from menace_gym.evaluation.fixed_order import (
    LEAST_LEFT,
    Order,
    best_fixed_order,
    climb,
    needs_the_board,
)

GAMES = (
    *(f"mystery,rules={number}" for number in range(101, 141)),
    "inarow,misere=true",
    "inarow,rows=3,columns=4",
)
TRIES, SEARCH_SAMPLE, FINAL_SAMPLE = 3000, 2000, 50_000


def sampled_share(game: str) -> tuple[Order, float]:
    """The best order found, and what it leaves on fresh games. Regret is from winning them all."""

    def score(order: Order, games: int = SEARCH_SAMPLE, seed: int = 0) -> float:
        def policy(positions: Positions, masks: Bools) -> Floats:
            first_legal = np.take(order, masks[:, order].argmax(axis=1))
            return np.asarray(np.eye(len(order))[first_legal])

        return evaluate(policy, game, "random", "second", games=games, seed=seed).score

    best = climb(score, get_game(game).n_actions, TRIES)
    chance = evaluate("random", game, "random", "second", games=FINAL_SAMPLE).score
    return best, (1 - score(best, FINAL_SAMPLE, seed=1)) / (1 - chance)


def main() -> None:
    for seat in ("first", "second"):
        print(f"In the {seat} seat, a fixed order leaves at least {LEAST_LEFT} in:")
        for spec in GAMES:
            if needs_the_board(game := get_game(spec), seat):
                left = [best_fixed_order(game, each, seat).left for each in ("random", "careful")]
                print(f"  {spec}: {left[0]:.2f} and {left[1]:.2f}", flush=True)
    for spec in ("connect4", "quarto"):
        order, share = sampled_share(spec)
        print(f"{spec}, second seat against random: {share:.2f}, with the order {order}")


if __name__ == "__main__":
    main()
