"""A table learner's whole run in one compiled loop: its games, the replies, and the readings."""

import os
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numpy.random import Generator

from menace_agents.tabular.agent import Reinforce, TabularAgent, Trajectory, Weigh
from menace_agents.tabular.table import Rows
from menace_gym import Game
from menace_gym.arrays import Bools, Floats, Ints, Positions
from menace_gym.evaluation.exact import ExactEvaluator
from menace_gym.evaluation.incremental import Sweeps, begin_sweeps, read_table
from menace_gym.evaluation.mdp import ENDINGS, MDP, WIN
from menace_gym.jit import compiled, rule
from menace_gym.opponents.policies import PolicyError, pick

MAX_STRETCH, MAX_SWEPT = 100_000, 10_000_000
"""The most games played, and nodes read, in one compiled call, during which Ctrl-C is not heard."""

_clock = types.ExternalFunction("clock", types.int32())
"""C's processor clock, since compiled code cannot call Python's."""
CLOCKS_PER_SECOND = 1000 if os.name == "nt" else 1_000_000


class Lookup(NamedTuple):
    """By a position's number in the game's tree: its row, and what a new row starts from."""

    row_of: Ints
    """-1 until the position is met."""
    turns: Ints
    forced: Bools
    start: Floats
    """By the learner's turns so far."""


class CompiledRun:
    """Trains an agent on an MDP. With an evaluator, it also reads the agent at each stop.

    In `self_play` the MDP has both seats, and the agent's own policy makes the opponent's moves.
    """

    def __init__(
        self,
        agent: TabularAgent[Any],
        mdp: MDP,
        rng: Generator,
        evaluator: ExactEvaluator | None = None,
        self_play: bool = False,
    ) -> None:
        self._agent, self._mdp, self._rng, self._self_play = agent, mdp, rng, self_play
        self._columns = ENDINGS + (len(evaluator.columns) if evaluator else 0)
        # Idle sweeps in place of None, which would have the loop compiled a second time.
        idle = Sweeps(mdp, 0.0, np.zeros((0, 0)), np.zeros(0, bool))
        self._sweeps = begin_sweeps(evaluator) if evaluator else idle
        self._play = _compiled_loop(type(agent).weigh, type(agent).reinforce)
        turns, forced = _turns_and_forced(agent.game)
        start = np.asarray(agent.start(np.arange(agent.game.longest + 1)), dtype=float)
        self._lookup = Lookup(np.full(len(turns), -1, np.int32), turns, forced, start)
        if len(agent.table):
            for each in (mdp, evaluator.mdp) if evaluator else (mdp,):
                self._lookup.row_of[each.numbers] = agent.table.find(each.observations)
        self._most_rows = len(agent.table) + len(mdp.numbers)
        self._played, self._counts = 0, np.zeros(ENDINGS, np.int64)
        self.seconds = 0.0
        """Processor time spent on learning, without the readings."""

    def learn(self, stops: Sequence[int]) -> Floats:
        """A row for each rising stop: the games won, drawn and lost so far, and any reading."""
        due, curve = np.array(stops, dtype=np.int64), np.zeros((len(stops), self._columns))
        agent, table, done = self._agent, self._agent.table, 0
        while done < len(due):
            end = done + 1 + MAX_SWEPT // max(len(self._sweeps.values), 1)
            games = min(int(due[:end][-1]) - self._played, MAX_STRETCH)
            table.reserve(min(len(table) + games * agent.game.longest, self._most_rows))
            table.size, passed, ticks = self._play(
                *(self._mdp, self._lookup, table.rows, table.positions, len(table)),
                *(agent.trajectory, agent.constants, agent.games, agent.games + games),
                *(agent.rng, self._rng, self._self_play, self._counts),
                *(due[done:] - self._played + agent.games, curve[done:], self._sweeps),
            )
            agent.games, self._played = agent.games + games, self._played + games
            done, self.seconds = done + passed, self.seconds + ticks / CLOCKS_PER_SECOND
        if np.isnan(curve).any():
            raise PolicyError("The policy returned NaN: the numbers in its table have overflowed.")
        return curve


@cache
def _turns_and_forced(game: Game) -> tuple[Ints, Bools]:
    positions = game.tree.positions
    turns: Any = (game.turns(positions) // 2).astype(np.int16)
    return turns, np.count_nonzero(game.legal(positions), axis=1) == 1


@cache
def _compiled_loop(weigh: Weigh, reinforce: Reinforce) -> Any:
    @compiled
    def play_games(
        mdp: MDP,
        lookup: Lookup,
        rows: Rows,
        positions: Positions,
        size: int,
        trajectory: Trajectory,
        constants: Any,
        first: int,
        last: int,
        own_rng: Generator,
        rng: Generator,
        self_play: bool,
        counts: Ints,
        stops: Ints,
        curve: Floats,
        sweeps: Sweeps,
    ) -> tuple[int, int, int]:
        """Gives the table's new size, the stops passed, and the clock ticks spent on learning."""
        weights, unturned = np.empty(rows.values.shape[1]), np.empty(rows.values.shape[1])
        resign, seats, lenses = len(weights), len(mdp.starts), len(mdp.shown)
        passed, reading_time, began = 0, 0, _clock()
        for game in range(first, last + 1):
            if passed < len(stops) and stops[passed] == game:
                for ending in range(ENDINGS):
                    curve[passed, ending] = counts[ending]
                if len(sweeps.values):
                    paused, policy = _clock(), np.empty((size, resign))
                    for row in range(size):
                        weigh(rows.values[row], rows.masks[row], constants, game, policy[row])
                    read_table(sweeps, lookup.row_of, policy, curve[passed, ENDINGS:])
                    reading_time += int(np.uint32(_clock() - paused))
                passed += 1
            if game == last:
                break

            seat = int(rng.random() * seats) if seats > 1 else 0
            # In self-play, `twin` follows the same game as the learner would from the other seat.
            node, twin = mdp.starts[seat], mdp.starts[seats - 1 - seat]
            lens, steps = 0, 0
            while node >= ENDINGS:
                if mdp.mine[node]:
                    if steps == 0 and lenses > 1:
                        lens = int(rng.random() * lenses)
                    shown = mdp.shown[lens, node]
                    row = lookup.row_of[mdp.numbers[shown]]
                    if row < 0:
                        row, size = size, size + 1
                        _add_row(mdp, shown, lookup, rows, positions, row)
                    rows.visits[row] += 1
                    weigh(rows.values[row], rows.masks[row], constants, game, weights)
                    move = pick(weights, own_rng.random())
                    if move != resign:
                        trajectory.rows[steps], trajectory.actions[steps] = row, move
                        trajectory.rewards[steps] = 0
                        move, steps = mdp.actions[mdp.turned[lens, node], move], steps + 1
                elif self_play:
                    shown = mdp.shown[0, twin]
                    row = lookup.row_of[mdp.numbers[shown]]
                    if row >= 0:
                        weigh(rows.values[row], rows.masks[row], constants, game, weights)
                    for action in range(resign):
                        weight = weights[action] if row >= 0 else 1.0 * mdp.masks[shown, action]
                        unturned[mdp.actions[mdp.turned[0, twin], action]] = weight
                    move = pick(unturned, rng.random())
                else:
                    variate, move, reply = rng.random(), 0, mdp.reply[node]
                    for action in range(resign):
                        move += mdp.thresholds[reply, action] <= variate
                node = mdp.targets[node, move]
                twin = mdp.targets[twin, move] if self_play else twin
            counts[node] += 1
            trajectory.rewards[steps - 1] = 1 - (node - WIN)
            reinforce(rows, trajectory, steps, constants)
        return size, passed, int(np.uint32(_clock() - began)) - reading_time

    return play_games


@rule
def _add_row(
    mdp: MDP, shown: int, lookup: Lookup, rows: Rows, positions: Positions, row: int
) -> None:
    """`Table.add`, for one of the MDP's observations."""
    number = mdp.numbers[shown]
    lookup.row_of[number] = row
    rows.start[row], rows.forced[row] = lookup.start[lookup.turns[number]], lookup.forced[number]
    for square in range(positions.shape[1]):
        positions[row, square] = mdp.observations[shown, square]
    for move in range(rows.masks.shape[1]):
        rows.masks[row, move] = mdp.masks[shown, move]
        rows.values[row, move] = mdp.masks[shown, move] * rows.start[row]
