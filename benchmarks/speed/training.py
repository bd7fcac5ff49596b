"""Training games per second, beside OpenSpiel: make peers && python benchmarks/speed/training.py

Each learner trains against a random player on one core. Ours are timed through `compare`, with
its set-up and its 60 exact readings of each run.
"""

import time
import tracemalloc
from functools import partial

from menace_bench import compare
from stopwatch import Work, rates, show_ratio, use_one_core

race = partial(compare, opponents=["random"], jobs=1)
PEER = "OpenSpiel's Q-learner"


def ours(agent: str, games: int, seeds: int) -> Work:
    def work() -> int:
        race(agents=[agent], games=games, seeds=seeds)
        return games * seeds

    return work


def open_spiel() -> Work:
    from open_spiel.python import rl_environment
    from open_spiel.python.algorithms import random_agent, tabular_qlearner

    env = rl_environment.Environment("tic_tac_toe")
    players = [tabular_qlearner.QLearner(0, 9), random_agent.RandomAgent(1, 9)]

    def work() -> int:
        step = env.reset()
        while not step.last():
            step = env.step([players[step.observations["current_player"]].step(step).action])
        players[0].step(step)
        return 1

    return work


def main() -> None:
    use_one_core()
    works = {
        f"{agent}, {seeds} runs of {games:,} games": ours(agent, games, seeds)
        for games, seeds in ((1_000_000, 2), (100_000, 20), (3000, 200))
        for agent in ("menace", "q")
    }
    rate = rates(works | {PEER: open_spiel()}, seconds=1)
    for name in works:
        show_ratio(rate, name, PEER, 300 if name.endswith(" 3,000 games") else 500)

    start = time.perf_counter()
    training = race(agents=["menace"], seeds=1000).runs["seconds"].sum()
    rest = time.perf_counter() - start - training
    print(f"1,000 seeds of 3,000 games: {training:.1f} s to train, {rest:.1f} s for the rest")

    for games in (3000, 10_000_000):
        tracemalloc.start()
        race(agents=["menace"], games=games, seeds=1)
        print(f"Peak memory of {games:,} games: {tracemalloc.get_traced_memory()[1] / 1e6:.2f} MB")
        tracemalloc.stop()


if __name__ == "__main__":
    main()
