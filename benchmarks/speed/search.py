"""mcts beside OpenSpiel's C++ MCTSBot: python benchmarks/speed/search.py

Both choose moves in the same tic-tac-toe positions, by UCT with c = 1.4 and one random rollout a
simulation. Neither stops early at a proof, and neither uses symmetry. mcts is asked through
`policy`, for all the positions at once, as a reading asks it; then for the empty board alone.
"""

from itertools import permutations

from stopwatch import rates, show_ratio, use_one_core

OPENINGS = [moves for length in range(3) for moves in permutations(range(9), length)]


def compare(openings: list[tuple[int, ...]], simulations: int) -> dict[str, float]:
    import numpy as np
    import pyspiel

    from menace_agents import make

    agent = make("mcts", "tictactoe", simulations=simulations, exploration=1.4, view="raw")
    game, theirs = agent.game, pyspiel.load_game("tic_tac_toe")
    positions = np.tile(game.start, (len(openings), 1))
    states = [theirs.new_initial_state() for _ in openings]
    for i, moves in enumerate(openings):
        for move in moves:
            positions[[i]] = game.swap_sides(game.play(positions[[i]], [move])[0])
            states[i].apply_action(move)
    masks, rollouts = game.legal(positions), pyspiel.RandomRolloutEvaluator(n_rollouts=1, seed=0)
    bot = pyspiel.MCTSBot(
        theirs, rollouts, 1.4, simulations, max_memory_mb=1000, solve=False, seed=0, verbose=False
    )

    def ours() -> int:
        # With one seed, the processor would learn the branches of the very same search by heart.
        agent.agent.seed += 1
        agent.policy(positions, masks)
        return simulations * len(positions)

    def peer() -> int:
        for state in states:
            bot.step(state)
        return simulations * len(states)

    return rates({"mcts": ours, "MCTSBot": peer}, seconds=0.3, rounds=7)


def main() -> None:
    use_one_core()
    for openings, budgets in ((OPENINGS, (200, 1000)), (OPENINGS[:1], (1000, 10_000))):
        for simulations in budgets:
            print(f"{len(openings)} x {simulations:,} simulations a call. ", end="")
            show_ratio(compare(openings, simulations), "mcts", "MCTSBot", target=10)


if __name__ == "__main__":
    main()
