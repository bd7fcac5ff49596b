"""The dynamics of the single env: the agent's move, then the opponent's answer.

The rules are applied through a `Match`. In a listed game their results are remembered as linked
nodes, so that a move seen before is one look-up. Only so many nodes are kept, which bounds the
memory whatever the game's size. The first to be met are those near the start, which recur most.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from menace_gym.arrays import Position
from menace_gym.listing import is_listed
from menace_gym.opponents.match import Match
from menace_gym.opponents.players import Player
from menace_gym.opponents.policies import thresholds

MAX_NODES = 12_000
"""Enough for all of tic-tac-toe in both seats, in about 6 MB."""
AGENT, OPPONENT = range(2)


@dataclass(slots=True, eq=False)
class Node:
    """A moment of a game. Envs share its arrays, so they hand out copies."""

    board: Position
    """From the side of the player to move, or from the agent's once the game is over."""
    mask: NDArray[np.int8]
    legal: bytes
    """The mask again, in the form that Python indexes fastest."""
    theirs: bool
    """Is the opponent to move?"""
    over: bool
    reward: float
    thresholds: tuple[float, ...] = ()
    """The opponent's running totals of probability, if they never change."""
    foregone: Node | None = None
    """The ending to which every move leads, if the game is decided already."""
    children: list[Node | None] = field(init=False, repr=False)
    """Where each move leads, if that is remembered. The last is for resigning."""

    def __post_init__(self) -> None:
        self.children = [self.foregone] * (len(self.legal) + 1)

    def __reduce__(self) -> tuple[type[Node], tuple[Any, ...]]:
        """A copy leaves its children behind, and finds them again."""
        return Node, tuple(getattr(self, each.name) for each in fields(self) if each.init)


class Dynamics:
    """The rules and an opponent. It keeps no game of its own, so envs can share it."""

    def __init__(self, opponent: Player) -> None:
        self.game, self.opponent = opponent.game, opponent
        self._nodes: dict[bytes, Node] = {}
        self._room = MAX_NODES if is_listed(self.game) else 0
        self._tabled = bool(self._room) and opponent.fixed
        # To save memory, nodes with equal thresholds or masks share one object.
        self._shared_thresholds = cache(lambda row: row)
        self._shared_mask = lru_cache(self._room)(lambda row: (np.frombuffer(row, np.int8), row))
        self.start = self.enter(self.game.start)
        self._their_start: Node | None = None

    def enter(self, position: Position) -> Node:
        """The node in which the agent is to move in a position."""
        return self._node(Match(self.game, position, AGENT))[0]

    def advance(self, node: Node, action: int | None, rng: Generator) -> Node:
        """Play the agent's move, if any, and the opponent's whole turn. An illegal move loses."""
        if action is not None:
            node = node.children[action] or self._child(node, action)
        while node.theirs:
            if node.thresholds:
                action = bisect_right(node.thresholds, rng.random())
            else:
                action = self.opponent.move(node.board, rng)
            node = node.children[action] or self._child(node, action)
        return node

    def opening(self, rng: Generator) -> Node:
        """Play the opponent's first turn."""
        if self._their_start is None:
            self._their_start = self._node(Match(self.game, mover=OPPONENT))[0]
        node = self.advance(self._their_start, None, rng)
        if not node.over:
            return node
        # An episode cannot end in `reset`, so the agent's first move collects the result.
        return replace(self.start, foregone=node)

    def _child(self, node: Node, action: int) -> Node:
        match = Match(self.game, node.board, OPPONENT if node.theirs else AGENT)
        allowed = action < len(node.legal) and node.legal[action]
        match.step(action if allowed else None, trusted=True)
        child, kept = self._node(match)
        if kept:
            node.children[action] = child
        return child

    def _node(self, match: Match) -> tuple[Node, bool]:
        """The node for where a match stands, and whether it is one of those remembered."""
        over = match.rewards is not None
        reward = match.rewards[AGENT] if match.rewards else 0.0
        theirs = match.mover == OPPONENT and not over
        board = match.seen_by(AGENT) if over else match.position
        key = board.tobytes() + bytes([theirs, over, int(reward) + 1])
        if known := self._nodes.get(key):
            return known, True
        mask, legal = self._shared_mask(match.mask().tobytes())
        node = Node(board, mask, legal, theirs, over, reward)
        if theirs and self._tabled:
            chances = self.opponent.probabilities(board[None])
            node.thresholds = tuple(thresholds(chances)[0].tolist())
        kept = len(self._nodes) < self._room
        if kept:
            self._nodes[key] = node
            node.thresholds = self._shared_thresholds(node.thresholds)
        return node, kept

    def __reduce__(self) -> tuple[Callable[[Player], Dynamics], tuple[Player]]:
        return get_dynamics, (self.opponent,)


@lru_cache(maxsize=8)
def get_dynamics(opponent: Player) -> Dynamics:
    """The dynamics that all envs with this opponent share."""
    return Dynamics(opponent)
