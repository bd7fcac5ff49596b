"""Where a machine can be beaten: the stars for a person, a teacher, and the positions at fault.

The nodes are those of `menace_gym.evaluation.mdp`, in which the machine is the learner.
"""

from collections.abc import Iterable
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from menace_gym import Game, explain
from menace_gym.arrays import Bools, Floats, Ints, Position
from menace_gym.core.enumeration import child_of
from menace_gym.evaluation.exact import exact_evaluator
from menace_gym.evaluation.mdp import ENDINGS, LOSS, MDP
from menace_gym.evaluation.sweeps import WORST, sweep
from menace_gym.jit import compiled
from menace_gym.listing import tree_of
from menace_gym.opponents.players import Player, PolicyPlayer, get_player
from menace_gym.opponents.policies import Policy, uniform

TIE = 1e-9
WORTH_A_GAMBLE = 0.05
"""The stars give up a safe move only if that adds this much to the chance of winning."""


class Hint(NamedTuple):
    """For each move that the person could make in one position."""

    stars: Bools
    winning: Floats
    """Their chance of winning if they follow the stars afterwards."""
    gambling: Floats
    """The same if they then take every gamble, however poor."""
    values: Floats
    """The solver's, with NaN where a move is illegal."""


class Fault(NamedTuple):
    """A position in which the machine can throw away a game that was not lost."""

    position: Position
    cost: float
    """The share of its games against the teacher that are lost here."""


class Layout(NamedTuple):
    """What is the same for every machine in one seat of a game."""

    mdp: MDP
    numbers: Ints
    """Where each node's position stands in the game's tree."""
    values: Floats
    """The solver's value of each node's moves, for whoever makes them."""


class Weaknesses:
    def __init__(self, policy: Policy, game: Game, seat: str) -> None:
        self._policy, self._game, self._seat = policy, game, seat
        self._layout = _layout(game, seat)
        mdp = self._layout.mdp
        self._answers = get_player(game, policy).probabilities(mdp.observations)
        self._danger = sweep(mdp, self._answers)[:, WORST]
        self.chance = min(float(self._danger[mdp.starts[0]]), 1.0)
        """Of beating it, for a player who knows its odds."""

    def hint(self, moves: Iterable[int]) -> Hint:
        """For the person, who is to move after these moves of both sides."""
        mdp, (winning, stars) = self._layout.mdp, self._stars
        node = mdp.starts[0]
        for move in moves:
            node = mdp.targets[node, move]
        after = mdp.targets[node, :-1]
        return Hint(stars[node], winning[after], self._danger[after], self._layout.values[node])

    @cached_property
    def teacher(self) -> Player:
        """It picks each move in proportion to its chance of beating the machine with it.

        It takes every forced win, so that no mistake is rewarded. With no hope, it plays perfectly.
        """
        (mdp, numbers, values), tree = self._layout, tree_of(self._game)
        nodes = ENDINGS + np.flatnonzero(~mdp.mine[ENDINGS:])
        hopes = self._danger[mdp.targets[nodes, :-1]]
        best = np.nanmax(values[nodes], axis=1, keepdims=True)
        plays_perfectly = (best == 1) | ~hopes.any(axis=1, keepdims=True)
        weights = np.where(plays_perfectly, values[nodes] == best, hopes)
        table = uniform(tree.masks)
        table[numbers[nodes]] = weights / weights.sum(axis=1, keepdims=True)
        return PolicyPlayer(self._game, lambda boards, _: table[tree.numbers(boards)], fixed=True)

    def faults(self) -> list[Fault]:
        """The costliest first. In a seat that can hold a draw, there are none if it is unbeatable.

        The teacher tries every line that can win, and wins wherever it can force that. So against
        it, a move is worth -1 exactly if it loses against perfect play.
        """
        # As a plain policy, so that no evaluator is kept for a teacher that is used only once.
        teacher = PolicyPlayer(self._game, lambda boards, _: self.teacher.probabilities(boards))
        found = []
        for each in explain(self._policy, self._game, teacher, self._seat).positions:
            if not each.regret:
                break
            safe = each.values > -1 + TIE
            losing = 1 - each.chances[safe].sum()
            if losing > TIE:
                found.append(Fault(each.position, each.reach * losing))
        return sorted(found, key=lambda fault: -fault.cost)

    @cached_property
    def must_lose(self) -> bool:
        """Can it be beaten however it chooses among the moves that it still gives any chance?"""
        mdp = self._layout.mdp
        return bool(_lost(mdp, self._answers)[mdp.starts[0]])

    @cached_property
    def _stars(self) -> tuple[Floats, Bools]:
        return _follow_stars(self._layout.mdp, self._answers, self._layout.values)


@cache
def _layout(game: Game, seat: str) -> Layout:
    mdp, tree = exact_evaluator(get_player(game, "random"), seat).mdp, tree_of(game)
    numbers = np.zeros(len(mdp.mine), np.int64)
    for node in range(len(numbers) - 1, ENDINGS - 1, -1):
        after = mdp.targets[node, :-1]
        goes_on = after >= ENDINGS
        numbers[after[goes_on]] = child_of(tree.successors[numbers[node], goes_on])
    return Layout(mdp, numbers, np.array(tree.move_values(numbers), dtype=float))


@compiled
def _follow_stars(mdp: MDP, answers: Floats, values: Floats) -> tuple[Floats, Bools]:
    """From each node, the person's chance of winning by the stars; and where the stars are."""
    winning, stars = np.zeros(len(values)), np.zeros(values.shape, np.bool_)
    winning[LOSS] = 1
    moves = range(values.shape[1])
    for node in range(ENDINGS, len(values)):
        after = mdp.targets[node]
        if mdp.mine[node]:
            chances = answers[mdp.shown[0, node]]
            for move in moves:
                winning[node] += chances[move] * winning[after[move]]
            if not chances.any():  # It resigns.
                winning[node] = 1
            continue
        # The best chance with a move that loses, with one that draws, and with one that wins.
        best = [-1.0, -1.0, -1.0]
        for move in moves:
            if not np.isnan(values[node, move]):
                kind = int(values[node, move]) + 1
                best[kind] = max(best[kind], winning[after[move]])
        kind = 2 if best[2] >= 0 else 1 if best[1] >= max(best[0] - WORTH_A_GAMBLE, 0) else 0
        winning[node] = best[kind]
        for move in moves:
            is_best = winning[after[move]] > best[kind] - TIE
            stars[node, move] = is_best and values[node, move] == kind - 1
    return winning, stars


@compiled
def _lost(mdp: MDP, answers: Floats) -> Bools:
    """The nodes from which the machine loses, if it keeps to moves that have any chance."""
    lost = np.zeros(len(mdp.mine), np.bool_)
    lost[LOSS] = True
    for node in range(ENDINGS, len(lost)):
        lost[node] = mdp.mine[node]
        for move in range(answers.shape[1]):
            if not mdp.mine[node]:
                lost[node] |= lost[mdp.targets[node, move]]
            elif answers[mdp.shown[0, node], move] > 0:
                lost[node] &= lost[mdp.targets[node, move]]
    return lost
