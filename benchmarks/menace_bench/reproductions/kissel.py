"""Kissel's Hebbian player, against our opponents."""

import numpy as np

from menace_agents import Learner
from menace_bench.reproductions.claims import Claim, Section, over_seeds
from menace_bench.reproductions.counts import KISSEL
from menace_bench.training import train
from menace_gym import evaluate, get_game
from menace_gym.arrays import Bools, Floats, Positions
from menace_gym.evaluation.sampled import play_out
from menace_gym.opponents.players import get_player

GAME = get_game("quarto")
GAMES, SAMPLE = 20, 100
CORNERS = [0, 3, 12, 15]


def section(seeds: range) -> Section:
    claims, figures = [], {}
    for name in ("random", "careful"):
        runs = [
            train("hebbian", game=GAME.name, opponent=name, games=GAMES, block=GAMES, seed=s)
            for s in seeds
        ]
        won = over_seeds([run.blocks[0].won / GAMES for run in runs])
        chance = evaluate("random", GAME, name, games=20_000).win
        note = f"His opponent was a person. A random player wins about {chance:.0%} here."
        corners = over_seeds([corner_share(run.learner, name) for run in runs])
        liking = "He saw a liking for corners. With no liking, a quarter would go there."
        wins = f"Wins in {GAMES} games against {name}"
        placed = f"Pieces placed in corners, after those games against {name}"
        claims.append(Claim(KISSEL, wins, 0.30, won, note, comparable=False))
        claims.append(Claim(KISSEL, placed, None, corners, liking))
        figures = {"priority-board": runs[0].learner.figure()}
    text = (
        "It copies one opponent's turn from each game. With more games its outputs saturate, "
        "and a tie goes to the first legal square, so it then fills the board from the top left."
    )
    return Section("Kissel's Hebbian player", text, claims, figures=figures)


def corner_share(learner: Learner, opponent: str) -> float:
    placed = np.zeros(GAME.n_actions)

    def watched(positions: Positions, masks: Bools) -> Floats:
        chances = learner.policy(positions, masks)
        placed[:] += chances.sum(axis=0)
        return chances

    rng = np.random.default_rng(learner.seed)
    play_out(get_player(GAME, watched), get_player(GAME, opponent), "first", SAMPLE, rng)
    return float(placed[CORNERS].sum() / placed[:16].sum())
