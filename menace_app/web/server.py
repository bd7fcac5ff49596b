"""Listening, and telling people where."""

import logging
import sys
from contextlib import closing, suppress
from io import StringIO
from pathlib import Path
from secrets import token_hex

import numpy as np
import waitress

from menace_agents import Learner
from menace_app.terminal import console, say
from menace_app.web import state
from menace_app.web.inputs import MAX_UPLOAD
from menace_app.web.listening import listen, room_for
from menace_app.web.lobby import MAX_VISITORS, Lobby
from menace_app.web.routes import app_for
from menace_app.web.sharing import EVERYWHERE, LOOPBACK, Invitation, own_addresses
from menace_app.web.state.faults import faulty_boxes
from menace_app.web.store import Store
from menace_gym import Game, InputError, get_game
from menace_gym.errors import one_of

CONNECTIONS = 7 * MAX_VISITORS
"""A browser keeps up to six open."""
OPTIONS = {
    # A browser that waits for its training holds a thread, and a move must still find one free.
    "threads": MAX_VISITORS + 16,
    "asyncore_use_poll": True,
    # A little above the app's own limit, so that a near miss gets the app's message.
    "max_request_body_size": 8 * MAX_UPLOAD,
}
SWITCH_SECONDS = 0.001
"""How long a move waits for the training thread each time that it has read or written."""


def serve(
    port: int,
    game: Game,
    guest: Learner | str | None,
    seat: str | None,
    seed: int | None,
    *,
    data: str | Path | None = None,
    share: bool = False,
    address: str | None = None,
) -> None:
    """Serve this computer or, with `share`, its networks: all of them, or that of one `address`."""
    if address and not share:
        raise InputError("--address says where to share the page, so it needs --share.")
    host, invitation = LOOPBACK, None
    if address:
        host = one_of("address of this computer", address, [*own_addresses(), LOOPBACK])
        invitation = Invitation((host,))
    elif share:
        host, invitation = EVERYWHERE, Invitation(own_addresses() or (LOOPBACK,))
    with closing(Store(None if data is None else Path(data))) as store, suppress(KeyboardInterrupt):
        lobby = Lobby(get_game(game), guest, seat, seed, store)
        server = waitress.create_server(
            app_for(lobby, invitation),
            sockets=[listen(host, port)],
            connection_limit=room_for(CONNECTIONS),
            **OPTIONS,
        )
        if console.is_terminal:
            say("Setting up the games…", "dim")
        _warm_up(lobby)
        _announce(server.effective_port, invitation)
        say(f"Machines are kept in {store.path}", "dim")
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # Waiting is no fault here.
        sys.setswitchinterval(SWITCH_SECONDS)
        server.run()


def _warm_up(lobby: Lobby) -> None:
    """Do what the first visitor will, so that it is compiled. Nothing is kept."""
    visitor = lobby.newcomer(token_hex(), "", np.random.default_rng(0))
    visitor.enter(visitor.key)
    room = visitor.room
    state.describe(visitor)
    faulty_boxes(room)
    while not room.session.match.over:
        with suppress(InputError):  # Not every game has a solver.
            room.game.solve(room.session.match.position)
        room.play(room.session.legal[0])
    for stretch in room.training(1, room.teachers[0]) if room.teachers else ():
        stretch()


def _announce(port: int, invitation: Invitation | None) -> None:
    link = invitation.link(port) if invitation else f"http://{LOOPBACK}:{port}/"
    say(f"Open {link} in a browser. Ctrl-C stops it.", "bold")
    if not invitation:
        return
    picture = StringIO()
    invitation.picture(port).terminal(picture, compact=True)
    say(picture.getvalue().rstrip("\n"), "bright_white on black")
    if invitation.addresses == (LOOPBACK,):
        alone = f"Only this computer can reach {LOOPBACK}. Phones need a network that it is on."
        say(alone, "yellow")
    else:
        say(
            "Anyone on this network who has the link can join. The page can show the QR code large."
        )
    for other in invitation.addresses[1:]:
        say(f"On another of this computer's networks: {invitation.link(port, other)}")
