"""The moves that a learner remembers, and batches of them.

In a small game a batch holds the same few positions many times over. Its moves are grouped by
position, so that each position goes through a network once.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from menace_agents.networks.compiling import routine
from menace_agents.networks.network import Network, enter
from menace_gym import Game
from menace_gym.arrays import Bools, Floats, Ints, Position, Positions
from menace_gym.evaluation.mdp import Indices
from menace_gym.jit import inlined, rule

Keys = NDArray[np.uint64]

SLOT_BITS = 13
SLOTS = 2**SLOT_BITS
"""The size of a table that is looked up by a position's key."""
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Memory(NamedTuple):
    """A row for each move. Once it is full, a new move takes the place of the oldest."""

    positions: Positions
    masks: Bools
    keys: Keys
    actions: Indices
    rewards: Floats
    dones: Bools
    next_positions: Positions
    next_masks: Bools
    next_keys: Keys
    moves: Ints
    """How many it has ever been given."""


class Batch(NamedTuple):
    """Some rows of the memory, sorted into a group for each position."""

    rows: Indices
    starts: Indices
    """Group g is `rows[starts[g] : starts[g + 1]]`."""
    keys: Keys
    """Each group's."""
    group_of: Indices
    """For each of the rows as they were given."""
    group_in_slot: Indices


def make_memory(game: Game, size: int) -> Memory:
    return Memory(
        positions=np.zeros((size, len(game.start)), np.int8),
        masks=np.zeros((size, game.n_actions), bool),
        keys=np.zeros(size, np.uint64),
        actions=np.zeros(size, np.uint32),
        rewards=np.zeros(size),
        dones=np.zeros(size, bool),
        next_positions=np.zeros((size, len(game.start)), np.int8),
        next_masks=np.zeros((size, game.n_actions), bool),
        next_keys=np.zeros(size, np.uint64),
        moves=np.zeros(1, np.int64),
    )


def make_batch(size: int) -> Batch:
    return Batch(
        rows=np.zeros(size, np.uint32),
        starts=np.zeros(size + 1, np.uint32),
        keys=np.zeros(size, np.uint64),
        group_of=np.zeros(size, np.uint32),
        group_in_slot=np.zeros(SLOTS, np.uint32),
    )


@routine
def remember_move(memory: Memory, position: Position, mask: Bools, action: int) -> int:
    """Begin a row, and say which. It counts once `remember_outcome` has finished it."""
    row: int = memory.moves[0] % len(memory.keys)
    memory.keys[row] = _copy(position, mask, memory.positions[row], memory.masks[row])
    memory.actions[row] = action
    return row


@routine
def remember_outcome(
    memory: Memory, reward: float, position: Position, mask: Bools, done: bool
) -> None:
    row = memory.moves[0] % len(memory.keys)
    memory.rewards[row], memory.dones[row] = reward, done
    if not done:
        key = _copy(position, mask, memory.next_positions[row], memory.next_masks[row])
        memory.next_keys[row] = key
    memory.moves[0] += 1


@rule
def _copy(position: Position, mask: Bools, kept_position: Position, kept_mask: Bools) -> np.uint64:
    """Keep a position and its mask, and give their key: a 64-bit hash that stands for them."""
    key = _MIXER
    for square in range(len(position)):
        kept_position[square] = position[square]
        key = (key ^ (key >> np.uint64(32)) ^ np.uint8(position[square])) * _MIXER
    for action in range(len(mask)):
        kept_mask[action] = mask[action]
        key = (key ^ (key >> np.uint64(32)) ^ np.uint8(mask[action])) * _MIXER
    return key


@rule
def slot_of(key: np.uint64) -> np.uint64:
    return key >> np.uint64(64 - SLOT_BITS)


@routine
def group_by_position(batch: Batch, keys: Keys, rows: Indices) -> int:
    """Sort some of the memory's rows into the batch, and say how many groups there are.

    Two positions that share a slot may split each other's groups, which costs only time.
    """
    groups = np.uint32(0)
    batch.starts[:] = 0
    for place, row in enumerate(rows):
        key = keys[row]
        group = batch.group_in_slot[slot_of(key)]
        is_new = (group >= groups) | (batch.keys[group] != key)
        group = groups if is_new else group
        groups = np.uint32(groups + is_new)
        batch.group_in_slot[slot_of(key)] = batch.group_of[place] = group
        batch.keys[group] = key
        batch.starts[group] += 1
    for group in range(groups):  # The sizes add up to where each group ends.
        batch.starts[group + 1] += batch.starts[group]
    for place, row in enumerate(rows):  # Each group is filled from its end.
        group = batch.group_of[place]
        batch.starts[group] -= 1
        batch.rows[batch.starts[group]] = row
    return int(groups)


@inlined
def rows_of(batch: Batch, group: int) -> Indices:
    return batch.rows[batch.starts[group] : batch.starts[group + 1]]


@rule
def enter_groups(network: Network, batch: Batch, memory: Memory, first: int, count: int) -> None:
    """Enter the positions of so many groups into a network."""
    for i in range(count):
        enter(network, i, memory.positions[batch.rows[batch.starts[first + i]]])
