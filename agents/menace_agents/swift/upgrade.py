"""Opens files from the first swift, which knew only of triples on a 3 x 3 board.

Those hold evidence and no plan, so the plan is worked out here as that agent did it. A set of
kinds of triple is a number with one bit for each of the 16 kinds.
"""

from itertools import product

import numpy as np

from menace_agents.core.agent import Arrays, checked
from menace_agents.swift.boards import Boards
from menace_agents.swift.theories import LOST, UNSEEN, WENT_ON, WON
from menace_gym.arrays import Bools, Floats, Ints
from menace_gym.opponents.policies import uniform

KINDS = 16


def upgrade(boards: Boards, old: Arrays, prior: float, trust: float) -> Arrays:
    """Today's arrays, for an agent that plays as the old one did until it learns again."""
    # Its table of replies also had rows for boards on which one player is two marks ahead.
    every = np.array([p for p in product((0, 1, -1), repeat=9) if -2 <= sum(p) <= 0])
    rows = np.unique(boards.image_keys(every).min(axis=1))
    replies = checked(old, "replies", (len(rows), 9), float)[rows.searchsorted(boards.keys)]
    cleared = checked(old, "cleared", (), np.int64)
    blamed = checked(old, "blamed", (1 << KINDS,), bool)
    totals, counts = checked(old, "paid", (3, 2), float).T
    means = totals / np.maximum(counts, 1)
    mine_pays, theirs_pays, full_pays = np.where(counts > 0, means, [-means[1], -means[0], 0])

    triples = boards.sets[np.bitwise_count(boards.sets) == 3]
    kinds = (1 << np.arange(KINDS)) @ boards.within(triples, np.arange(512))
    ends_by_holding = 1 - _chance_within(cleared, blamed, prior)[~kinds]
    opponent = _predict(boards, ends_by_holding > 0.5, replies, trust)
    after, ends, full = boards.after, ends_by_holding[boards.held], (boards.after < 0).all(axis=1)
    mine = theirs = np.zeros(len(after))
    for _ in range(10):  # Each sweep settles one more move, counted back from the end.
        best = np.where(full, full_pays, np.where(after < 0, -np.inf, mine[after]).max(axis=1))
        mean = np.where(full, full_pays, (opponent * theirs[after]).sum(axis=1))
        mine, theirs = mean + ends * (mine_pays - mean), best + ends * (theirs_pays - best)

    ending = WON if mine_pays > 0 else LOST
    seen = np.select([kinds & ~cleared == 0, blamed[kinds]], [WENT_ON, ending], UNSEEN)
    return {"seen": seen, "replies": replies, "values": mine}


def _chance_within(cleared: Ints, blamed: Bools, prior: float) -> Floats:
    """For each set of kinds, the chance that it includes all those that end a game."""
    weights = np.zeros(1 << KINDS)
    answers = np.flatnonzero(np.arange(len(weights)) & cleared == 0)
    clues = np.unique(np.flatnonzero(blamed) & ~cleared)[:256]
    unexplained = (answers[:, None] & clues == 0).sum(axis=1)
    weights[answers] = (prior / (1 - prior)) ** np.bitwise_count(answers).astype(float)
    weights[answers] *= 1e-4 ** (unexplained - unexplained.min())
    for kind in range(KINDS):
        pairs = weights.reshape(-1, 2, 1 << kind)
        pairs[:, 1] += pairs[:, 0]
    return np.asarray(weights / weights[-1])


def _predict(boards: Boards, ends: Bools, replies: Floats, trust: float) -> Floats:
    """The opponent's replies, from its habit of taking an ending, or else of blocking one."""
    free, visits = boards.after >= 0, replies.sum(axis=1, keepdims=True)
    takes, blocks = ends[boards.held[boards.after]], ends[boards.held[:, None] | 1 << np.arange(9)]
    urgency = free * np.where(takes, 2, blocks)
    due, luck = urgency.max(axis=1), uniform(free)
    habitual = free & (urgency == due[:, None])
    shown = np.bincount(due, (habitual * (replies - visits * luck)).sum(axis=1))
    could_show = np.bincount(due, (~habitual * visits * luck).sum(axis=1))
    habit = np.clip((shown + 0.5) / (could_show + 1), 0, 1)[due, None]
    guess = habit * uniform(habitual) + (1 - habit) * luck
    return np.asarray((trust * guess + replies) / (trust + visits))
