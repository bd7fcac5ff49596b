"""Advantage actor-critic (Mnih and others, 2016), as Stable-Baselines3 has it.

Play a rollout, estimate its advantages, and take one step of RMSprop on

    objective = advantage × log π(action)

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
    add_shared_errors,
    answer,
    backward_both,
    encourage,
    estimate_advantages,
    find_policy,
    forward_both,
    is_full,
    make_actor_critic,
    make_rollout,
    mean_and_spread,
    named_weights,
    weigh,
)
from menace_agents.networks.agent import NetworkAgent
from menace_agents.networks.compiling import routine
from menace_agents.networks.memory import (
    Batch,
    group_by_position,
    make_batch,
    remember_outcome,
    rows_of,
)
from menace_agents.networks.network import ROOM
from menace_agents.networks.optimisers import Optimiser, make_optimiser, rmsprop_step
from menace_agents.networks.settings import A2CSettings
from menace_gym.arrays import Bools, Ints, Position
from menace_gym.evaluation.mdp import Indices
from menace_gym.jit import inlined

RMSPROP_EPSILON = 1e-5


class State(NamedTuple):
    model: ActorCritic
    rollout: Rollout
    optimiser: Optimiser
    batch: Batch
    rows: Indices
    """All of the rollout's."""
    normalize_advantage: bool
    games: Ints


@routine
def update(
    state: State, reward: float, position: Position, mask: Bools, done: bool, rng: Generator
) -> None:
    remember_outcome(state.rollout.memory, reward, position, mask, done)
    state.games[0] += done
    if is_full(state.rollout):
        train(state)


@inlined
def train(state: State) -> None:
    model, rollout, memory, rows = state.model, state.rollout, state.rollout.memory, state.rows
    estimate_advantages(model.critic, model.weights, rollout)
    mean, spread = mean_and_spread(rollout.advantages, rows, state.normalize_advantage)
    groups = group_by_position(state.batch, memory.keys, rows)
    for first in range(0, groups, ROOM):
        count = min(groups - first, ROOM)
        forward_both(model, state.batch, memory, first, count)
        for i in range(count):
            group = rows_of(state.batch, first + i)
            log_total = find_policy(model, i, memory.masks[group[0]], model.policy)
            for row in group:
                advantage = (rollout.advantages[row] - mean) / spread
                encourage(model, i, memory.actions[row], advantage / len(rows))
            add_shared_errors(model, i, log_total, rollout.returns, group, len(rows))
        backward_both(model, count, state.optimiser.gradient)
    rmsprop_step(state.optimiser, model.weights)


class A2C(NetworkAgent[A2CSettings]):
    """Advantage actor-critic: Stable-Baselines3's algorithm, as compiled code."""

    settings_class = A2CSettings
    learner_rules = LearnerRules(act, update, weigh, answer)

    def make_state(self) -> State:
        settings = self.settings
        model = make_actor_critic(self.game, settings, self.rng)
        rollout = make_rollout(self.game, settings)
        return State(
            model=model,
            rollout=rollout,
            optimiser=make_optimiser(
                len(model.weights), settings.learning_rate, RMSPROP_EPSILON, settings.max_grad_norm
            ),
            batch=make_batch(len(rollout.returns)),
            rows=np.arange(len(rollout.returns), dtype=np.uint32),
            normalize_advantage=settings.normalize_advantage,
            games=np.zeros(1, np.int64),
        )

    def weights(self) -> Arrays:
        return named_weights(self.state.model)
