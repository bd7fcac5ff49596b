"""Proximal policy optimisation (Schulman and others, 2017), as Stable-Baselines3 has it.

Play a rollout and estimate its advantages. Then go over it `n_epochs` times in shuffled batches,
and for each batch take a step of Adam on

    ratio = π(action) / what that was when the move was played
    objective = min(ratio × advantage, clip(ratio, 1 - clip_range, 1 + clip_range) × advantage)

`actor_critic.py` has the rest of the loss.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from menace_agents.core.agent import Arrays
from menace_agents.core.compiled import LearnerRules
from menace_agents.networks.actor_critic import (
    ActorCritic,
    Rollout,
    act,
    answer,
    estimate_advantages,
    gradient_adder,
    is_full,
    make_actor_critic,
    make_rollout,
    named_weights,
    weigh,
)
from menace_agents.networks.agent import NetworkAgent
from menace_agents.networks.compiling import routine
from menace_agents.networks.memory import (
    Batch,
    make_batch,
    remember_outcome,
)
from menace_agents.networks.optimisers import Optimiser, adam_step, make_optimiser
from menace_agents.networks.settings import PPOSettings
from menace_gym.arrays import Bools, Ints, Position
from menace_gym.evaluation.mdp import Indices
from menace_gym.jit import inlined, rule

ADAM_EPSILON = 1e-5


class State(NamedTuple):
    model: ActorCritic
    rollout: Rollout
    optimiser: Optimiser
    batch: Batch
    order: Indices
    """The rollout's rows, as they were last shuffled."""
    n_epochs: int
    batch_size: int
    clip_range: float
    normalize_advantage: bool
    games: Ints


@routine
def update(
    state: State, reward: float, position: Position, mask: Bools, done: bool, rng: Generator
) -> None:
    remember_outcome(state.rollout.memory, reward, position, mask, done)
    state.games[0] += done
    if is_full(state.rollout):
        train(state, rng)


@inlined
def train(state: State, rng: Generator) -> None:
    estimate_advantages(state.model.critic, state.model.weights, state.rollout)
    for _ in range(state.n_epochs):
        shuffle(state.order, rng)
        for start in range(0, len(state.order), state.batch_size):
            add_gradient(state, state.order[start : start + state.batch_size])
            adam_step(state.optimiser, state.model.weights)


@rule
def slope(state: State, row: int, advantage: float) -> float:
    """The objective's derivative by log π(action). The clipped term has none."""
    action = state.rollout.memory.actions[row]
    ratio: float = state.model.policy[action] / state.rollout.probabilities[row]
    clipped = min(max(ratio, 1 - state.clip_range), 1 + state.clip_range)
    return ratio * advantage if ratio * advantage <= clipped * advantage else 0.0


add_gradient = gradient_adder(slope)


@rule
def shuffle(order: Indices, rng: Generator) -> None:
    """Fisher and Yates's method. numba's own takes seconds to compile."""
    for last in range(len(order) - 1, 0, -1):
        other = int(rng.random() * (last + 1))
        order[last], order[other] = order[other], order[last]


class PPO(NetworkAgent[PPOSettings]):
    """Proximal policy optimisation: Stable-Baselines3's algorithm, as compiled code."""

    settings_class = PPOSettings
    learner_rules = LearnerRules(act, update, weigh, answer)
    seconds_per_game = 1e-4

    def make_state(self) -> State:
        settings = self.settings
        model = make_actor_critic(self.game, settings, self.rng)
        rollout = make_rollout(self.game, settings)
        return State(
            model=model,
            rollout=rollout,
            optimiser=make_optimiser(
                len(model.weights), settings.learning_rate, ADAM_EPSILON, settings.max_grad_norm
            ),
            batch=make_batch(len(rollout.returns)),
            order=np.arange(len(rollout.returns), dtype=np.uint32),
            n_epochs=settings.n_epochs,
            batch_size=settings.batch_size,
            clip_range=settings.clip_range,
            normalize_advantage=settings.normalize_advantage,
            games=np.zeros(1, np.int64),
        )

    def weights(self) -> Arrays:
        return named_weights(self.state.model)
