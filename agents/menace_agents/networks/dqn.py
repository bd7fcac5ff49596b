"""Deep Q-learning (Mnih and others, 2015), as Stable-Baselines3 has it.

Play epsilon-greedily, and remember every move. Every few moves, draw a batch of them, and take a
step of Adam on the mean of

    Huber loss of (Q(position, action) - target)
    target = reward + gamma × the highest Q'(next position, a), or just the reward at a game's end

Q' is the target network: a copy of Q that is brought up to date only now and then.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from menace_agents.core.agent import Arrays
from menace_agents.core.compiled import LearnerRules
from menace_agents.networks.agent import NetworkAgent
from menace_agents.networks.algebra import zeros
from menace_agents.networks.compiling import routine
from menace_agents.networks.lanes import Singles
from menace_agents.networks.memory import (
    SLOTS,
    Batch,
    Keys,
    Memory,
    enter_groups,
    group_by_position,
    make_batch,
    make_memory,
    remember_move,
    remember_outcome,
    slot_of,
)
from menace_agents.networks.network import (
    ROOM,
    Network,
    backward,
    end_of,
    enter,
    forward_all,
    forward_from,
    forward_hidden,
    forward_one,
    initialise_uniformly,
    linear_layers,
    make_network,
    output,
)
from menace_agents.networks.optimisers import Optimiser, adam_step, make_optimiser
from menace_agents.networks.settings import EXPLORATION_GAMES, DQNSettings
from menace_gym.arrays import Bools, Floats, Ints, Position, Positions
from menace_gym.evaluation.incremental import Answers
from menace_gym.evaluation.mdp import MDP, Indices
from menace_gym.jit import inlined, rule
from menace_gym.opponents.policies import pick

ADAM_EPSILON = 1e-8


class Target(NamedTuple):
    """Q', and the highest values that it has given since it last changed."""

    weights: Singles
    version: Ints
    keys: Keys
    """By `slot_of` a position's key, as the next two are."""
    versions: Ints
    highest: Singles


class State(NamedTuple):
    network: Network
    weights: Singles
    target: Target
    optimiser: Optimiser
    memory: Memory
    batch: Batch
    drawn: Indices
    """Room for a batch's rows of the memory."""
    targets: Floats
    """And for their targets, in the order of `batch.rows`."""
    policy: Floats
    """Room for the chance of each move."""
    games: Ints
    masked: bool
    gamma: float
    learning_starts: int
    train_interval: int
    gradient_steps: int
    target_update_interval: int
    tau: float
    first_epsilon: float
    last_epsilon: float
    exploration_games: float


@rule
def epsilon_now(state: State) -> float:
    progress: float = min(state.games[0] / state.exploration_games, 1.0)
    return state.first_epsilon + progress * (state.last_epsilon - state.first_epsilon)


@routine
def epsilon_greedy(
    values: Singles, mask: Bools, masked: bool, epsilon: float, policy: Floats
) -> None:
    """Share epsilon among the moves on offer, and the rest among the best of them."""
    highest, offered, best = np.float32(-np.inf), 0, 0
    for action in range(len(mask)):
        if mask[action] or not masked:
            if values[action] > highest:
                highest, best = values[action], 0
            offered += 1
            best += values[action] == highest
    for action in range(len(mask)):
        policy[action] = 0.0
        if mask[action] or not masked:
            policy[action] = epsilon / offered + (1 - epsilon) * (values[action] == highest) / best


@routine
def weigh(state: State, number: int, position: Position, mask: Bools, weights: Floats) -> None:
    forward_one(state.network, state.weights, position)
    epsilon_greedy(state.network.outputs[0], mask, state.masked, epsilon_now(state), weights)


@rule
def answer(state: State, mdp: MDP) -> Answers:
    weights, values = np.empty(mdp.masks.shape), np.empty(mdp.masks.shape)
    weigh_all(state, mdp, weights, values)
    return Answers(mdp.numbers, weights, values)


@routine
def weigh_all(state: State, mdp: MDP, weights: Floats, values: Floats) -> None:
    for first in range(0, len(weights), ROOM):
        for i in range(forward_from(state.network, state.weights, mdp.observations, first)):
            row, outputs = first + i, state.network.outputs[i]
            epsilon_greedy(outputs, mdp.masks[row], state.masked, epsilon_now(state), weights[row])
            for action in range(len(outputs)):
                values[row, action] = outputs[action]


@routine
def act(state: State, number: int, position: Position, mask: Bools, rng: Generator) -> int:
    epsilon = 1.0 if state.memory.moves[0] < state.learning_starts else epsilon_now(state)
    forward_one(state.network, state.weights, position)
    epsilon_greedy(state.network.outputs[0], mask, state.masked, epsilon, state.policy)
    action = pick(state.policy, rng.random())
    remember_move(state.memory, position, mask, action)
    return action


@routine
def update(
    state: State, reward: float, position: Position, mask: Bools, done: bool, rng: Generator
) -> None:
    remember_outcome(state.memory, reward, position, mask, done)
    state.games[0] += done
    moves = state.memory.moves[0]
    if moves % state.target_update_interval == 0:
        update_target(state.target, state.weights, state.tau)
    if moves % state.train_interval == 0 and moves > state.learning_starts:
        for _ in range(state.gradient_steps):
            train(state, rng)


@routine
def update_target(target: Target, weights: Singles, tau: float) -> None:
    """Q' = (1 - tau) × Q' + tau × Q."""
    old_share, new_share = np.float32(1 - tau), np.float32(tau)
    for i in range(len(weights)):
        target.weights[i] = old_share * target.weights[i] + new_share * weights[i]
    target.version[0] += 1


@inlined
def train(state: State, rng: Generator) -> None:
    network, memory, batch = state.network, state.memory, state.batch
    stored = min(memory.moves[0], len(memory.keys))
    for place in range(len(state.drawn)):
        state.drawn[place] = int(rng.random() * stored)
    groups = group_by_position(batch, memory.keys, state.drawn)
    # All targets come first, since Q' works in the same room as Q.
    for place, row in enumerate(batch.rows):
        state.targets[place] = memory.rewards[row]
        if not memory.dones[row]:
            state.targets[place] += state.gamma * next_value(state, row)

    for first in range(0, groups, ROOM):
        count = min(groups - first, ROOM)
        enter_groups(network, batch, memory, first, count)
        forward_hidden(network, state.weights, count)
        for i in range(count):
            add_errors(state, i, first + i)
        backward(network, state.weights, count, state.optimiser.gradient)
    adam_step(state.optimiser, state.weights)


@inlined
def add_errors(state: State, i: int, group: int) -> None:
    """The loss's derivative for a group, whose position is the ith in the network."""
    network, batch = state.network, state.batch
    values, errors = network.outputs[i], network.output_errors[i]
    values[:] = np.nan  # Q is worked out only for the moves that were played, and once for each.
    for place in range(batch.starts[group], batch.starts[group + 1]):
        action = state.memory.actions[batch.rows[place]]
        if np.isnan(values[action]):
            values[action] = output(network, state.weights, i, action)
        # The Huber loss's derivative is the difference itself, held between -1 and 1.
        difference = values[action] - state.targets[place]
        errors[action] += min(max(difference, -1.0), 1.0) / len(batch.rows)


@inlined
def next_value(state: State, row: int) -> float:
    """The highest Q' in the position that followed a move. It is worked out once for each Q'."""
    target, memory = state.target, state.memory
    key = memory.next_keys[row]
    slot = slot_of(key)
    if target.keys[slot] != key or target.versions[slot] != target.version[0]:
        enter(state.network, 0, memory.next_positions[row])
        forward_hidden(state.network, target.weights, 1)
        highest = np.float32(-np.inf)
        for action, legal in enumerate(memory.next_masks[row]):
            if legal or not state.masked:
                highest = max(highest, output(state.network, target.weights, 0, action))
        target.highest[slot] = highest
        target.keys[slot], target.versions[slot] = key, target.version[0]
    return float(target.highest[slot])


class DQN(NetworkAgent[DQNSettings]):
    """Deep Q-learning: Stable-Baselines3's algorithm, as compiled code."""

    settings_class = DQNSettings
    learner_rules = LearnerRules(act, update, weigh, answer)
    seconds_per_game = 4e-4

    def make_state(self) -> State:
        game, settings = self.game, self.settings
        network = make_network(game, settings.net_arch, game.n_actions, relu=True)
        weights = zeros(end_of(network))
        initialise_uniformly(network, weights, self.rng)
        target = Target(
            weights=zeros(len(weights)),
            version=np.ones(1, np.int64),
            keys=np.zeros(SLOTS, np.uint64),
            versions=np.zeros(SLOTS, np.int64),
            highest=zeros(SLOTS),
        )
        target.weights[:] = weights
        # Replay mixes all moves anyway, so more envs only mean more moves between updates.
        interval = settings.train_freq * settings.n_envs
        return State(
            network=network,
            weights=weights,
            target=target,
            optimiser=make_optimiser(
                len(weights), settings.learning_rate, ADAM_EPSILON, settings.max_grad_norm
            ),
            memory=make_memory(game, settings.buffer_size),
            batch=make_batch(settings.batch_size),
            drawn=np.zeros(settings.batch_size, np.uint32),
            targets=np.zeros(settings.batch_size),
            policy=np.zeros(game.n_actions),
            games=np.zeros(1, np.int64),
            masked=settings.mask,
            gamma=settings.gamma,
            learning_starts=settings.learning_starts,
            train_interval=interval,
            gradient_steps=interval if settings.gradient_steps < 0 else settings.gradient_steps,
            target_update_interval=settings.target_update_interval,
            tau=settings.tau,
            first_epsilon=settings.exploration_initial_eps,
            last_epsilon=settings.exploration_final_eps,
            exploration_games=settings.exploration_fraction * EXPLORATION_GAMES,
        )

    def act_as_shown(self, observation: Position, mask: Bools) -> int | None:
        """A person meets its policy, and not the random moves that come before learning."""
        return self._act_from(self.state._replace(learning_starts=0), observation, mask)

    def action_values(self, observations: Positions, masks: Bools) -> Floats:
        """Q, for every move."""
        positions, masks = self._checked(observations, masks)
        values = np.empty(masks.shape)
        forward_all(self.state.network, self.state.weights, positions, values)
        return values

    def restore(self, arrays: Arrays) -> None:
        super().restore(arrays)
        self.state.target.version[0] += 1

    def weights(self) -> Arrays:
        state, named = self.state, {}
        for name, weights in ("q_net", state.weights), ("q_net_target", state.target.weights):
            for depth, (matrix, bias) in enumerate(linear_layers(state.network, weights)):
                named[f"{name}.q_net.{2 * depth}.weight"] = matrix
                named[f"{name}.q_net.{2 * depth}.bias"] = bias
        return named
