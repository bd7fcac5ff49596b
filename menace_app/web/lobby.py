"""The browsers that are in memory, each of which is served one request at a time."""

import hashlib
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
from werkzeug.exceptions import TooManyRequests

from menace_agents import Learner
from menace_app.web.menu import games_with, machines_for, usual_seat
from menace_app.web.store import Shelf, Store
from menace_app.web.visitor import GUEST, Key, Visitor
from menace_gym import Game
from menace_gym.opponents.players import SEAT_NAMES

MAX_VISITORS = 64
"""In memory. One that makes way loses only its unfinished games."""
MAX_WAITING = 4
"""One browser's requests. Each holds one of the server's threads."""


@dataclass
class Stay:
    visitor: Visitor
    turn: threading.Lock = field(default_factory=threading.Lock)
    waiting: int = 0
    requests: int = 0


class Lobby:
    """Each browser starts at the `guest`, or else at a fresh learner, which sits in `seat`."""

    def __init__(
        self,
        game: Game,
        guest: Learner | str | None,
        seat: str | None,
        seed: int | None,
        store: Store,
    ) -> None:
        self._game = guest.game if isinstance(guest, Learner) else game
        self._guest = guest
        self._seat = seat if seat in SEAT_NAMES else None
        self._store = store
        self._rng = np.random.default_rng(seed)
        self._stays: dict[str, Stay] = {}
        self._door = threading.Lock()

    @contextmanager
    def visit(self, token: str, device: str) -> Iterator[Visitor]:
        with self._door:
            stay = self._stays.pop(token, None) or Stay(self.newcomer(token, device, self._rng))
            self._stays[token] = stay  # The most recent goes last.
            if stay.waiting >= MAX_WAITING:
                raise TooManyRequests("This browser is still busy with earlier requests.")
            stay.waiting += 1
            stay.requests += 1
            self._make_way()
        try:
            with stay.turn:
                yield stay.visitor
        finally:
            with self._door:
                stay.waiting -= 1

    def newcomer(self, token: str, device: str, rng: np.random.Generator) -> Visitor:
        game, guest = self._game, self._guest
        games = games_with(game)
        first = GUEST if isinstance(guest, Learner) else guest or machines_for(game)[0]
        # Only a digest is stored, so that a copy of the file opens nobody's machines.
        shelf = Shelf(self._store, hashlib.sha256(token.encode()).hexdigest(), device)
        start = Key(game.name, first, self._seat or usual_seat(game))
        return Visitor(games, guest, start, shelf, rng.spawn(1)[0])

    def _make_way(self) -> None:
        """The device with the most browsers gives way, and first with any that never came back."""
        crowd = Counter(stay.visitor.shelf.device for stay in self._stays.values())

        def claim_to_stay(token: str) -> tuple[int, bool]:
            stay = self._stays[token]
            came_back = stay.requests > 1
            return -crowd[stay.visitor.shelf.device], came_back

        idle = [token for token, stay in self._stays.items() if not stay.waiting]
        excess = max(len(self._stays) - MAX_VISITORS, 0)
        for token in sorted(idle, key=claim_to_stay)[:excess]:
            del self._stays[token]
