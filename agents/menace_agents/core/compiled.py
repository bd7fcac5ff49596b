"""The one compiled loop: a whole run's games, seats and checkpoints, for a table or a network.

A learner is `@rule` functions and their `state`. It plays step by step from the same functions, and
draws the same numbers in the same order, so both ways of playing learn exactly the same.
"""

import os
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple, Protocol

import numpy as np
from numba import types
from numpy.random import Generator

from menace_agents.core.learner import Learner
from menace_gym import InputError
from menace_gym.arrays import Bools, Floats, Ints, Position
from menace_gym.borrowing import borrowed
from menace_gym.evaluation.evaluator import COLUMNS
from menace_gym.evaluation.exact import ExactEvaluator
from menace_gym.evaluation.incremental import (
    Answers,
    Reader,
    idle_reader,
    last_answers,
    new_reader,
    read,
)
from menace_gym.evaluation.mdp import ENDINGS, MDP, WIN, get_mdp
from menace_gym.jit import compiled, inlined, rule
from menace_gym.opponents.players import Player, get_player
from menace_gym.opponents.policies import pick

_clock = types.ExternalFunction("clock", types.int32())
"""C's processor clock, since compiled code cannot call Python's."""
TICKS_A_SECOND = 1000 if os.name == "nt" else 1_000_000
MAX_TICKS, MAX_GAMES = TICKS_A_SECOND // 4, 100_000
"""In one compiled call, during which Ctrl-C is not heard and the learner's arrays cannot grow."""
OUT_OF_RANGE = "The rule used an index out of range. To see where, give it `compiled = False`."


class LearnerRules(NamedTuple):
    """A learner, as `@rule` functions. Positions and moves are in its view.

    A `number` says where a position stands in the game's tree.
    """

    act: Callable[[Any, int, Position, Bools, Generator], int]
    """`(state, number, position, mask, rng)`: its move. One past the last action resigns."""
    update: Callable[[Any, float, Position, Bools, bool, Generator], None]
    """`(state, reward, next_position, next_mask, done, rng)`: how its latest move turned out.
    Once the game is done, the position means nothing."""
    weigh: Callable[[Any, int, Position, Bools, Floats], None]
    """`(state, number, position, mask, weights)`: write how likely each move is, and learn nothing.
    In self-play, this makes the opponent's moves."""
    answer: Callable[[Any, MDP], Answers]
    """`(state, mdp)`: how it plays now, in the positions that it knows or in all of the MDP's."""


class CompiledAgent(Protocol):
    """An agent that can run whole seeds in one call."""

    rng: Generator
    update_rng: Generator
    """What `update` draws from, which may be `rng` itself."""

    @property
    def learner_rules(self) -> LearnerRules: ...

    def compiled_state(self, games: int) -> Any:
        """Its arrays and numbers, for the rules to change in place over so many more games."""


class World(NamedTuple):
    """What the learner plays in."""

    mdp: MDP
    self_play: bool
    """Then the MDP has both seats, and the learner's own policy makes the opponent's moves."""
    tried: Bools
    """By the tree's number for what the learner was shown: the moves that it has made there.
    With no rows, they are not noted."""
    weights: Floats
    """Room for two rows of weights."""


class Rngs(NamedTuple):
    env: Generator
    act: Generator
    update: Generator


class Curve(NamedTuple):
    """A row for each stop."""

    stops: Ints
    counts: Ints
    """The games won, drawn and lost so far."""
    readings: Floats
    """`readings[evaluator, stop]` holds the evaluator's columns."""


class CompiledRun:
    """Trains a learner, and has each evaluator read it at the stops. No opponent is self-play."""

    def __init__(
        self,
        learner: Learner,
        opponent: Player | None,
        seat: str,
        rng: Generator,
        evaluators: Sequence[ExactEvaluator] = (),
        tried: Bools | None = None,
    ) -> None:
        game = learner.game
        self._agent: CompiledAgent = learner.agent
        if opponent:
            mdp = get_mdp(opponent, seat, learner.view)
        else:  # Of the random player's MDP, only where the moves lead is used.
            mdp = get_mdp(get_player(game, "random"), "random", learner.view)
        tried = np.zeros((0, 0), bool) if tried is None else tried
        self._world = World(mdp, not opponent, tried, np.empty((2, game.n_actions)))
        self._rngs = Rngs(rng, self._agent.rng, self._agent.update_rng)
        self.evaluators = evaluators
        self._readers = tuple(map(new_reader, evaluators)) or (idle_reader(mdp),)
        self._play = _compile(self._agent.learner_rules, len(self._readers))
        self._counts = np.zeros(ENDINGS, np.int64)
        self.seconds = 0.0
        """Processor time spent on learning, without the readings."""

    def learn(self, stops: Sequence[int]) -> Curve:
        """Play up to the last of some rising stops, which count games from the start of the run."""
        curve = Curve(
            stops=np.array(stops, np.int64),
            counts=np.zeros((len(stops), ENDINGS), np.int64),
            readings=np.zeros((len(self.evaluators), len(stops), len(COLUMNS))),
        )
        passed = 0
        while passed < len(stops):
            games = min(stops[-1] - int(self._counts.sum()), MAX_GAMES)
            state = self._agent.compiled_state(games)
            try:
                passed, ticks = self._play(
                    self._world,
                    state,
                    self._readers,
                    self._counts,
                    curve,
                    passed,
                    games,
                    *self._rngs,
                )
            except IndexError:
                raise InputError(OUT_OF_RANGE) from None
            self.seconds += ticks / TICKS_A_SECOND
        return curve

    def last_answers(self, evaluator: ExactEvaluator) -> tuple[Floats, Bools]:
        """As of the last stop: greedy play, and the moves that the policy can draw."""
        return last_answers(self._readers[self.evaluators.index(evaluator)])


@rule
def _ticks_since(then: int) -> int:
    return int(np.uint32(_clock() - then))  # The clock wraps around.


@cache
def _compile(rules: LearnerRules, n_readers: int) -> Callable[..., tuple[int, int]]:
    act, update, weigh, answer = rules

    @inlined
    def own_reply(world: World, state: Any, node: int, rng: Generator) -> int:
        """The opponent's move in self-play: what the learner would play at a node of its own."""
        mdp, shown_weights, real_weights = world.mdp, world.weights[0], world.weights[1]
        row = mdp.shown[0, node]
        weigh(state, mdp.numbers[row], mdp.observations[row], mdp.masks[row], shown_weights)
        for move in range(len(shown_weights)):
            real_weights[mdp.actions[mdp.turned[0, node], move]] = shown_weights[move]
        return pick(real_weights, rng.random())

    @inlined
    def play_game(world: World, state: Any, rngs: Rngs) -> int:
        """Play one game, and give its ending."""
        mdp, rng = world.mdp, rngs.env
        n_actions, n_seats, n_symmetries = mdp.masks.shape[1], len(mdp.starts), len(mdp.shown)
        seat = int(rng.random() * n_seats) if n_seats > 1 else 0
        node = mdp.starts[seat]
        other_seats_node = mdp.starts[n_seats - 1 - seat]  # Self-play follows the game from both.
        symmetry, row, has_moved = 0, np.uint32(0), False
        while node >= ENDINGS:
            if mdp.mine[node]:
                if n_symmetries > 1 and not has_moved:
                    symmetry = int(rng.random() * n_symmetries)
                row = mdp.shown[symmetry, node]
                position, mask = mdp.observations[row], mdp.masks[row]
                if has_moved:
                    update(state, 0.0, position, mask, False, rngs.update)
                move, has_moved = act(state, mdp.numbers[row], position, mask, rngs.act), True
                if len(world.tried):
                    world.tried[mdp.numbers[row], move] = True
                if move < n_actions:
                    move = mdp.actions[mdp.turned[symmetry, node], move]
            elif world.self_play:
                move = own_reply(world, state, other_seats_node, rng)
            else:
                variate, move = rng.random(), 0
                for action in range(n_actions):
                    move += mdp.thresholds[mdp.reply[node], action] <= variate
            node = mdp.targets[node, move]
            if world.self_play:
                other_seats_node = mdp.targets[other_seats_node, move]
        if has_moved:
            reward = 1.0 - (node - WIN)
            update(state, reward, mdp.observations[row], mdp.masks[row], True, rngs.update)
        ending: int = node
        return ending

    @compiled
    def play_games(
        world: World,
        state: Any,
        readers: tuple[Reader, ...],
        counts: Ints,
        curve: Curve,
        stop: int,
        most_games: int,
        env_rng: Generator,  # numba is slow to be handed a tuple that holds one.
        act_rng: Generator,
        update_rng: Generator,
    ) -> tuple[int, int]:
        """Go on from a stop for a while. Gives the next stop, and the ticks spent on learning."""
        world, state, readers = borrowed((world, state, readers))
        rngs = borrowed(Rngs(env_rng, act_rng, update_rng))
        began, reading_ticks = _clock(), 0
        earlier, played = counts[0] + counts[1] + counts[2], 0
        while stop < len(curve.stops) and _ticks_since(began) < MAX_TICKS:
            due = curve.stops[stop] - earlier
            # The clock is slow to ask, so each stretch of games is longer than the last.
            for _ in range(min(due - played, most_games - played, 1 + played // 2)):
                counts[play_game(world, state, rngs)] += 1
                played += 1
            if played == due:
                paused = _clock()
                for ending in range(ENDINGS):
                    curve.counts[stop, ending] = counts[ending]
                for i in range(min(n_readers, len(curve.readings))):
                    answers = answer(state, readers[i].untrained.mdp)
                    read(readers[i], answers, curve.readings[i, stop])
                reading_ticks += _ticks_since(paused)
                stop += 1
            elif played == most_games:
                break
        return stop, _ticks_since(began) - reading_ticks

    return play_games
