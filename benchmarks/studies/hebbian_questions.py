"""Kissel's two open questions: python benchmarks/studies/hebbian_questions.py [--out FILE.png]

Does gamma matter, and do more memorised turns help or overfit? Each setting copies the careful
opponent for 20 games, as long as his match. It is then scored against random, beside two players
that learn nothing. Overfitting would show as high recall of its lessons with a falling score.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from matplotlib.axes import Axes

from menace_agents import make
from menace_bench.analysis.statistics import mean
from menace_bench.report.style import COLOURS, INK, rendered, styled
from menace_gym import evaluate, make_env
from menace_gym.arrays import Floats
from menace_gym.pictures import new_figure

GAMES, SEEDS, SAMPLE = 20, 40, 500
GAMMAS, TURNS = ["0.001", "0.01", "0.1", "0.451", "1", "3", "10"], ["1", "2", "4", "8"]


def measure(spec: str, seed: int) -> tuple[float, float]:
    """Its score against random, and the share of memorised placements that it would repeat."""
    learner, lessons = make(spec, "quarto", seed), []
    memorise = learner.agent.memorise
    learner.agent.memorise = lambda turn: (lessons.append(turn), memorise(turn))  # type: ignore[func-returns-value]
    learner.learn(make_env("quarto", opponent="careful"), GAMES)
    before, after = np.array(lessons).transpose(1, 0, 2)
    chances = learner.policy(before, learner.game.legal(before))[:, :16]
    recall = chances[before[:, :16] != after[:, :16]].mean()
    return evaluate(learner.policy, "quarto", games=SAMPLE, seed=seed).score, float(recall)


def means(spec: str) -> Floats:
    """The score and the recall, and half the width of their 95% intervals over seeds."""
    runs = np.array(Parallel(-1)(delayed(measure)(spec, seed) for seed in range(SEEDS)))
    found = np.array([(e.value, e.high - e.value) for e in map(mean, runs.T)]).T
    print("{:30} score {:+.2f} ± {:.2f}, recall {:.0%} ± {:.0%}".format(spec, *found.T.flat))
    return found


def sweep(column: Sequence[Axes], spec: str, values: list[str], **style: Any) -> None:
    """Plot the score above the recall, for each value in the spec's blank."""
    found = np.array([means(spec.format(value)) for value in values])
    for row, axes in enumerate(column):
        axes.errorbar(values, *found[:, :, row].T, color=COLOURS["hebbian"], **style)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/hebbian.png"))
    out = parser.parse_args().out
    idle = {"random": "random", "untrained": make("hebbian", "quarto").policy}
    levels = {name: evaluate(policy, "quarto", games=40_000).score for name, policy in idle.items()}  # type: ignore[arg-type]
    print(", ".join(f"{name} scores {score:+.2f}" for name, score in levels.items()))
    means("hebbian,bipolar=true")
    with styled():
        figure = new_figure(figsize=(10, 6), layout="constrained")
        by_gamma, by_turns = figure.subplots(2, 2, sharex="col", sharey="row").T
        sweep(by_gamma, "hebbian,gamma={}", GAMMAS, fmt="o-")
        sweep(by_turns, "hebbian,turns={}", TURNS, fmt="o-", label="Kissel's gamma, 0.451")
        # No output saturates with so small a gamma, so it shows the effect of the turns alone.
        sweep(by_turns, "hebbian,gamma=0.001,turns={}", TURNS, fmt="s:", label="gamma 0.001")
        for name, score in levels.items():
            for scores in (by_gamma[0], by_turns[0]):
                scores.axhline(score, color=INK, lw=1, ls="--")
            by_gamma[0].annotate(
                f"{name} player", (4.4, score), (0, -13), textcoords="offset points"
            )
        by_gamma[0].set(ylabel="Score against random")
        by_gamma[1].set(ylabel="Share of lessons recalled", xlabel="Gamma", ylim=0)
        by_turns[1].set(xlabel="Turns memorised from each game")
        by_turns[1].legend()
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_bytes(rendered(figure, "png"))


if __name__ == "__main__":
    main()
