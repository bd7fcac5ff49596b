"""Exact readings during a compiled run, which work out again only what the learner has changed.

A reading gives what `sweeps.sweep` would, but keeps every node's chances for the next one:

1. A run begins with the chances of uniform play, which is how a learner plays where it knows
   nothing. All runs share those.
2. A node becomes *stale* when the learner's answer for its position changes.
3. Each stale node is backed up. If its chances change, the nodes that lead to it become stale.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from menace_gym.arrays import Bools, Floats, Ints
from menace_gym.borrowing import borrowed
from menace_gym.core.index import Index, copy, with_room
from menace_gym.core.intrinsics import count
from menace_gym.evaluation.exact import ExactEvaluator
from menace_gym.evaluation.mdp import ENDINGS, MDP, Indices, as_bytes, chunks
from menace_gym.evaluation.sweeps import WORST, back_up, from_the_start, sweep
from menace_gym.jit import compiled, rule
from menace_gym.listing import tree_of
from menace_gym.opponents.policies import mark_best_valued, mark_likeliest, uniform

NODES_IN_A_WORD = 64
UNKNOWN = -1


class Answers(NamedTuple):
    """How a learner plays in the positions that it knows. It may add rows, but never drops one."""

    numbers: Indices
    """Where each row's position stands in the game's tree."""
    weights: Floats
    """The policy plays in proportion to these."""
    values: Floats
    """Greedy play takes the best of these action values or, with no rows, the likeliest moves."""


class NodeLists(NamedTuple):
    """A list of nodes for each key: `nodes[first[key] : first[key + 1]]`."""

    first: Indices
    nodes: Indices


class Untrained(NamedTuple):
    """What all the runs that an evaluator reads have in common."""

    mdp: MDP
    best_score: float
    parents: NodeLists
    """For each node, the nodes that lead to it."""
    shown_at: NodeLists
    """For each position of the tree, the nodes at which the learner is shown it."""
    chances: Floats
    """The nodes' chances under uniform play. Equal ones share a row, which leaves about a tenth."""
    rows: Indices
    """Each node's row of `chances`."""


class KeptSweep(NamedTuple):
    """A sweep for one way of playing, as it stood after the last reading."""

    weights: Floats
    """The learner's answers. Row `UNKNOWN`, the last, is room for an answer of uniform play."""
    chances: Floats
    """It begins with the untrained rows. A node gets a row of its own when it is backed up."""
    rows: Indices
    rows_used: Ints
    """One number, in an array so that compiled code can change it."""
    stale: Ints
    """A bit for each node that must be backed up."""


class Reader(NamedTuple):
    """All that one run keeps between its readings."""

    untrained: Untrained
    row_of: NDArray[np.int32]
    """For each position of the tree, its row of the learner's answers, or `UNKNOWN`."""
    policy: KeptSweep
    greedy: KeptSweep
    action_values: Floats
    """The learner's, as they were last read."""
    greedy_moves: Bools
    """Room for one position's."""


def new_reader(evaluator: ExactEvaluator) -> Reader:
    """A reader with room for every position. The room takes no memory until it is written."""
    return _reader(_untrained(evaluator), len(tree_of(evaluator.game).positions))


def idle_reader(mdp: MDP) -> Reader:
    """A reader for a run with no readings. Handed None instead, numba would compile once more."""
    none = np.zeros(0, np.uint32)
    lists = NodeLists(none, none)
    return _reader(Untrained(mdp, 0.0, lists, lists, np.zeros((0, WORST + 1)), none), positions=0)


@compiled
def read(reader: Reader, answers: Answers, reading: Floats) -> None:
    """Write the evaluator's columns into `reading`."""
    reader, answers = borrowed((reader, answers))
    untrained, policy, greedy = reader.untrained, reader.policy, reader.greedy
    has_values = len(answers.values) > 0
    for row in range(len(answers.numbers)):
        number, weights = answers.numbers[row], answers.weights[row]
        is_new = reader.row_of[number] != row
        reader.row_of[number] = row
        values_changed = has_values and _refresh(reader.action_values[row], answers.values[row])
        if _refresh(policy.weights[row], weights) or is_new:
            _make_stale(policy.stale, untrained.shown_at, number)
        elif not values_changed:
            continue
        if has_values:
            mark_best_valued(answers.values[row], weights, reader.greedy_moves)
        else:
            mark_likeliest(weights, reader.greedy_moves)
        if _refresh(greedy.weights[row], reader.greedy_moves) or is_new:
            _make_stale(greedy.stale, untrained.shown_at, number)

    win, draw, loss, regret, _ = _sweep_stale(untrained, reader.row_of, policy)
    of_greedy = _sweep_stale(untrained, reader.row_of, greedy)
    for column, value in enumerate((win, draw, loss, regret, *of_greedy)):
        reading[column] = value


@compiled
def last_answers(reader: Reader) -> tuple[Floats, Bools]:
    """For each of the MDP's observations: greedy play, and the moves that the policy can draw."""
    reader = borrowed(reader)
    mdp = reader.untrained.mdp
    greedy: Floats = np.empty(mdp.masks.shape)
    playable = mdp.masks.copy()
    for shown in range(len(greedy)):
        row, ties = reader.row_of[mdp.numbers[shown]], 0.0
        for move in range(greedy.shape[1]):
            greedy[shown, move] = mdp.masks[shown, move]
            if row != UNKNOWN:
                greedy[shown, move] = reader.greedy.weights[row, move]
                playable[shown, move] = reader.policy.weights[row, move] > 0
            ties += greedy[shown, move]
        for move in range(greedy.shape[1]):
            greedy[shown, move] /= max(ties, 1)
    return greedy, playable


@rule
def _refresh(kept: Floats, given: Floats | Bools) -> bool:
    """Bring a kept row up to date, and say whether that changed it."""
    for move in range(len(kept)):
        if kept[move] != given[move]:
            copy(given, kept)
            return True
    return False


@rule
def _make_stale(stale: Ints, lists: NodeLists, key: int) -> None:
    for place in range(lists.first[key], lists.first[key + 1]):
        node = lists.nodes[np.uint32(place)]
        stale[np.uint32(node // NODES_IN_A_WORD)] |= 1 << (node % NODES_IN_A_WORD)


@compiled
def _sweep_stale(
    untrained: Untrained, row_of: NDArray[np.int32], kept: KeptSweep
) -> tuple[float, float, float, float, float]:
    """Back up the stale nodes, lowest first, since every move leads to a lower node."""
    untrained, row_of, kept = borrowed((untrained, row_of, kept))
    mdp, weights, chances, rows = untrained.mdp, kept.weights, kept.chances, kept.rows
    for word in range(len(kept.stale)):
        while kept.stale[word]:
            bits = kept.stale[word]
            lowest_bit = count(~bits & (bits - 1))
            kept.stale[word] = bits & (bits - 1)  # That clears the lowest bit.
            node: Any = np.uint32(NODES_IN_A_WORD * word + lowest_bit)

            shown = mdp.shown[0, node]
            answer = row_of[mdp.numbers[shown]]
            if mdp.mine[node] and answer == UNKNOWN:
                for move in range(weights.shape[1]):
                    weights[UNKNOWN, move] = mdp.masks[shown, move]
            win, draw, loss, worst, total = back_up(mdp, node, weights, answer, chances, rows)
            worst = worst / total if mdp.mine[node] else worst
            new = win / total, draw / total, loss / total, worst

            changed = False
            if rows[node] < len(untrained.chances):  # Other nodes share that row.
                rows[node] = kept.rows_used[0]
                kept.rows_used[0] += 1
                changed = True
            for column in range(WORST + 1):
                changed |= chances[rows[node], column] != new[column]
                chances[rows[node], column] = new[column]
            if changed:
                _make_stale(kept.stale, untrained.parents, node)
    first_seat, second_seat = chances[rows[mdp.starts[0]]], chances[rows[mdp.starts[-1]]]
    return from_the_start(first_seat, second_seat, untrained.best_score)


def _reader(untrained: Untrained, positions: int) -> Reader:
    shared, n_nodes = len(untrained.chances), len(untrained.rows)
    n_actions = untrained.mdp.masks.shape[1]

    def new_sweep() -> KeptSweep:
        return KeptSweep(
            weights=np.empty((positions + 1, n_actions)),
            chances=with_room(untrained.chances, shared + n_nodes),
            rows=untrained.rows.copy(),
            rows_used=np.array([shared]),
            stale=np.zeros(n_nodes // NODES_IN_A_WORD + 1, np.int64),
        )

    return Reader(
        untrained=untrained,
        row_of=np.full(positions, UNKNOWN, np.int32),
        policy=new_sweep(),
        greedy=new_sweep(),
        action_values=np.empty((positions, n_actions)),
        greedy_moves=np.empty(n_actions, bool),
    )


@lru_cache(maxsize=4)
def _untrained(evaluator: ExactEvaluator) -> Untrained:
    mdp, n_nodes = evaluator.mdp, len(evaluator.mdp.mine)
    chances = sweep(mdp, uniform(mdp.masks))
    rows, different = np.empty(n_nodes, np.uint32), Index(width=chances[0].nbytes)
    for part in chunks(n_nodes):
        rows[part] = different.add(as_bytes(chances[part]))
    del chances  # In the largest games, what follows needs its memory.

    # The endings never change, so they need no list of parents.
    parents = _nodes_by_key(mdp.targets, np.ones(n_nodes, bool), ENDINGS, n_nodes)
    n_positions = len(tree_of(evaluator.game).positions)
    shown_at = _nodes_by_key(mdp.numbers[mdp.shown[0]][:, None], mdp.mine, 0, n_positions)
    shared = different.rows.view(np.float64).copy()
    return Untrained(mdp, evaluator.best_score, parents, shown_at, shared, rows)


@compiled
def _nodes_by_key(keys: Indices, chosen: Bools, lowest: int, n_keys: int) -> NodeLists:
    """For each key from `lowest` up, the chosen nodes that have it: a counting sort."""
    first = np.zeros(n_keys + 1, np.uint32)
    for node in range(len(keys)):
        for key in keys[node]:
            first[key] += chosen[node] and key >= lowest
    for key in range(n_keys):
        first[key + 1] += first[key]
    nodes = np.empty(first[-1], np.uint32)
    for node in range(len(keys)):  # Each list is filled from its end.
        for key in keys[node]:
            if chosen[node] and key >= lowest:
                first[key] -= 1
                nodes[first[key]] = node
    return NodeLists(first, nodes)
