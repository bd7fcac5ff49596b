"""What the page is told, as plain data."""

from dataclasses import asdict

from menace_agents.hebbian.agent import Hebbian
from menace_agents.tabular.matchboxes import has_boxes, is_menace
from menace_agents.tabular.menace_variants import GARDNERS
from menace_app.web import inputs
from menace_app.web.labels import spelt
from menace_app.web.menu import GARDNER, UNLISTED, usual_seat
from menace_app.web.room import Room
from menace_app.web.state import board, coach, faults, wall, wording
from menace_app.web.state.board import Data
from menace_app.web.store import MAX_MACHINES
from menace_app.web.visitor import GUEST, Visitor
from menace_gym import get_game


def describe(visitor: Visitor) -> Data:
    room, notice, visitor.notice = visitor.room, visitor.notice, None
    session, learner, history = room.session, room.learner, room.history
    set_aside = visitor.set_aside()
    readings = [*history.readings.points[:-1], (history.games, room.reading)]
    state: Data = {
        "games": _games(visitor),
        "start": visitor.start,
        **visitor.key._asdict(),
        "stamp": room.stamp,
        "deal": room.deal,
        "notice": notice,
        "rules": wording.rules(room.game),
        "about": wording.about(room, visitor.key.machine),
        "lesson": wording.lesson(room),
        "solved": room.game.solvable,
        "table": board.table(session),
        "unfinished": room.unfinished,
        "record": history.record,
        "career": wording.record(room),
        "teachers": room.teachers,
        "teacher": history.teacher,
        "gamesLeft": room.games_left,
        "quick": bool(learner and room.exact and learner.agent_spec.is_compiled(room.game)),
        "replaced": (set_aside[0].games or 0) if set_aside else None,
        "kept": _kept(visitor),
        "maxKept": MAX_MACHINES,
        "totals": history.totals.points,
        "readings": readings if room.exact else [],
    }
    state |= _proof(room)
    if learner and is_menace(learner):
        state["options"] = [_option(*each) for each in asdict(learner.settings).items()]
    if learner and has_boxes(learner):
        state["matchboxes"] = wall.matchboxes(session, learner)
    if learner and isinstance(learner.agent, Hebbian):
        state |= board.priority(room.game, board.latest_turn(session))
    return state


def _games(visitor: Visitor) -> Data:
    in_use = {key.game for key in (visitor.key, *visitor.kept().values())}
    hidden = {get_game(spec).name for spec in UNLISTED} - in_use
    games: Data = {}
    for name, machines in visitor.menu().items():
        if name not in hidden:
            game = visitor.games[name]
            games[name] = {"title": game.title, "machines": machines}
            if GARDNER in machines:
                games[name]["usual"] = {"machine": GARDNER, "seat": usual_seat(game)}
    return games


def _proof(room: Room) -> Data:
    if not (weaknesses := room.weaknesses()):
        return {}
    return {
        "worstLoss": weaknesses.chance,
        "unbeatable": room.unbeatable,
        "doomed": room.doomed,
        "wayForward": faults.way_forward(room),
        "likeliest": room.session.likeliest,
        "advice": coach.advice(room),
    }


def _option(name: str, value: object) -> Data:
    """One field of the form for MENACE's settings."""
    option = inputs.MENACES_OPTIONS[name]
    field: Data = {
        "name": name,
        "label": inputs.label(name),
        "value": spelt(value),
        "choices": inputs.choices(name),
        "meaning": option.metadata["description"],
    }
    if name in GARDNERS:  # Choosing a rule fills in what is usual under it.
        field["usual"] = {"michie": spelt(option.default), "gardner": spelt(GARDNERS[name])}
    return field


def _kept(visitor: Visitor) -> list[Data]:
    """The browser's machines on disk. The first in each place on the menu is the one in use."""
    listed, taken = [], set()
    for entry, key in visitor.labelled().items():
        game, name = visitor.games.get(key.game), GUEST if key.earlier_guest else key.machine
        listed.append(
            {
                "id": entry.id,
                "title": f"{name}, {game.title if game else key.game}, moving {key.seat}",
                **key._asdict(),
                "name": entry.name,
                "settings": entry.settings,
                "written": entry.written,
                "games": entry.games,
                "aside": key in taken or key.earlier_guest,
                "here": entry.id == visitor.place.id,
            }
        )
        taken.add(key)
    return listed
