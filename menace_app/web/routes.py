"""What the page can ask for."""

from collections.abc import Callable
from contextlib import closing, nullcontext
from io import BytesIO
from pathlib import Path
from typing import Any, TypeVar

from flask import Flask, Response, request, send_file

from menace_agents import Learner
from menace_app.web import guards, state
from menace_app.web.inputs import MENACES_OPTIONS, setting
from menace_app.web.labels import file_name
from menace_app.web.lobby import Lobby
from menace_app.web.scheduler import Scheduler
from menace_app.web.sharing import Invitation
from menace_app.web.state import coach, faults
from menace_app.web.store import Store
from menace_app.web.visitor import Key, Visitor
from menace_gym import Game, InputError, get_game

T = TypeVar("T")
Work = Callable[[Visitor], Any]
MAX_JSON = 2000
KINDS = {str: "text", int: "a whole number", bool: "true or false"}
OUT_OF_DATE = (
    "This page was out of date, because of another tab or a restart of the server. It has caught "
    "up now, and nothing else was done."
)


def create_app(
    game: str | Game = "tictactoe",
    guest: Learner | str | None = None,
    seat: str | None = None,
    seed: int | None = None,
    *,
    data: str | Path | None = None,
    invitation: Invitation | None = None,
) -> Flask:
    """Each browser starts at the `guest`, or else at a fresh learner, which sits in `seat`.

    With no `seat`, it moves first, or in Hexapawn second.
    Machines are kept in the folder `data`, or else in the user's data folder. With an
    `invitation`, the app answers at its addresses too, and only to those who have its code.
    """
    store = Store(None if data is None else Path(data))
    return app_for(Lobby(get_game(game), guest, seat, seed, store), invitation)


def app_for(lobby: Lobby, invitation: Invitation | None) -> Flask:
    app, scheduler = Flask(__name__), Scheduler()
    guards.guard(app, invitation)

    def shown(visitor: Visitor) -> Response:
        visitor.keep()
        return app.json.response(state.describe(visitor) | {"shared": bool(invitation)})  # type: ignore[return-value]

    def api(method: str, name: str, work: Work, stale: bool = False, urgent: bool = True) -> None:
        """A route that answers with what `work` returns, or else with the visitor's state.

        A page that shows something other than the server has is refused, unless `stale` will do.
        """

        def view() -> Any:
            with (
                lobby.visit(guards.browser(), request.remote_addr or "") as visitor,
                scheduler.urgently() if urgent else nullcontext(),
            ):
                if not _go_to_page(visitor) and not stale:
                    visitor.notice = OUT_OF_DATE
                    return shown(visitor), 409
                answer = work(visitor)
                return shown(visitor) if answer is None else answer

        app.add_url_rule(f"/api/{name}", name, view, methods=[method])

    def train(visitor: Visitor) -> Response:
        games, teacher = _field("games", int), _field("opponent", str)
        visitor.check_space()
        with closing(visitor.room.training(games, teacher)) as stretches:
            for stretch in stretches:
                scheduler.in_turn(stretch)
        return scheduler.in_turn(lambda: shown(visitor))

    app.add_url_rule("/", "page", lambda: app.send_static_file("index.html"))
    api("GET", "state", lambda _: None, stale=True)
    api("GET", "check", lambda _: {})
    api("GET", "verdicts", lambda v: coach.verdicts(v.room))
    api("GET", "beat", lambda v: coach.winning_line(v.room))
    api("GET", "faults", lambda v: faults.faulty_boxes(v.room))
    api("GET", "download", _download)
    api("POST", "enter", _enter, stale=True)
    api("POST", "new", _new_game)
    api("POST", "move", _move)
    api("POST", "train", train, urgent=False)
    api("POST", "reset", lambda v: v.reset(_settings(v.room.game)))
    api("POST", "undo", Visitor.bring_back)
    api("POST", "upload", lambda v: v.upload(request.get_data()), stale=True)
    api("POST", "open", lambda v: v.bring_back(_field("id", str)), stale=True)
    api("POST", "rename", lambda v: v.rename(_field("id", str), _field("name", str)), stale=True)
    api("POST", "delete", lambda v: v.delete(_field("id", str)), stale=True)
    if invitation:
        app.add_url_rule("/api/invitation", "invitation", lambda: _invite(invitation))
    return app


def _go_to_page(visitor: Visitor) -> bool:
    """Enter the machine that the page names, as two tabs share a visitor. Is the page current?"""
    asked = request.args
    named = all(name in asked for name in Key._fields)
    try:
        visitor.enter(Key(*(asked[name] for name in Key._fields)) if named else visitor.key)
    except InputError:
        if "stamp" not in asked:
            raise
        visitor.enter(visitor.key)  # The server was restarted with another game or guest.
    own = {"stamp": visitor.room.stamp, "deal": visitor.room.deal}
    return all(asked.get(name, value) == value for name, value in own.items())


def _body() -> dict[str, Any]:
    request.max_content_length = MAX_JSON
    body = request.get_json()
    if not isinstance(body, dict):
        raise InputError("The request must be a JSON object.")
    return body


def _field(name: str, kind: type[T]) -> T:
    value = _body().get(name)
    if type(value) is not kind:
        raise InputError(f"The request needs {name}, as {KINDS[kind]}.")
    return value


def _settings(game: Game) -> dict[str, Any]:
    given = [name for name in MENACES_OPTIONS if name in _body()]
    return {name: setting(game, name, _field(name, str)) for name in given}


def _enter(visitor: Visitor) -> None:
    visitor.enter(Key(_field("game", str), _field("machine", str), _field("seat", str)))


def _new_game(visitor: Visitor) -> None:
    chosen = request.is_json and "likeliest" in _body()
    visitor.room.new_game(_field("likeliest", bool) if chosen else None)


def _move(visitor: Visitor) -> None:
    if not visitor.room.choices and not visitor.room.session.likeliest:
        visitor.check_space()  # A game that has begun may be finished.
    visitor.room.play(_field("action", int))


def _download(visitor: Visitor) -> Response:
    """The machine in use, or else the one with the given `id`."""
    if "id" in request.args:
        entry = visitor.find(request.args["id"])
        content = visitor.shelf.read(entry)[0]
    else:
        content, entry = visitor.room.file(), visitor.entry()
    name = file_name(entry)
    return send_file(BytesIO(content), "application/zip", as_attachment=True, download_name=name)


def _invite(invitation: Invitation) -> dict[str, Any]:
    rows = invitation.picture(guards.port()).matrix
    link = invitation.link(guards.port())
    return {"link": link, "code": invitation.code, "dots": [list(row) for row in rows]}
