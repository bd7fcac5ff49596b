"""The figures of docs/search.md.

python benchmarks/studies/search.py tictactoe
python benchmarks/studies/search.py quarto [FILE]

A FILE holds the trained Quarto agent, and spares training it. The seeds of the tic-tac-toe runs,
and of the Quarto games that are scored, played no part in choosing the design or the settings.
"""

import sys
import time

import numpy as np

from menace_agents import Learner, load, make, with_options
from menace_gym import Evaluation, evaluate, make_env
from menace_gym.evaluation.sampled import play_out
from menace_gym.opponents.players import get_player

TICTACTOE_SEEDS, TICTACTOE_GAMES = range(100, 105), (0, 32, 128, 512, 1024, 2000)
QUARTO_SEED, QUARTO_GAMES = 100, 8000
QUARTO_PLAY = {"simulations": 800, "draw_value": 0.7, "exploration": 0.7}
SAMPLE, SAMPLE_SEED = 400, 2026


def is_unbeatable(agent: Learner) -> bool:
    """Does even an opponent who knows its policy never beat it, in either seat?"""
    return all(evaluate(agent.greedy, seat=seat).worst_loss == 0 for seat in ("first", "second"))


def tictactoe() -> None:
    print(f"Provably unbeatable seeds, of {len(TICTACTOE_SEEDS)}")
    agents, played = [make("alphazero,simulations=50", seed=seed) for seed in TICTACTOE_SEEDS], 0
    for games in TICTACTOE_GAMES:
        for agent in agents:
            agent.learn(make_env("tictactoe"), games - played)
        played, bare = games, [with_options(agent, simulations=0) for agent in agents]
        searching, alone = (sum(map(is_unbeatable, group)) for group in (agents, bare))
        print(f"alphazero after {games} games: {searching}; its bare network: {alone}")
    for simulations in (50, 1000):
        plain = [make("mcts", seed=seed, simulations=simulations) for seed in TICTACTOE_SEEDS]
        print(f"mcts with {simulations} simulations: {sum(map(is_unbeatable, plain))}")


def quarto(file: str | None = None) -> None:
    untrained = make("alphazero", "quarto", QUARTO_SEED, **QUARTO_PLAY)
    trained = with_options(load(file) if file else untrained, **QUARTO_PLAY)
    if not file:
        start = time.process_time()
        trained.learn(make_env("quarto"), QUARTO_GAMES)
        print(f"Training took {time.process_time() - start:.0f} s")
    plain = make("mcts", "quarto", QUARTO_SEED, simulations=QUARTO_PLAY["simulations"])
    agents = {
        "alphazero": trained,
        "untrained": untrained,
        "mcts, careful rollouts": with_options(plain, rollouts="careful"),
        "mcts, random rollouts": plain,
        "alphazero, draw_value=0": with_options(trained, draw_value=0),
        "alphazero, simulations=0": with_options(trained, simulations=0),
    }
    print(f"Draws in {SAMPLE} games against perfect, half in each seat, with 95% intervals")
    for name, agent in agents.items():
        player, perfect = (get_player(agent.game, each) for each in (agent.greedy, "perfect"))
        counts = play_out(player, perfect, "random", SAMPLE, np.random.default_rng(SAMPLE_SEED))
        win, draw, loss = counts / SAMPLE
        low, high = Evaluation(win, draw, loss, games=SAMPLE).intervals["draw"]
        print(f"{name}: {draw:.2%} ({low:.1%} to {high:.1%})", flush=True)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["tictactoe"]:
            tictactoe()
        case ["quarto", *file] if len(file) <= 1:
            quarto(*file)
        case _:
            sys.exit(__doc__)
