"""What PPO and A2C share: an actor that plays, a critic that values, and a rollout's advantages.

The actor's outputs z give the policy, π(a) = exp z(a) / Σ exp z, over the moves on offer. The
critic's one output is the position's value V. Both algorithms lower the mean over a batch of

    -objective + vf_coef × (V - return)² - ent_coef × entropy of π

and differ in the objective, and in what they do with a rollout.
"""

from collections.abc import Callable
from math import exp, log, sqrt
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from menace_agents.core.agent import Arrays
from menace_agents.networks.algebra import zeros
from menace_agents.networks.compiling import routine
from menace_agents.networks.lanes import Singles
from menace_agents.networks.memory import (
    Batch,
    Memory,
    enter_groups,
    group_by_position,
    make_memory,
    remember_move,
    rows_of,
)
from menace_agents.networks.network import (
    ROOM,
    Network,
    backward,
    end_of,
    forward,
    forward_from,
    forward_one,
    initialise_orthogonally,
    linear_layers,
    make_network,
)
from menace_agents.networks.settings import A2CSettings, PPOSettings
from menace_gym import Game
from menace_gym.arrays import Bools, Floats, Position, Positions
from menace_gym.evaluation.incremental import Answers
from menace_gym.evaluation.mdp import MDP, Indices
from menace_gym.jit import inlined, rule
from menace_gym.opponents.policies import pick

ACTOR_GAIN, CRITIC_GAIN = 0.01, 1.0
"""The scale of each last layer's first weights. The small one makes the first policy even."""


class ActorCritic(NamedTuple):
    actor: Network
    critic: Network
    weights: Singles
    masked: bool
    vf_coef: float
    ent_coef: float
    policy: Floats
    """Room for π in one position."""


class Rollout(NamedTuple):
    """The moves since the last update, and a row of numbers for each."""

    memory: Memory
    n_steps: int
    gamma: float
    gae_lambda: float
    probabilities: Floats
    """How likely the move was when it was played."""
    advantages: Floats
    returns: Floats


def make_actor_critic(
    game: Game, settings: PPOSettings | A2CSettings, rng: Generator
) -> ActorCritic:
    actor = make_network(game, settings.net_arch, game.n_actions, relu=False)
    critic = make_network(game, settings.net_arch, 1, relu=False, start=end_of(actor))
    weights = zeros(end_of(critic))
    initialise_orthogonally(actor, weights, ACTOR_GAIN, rng)
    initialise_orthogonally(critic, weights, CRITIC_GAIN, rng)
    return ActorCritic(
        actor=actor,
        critic=critic,
        weights=weights,
        masked=settings.mask,
        vf_coef=settings.vf_coef,
        ent_coef=settings.ent_coef,
        policy=np.zeros(game.n_actions),
    )


def make_rollout(game: Game, settings: PPOSettings | A2CSettings) -> Rollout:
    size = settings.n_steps * settings.n_envs
    return Rollout(
        memory=make_memory(game, size),
        n_steps=settings.n_steps,
        gamma=settings.gamma,
        gae_lambda=settings.gae_lambda,
        probabilities=np.zeros(size),
        advantages=np.zeros(size),
        returns=np.zeros(size),
    )


def named_weights(model: ActorCritic) -> Arrays:
    """Views of the weights, under the names that SB3 gives them."""
    named = {}
    for network, body, head in (
        (model.actor, "policy_net", "action_net"),
        (model.critic, "value_net", "value_net"),
    ):
        layers = linear_layers(network, model.weights)
        names = [f"mlp_extractor.{body}.{2 * depth}" for depth in range(len(layers) - 1)]
        for name, (matrix, bias) in zip([*names, head], layers, strict=True):
            named[f"{name}.weight"], named[f"{name}.bias"] = matrix, bias
    return named


@routine
def find_policy(model: ActorCritic, i: int, mask: Bools, policy: Floats) -> float:
    """Write π in the actor's ith position. Gives log Σ exp z, so log π(a) is z(a) less that."""
    logits, highest, total = model.actor.outputs[i], -np.inf, 0.0
    for action in range(len(mask)):
        if mask[action] or not model.masked:
            highest = max(highest, logits[action])
    for action in range(len(mask)):
        policy[action] = exp(logits[action] - highest) if mask[action] or not model.masked else 0.0
        total += policy[action]
    for action in range(len(mask)):
        policy[action] = policy[action] / total if total else 0.0
    return highest + log(total)


@inlined
def value_of(critic: Network, weights: Singles, position: Position) -> float:
    forward_one(critic, weights, position)
    return float(critic.outputs[0, 0])


@routine
def weigh(state: Any, number: int, position: Position, mask: Bools, weights: Floats) -> None:
    forward_one(state.model.actor, state.model.weights, position)
    find_policy(state.model, 0, mask, weights)


@rule
def answer(state: Any, mdp: MDP) -> Answers:
    """Its policy everywhere. It has no action values."""
    weights = np.empty(mdp.masks.shape)
    find_policies(state.model, mdp.observations, mdp.masks, weights)
    return Answers(mdp.numbers, weights, weights[:0])


@routine
def find_policies(model: ActorCritic, positions: Positions, masks: Bools, policies: Floats) -> None:
    for first in range(0, len(positions), ROOM):
        for i in range(forward_from(model.actor, model.weights, positions, first)):
            find_policy(model, i, masks[first + i], policies[first + i])


@routine
def act(state: Any, number: int, position: Position, mask: Bools, rng: Generator) -> int:
    policy, rollout = state.model.policy, state.rollout
    weigh(state, number, position, mask, policy)
    action = pick(policy, rng.random())
    row = remember_move(rollout.memory, position, mask, action)
    rollout.probabilities[row] = policy[action]
    return action


@rule
def is_full(rollout: Rollout) -> bool:
    return bool(rollout.memory.moves[0] % len(rollout.returns) == 0)


@routine
def estimate_advantages(critic: Network, weights: Singles, rollout: Rollout) -> None:
    """Generalised advantage estimation (Schulman and others, 2016), from the last move back:

        surprise = reward + gamma × V(next position) - V(position)
        advantage = surprise + gamma × lambda × the next move's advantage
        return = advantage + V(position)

    The sum stops at the end of a game, and after each of the `n_envs` runs of `n_steps` moves.
    """
    memory, value, advantage = rollout.memory, 0.0, 0.0
    for row in range(len(memory.keys) - 1, -1, -1):
        if memory.dones[row]:
            next_value, advantage = 0.0, 0.0
        elif (row + 1) % rollout.n_steps and memory.next_keys[row] == memory.keys[row + 1]:
            next_value = value
        else:  # The run ends here, or the game was abandoned.
            next_value, advantage = value_of(critic, weights, memory.next_positions[row]), 0.0
        value = value_of(critic, weights, memory.positions[row])
        surprise = memory.rewards[row] + rollout.gamma * next_value - value
        advantage = surprise + rollout.gamma * rollout.gae_lambda * advantage
        rollout.advantages[row], rollout.returns[row] = advantage, advantage + value


def gradient_adder(slope: Callable[[Any, int, float], float]) -> Callable[[Any, Indices], None]:
    """A function that adds the loss's gradient for a batch of the rollout's rows.

    `slope(state, row, advantage)` is the objective's derivative by log π(action), for one move.
    """

    @inlined
    def add_gradient(state: Any, rows: Indices) -> None:
        model, rollout, memory = state.model, state.rollout, state.rollout.memory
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
                    amount = slope(state, row, advantage) / len(rows)
                    encourage(model, i, memory.actions[row], amount)
                add_shared_errors(model, i, log_total, rollout.returns, group, len(rows))
            backward(model.actor, model.weights, count, state.optimiser.gradient)
            backward(model.critic, model.weights, count, state.optimiser.gradient)

    return add_gradient


@routine
def mean_and_spread(advantages: Floats, rows: Indices, normalise: bool) -> tuple[float, float]:
    """What to take from a batch's advantages, and what to divide them by. One alone is left."""
    if not normalise or len(rows) == 1:
        return 0.0, 1.0
    mean, variance = 0.0, 0.0
    for row in rows:
        mean += advantages[row] / len(rows)
    for row in rows:
        variance += (advantages[row] - mean) ** 2 / (len(rows) - 1)
    return mean, sqrt(variance) + 1e-8


@routine
def forward_both(model: ActorCritic, batch: Batch, memory: Memory, first: int, count: int) -> None:
    """Send the positions of so many groups through the actor and the critic."""
    for network in (model.actor, model.critic):
        enter_groups(network, batch, memory, first, count)
        forward(network, model.weights, count)


@rule
def encourage(model: ActorCritic, i: int, action: int, amount: float) -> None:
    """Put -amount × log π(action) in the loss. Its derivative by z(a) is amount × (π(a) - [a])."""
    errors = model.actor.output_errors[i]
    for other in range(len(model.policy)):
        errors[other] += amount * (model.policy[other] - (other == action))


@rule
def add_shared_errors(
    model: ActorCritic, i: int, log_total: float, returns: Floats, rows: Indices, batch_size: int
) -> None:
    """The entropy's and the value's, for the rows in the position of the latest `find_policy`.

    The derivative of the entropy H by z(a) is -π(a) × (log π(a) + H).
    """
    share = len(rows) / batch_size
    policy, logits, errors = model.policy, model.actor.outputs[i], model.actor.output_errors[i]
    entropy = 0.0
    for action in range(len(policy)):
        entropy -= policy[action] * (logits[action] - log_total)
    for action in range(len(policy)):
        log_policy = logits[action] - log_total
        errors[action] += share * model.ent_coef * policy[action] * (log_policy + entropy)

    total_return = 0.0
    for row in rows:
        total_return += returns[row]
    value, mean_return = float(model.critic.outputs[i, 0]), total_return / len(rows)
    model.critic.output_errors[i, 0] = share * model.vf_coef * 2 * (value - mean_return)
