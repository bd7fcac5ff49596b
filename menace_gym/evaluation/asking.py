"""Asking a policy only about the positions that can affect its scores.

A position matters if play against the opponent can reach it, or if an opponent who knows the policy
can, since that decides the worst loss. So the policy is asked from the start of the game onward,
and each chunk of answers rules out later positions.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from menace_gym.arrays import Bools, Floats, Positions
from menace_gym.evaluation.mdp import ENDINGS, MDP, chunks
from menace_gym.jit import compiled
from menace_gym.opponents.policies import TIE_TOLERANCE

PLAYED, ATTACKED = 1, 2
"""The two ways in which a node can be reached, as bits."""


def answers_that_matter(
    mdp: MDP, ask: Callable[[Positions, Bools], Floats], greedy_worst: bool = False
) -> Floats:
    """A row for each of `mdp.observations`; zeros where the answer makes no difference.

    With `greedy_worst`, the worst loss is wanted only for the policy's most probable moves.
    """
    parts = chunks(len(mdp.mine), ENDINGS)
    if len(parts) == 1:
        return ask(mdp.observations, mdp.masks)
    answers, asked = np.zeros(mdp.masks.shape), np.zeros(len(mdp.masks), bool)
    reached, maybe = np.zeros((2, len(mdp.mine)), np.uint8)
    reached[mdp.starts] = PLAYED | ATTACKED
    floor = 1 - TIE_TOLERANCE if greedy_worst else 0.0
    for part in reversed(parts):
        maybe[part] = reached[part]
        _spread(mdp, answers, asked, floor, maybe, part.start, part.stop)
        rows = mdp.shown[0, part][mdp.mine[part] & (maybe[part] > 0)]
        if len(rows := np.unique(rows[~asked[rows]])):
            answers[rows], asked[rows] = ask(mdp.observations[rows], mdp.masks[rows]), True
        _spread(mdp, answers, asked, floor, reached, part.start, part.stop)
    return answers


@compiled
def _spread(
    mdp: MDP,
    answers: Floats,
    asked: Bools,
    floor: float,
    reached: NDArray[np.uint8],
    first: int,
    stop: int,
) -> None:
    """Mark where some nodes lead. Where the policy has not been asked, it may play any move."""
    for node in range(stop - 1, first - 1, -1):
        if not reached[node]:
            continue
        mine, row, likeliest = mdp.mine[node], mdp.shown[0, node], 0.0
        for move in range(answers.shape[1]):
            likeliest = max(likeliest, answers[row, move])
        for move in range(answers.shape[1]):
            action, ways = move, PLAYED | ATTACKED
            if not mine:
                ways = PLAYED * (mdp.chances[mdp.reply[node], move] > 0) | ATTACKED
            elif asked[row]:
                action, chance = mdp.actions[mdp.turned[0, node], move], answers[row, move]
                ways = PLAYED * (chance > 0) | ATTACKED * (chance > floor * likeliest)
            reached[mdp.targets[node, action]] |= reached[node] & ways
