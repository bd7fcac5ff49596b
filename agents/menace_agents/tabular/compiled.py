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
from menace_gym.evaluation.incremental import Sweeps, begin_sweeps, no_sweeps, read_table
from menace_gym.evaluation.mdp import ENDINGS, MDP, WIN, Numbers
from menace_gym.jit import compiled, rule
from menace_gym.opponents.policies import PolicyError, pick

MAX_STRETCH, MAX_SWEPT = 100_000, 10_000_000
"""The most games played, and nodes read, in one compiled call, during which Ctrl-C is not heard."""

_clock = types.ExternalFunction("clock", types.int32())
"""C's processor clock, since compiled code cannot call Python's."""
CLOCKS_PER_SECOND = 1000 if os.name == "nt" else 1_000_000


class Lookup(NamedTuple):
    """By a position's number in the game's tree: its row, and what a new row starts from."""

    row_of: Numbers
    """-1 until the position is met."""
    number_of: Numbers
    """The other way round: by row."""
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
        self._most_rows = len(agent.table) + len(mdp.numbers)
        self._sweeps = begin_sweeps(evaluator, self._most_rows) if evaluator else no_sweeps(mdp)
        self._play = _compiled_loop(type(agent).weigh, type(agent).reinforce)
        self._lookup = _lookup(agent, self._most_rows)
        self._played, self._counts = 0, np.zeros(ENDINGS, np.int64)
        self.seconds = 0.0
        """Processor time spent on learning, without the readings."""

    def learn(self, stops: Sequence[int]) -> Floats:
        """A row for each rising stop: the games won, drawn and lost so far, and any reading."""
        due, curve = np.array(stops, dtype=np.int64), np.zeros((len(stops), self._columns))
        agent, table, done = self._agent, self._agent.table, 0
        while done < len(due):
            end = done + 1 + MAX_SWEPT // max(len(self._sweeps.slots), 1)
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


def _lookup(agent: TabularAgent[Any], most_rows: int) -> Lookup:
    game, table = agent.game, agent.table
    turns, forced = _turns_and_forced(game)
    row_of, number_of = np.full(len(turns), -1, np.int32), np.empty(most_rows, np.int32)
    number_of[: len(table)] = numbers = game.tree.find(table.positions[: len(table)])
    row_of[numbers[numbers >= 0]] = np.flatnonzero(numbers >= 0)
    start = np.asarray(agent.start(np.arange(game.longest + 1)), dtype=float)
    return Lookup(row_of, number_of, turns, forced, start)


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
                    reading = curve[passed, ENDINGS:]
                    read_table(sweeps, lookup.row_of, lookup.number_of, policy, reading)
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
    lookup.row_of[number], lookup.number_of[row] = row, number
    rows.start[row], rows.forced[row] = lookup.start[lookup.turns[number]], lookup.forced[number]
    for square in range(positions.shape[1]):
        positions[row, square] = mdp.observations[shown, square]
    for move in range(rows.masks.shape[1]):
        rows.masks[row, move] = mdp.masks[shown, move]
        rows.values[row, move] = mdp.masks[shown, move] * rows.start[row]
