"""One machine in one seat, with its game in progress and the record of its learning."""

from typing import Any

import numpy as np

from menace_agents import Learner
from menace_agents.tabular.matchboxes import has_boxes
from menace_agents.tabular.menace import MICHIES
from menace_app.session import PlaySession
from menace_bench.running.counting import Counts
from menace_bench.running.loop import run_training
from menace_bench.running.readings import read
from menace_gym import Game, InputError
from menace_gym.evaluation.scoring import evaluator_class
from menace_gym.opponents.players import OPPONENTS, SEAT_NAMES, get_player

MAX_GAMES_AT_ONCE, MAX_GAMES = 1000, 100_000
MAX_POINTS, READINGS = 400, 5


class Room:
    def __init__(
        self, game: Game, machine: Learner | str, seat: str, rng: np.random.Generator
    ) -> None:
        self.game, self.seat, self.exact = game, seat, evaluator_class(game).exact
        self.session = PlaySession(machine, game, rng)
        self.learner = self.session.learner
        self.record = np.zeros(3, dtype=int)
        """The machine's wins, draws and losses in this room."""
        self.totals = Trace()
        self.readings = Trace()
        self.teacher = OPPONENTS[0]
        """The opponent that it last trained against."""
        self.replaced: Room | None = None
        """The room that a reset or an upload put this one in place of."""
        self._note(0, 0, 0)
        self._read()
        self._set_up()

    @property
    def untouched(self) -> bool:
        """Would a fresh room be just as good?"""
        return not self.learner or not (self.games or self.replaced)

    @property
    def games(self) -> int:
        return int(self.record.sum())

    @property
    def teachers(self) -> tuple[str, ...]:
        """The opponents that it can train against. In a large game, perfect is too slow."""
        return () if not self.learner else OPPONENTS if self.exact else OPPONENTS[:2]

    def new_game(self) -> None:
        self._set_up()
        self._count_if_over()

    def play(self, action: int) -> None:
        self.session.play(action)
        self._count_if_over()

    def train(self, games: int, opponent: str) -> None:
        if not self.learner or opponent not in self.teachers:
            raise InputError(f"This machine cannot train against {opponent[:40]!r}.")
        if not 1 <= games <= MAX_GAMES_AT_ONCE:
            raise InputError(f"Train from 1 to {MAX_GAMES_AT_ONCE:,} games at a time.")
        if self.games + games > MAX_GAMES:
            raise InputError(f"The page stops at {MAX_GAMES:,} games. For more: menace-gym train")
        self.session.leave()
        before, stride = self.record.copy(), -(-games // READINGS)

        def pause(counts: Counts) -> None:
            self._note(*(before + counts - self.record))
            if sum(counts) % stride == 0 or sum(counts) == games:
                self._read()

        seed, teacher = int(self.session.rng.integers(2**31)), get_player(self.game, opponent)
        run_training(self.learner, teacher, self.seat, games, range(1, games + 1), pause, seed)
        self.teacher = opponent
        self._set_up()

    def _set_up(self) -> None:
        """A game that nobody asked for, and so does not count if the machine resigns at once."""
        self.session.begin(SEAT_NAMES.index(self.seat))

    def _count_if_over(self) -> None:
        if (reward := self.session.reward) is not None:
            self._note(reward > 0, reward == 0, reward < 0)
            self._read()

    def _note(self, won: int, drawn: int, lost: int) -> None:
        self.record += won, drawn, lost
        s = self.learner.settings if self.learner and has_boxes(self.learner) else None
        self.totals.add(
            self.games, float(self.record @ ((s.win, s.draw, s.loss) if s else MICHIES))
        )

    def _read(self) -> None:
        if not self.learner or not self.exact:
            return
        found = {
            name: read(self.learner, get_player(self.game, name), self.seat) for name in OPPONENTS
        }
        self.readings.add(self.games, found)


class Trace:
    """Points against games. When they grow too many, every other one is dropped."""

    def __init__(self) -> None:
        self.points: list[tuple[int, Any]] = []
        self._gap = 1

    def add(self, games: int, value: Any) -> None:
        if len(self.points) > 1 and self.points[-1][0] - self.points[-2][0] < self._gap:
            self.points.pop()  # It was kept only for being the latest.
        if len(self.points) >= MAX_POINTS:
            self.points = self.points[::2]
            self._gap = max(2 * games // MAX_POINTS, 1)
        self.points.append((games, value))
