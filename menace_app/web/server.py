"""The routes, and the guards around them."""

import secrets
import threading
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from typing import Any, TypeVar

import numpy as np
import waitress
from flask import Flask, Response, abort, g, request, send_file
from werkzeug.exceptions import HTTPException

from menace_agents import Learner
from menace_agents.core.saving import pack
from menace_app.terminal import say
from menace_app.web import state
from menace_app.web.visitor import KEY, Visitor
from menace_gym import Game, InputError, get_game
from menace_gym.inputs.specs import typed

T = TypeVar("T")
HOST = "127.0.0.1"
MAX_VISITORS, MAX_UPLOAD, MAX_JSON = 64, 2_000_000, 2000
CHANGEABLE = ("beads", "win", "draw", "loss", "empty")
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def serve(port: int, game: Game, guest: Learner | str | None, seat: str, seed: int | None) -> None:
    app = create_app(game, guest, seat, seed)
    try:
        # A little above the app's own limit, so that a near miss gets the app's message.
        server = waitress.create_server(
            app, host=HOST, port=port, max_request_body_size=8 * MAX_UPLOAD
        )
    except OSError as error:
        raise InputError(f"Cannot use port {port}: {error.strerror}. Try --port 0.") from error
    say(f"Open http://{HOST}:{server.effective_port}/ in a browser. Ctrl-C stops it.", "bold")
    with suppress(KeyboardInterrupt):
        server.run()


def create_app(
    game: str | Game = "tictactoe",
    guest: Learner | str | None = None,
    seat: str = "first",
    seed: int | None = None,
) -> Flask:
    """Each browser starts at the `guest`, or else at a fresh learner, which sits in `seat`."""
    app, rng = Flask(__name__), np.random.default_rng(seed)
    app.config.update(TRUSTED_HOSTS=[HOST, "localhost"], MAX_CONTENT_LENGTH=MAX_UPLOAD)
    visitors: dict[str, Visitor] = {}
    one_at_a_time = (
        threading.Lock()
    )  # Agents share the global generators, and solvers their tables.

    def api(method: str, name: str, work: Callable[[Visitor], Any]) -> None:
        """A route that answers with what `work` returns, or else with the visitor's state."""

        def view() -> Any:
            with one_at_a_time:
                token = request.cookies.get(_cookie(), "")
                if token not in visitors:
                    token = g.token = secrets.token_urlsafe()
                # The most recent visitor goes last, and the one away longest is forgotten.
                visitor = visitors.pop(token, None) or Visitor(
                    get_game(game), guest, seat, rng.spawn(1)[0]
                )
                visitors[token] = visitor
                if len(visitors) > MAX_VISITORS:
                    del visitors[next(iter(visitors))]
                if all(key in request.args for key in KEY):  # Two tabs share one visitor.
                    visitor.enter(*(request.args[key] for key in KEY))
                answer = work(visitor)
                return state.describe(visitor) if answer is None else answer

        app.add_url_rule(f"/api/{name}", name, view, methods=[method])

    app.add_url_rule("/", "page", lambda: app.send_static_file("index.html"))
    api("GET", "state", lambda _: None)
    api("GET", "verdicts", lambda v: state.verdicts(v.room))
    api("GET", "beat", lambda v: state.winning_line(v.room))
    api("GET", "download", _download)
    api("POST", "enter", lambda v: v.enter(*(_field(k, str) for k in KEY)))
    api("POST", "new", lambda v: v.room.new_game())
    api("POST", "move", lambda v: v.room.play(_field("action", int)))
    api("POST", "train", lambda v: v.room.train(_field("games", int), _field("opponent", str)))
    api(
        "POST",
        "reset",
        lambda v: v.reset({k: typed(_field(k, str)) for k in CHANGEABLE if k in _body()}),
    )
    api("POST", "undo", lambda v: v.undo())
    api("POST", "upload", lambda v: v.upload(request.get_data()))
    app.before_request(_own_origin_only)
    app.after_request(_finish)
    app.register_error_handler(InputError, lambda error: ({"error": str(error)}, 400))
    app.register_error_handler(HTTPException, _refusal)
    return app


def _own_origin_only() -> None:
    own = request.host_url.rstrip("/")
    port = request.host.partition(":")[2] or "80"
    if port != str(request.environ["SERVER_PORT"]) or request.headers.get("Origin", own) != own:
        abort(403, "This server answers its own page only.")
    from_elsewhere = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
    if from_elsewhere and request.path.startswith("/api/"):
        abort(403, "This server answers its own page only.")


def _finish(response: Response) -> Response:
    response.headers.update(HEADERS)
    if "token" in g:
        response.set_cookie(_cookie(), g.token, httponly=True, samesite="Strict")
    return response


def _refusal(error: HTTPException) -> tuple[dict[str, Any], int]:
    too_large = f"That is too large: a machine's file has at most {MAX_UPLOAD:,} bytes."
    return {"error": too_large if error.code == 413 else error.description}, error.code or 500


def _cookie() -> str:
    """Browsers share cookies between ports, and two servers may be running."""
    return f"menace-{request.environ['SERVER_PORT']}"


def _body() -> dict[str, Any]:
    request.max_content_length = MAX_JSON
    body = request.get_json()
    if not isinstance(body, dict):
        raise InputError("The request must be a JSON object.")
    return body


def _field(name: str, kind: type[T]) -> T:
    value = _body().get(name)
    if type(value) is not kind:
        raise InputError(
            f"The request needs {name}, as {'text' if kind is str else 'a whole number'}."
        )
    return value


def _download(visitor: Visitor) -> Response:
    if not visitor.room.learner:
        raise InputError("This machine learns nothing, so there is nothing to download.")
    content, name = BytesIO(pack(visitor.room.learner)), f"{visitor.key[1]}.agent"
    return send_file(content, "application/zip", as_attachment=True, download_name=name)
