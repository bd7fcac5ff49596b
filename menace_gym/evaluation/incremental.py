"""Exact readings of a growing table, from compiled code, with no work where nothing was learnt.

Where a table has no row it plays uniformly, so every run begins with the same values. A reading
sweeps only the nodes whose row has changed since the last, and the nodes that lead to those.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from menace_gym.arrays import Floats, Ints
from menace_gym.core.index import Index
from menace_gym.core.intrinsics import count
from menace_gym.evaluation import exact
from menace_gym.evaluation.mdp import DRAW, ENDINGS, LOSS, MDP, WIN, Numbers, as_bytes, chunks
from menace_gym.jit import compiled, rule
from menace_gym.opponents.policies import TIE_TOLERANCE, uniform

GREEDY, WORST = 3, 6
"""A node's values are win, draw and loss, the same for greedy play, and greedy's worst loss."""
BITS = 64


class Dependents(NamedTuple):
    """`nodes[first[key] : first[key + 1]]` are those whose values depend on a key.

    The keys are the nodes, and after them the positions of the game's tree.
    """

    first: Numbers
    nodes: Numbers


class Sweeps(NamedTuple):
    """What one run's readings keep from each to the next."""

    mdp: MDP
    best_score: float
    dependents: Dependents
    slots: Numbers
    """Each node's row of `values`."""
    values: Floats
    """The first `shared` rows are for nodes that were never swept. Each other node has its own."""
    shared: int
    weights: Floats
    """The table as it was last read."""
    used: Ints
    """How many rows of `values` and of `weights` are in use."""
    stale: Ints
    """A bit for each node that must be swept."""


def begin_sweeps(evaluator: exact.ExactEvaluator, most_rows: int) -> Sweeps:
    """For a table of up to so many rows. The room that is left empty takes no memory."""
    mdp, (dependents, slots, shared) = evaluator.mdp, _untrained(evaluator)
    values = np.empty((len(shared) + len(slots), WORST + 1))
    values[: len(shared)] = shared
    return Sweeps(
        *(mdp, evaluator.best_score, dependents, slots.copy(), values, len(shared)),
        weights=np.empty((most_rows, mdp.masks.shape[1])),
        used=np.array([len(shared), 0]),
        stale=np.zeros(len(slots) // BITS + 1, np.int64),
    )


def no_sweeps(mdp: MDP) -> Sweeps:
    """In place of None, for which a loop that can take readings would be compiled again."""
    numbers, rows, words = np.zeros(0, np.int32), np.zeros((0, 0)), np.zeros(0, np.int64)
    return Sweeps(mdp, 0.0, Dependents(numbers, numbers), numbers, rows, 0, rows, words, words)


@lru_cache(maxsize=4)
def _untrained(evaluator: exact.ExactEvaluator) -> tuple[Dependents, Numbers, Floats]:
    """What all runs share. Under uniform play, about one node in ten has values of its own."""
    mdp = evaluator.mdp
    values = exact.sweep(mdp, uniform(mdp.masks))
    slots, different = np.empty(len(values), np.int32), Index(values[0].nbytes)
    for part in chunks(len(values)):
        slots[part] = different.add(as_bytes(values[part]))
    del values
    shared = different.rows.view(np.float64).take([*range(ENDINGS)] * 2 + [exact.WORST], axis=1)
    return Dependents(*_dependents(mdp, len(evaluator.game.tree.positions))), slots, shared


@compiled
def _dependents(mdp: MDP, positions: int) -> tuple[Numbers, Numbers]:
    """A counting sort: one pass sizes each key's list, and the next fills it from its end."""
    n_nodes, n_actions = len(mdp.mine), mdp.masks.shape[1]
    first, nodes = np.zeros(n_nodes + positions + 1, np.int32), np.zeros(0, np.int32)
    for filling in range(2):
        for node in range(ENDINGS, n_nodes):
            position = n_nodes + mdp.numbers[mdp.shown[0, node]] if mdp.mine[node] else 0
            for move in range(n_actions + 1):
                key = mdp.targets[node, move] if move < n_actions else position
                if key >= ENDINGS:
                    first[key] += -1 if filling else 1
                    if filling:
                        nodes[first[key]] = node
        if not filling:
            for key in range(1, len(first)):
                first[key] += first[key - 1]
            nodes = np.zeros(first[-1], np.int32)
    return first, nodes


@rule
def _mark(stale: Ints, first: Numbers, nodes: Numbers, key: Any) -> None:
    for place in range(np.uint32(first[key]), np.uint32(first[key + 1])):
        node = np.uint32(nodes[place])
        stale[node // BITS] |= 1 << node % BITS


@compiled
def read_table(
    sweeps: Sweeps, row_of: Numbers, number_of: Numbers, table: Floats, reading: Floats
) -> None:
    """Write the evaluator's columns into `reading`.

    In the tree's position `n`, the table plays in proportion to `table[row_of[n]]`, or uniformly
    if `row_of[n]` is -1. `number_of` leads back from a row to its position.
    """
    mdp, best_score, (first, dependents), slots, values, shared, weights, used, stale = sweeps
    targets, chances, actions, masks = mdp.targets, mdp.chances, mdp.actions, mdp.masks
    moves = masks.shape[1]
    for row in range(len(table)):
        changed = row >= used[1]
        for move in range(moves):
            changed |= weights[row, move] != table[row, move]
            weights[row, move] = table[row, move]
        if changed and number_of[row] >= 0:
            _mark(stale, first, dependents, len(slots) + number_of[row])
    used[1] = len(table)

    # Unsigned indices spare numba its check for negative ones, which is much of the work here.
    at, chance, word = np.uint32, np.empty(moves), 0
    leads_to = np.empty(moves, np.uint32)
    while word < len(stale):  # Lowest first, since every move leads to a lower node.
        bits = stale[word]
        if bits == 0:
            word += 1
            continue
        stale[word], node = bits & bits - 1, at(BITS * word + count(~bits & bits - 1))
        _mark(stale, first, dependents, node)
        mine, shown = mdp.mine[node], at(mdp.shown[0, node])
        row = row_of[at(mdp.numbers[shown])] if mine else -1

        possible, total, floor, worst = at(0), 0.0, 0.0, 0.0
        for move in range(moves):
            action = at(actions[at(mdp.turned[0, node]), move]) if mine else at(move)
            target = at(slots[at(targets[node, action])])
            if mine:
                weight = weights[at(row), move] if row >= 0 else 1.0 * masks[shown, move]
                floor = max(floor, weight * (1 - TIE_TOLERANCE))
            else:
                weight = chances[at(mdp.reply[node]), move]
                worst = max(worst, values[target, WORST])
            leads_to[possible], chance[possible] = target, weight
            possible, total = at(possible + at(weight != 0)), total + weight
        if possible == 0:  # Whoever is to move resigns.
            possible, total, chance[0], leads_to[0] = at(1), 1.0, 1.0, slots[LOSS if mine else WIN]

        win = draw = loss = greedy_win = greedy_draw = greedy_loss = threat = ties = 0.0
        for move in range(possible):
            target, weight = leads_to[move], chance[move]
            greedy = 1.0 * (weight > floor) if mine else weight
            ties += greedy
            win += weight * values[target, WIN]
            draw += weight * values[target, DRAW]
            loss += weight * values[target, LOSS]
            greedy_win += greedy * values[target, GREEDY + WIN]
            greedy_draw += greedy * values[target, GREEDY + DRAW]
            greedy_loss += greedy * values[target, GREEDY + LOSS]
            threat += greedy * values[target, WORST]
        if slots[node] < shared:
            slots[node], used[0] = used[0], used[0] + 1
        own = at(slots[node])
        values[own, WIN], values[own, GREEDY + WIN] = win / total, greedy_win / ties
        values[own, DRAW], values[own, GREEDY + DRAW] = draw / total, greedy_draw / ties
        values[own, LOSS], values[own, GREEDY + LOSS] = loss / total, greedy_loss / ties
        values[own, WORST] = threat / ties if mine else worst

    for column in range(WORST + 1):  # In a reading, a regret follows each win, draw and loss.
        both_seats = values[slots[mdp.starts[0]], column] + values[slots[mdp.starts[-1]], column]
        reading[column + column // ENDINGS] = min(both_seats, 2) / 2
    for kind in (0, ENDINGS + 1):
        regret = best_score - (reading[kind + WIN] - reading[kind + LOSS])
        reading[kind + ENDINGS] = regret if regret > exact.ROUNDING else 0.0
