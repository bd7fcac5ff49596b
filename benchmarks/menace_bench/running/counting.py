"""Counting an agent's games from inside the env, and pausing between them."""

from collections.abc import Callable, Iterable
from typing import Any

from menace_agents.core.learner import env_rng, seed_env
from menace_gym.arrays import Position
from menace_gym.env import GameEnv, Info

Counts = tuple[int, int, int]
"""Games won, drawn and lost."""

Pause = Callable[[Counts], bool | None]
"""Called at each stop. Returning True ends the training."""


class Enough(BaseException):
    """Ends an agent's `learn`. It is no `Exception`, so that `except Exception` lets it by."""


class Tally:
    """The games so far, and the stops still to come. The last stop is at `games`."""

    def __init__(self, games: int, stops: Iterable[int], pause: Pause) -> None:
        self.games, self.played = games, 0
        self.error: Exception | None = None
        """What a pause raised inside an agent's `learn`, kept out of the agent's reach."""
        self.counts: Counts = 0, 0, 0
        self._stops, self._pause = iter(stops), pause
        self.due = next(self._stops, None)

    def add(self, won: int, drawn: int, lost: int) -> None:
        self.counts = self.counts[0] + won, self.counts[1] + drawn, self.counts[2] + lost
        self.played += won + drawn + lost

    def pause_if_due(self) -> None:
        if self.due == self.played:
            self.due = next(self._stops, None)
            if self._pause(self.counts):
                self.games, self.due = self.played, None

    def before_more(self) -> None:
        """Pause if that is due. The last pause waits until the agent has had its last word."""
        if self.due == self.played < self.games:
            try:
                self.pause_if_due()
            except Exception as error:
                self.error, self.games, self.due = error, self.played, None

    def __deepcopy__(self, memo: object) -> "Tally":
        """Games finished on a copy of the env are experience too, so they count."""
        return self


class CountedEnv(GameEnv):
    """The env that agents train on. It is no wrapper, so `unwrapped` is counted as well."""

    def __init__(self, tally: Tally, seed: int, **keywords: Any) -> None:
        super().__init__(**keywords)
        seed_env(self, seed)
        self._tally, self._run_seed, self._moved = tally, seed, False

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Position, Info]:
        if self._moved and self._tally.played < self._tally.games:
            self.resign()
        self._tally.before_more()
        self._moved = False
        if seed is not None:  # Not the seed alone: the agent's own rng may well start from it.
            self.np_random = env_rng(self._run_seed, seed)
        return super().reset(options=options)

    def step(self, action: int) -> tuple[Position, float, bool, bool, Info]:
        self._may_go_on()
        step = _, reward, over, _, _ = super().step(action)
        self._moved = not over
        if over:
            self._tally.add(reward > 0, reward == 0, reward < 0)
        return step

    def resign(self) -> None:
        if not self._over:
            self._may_go_on()
            self._tally.add(0, 0, 1)
        self._moved = False
        super().resign()

    def _may_go_on(self) -> None:
        self._tally.before_more()
        if self._tally.played >= self._tally.games:
            raise Enough
