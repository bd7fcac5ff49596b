"""Which games of a batch are in progress: an engine that can be changed, and a limit on steps."""

import numpy as np

from menace_gym.arrays import Bools, Ints, Position, Positions
from menace_gym.jit import compiled
from menace_gym.opponents.players import Player
from menace_gym.vector.engine import Engine, Masks, Step
from menace_gym.vector.rng import RngStates
from menace_gym.vector.ruled import RuledEngine
from menace_gym.vector.tabled import TabledEngine


class Episodes:
    """An engine restarts the games whose end it saw. This restarts the others that are over.

    Those were cut short by the limit on steps, or ended before the engine was changed.
    """

    def __init__(
        self,
        num_envs: int,
        opponent: Player,
        seats: tuple[int, ...],
        max_steps: int | None,
        restarts_at_once: bool,
    ) -> None:
        self._max_steps, self._restarts_at_once = max_steps, restarts_at_once
        unseeded = np.random.default_rng().integers(2**64, size=num_envs, dtype=np.uint64)
        self.engine = self._engine_for(opponent, seats, unseeded)
        self.playing: Bools = np.zeros(num_envs, bool)
        self._steps = np.zeros(num_envs if max_steps else 0, np.int64)
        self._held: tuple[Positions, Masks] | None = None
        """The last look at the games, if the engine does not know that some have ended."""

    def restart(self, games: Ints, position: Position | None = None) -> None:
        self.engine.restart(games, position)
        self.playing[games] = True
        if self._max_steps:
            self._steps[games] = 0

    def step(self, actions: Ints) -> tuple[Step, Bools]:
        """The engine's step, and which games reached the limit in it."""
        step, truncated = self.engine.step(actions), np.zeros(len(actions), bool)
        if self._held is not None and len(games := np.flatnonzero(~self.playing)):
            self.engine.restart(games)
            step.positions[games], step.masks[games] = (part[games] for part in self.engine.look())
            step.rewards[games], step.over[games], step.illegal[games] = 0, False, False
        played, self.playing, self._held = self.playing, _negated(step.over), None
        if self._max_steps:
            self._steps = np.where(played, self._steps + 1, 0)
            truncated = self._steps >= self._max_steps
            if truncated.any():
                self.playing, self._held = self.playing & ~truncated, self.engine.look()
        return step, truncated

    def look(self) -> tuple[Positions, Masks]:
        """Fresh copies of the positions and their masks."""
        positions, masks = self.engine.look()
        if self._held is not None:
            ended = ~self.playing
            positions[ended], masks[ended] = (part[ended] for part in self._held)
        return positions, masks

    def hand_over(self, opponent: Player, seats: tuple[int, ...], begun: bool) -> None:
        """Go on with the same games, if they have begun, in the engine for another opponent."""
        engine = self._engine_for(opponent, seats, self.engine.rng)
        if begun:
            self._held = positions, _ = self.look()
            going_on = np.where(self.playing[:, None], positions, opponent.game.start)
            engine.restart(np.arange(len(going_on)), going_on)
        self.engine = engine

    def _engine_for(self, opponent: Player, seats: tuple[int, ...], rng: RngStates) -> Engine:
        kind = TabledEngine if TabledEngine.suits(opponent) else RuledEngine
        engine = kind(opponent, seats, rng)
        engine.restarts_at_once = self._restarts_at_once
        return engine


@compiled
def _negated(flags: Bools) -> Bools:
    """`~flags`. NumPy's own uses AVX-512, after which a Xeon runs a third slower for a while."""
    negated = np.empty(len(flags), np.bool_)
    for i in range(len(flags)):
        negated[i] = not flags[i]
    return negated
