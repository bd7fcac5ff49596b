"""Plain Monte Carlo tree search. It learns nothing, so it shows what the rules alone are worth."""

from dataclasses import dataclass
from typing import Literal
from zlib import crc32

import numpy as np

from menace_agents.core.agent import Arrays, BuiltIn
from menace_agents.core.settings import option
from menace_agents.search.models import model_for
from menace_agents.search.uct import visit_counts
from menace_gym.arrays import Bools, Floats, Positions
from menace_gym.env import Env
from menace_gym.opponents.policies import draw_moves, most_probable

MAX_SIMULATIONS = 100_000
MAX_AT_ONCE = 1_000_000
"""The most simulations in one compiled call, during which Ctrl-C is not heard."""


@dataclass(frozen=True)
class Settings:
    simulations: int = option(200, "For each move.", ge=1, le=MAX_SIMULATIONS)
    exploration: float = option(1.4, "The constant c of UCT.", (0.3, 4.0, "log"), ge=0, le=100)
    rollouts: Literal["random", "careful"] = option("random", "How both sides play games out.")


class MCTS(BuiltIn[Settings]):
    """Monte Carlo tree search (UCT), which learns nothing: a reference, and an opponent."""

    settings_class = Settings
    knowledge = "rules"
    origin = "untuned"
    learns = False
    seconds_per_game = 5e-4
    play_options = ("simulations", "exploration", "rollouts")
    told = "The rules, with which it searches."

    def begin(self) -> None:
        """It keeps nothing from one move to the next."""

    @property
    def searches_to_answer(self) -> bool:
        return True

    def policy(self, observations: Positions, masks: Bools) -> Floats:
        """The most visited moves. The same position always gets the same answer."""
        return self.search(observations, masks)[0]

    def search(self, observations: Positions, masks: Bools) -> tuple[Floats, int]:
        """The policy, and how many moves were simulated to find it."""
        positions, settings = self.game.batch(observations), self.settings
        simulations = settings.simulations
        legal = self.game.legal(positions)
        offered = np.logical_and(legal, masks)
        visits, moves = np.empty(legal.shape), 0
        salt = crc32(str(self.seed).encode())
        seeds = np.array([crc32(position.tobytes(), salt) for position in positions], np.uint64)
        size = MAX_AT_ONCE // simulations
        careful = settings.rollouts == "careful"
        for start in range(0, len(positions), size):
            part = slice(start, start + size)
            model = model_for(self.game, positions[part], 1 + simulations, careful)
            visits[part], simulated = visit_counts(
                model, legal[part], offered[part], seeds[part], simulations, settings.exploration
            )
            moves += simulated
        return most_probable(visits), moves

    def learn(self, env: Env, games: int) -> None:
        """Play the games, and report what that took."""
        simulator = env.get_wrapper_attr("simulator")()
        for _ in range(games):
            observation, info = env.reset()
            done = False
            while not done:
                policy, moves = self.search(observation[None], info["action_mask"][None])
                simulator.count(moves)
                action = int(draw_moves(policy, self.rng)[0])
                observation, _, terminated, truncated, info = env.step(action)
                done = terminated or truncated

    def arrays(self) -> Arrays:
        return {}
