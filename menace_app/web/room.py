"""One machine in one seat, with its game in progress and the history of its learning."""

from collections.abc import Callable, Generator
from copy import deepcopy
from functools import partial
from math import ceil
from secrets import token_hex
from typing import NamedTuple

import numpy as np

from menace_agents import Learner
from menace_agents.core.abilities import HoldsArrays, Searches
from menace_agents.core.saving import pack
from menace_agents.core.snapshot import Snapshot
from menace_agents.tabular.agent import TableAgent
from menace_agents.tabular.matchboxes import is_menace
from menace_agents.tabular.menace_variants import MICHIES
from menace_app.session import PlaySession
from menace_app.web.history import History
from menace_app.web.menu import is_tiny
from menace_app.web.weaknesses import Fault, Hint, Weaknesses
from menace_bench.running.counting import Counts
from menace_bench.running.loop import run_training
from menace_bench.running.readings import read
from menace_gym import Game, InputError
from menace_gym.arrays import Position
from menace_gym.listing import is_listed
from menace_gym.opponents.players import OPPONENTS, SEAT_NAMES, Player, get_player

MAX_GAMES_AT_ONCE = 1000
MAX_GAMES = 100_000
MAX_STRETCH, MAX_COMPILED_STRETCH = 10, 200
"""The most games that it trains before another browser has a turn."""
READINGS = 5
"""How many times a machine's chances are worked out during one request for training."""
ENDINGS = ("win", "draw", "loss")
IN_TURN, WEAK_LINES, ITSELF = "all three in turn", "its weak lines", "itself"


class Choice(NamedTuple):
    """One move of the person's."""

    position: Position
    action: int
    hint: Hint | None


class Room:
    def __init__(
        self,
        game: Game,
        machine: Learner | str,
        seat: str,
        rng: np.random.Generator,
        history: History | None = None,
    ) -> None:
        self.game, self.seat, self.history = game, seat, history or History()
        self.session = PlaySession(machine, game, rng)
        self.learner = learner = self.session.learner
        self.exact = learner is not None and is_tiny(game) and not _searches(learner)
        """Can it be asked about every position, after every game?"""
        self.reading: dict[str, dict[str, float]] = {}
        """How it does now against each opponent."""
        self.stamp = token_hex(8)
        """Changes with the machine, as `deal` does with the board. A page quotes both."""
        self._weaknesses: Weaknesses | None = None
        if not self.history.totals.points:
            self._note((0, 0, 0))
        self._read()
        self._set_up()

    @property
    def learns(self) -> bool:
        return self.learner is not None and self.learner.agent_spec.learns

    @property
    def can_be_kept(self) -> bool:
        """A plug-in is kept as a table of its policy, which needs a listed game."""
        if not self.learner or not self.learns:
            return False
        return is_listed(self.game) or isinstance(self.learner.agent, HoldsArrays)

    @property
    def teachers(self) -> tuple[str, ...]:
        """What it can train against. In a game too large to list, perfect is too slow."""
        if not self.learner or not self.learns or isinstance(self.learner.agent, Snapshot):
            return ()
        if self.learner.agent_spec.self_play:
            return (ITSELF,)
        if self.exact:
            return (*OPPONENTS, IN_TURN, WEAK_LINES)
        return (*OPPONENTS, IN_TURN) if is_listed(self.game) else OPPONENTS[:2]

    @property
    def unbeatable(self) -> bool:
        """Does the machine never lose when it plays its likeliest moves?"""
        return self.exact and self.reading["random"]["worst_loss"] == 0

    @property
    def doomed(self) -> bool:
        """Can even perfect play be beaten in its seat?"""
        first_seats_value = np.nanmax(self.game.solve(self.game.start))
        return bool(first_seats_value == (-1 if self.seat == "first" else 1))

    @property
    def games_left(self) -> int:
        """How many more games the page will train it for."""
        return max(MAX_GAMES - self.history.played, 0)

    @property
    def unfinished(self) -> bool:
        """Has the person moved in a game that is not over?"""
        return bool(self.choices) and not self.session.match.over

    def file(self) -> bytes:
        """The machine as a saved agent, with no trace of the game in progress."""
        if not (learner := self.learner):
            raise InputError("This machine learns nothing, so there is nothing to download.")
        if isinstance(learner.agent, TableAgent) and not self.session.match.over:
            learner = deepcopy(learner)  # It has counted the boxes that are open.
            learner.agent.abandon()
        return pack(learner)

    def weaknesses(self) -> Weaknesses | None:
        """How the machine can be beaten as it plays now. None if that cannot be worked out."""
        if self.learner and self.exact and not self._weaknesses:
            policy = self.learner.greedy if self.session.likeliest else self.learner.policy
            self._weaknesses = Weaknesses(policy, self.game, self.seat)
        return self._weaknesses

    def faults(self) -> list[Fault]:
        """Where its likeliest moves lose, which is what stands between it and the badge."""
        if not self.learner or not self.exact or self.unbeatable:
            return []
        return Weaknesses(self.learner.greedy, self.game, self.seat).faults()

    def hint(self) -> Hint | None:
        """The coach's advice on the move that the person is to make."""
        if self.session.match.over or not (weaknesses := self.weaknesses()):
            return None
        return weaknesses.hint(move for move in self.session.moves if move is not None)

    def new_game(self, likeliest: bool | None = None) -> None:
        if likeliest and not self.unbeatable:
            raise InputError("That is for a machine that has earned the badge.")
        if likeliest is not None:
            self.session.likeliest = likeliest
        self._set_up()
        self._count_if_over()

    def play(self, action: int) -> None:
        session = self.session
        choice = Choice(session.match.position, action, self.hint())
        session.play(action)
        self.choices.append(choice)
        self.deal = token_hex(8)
        self._count_if_over()

    def training(self, games: int, teacher: str) -> Generator[Callable[[], None], None, None]:
        """Some training, as short stretches. The caller runs each when it sees fit."""
        if not self.learner or teacher not in self.teachers:
            raise InputError(f"This machine cannot train against {teacher[:40]!r}.")
        if not 1 <= games <= MAX_GAMES_AT_ONCE:
            raise InputError(f"Train from 1 to {MAX_GAMES_AT_ONCE:,} games at a time.")
        if games > self.games_left:
            raise InputError(
                f"The page trains a machine for at most {MAX_GAMES:,} games. Reset it to start "
                "again, or download it and go on with menace-gym train."
            )
        self.history.teacher, self.session.likeliest = teacher, False
        compiled = self.learner.agent_spec.is_compiled(self.game)
        stride = ceil(games / READINGS)
        size = min(stride, MAX_COMPILED_STRETCH if compiled else MAX_STRETCH)
        self.session.leave()
        self._weaknesses = None
        try:
            for done in range(0, games, size):
                more = min(size, games - done)
                reads = (done + more) // stride > done // stride or done + more == games
                yield partial(self._train, self.learner, more, teacher, reads)
        finally:
            self._set_up()

    def _train(self, learner: Learner, games: int, teacher: str, reads: bool) -> None:
        history, before = self.history, self.history.record
        opponent = self._opponent(teacher)
        stops = [*range(history.totals.gap, games, history.totals.gap), games]
        seed = int(self.session.rng.integers(2**31))
        history.stretches += 1
        run_training(learner, opponent, self.seat, games, stops, partial(self._note, before), seed)
        if reads:
            self._read()

    def _opponent(self, teacher: str) -> Player | None:
        """Who plays the next stretch. Weak lines are found once for each request for training."""
        if teacher == WEAK_LINES and (weaknesses := self.weaknesses()):
            return weaknesses.teacher
        if teacher == IN_TURN:
            teacher = OPPONENTS[self.history.stretches % len(OPPONENTS)]
        return None if teacher == ITSELF else get_player(self.game, teacher)

    def _set_up(self) -> None:
        """Begin a game. If nobody asked for it, a resignation at once does not count."""
        self.choices: list[Choice] = []
        self._weaknesses = None
        self.deal = token_hex(8)
        self.session.begin(SEAT_NAMES.index(self.seat))

    def _count_if_over(self) -> None:
        if (reward := self.session.reward) is not None and not self.session.likeliest:
            self._note(self.history.record, (reward > 0, reward == 0, reward < 0))
            self._weaknesses = None
            self._read()

    def _note(self, before: Counts, since: Counts = (0, 0, 0)) -> None:
        """Set the record to `before` plus `since`, and add a point to the plot of rewards."""
        history, learner = self.history, self.learner
        history.record = before[0] + since[0], before[1] + since[1], before[2] + since[2]
        rewards = MICHIES
        if learner and is_menace(learner):
            rewards = learner.settings.win, learner.settings.draw, learner.settings.loss
        history.totals.add(history.games, float(np.dot(history.record, rewards)))
        self.stamp = token_hex(8)

    def _read(self) -> None:
        """Work out the machine's chances against each opponent, and add them to its chart."""
        if not self.learner or not self.exact:
            return
        self.reading = {
            name: read(self.learner, get_player(self.game, name), self.seat) for name in OPPONENTS
        }
        trace = self.history.readings
        if not trace.points or trace.points[-1][0] < self.history.games:
            chances = {n: {e: round(r[e], 4) for e in ENDINGS} for n, r in self.reading.items()}
            trace.add(self.history.games, chances)


def _searches(learner: Learner) -> bool:
    return isinstance(learner.agent, Searches) and learner.agent.searches_to_answer
