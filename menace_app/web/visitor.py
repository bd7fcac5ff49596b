"""One browser's machines: those in use, and those that a reset or an upload set aside."""

import hashlib
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from secrets import token_hex
from typing import Any, NamedTuple

import numpy as np
from pydantic import ValidationError

from menace_agents import Learner, make
from menace_agents.core.abilities import CountsGames, HoldsArrays
from menace_agents.core.saving import unpack
from menace_agents.tabular.agent import TableAgent
from menace_agents.tabular.matchboxes import is_menace
from menace_app.web import inputs
from menace_app.web.history import History
from menace_app.web.labels import unusual_settings
from menace_app.web.menu import SPECS, machines_for, name_on_menu
from menace_app.web.room import Room
from menace_app.web.store import Entry, Shelf
from menace_gym import Game, InputError
from menace_gym.errors import one_of
from menace_gym.opponents.players import SEAT_NAMES, names_opponent

MAX_OPEN = 4
"""How many of the last machines that a browser used stay in memory. The others wait on disk."""
MAX_UNFINISHED = 12
"""The same, for a machine that is in the middle of a game."""
GUEST = "yours"
"""The agent that was named on the command line."""


class Key(NamedTuple):
    """A place on the menu."""

    game: str
    machine: str
    seat: str

    @property
    def earlier_guest(self) -> bool:
        """A guest of another day goes by its `_fingerprint`, and has no place on the menu."""
        return self.machine.startswith(f"{GUEST}:")


@dataclass
class Place:
    """A room, and how it stands with the store."""

    room: Room
    placed: int
    id: str = field(default_factory=lambda: token_hex(8))
    written: str | None = None
    """The room's stamp when it last had nothing to write."""
    latest: str | None = None
    """The stamp that the store had in this place then. Another server may have changed it."""
    size: int = 0
    """Of its file. 0 until it is in the store."""

    @property
    def unwritten(self) -> bool:
        return self.room.can_be_kept and self.room.stamp != self.written


class Visitor:
    def __init__(
        self,
        games: dict[str, Game],
        guest: Learner | str | None,
        start: Key,
        shelf: Shelf,
        rng: np.random.Generator,
    ) -> None:
        self.games, self.shelf, self.key = games, shelf, start
        self._guest, self._start, self._rng = guest, start, rng
        self._guest_name = _fingerprint(guest) if isinstance(guest, Learner) else None
        self._places: dict[Key, Place] = {}
        self.notice: str | None = None
        """Something to say in the next answer."""

    @property
    def place(self) -> Place:
        return self._places[self.key]

    @property
    def room(self) -> Room:
        return self.place.room

    @property
    def start(self) -> str:
        """What the server was told to start at. A page recalls its own place for each."""
        return " ".join([*self._start, self._guest_name or ""])

    def menu(self) -> dict[str, list[str]]:
        """Each game's machines, with the guest, and any other kind that has been uploaded."""
        menu = {name: list(machines_for(game)) for name, game in self.games.items()}
        for key in (self._start, *self.kept().values()):
            machines = menu.get(key.game, [])
            if key.machine not in machines and not key.earlier_guest:
                machines.insert(0 if key.machine == GUEST else len(machines), key.machine)
        return menu

    def kept(self) -> dict[Entry, Key]:
        """Its machines on disk."""
        return {
            e: Key(e.game, GUEST if e.machine == self._guest_name else e.machine, e.seat)
            for e in self.shelf.entries()
        }

    def labelled(self) -> dict[Entry, Key]:
        """`kept`, with the settings of each. A file is read for them only once."""
        for entry in self.shelf.entries():
            if entry.settings is None and entry.game in self.games:
                settings = ""
                with suppress(InputError):  # That it is damaged is said when it is opened.
                    content, game = self.shelf.read(entry)[0], self.games[entry.game]
                    settings = unusual_settings(unpack(content, "It", game=game))
                self.shelf.note_settings(entry, settings)
        return self.kept()

    def entry(self) -> Entry:
        """For the machine in use, even if that has never been written."""
        written = (entry for entry in self.labelled() if entry.id == self.place.id)
        return next(written, self._entry(self.key, self.place))

    def set_aside(self) -> list[Entry]:
        """The machines that had this place before, the latest first."""
        return [e for e, key in self.kept().items() if key == self.key and e.id != self.place.id]

    def enter(self, key: Key) -> None:
        """Go to a machine, which is as this browser left it."""
        if key not in self._places:
            one_of("game", key.game, self.games)
            one_of("machine", key.machine, self.menu()[key.game])
            one_of("seat", key.seat, SEAT_NAMES)
        entry = next((entry for entry, its in self.kept().items() if its == key), None)
        place, latest = self._places.get(key), entry.stamp if entry else None
        if not place or place.latest != latest:
            try:
                place = self._opened(entry) if entry else self._fresh(key)
            except InputError as error:
                place = self._fresh(key)
                self.notice = f"{error} It is still kept, and here is a fresh one."
            place.latest = latest
        self._go(key, place)

    def check_space(self) -> None:
        """Refuse to let the machine learn what could not be kept."""
        if self.room.can_be_kept:
            if self.place.size > inputs.MAX_UPLOAD:
                raise InputError("This machine has grown too large to learn more on the page.")
            self.shelf.check_space(one_more=not self.place.size)

    def keep(self) -> None:
        """Write the machine, if it has changed."""
        if self.place.unwritten:
            try:
                self._write(self.key, self.place)
            except InputError as error:
                self.notice = f"{error} Download this machine, or it will be lost."

    def reset(self, options: dict[str, Any]) -> None:
        learner = self.room.learner
        if options and not (learner and is_menace(learner)):
            raise InputError("Only MENACE has beads and rewards to change.")
        self._put(self.key, self._fresh(self.key, options))

    def upload(self, content: bytes) -> None:
        learner = inputs.uploaded(content, self.games, self._seed())
        seat = learner.seat if learner.seat in SEAT_NAMES else self.key.seat
        history = History(earlier=_games_of(learner), uploaded=True)
        room = Room(learner.game, learner, seat, self._rng, history)
        name = name_on_menu(learner)
        self._put(Key(learner.game.name, name, seat), Place(room, placed=0))
        came = f"Uploaded: {name}, which plays {learner.game.title} and moves {seat}."
        self.notice = f"{came} {self.notice or ''}".strip()

    def bring_back(self, machine: str | None = None) -> None:
        """Use a machine again: by default, the last that was set aside in this place."""
        entry = self.find(machine) if machine else next(iter(self.set_aside()), None)
        if not entry:
            raise InputError("There is nothing to undo.")
        key = self.kept()[entry]
        if key in self._places and self._places[key].id == entry.id:
            self.enter(key)
            return
        if entry.game not in self.games:
            raise InputError(f"To open that machine, start the server with the game {entry.game}.")
        place = self._opened(entry)
        if key.earlier_guest and place.room.learner:
            key = key._replace(machine=name_on_menu(place.room.learner))
        self._put(key, place)

    def rename(self, machine: str, name: str) -> None:
        self.shelf.rename(self.find(machine), inputs.machines_name(name))

    def delete(self, machine: str) -> None:
        self.shelf.delete(self.find(machine).id)
        self._places = {key: place for key, place in self._places.items() if place.id != machine}
        self.enter(self.key if self.key.machine in self.menu()[self.key.game] else self._start)

    def find(self, machine: str) -> Entry:
        for entry in self.labelled():
            if entry.id == machine:
                return entry
        raise InputError("That machine has been deleted.")

    def _put(self, key: Key, place: Place) -> None:
        """Give a place to another machine. The one that had it is set aside, unless it is blank."""
        earlier = self._places.get(key)
        blank = earlier if earlier and earlier.size and self._is_blank(earlier) else None
        if place.room.can_be_kept:
            if not place.size:
                self.shelf.check_space(one_more=not blank)
            if earlier and earlier.unwritten:
                self._write(key, earlier)
            place.placed = self.shelf.next_place()
            self._write(key, place)
            if blank:
                self.shelf.delete(blank.id)
        if earlier and key != self.key:  # The page asks first about the game that it shows.
            self._tell_if_unfinished(key, earlier)
        self._go(key, place)

    def _go(self, key: Key, place: Place) -> None:
        """Use this machine, and drop from memory those that have long gone unused."""
        self._places.pop(key, None)  # The most recent goes last.
        self._places[key] = place
        self.key = key
        for age, (old, each) in enumerate(reversed(list(self._places.items()))):
            is_recent = age < (MAX_UNFINISHED if each.room.unfinished else MAX_OPEN)
            # The guest stays, since a plug-in learns no more once it has been read from disk.
            if not (is_recent or each.unwritten or old.machine == GUEST):
                del self._places[old]
                self._tell_if_unfinished(old, each)

    def _is_blank(self, place: Place) -> bool:
        named = any(entry.name for entry in self.shelf.entries() if entry.id == place.id)
        return place.room.history.untouched and not named

    def _tell_if_unfinished(self, key: Key, place: Place) -> None:
        if place.room.unfinished:
            title = place.room.game.title
            self.notice = f"Your unfinished game of {title} against {key.machine} had to end."

    def _entry(self, key: Key, place: Place) -> Entry:
        room, history = place.room, place.room.history
        name = self._guest_name if key.machine == GUEST and self._guest_name else key.machine
        games = None if history.earlier is None and not history.played else history.games
        return Entry(place.id, key.game, name, key.seat, place.placed, room.stamp, games)

    def _write(self, key: Key, place: Place) -> None:
        room, entry = place.room, self._entry(key, place)
        content = room.file()
        self.shelf.write(entry, content, room.history.model_dump_json())
        if room.learner and not place.size:
            self.shelf.note_settings(entry, unusual_settings(room.learner))
        place.written, place.latest, place.size = room.stamp, room.stamp, len(content)

    def _opened(self, entry: Entry) -> Place:
        content, history_json = self.shelf.read(entry)
        game = self.games[entry.game]
        learner = unpack(content, "Your machine", self._seed(), game=game)
        try:
            history = History.model_validate_json(history_json)
        except ValidationError:  # The charts are lost, but not the machine.
            history = History(earlier=entry.games, uploaded=True)
        room = Room(game, learner, entry.seat, self._rng, history)
        room.stamp = entry.stamp
        return Place(
            room, entry.placed, entry.id, written=entry.stamp, latest=entry.stamp, size=len(content)
        )

    def _fresh(self, key: Key, options: dict[str, Any] | None = None) -> Place:
        game, machine, history = self.games[key.game], key.machine, History()
        player: Learner | str = machine
        if machine == GUEST and isinstance(self._guest, Learner):
            machine = self._guest.name
            if not options:
                player = deepcopy(self._guest)
                history.earlier = _games_of(player)
        if machine == "snapshot" and isinstance(player, str):
            raise InputError("This is a saved plug-in's policy, so there is no fresh one to make.")
        if isinstance(player, str) and not names_opponent(machine):
            player = make(SPECS.get(machine, machine), game, self._seed(), **options or {})
        if isinstance(player, Learner):
            player.seat = key.seat
        room = Room(game, player, key.seat, self._rng, history)
        return Place(room, self.shelf.next_place(), written=room.stamp)

    def _seed(self) -> int:
        return int(self._rng.integers(2**31))


def _games_of(learner: Learner) -> int | None:
    """How many games a learner has played, or None if it does not say.

    Only a table has always counted, so another's 0 may be untrue.
    """
    if not isinstance(learner.agent, CountsGames):
        return None
    games = np.asarray(learner.agent.games)  # A plug-in's `games` may be anything.
    if games.ndim or games.dtype.kind != "i":
        return None
    return int(games) if games > 0 or isinstance(learner.agent, TableAgent) else None


def _fingerprint(guest: Learner) -> str:
    """The guest's name on disk. Tomorrow's guest may be another, and must not be hidden by it."""
    spec = guest.agent_spec
    arrays = guest.agent.arrays().values() if isinstance(guest.agent, HoldsArrays) else ()
    parts = [repr(spec).encode(), spec.source or b"", *(array.tobytes() for array in arrays)]
    return f"{GUEST}:{hashlib.sha256(b''.join(parts)).hexdigest()[:16]}"
