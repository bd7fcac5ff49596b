"""One browser's machines."""

from copy import deepcopy
from functools import cache
from typing import Any

import numpy as np

from menace_agents import Learner, make
from menace_agents.core.saving import unpack
from menace_agents.core.spec import prepare
from menace_agents.tabular.matchboxes import has_boxes
from menace_app.web.room import Room
from menace_gym import Game, InputError, get_game
from menace_gym.errors import one_of
from menace_gym.evaluation.scoring import evaluator_class
from menace_gym.opponents.players import OPPONENTS, SEAT_NAMES

MAX_ROOMS, MAX_UNPACKED = 8, 8_000_000
TABLES = ("menace", "q", "pegasus")
OTHERS = ("swift", "hebbian", "ntuple", "genetic", "ppo", "dqn", "a2c")
KEY = ("game", "machine", "seat")
"""What names a room."""
GUEST = "yours"
"""The agent that was named on the command line."""


@cache
def machines_for(game: Game) -> tuple[str, ...]:
    """All that a request can name. Tables would only fill the memory in a large game."""

    def plays(name: str) -> bool:
        try:
            return bool(prepare(name, game))
        except InputError:
            return False

    return (*filter(plays, TABLES * evaluator_class(game).exact + OTHERS), *OPPONENTS)


class Visitor:
    def __init__(
        self, game: Game, guest: Learner | str | None, seat: str, rng: np.random.Generator
    ) -> None:
        self._guest, self._rng = guest if isinstance(guest, Learner) else None, rng
        self._rooms: dict[tuple[str, str, str], Room] = {}
        first = GUEST if self._guest else guest or machines_for(game)[0]
        self.enter(game.name, str(first), seat if seat in SEAT_NAMES else "first")

    @property
    def room(self) -> Room:
        return self._rooms[self.key]

    def machines(self, game: Game) -> tuple[str, ...]:
        return (GUEST,) * bool(self._guest and self._guest.game is game) + machines_for(game)

    def enter(self, game: str, machine: str, seat: str) -> None:
        """Go to a machine, which is as this visitor left it."""
        key = (
            game,
            one_of("machine", machine, self.machines(get_game(game))),
            one_of("seat", seat, SEAT_NAMES),
        )
        self._keep(key, self._rooms.get(key) or self._fresh(key, {}))

    def reset(self, options: dict[str, Any]) -> None:
        if options and not (self.room.learner and has_boxes(self.room.learner)):
            raise InputError("Only MENACE has beads and rewards to change.")
        self._replace(self.key, self._fresh(self.key, options))

    def upload(self, content: bytes) -> None:
        learner = unpack(content, "That file", self._seed(), MAX_UNPACKED, only="menace")
        if not has_boxes(learner):
            raise InputError(f"That MENACE plays {learner.game.title}, so it has no matchboxes.")
        seat = learner.seat if learner.seat in SEAT_NAMES else self.key[2]
        self._replace(
            (learner.game.name, "menace", seat), Room(learner.game, learner, seat, self._rng)
        )

    def undo(self) -> None:
        """Bring back the machine that the last reset or upload replaced."""
        if not self.room.replaced:
            raise InputError("There is nothing to undo.")
        self._replace(self.key, self.room.replaced)

    def _replace(self, key: tuple[str, str, str], room: Room) -> None:
        room.replaced = earlier = self._rooms.get(key) or self._fresh(key, {})
        earlier.replaced = None
        self._keep(key, room)

    def _fresh(self, key: tuple[str, str, str], options: dict[str, Any]) -> Room:
        game, name, seat = key
        machine: Learner | str = name
        if name == GUEST and self._guest:
            machine = (
                make("menace", game, self._seed(), **options) if options else deepcopy(self._guest)
            )
        elif name not in OPPONENTS:
            machine = make(name, game, self._seed(), **options)
        if isinstance(machine, Learner):
            machine.seat = seat
        return Room(get_game(game), machine, seat, self._rng)

    def _keep(self, key: tuple[str, str, str], room: Room) -> None:
        self._rooms.pop(key, None)
        self._rooms[key], self.key = room, key
        if len(self._rooms) > MAX_ROOMS:
            others = list(self._rooms)[:-1]  # The least recent first.
            del self._rooms[next((k for k in others if self._rooms[k].untouched), others[0])]

    def _seed(self) -> int:
        return int(self._rng.integers(2**31))
