"""Policies: asking one safely, reading it greedily, and drawing moves from it."""

import inspect
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from menace_gym.arrays import Bools, Floats, Ints, Position, Positions
from menace_gym.errors import InputError
from menace_gym.jit import compiled, rule

Policy = Callable[[Positions, Bools], ArrayLike]
"""`(observations[n, d], masks[n, a]) -> probabilities[n, a]`. A row of zeros resigns."""

SUM_TOLERANCE = 1e-4  # Leaves room for a softmax in single precision.
TIE_TOLERANCE = 1e-9
PER_BOARD = (
    "A policy takes a batch of observations and their masks. For a function of one observation "
    "and its mask, pass menace_gym.per_board(function)."
)


class PolicyError(InputError):
    """A policy returned something other than probabilities."""


def checked_policy(policy: Any, names: Iterable[str]) -> Policy:
    """Refuse what is often mistaken for a policy. The message offers the players in `names`."""
    if hasattr(policy, "predict") and hasattr(policy, "observation_space"):
        raise InputError("For a Stable-Baselines3 model, pass menace_agents.as_policy(model, env).")
    if not callable(policy):
        hint = " Pass the agent's .policy." if hasattr(policy, "policy") else ""
        raise InputError(
            f"A player is one of {', '.join(names)} or a policy, not {policy!r}.{hint}"
        )
    if not takes_two(policy):
        raise PolicyError(f"The policy does not take two arguments. {PER_BOARD}")
    checked: Policy = policy
    return checked


def takes_two(function: Callable[..., Any]) -> bool:
    """Can it be called with two arguments?"""
    try:
        inspect.signature(function, follow_wrapped=False).bind(None, None)
    except ValueError:  # A function written in C may not say what it takes.
        return True
    except TypeError:
        return False
    return True


def ask(policy: Policy, positions: Positions, masks: Bools) -> Floats:
    """A policy's checked answer, with each row summing to 1 or 0."""
    try:
        answer = policy(positions.copy(), masks.copy())
    except (TypeError, ValueError, LookupError) as error:
        if isinstance(error, InputError) or not _answers_one_board(policy, positions, masks):
            raise
        raise PolicyError(
            f"The policy answers for one board, but given a batch it raised {error!r}. {PER_BOARD}"
        ) from error
    try:
        probabilities = np.array(answer, dtype=float, order="C")
    except (TypeError, ValueError, RuntimeError) as error:
        raise PolicyError(f"The policy did not return an array of numbers: {error}") from error
    if probabilities.shape != masks.shape:
        found = "None" if answer is None else f"shape {probabilities.shape}"
        hint = f" {PER_BOARD}" if _answers_one_board(policy, positions, masks) else ""
        raise PolicyError(
            f"The policy returned {found}, not shape {masks.shape}: one row of probabilities "
            f"for each position, the first being {positions[0].tolist()}.{hint}"
        )
    bad = _normalise(probabilities)
    if bad >= 0:
        row = probabilities[bad]
        if np.isnan(row).any():
            fault = "NaN"
        elif row.min() < 0:
            fault = "a negative entry"
        else:
            fault = f"a row that sums to {row.sum():.6g}, not to 1 (or 0, to resign)"
        raise PolicyError(
            f"The policy returned {fault} in position {positions[bad].tolist()}: "
            f"{row.round(4).tolist()}."
        )
    return probabilities


def ask_values(
    action_values: Callable[[Positions, Bools], ArrayLike], positions: Positions, masks: Bools
) -> Floats:
    """A value learner's checked values. NaN, which is for illegal moves only, ranks lowest."""
    values = np.array(action_values(positions.copy(), masks.copy()), dtype=float, order="C")
    if values.shape != masks.shape:
        raise PolicyError(f"action_values returned shape {values.shape}, not {masks.shape}.")
    unknown = np.isnan(values)
    if (unknown & masks).any():
        position = positions[(unknown & masks).any(axis=1).argmax()].tolist()
        raise PolicyError(f"action_values returned NaN for a legal move in position {position}.")
    values[unknown] = -np.inf
    return values


def _answers_one_board(policy: Policy, positions: Positions, masks: Bools) -> bool:
    """Was a policy that failed on a batch written for one board?"""
    try:
        per_board(policy)(positions[:1].copy(), masks[:1].copy())
    except Exception:
        return False
    return True


def per_board(function: Callable[[Position, Bools], Any]) -> Policy:
    """The policy of `function(observation, mask)`, which returns an action or probabilities.

    >>> last_legal = per_board(lambda observation, mask: mask.nonzero()[0][-1])
    >>> last_legal(np.zeros((1, 3), np.int8), np.array([[True, True, False]])).tolist()
    [[0.0, 1.0, 0.0]]
    """
    if not callable(function) or not takes_two(function):
        raise InputError("per_board takes a function of two arguments: an observation and a mask.")
    return partial(_ask_each, function)  # Unlike a closure, it can be pickled with an env.


def _ask_each(
    function: Callable[[Position, Bools], Any], observations: Positions, masks: Bools
) -> Floats:
    probabilities, n_actions = np.zeros(masks.shape), masks.shape[1]
    for row, observation, mask in zip(probabilities, observations, masks, strict=True):
        given = function(observation.copy(), mask.copy())
        answer = np.asarray(given)
        if answer.shape == row.shape and answer.dtype.kind in "biuf":
            row[:] = answer
        elif answer.size == 1 and answer.dtype.kind in "iu" and 0 <= answer.item() < n_actions:
            row[answer.item()] = 1
        else:
            raise PolicyError(
                f"The function returned {given!r} for {observation.tolist()}, not an action "
                f"from 0 to {n_actions - 1} or {n_actions} probabilities."
            )
    return probabilities


@compiled
def _normalise(probabilities: Floats) -> int:
    """Scale rows to sum to 1, up to the first that is not probabilities; give its index or -1."""
    for i, row in enumerate(probabilities):
        total = row.sum()
        if not (total == 0 or abs(total - 1) <= SUM_TOLERANCE) or row.min() < 0:
            return i
        if total > 0:
            row /= total
    return -1


def uniform(masks: Bools) -> Floats:
    """Equal probability on every marked move."""
    return np.asarray(masks / np.maximum(masks.sum(axis=1, keepdims=True), 1))


@rule
def mark_likeliest(weights: Floats, marks: Bools) -> None:
    """Mark one position's likeliest moves. A row that resigns has none."""
    highest = 0.0
    for action in range(len(weights)):
        highest = max(highest, weights[action])
    for action in range(len(weights)):
        marks[action] = weights[action] > highest * (1 - TIE_TOLERANCE)


@rule
def mark_best_valued(values: Floats, weights: Floats, marks: Bools) -> None:
    """Mark the best valued of the moves that have any weight in one position."""
    best = -np.inf
    for action in range(len(weights)):
        best = max(best, values[action] if weights[action] > 0 else -np.inf)
    for action in range(len(weights)):
        marks[action] = (weights[action] > 0) & (values[action] == best)


@compiled
def likeliest(probabilities: Floats) -> Bools:
    """`mark_likeliest` for a batch."""
    marks = np.empty(probabilities.shape, np.bool_)
    for row in range(len(marks)):
        mark_likeliest(probabilities[row], marks[row])
    return marks


@compiled
def best_valued(values: Floats, probabilities: Floats) -> Bools:
    """`mark_best_valued` for a batch."""
    marks = np.empty(probabilities.shape, np.bool_)
    for row in range(len(marks)):
        mark_best_valued(values[row], probabilities[row], marks[row])
    return marks


def most_probable(probabilities: Floats) -> Floats:
    """Equal probability on each row's likeliest moves. A row that resigns still resigns."""
    return uniform(likeliest(probabilities))


def greedy(policy: Policy) -> Policy:
    """The policy that plays uniformly among another's most probable moves."""
    return partial(_ask_greedily, policy)


def _ask_greedily(policy: Policy, observations: Positions, masks: Bools) -> Floats:
    return most_probable(ask(policy, observations, masks))


def thresholds(probabilities: Floats) -> Floats:
    """Running totals that end on exactly 1, or on 0 for a row that resigns.

    The move for a uniform variate is the number of thresholds at or below it, which for a
    resignation is one past the last action.
    """
    totals = probabilities.cumsum(axis=1)
    return np.asarray(totals / np.where(totals[:, -1:] > 0, totals[:, -1:], 1))


def pick_moves(probabilities: Floats, variates: Floats) -> Ints:
    """The move that each row's variate selects. One past the last action stands for resigning."""
    return np.asarray((thresholds(probabilities) <= variates[:, None]).sum(axis=1))


def draw_moves(probabilities: Floats, rng: np.random.Generator) -> Ints:
    """A move drawn from each row."""
    return pick_moves(probabilities, rng.random(len(probabilities)))


@rule
def pick(weights: Floats | Bools, variate: float) -> int:
    """The move that a variate in [0, 1) selects, in proportion to the weights.

    If there is no weight at all, that is one past the last action: a resignation.
    """
    total = 0.0
    for action in range(len(weights)):
        total += weights[action]
    mark, running, passed = variate * total, 0.0, 0
    for action in range(len(weights)):
        running += weights[action]
        passed += int(running <= mark)
    return passed
