"""AlphaZero: a network guides a search, and learns from what that search finds in self-play.

Sutton and Barto describe the method in section 16.6.2. docs/search.md says where ours differs.
"""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from math import ceil
from typing import Any, NamedTuple

import numpy as np

from menace_agents.core.agent import Arrays, BuiltIn
from menace_agents.core.settings import configure, option
from menace_agents.networks.lanes import Singles
from menace_agents.search.adam import Adam
from menace_agents.search.mcts import MAX_SIMULATIONS
from menace_agents.search.network import Network
from menace_agents.search.puct import Found, Plan, search
from menace_gym import Game
from menace_gym.arrays import Bools, Floats, Ints, Positions
from menace_gym.env import Env
from menace_gym.listing import is_listed
from menace_gym.moves import step
from menace_gym.opponents.policies import draw_moves, most_probable
from menace_gym.rules import DRAWN, PASSED, REWARDS, WON

NOISE_ALPHA = 0.7
MINIBATCH = 128
MAX_EXAMPLES = 100_000
RECENCY = 6
"""The network that plays is an average over about the last sixth of the training steps."""
SAMPLED_GAME_DEFAULTS = {"simulations": 200}
QUARTO_DEFAULTS = {"draw_value": 0.7, "exploration": 0.7}
"""Quarto is a draw, and holding its perfect player to that is the test."""


@dataclass(frozen=True)
class Settings:
    simulations: int = option(
        50,
        "For each move at play; 0 reads the bare network. In a sampled game, 200.",
        ge=0,
        le=MAX_SIMULATIONS,
    )
    draw_value: float = option(
        0.0, "What a draw is worth to it at play. In Quarto, 0.7.", gt=-1, lt=1
    )
    exploration: float = option(1.5, "PUCT's c at play. In Quarto, 0.7.", gt=0, le=100)
    self_play_simulations: int = option(
        50,
        "For each move in training. If not given, no more than a `simulations` above 0.",
        ge=1,
        le=MAX_SIMULATIONS,
    )
    self_play_exploration: float = option(
        1.5, "PUCT's c in training.", (0.5, 4.0, "log"), gt=0, le=100
    )
    learning_rate: float = option(0.003, "Adam's step size.", (3e-4, 0.03, "log"), gt=0, le=1)
    trace: float = option(0.7, "Lambda: trust in outcomes over estimates.", (0.0, 1.0), ge=0, le=1)
    reuse: int = option(4, "Examples trained on, for each new one.", [2, 4, 8, 16], ge=1, le=1000)
    parallel_games: int = option(16, "Games played side by side between updates.", ge=1, le=4096)
    width: int = option(32, "Units in each layer.", ge=1, le=512)


class Step(NamedTuple):
    """One move in each of the self-play games that were still going."""

    games: Ints
    positions: Positions
    found: Found
    results: Ints


class Examples(NamedTuple):
    """Positions from self-play, with what the network should say about them."""

    positions: Positions
    policies: Singles
    outcomes: Singles
    """The value for the player to move, and the chance of a draw."""


class AlphaZero(BuiltIn[Settings]):
    """A policy and value network that guides a tree search, trained by self-play."""

    settings_class = Settings
    knowledge = "rules"
    origin = "untuned"
    self_play = True
    seconds_per_game = 8e-4
    play_options = ("simulations", "draw_value", "exploration")
    told = "The rules, with which it searches. Which squares form lines. The symmetries."

    @classmethod
    def check(cls, game: Game, options: Mapping[str, Any]) -> Settings:
        given: dict[str, Any] = {} if is_listed(game) else dict(SAMPLED_GAME_DEFAULTS)
        given |= QUARTO_DEFAULTS if game.name == "quarto" else {}
        given |= options
        settings = configure(Settings, given)
        if 0 < settings.simulations < settings.self_play_simulations:
            given.setdefault("self_play_simulations", settings.simulations)
        return configure(Settings, given)

    def begin(self) -> None:
        self.network = Network(self.game, self.settings.width, self.rng)
        self._trained = deepcopy(self.network)
        self._optimiser = Adam(self._trained.weights, self.settings.learning_rate)
        self._memory: Examples | None = None
        self.games = 0
        """How many games it has learnt from."""

    @property
    def searches_to_answer(self) -> bool:
        return self.settings.simulations > 0

    def policy(self, observations: Positions, masks: Bools) -> Floats:
        """The move that the search favours or, with no search, the network's probabilities."""
        positions, settings = self.game.batch(observations), self.settings
        offered = np.logical_and(self.game.legal(positions), masks)
        due, policies = offered.any(axis=1), np.zeros(offered.shape)
        if settings.simulations:
            plan = Plan(settings.simulations, settings.exploration, settings.draw_value)
            found = search(self.network, positions[due], offered[due], plan)
            policies[due] = most_probable(found.policies)
        else:
            priors = self.network.priors(positions[due]).clip(1e-30) * offered[due]
            policies[due] = priors / priors.sum(axis=1, keepdims=True)
        return policies

    def learn(self, env: Env, games: int) -> None:
        """Play against itself on the env's simulator. The env's opponent takes no part."""
        simulator = env.get_wrapper_attr("simulator")()
        for played in range(0, games, self.settings.parallel_games):
            count = min(self.settings.parallel_games, games - played)
            examples, rewards, moves = self.play_games(count)
            # Recorded first, so that no reading sees what games not yet counted have taught.
            won, drawn, lost = (int(np.sum(rewards == reward)) for reward in (1, 0, -1))
            simulator.record_games(won, drawn, lost)
            simulator.count(moves)
            self.train(examples)
            self.games += count

    def play_games(self, count: int) -> tuple[Examples, Floats, int]:
        """Self-play: the examples, the first seat's rewards, and how many moves were simulated."""
        game, settings = self.game, self.settings
        plan = Plan(settings.self_play_simulations, settings.self_play_exploration)
        positions, going = np.tile(game.start, (count, 1)), np.arange(count)
        steps, moves = [], 0
        while len(going):
            masks = game.legal(positions)
            noise = masks * self.rng.gamma(NOISE_ALPHA, size=masks.shape)  # Dirichlet, once scaled.
            found = search(self.network, positions, masks, plan, noise / noise.sum(1)[:, None])
            after, results = step(game, positions, draw_moves(found.policies, self.rng))
            steps.append(Step(going, positions, found, results))
            moves += found.simulated_moves
            positions, going = after[results < WON], going[results < WON]

        examples, rewards = self.examples_from(steps)
        return examples, rewards, moves

    def examples_from(self, steps: list[Step]) -> tuple[Examples, Floats]:
        """Targets for the steps of some games, and the first seat's rewards.

        Both heads learn lambda-returns, which are far less noisy than a game's one outcome.
        """
        rewards, values, draws = np.zeros((3, len(steps[0].games)))
        trace, examples = self.settings.trace, []
        for games, positions, found, results in reversed(steps):
            rewards[games] = _for_mover(rewards[games], results)
            value = (1 - trace) * found.values + trace * _for_mover(values[games], results)
            draw = np.where(results < WON, draws[games], results == DRAWN)
            draw = (1 - trace) * self.network.predict(positions).heads[:, 1] + trace * draw
            proven = found.lows == found.highs
            values[games] = np.where(proven, found.lows, value)
            draws[games] = np.where(proven, found.lows == 0, draw)
            outcomes = np.column_stack([values[games], draws[games]]).astype(np.float32)
            examples.append(Examples(positions, found.policies.astype(np.float32), outcomes))
        return _joined(examples), rewards

    def train(self, new: Examples) -> None:
        """Remember some examples, and take steps on minibatches drawn from the latest."""
        memory = _joined([new] if self._memory is None else [self._memory, new])
        self._memory = memory = Examples._make(part[-MAX_EXAMPLES:] for part in memory)
        for _ in range(ceil(self.settings.reuse * len(new.positions) / MINIBATCH)):
            drawn = self.rng.integers(len(memory.positions), size=MINIBATCH)
            batch = Examples._make(part[drawn] for part in memory)
            gradient = self._trained.gradient(batch.positions, batch.policies, batch.outcomes)
            self._optimiser.step(gradient)
            # The noise of single steps would drown the small differences between opening moves.
            share = min(RECENCY / self._optimiser.steps, 1)
            self.network.weights += share * (self._trained.weights - self.network.weights)

    def facts(self) -> dict[str, str]:
        return {"Weights": f"{len(self.network.weights):,}"}

    def arrays(self) -> Arrays:
        return {"weights": self.network.weights, "games": np.array(self.games)}

    def restore(self, arrays: Arrays) -> None:
        arrays = {"games": np.array(0), **arrays}  # Older files have no count.
        super().restore(arrays)
        self.games = int(arrays["games"])
        self._trained.weights[:] = self.network.weights


def _for_mover(following: Floats, results: Ints) -> Floats:
    """Values of the next positions, as values of the moves that led there."""
    going_on = np.where(results == PASSED, -following, following)
    return np.where(results < WON, going_on, np.take(REWARDS, results))


def _joined(examples: list[Examples]) -> Examples:
    return Examples._make(np.concatenate(parts) for parts in zip(*examples, strict=True))
