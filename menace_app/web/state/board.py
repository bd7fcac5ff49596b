"""The board, and both sides' moves on it, as the person sees them from their side."""

from typing import Any

import numpy as np

from menace_app.session import PlaySession, Thought
from menace_app.sides import as_seen, facing, shape_of
from menace_gym import Game
from menace_gym.arrays import Position
from menace_gym.games.hexapawn import Hexapawn
from menace_gym.games.openspiel import OpenSpiel
from menace_gym.games.placing import PlacingGame

Data = dict[str, Any]


def machines_marks(game: Game, position: Position, seat: int) -> list[str]:
    """The squares of a position that is from the side of the machine, which sits in `seat`."""
    words = game.words(position, seat)
    return [words[square] for square in facing(game)]


def picture(game: Game, position: Position, seat: int) -> Data:
    """A position from the side of `seat`. OpenSpiel's entries are no squares, so it gives text."""
    if isinstance(game, OpenSpiel):
        return {"squares": [], "hand": [], "text": game.text(position, seat)}
    words, squares = game.words(position, seat), len(facing(game))
    return {"squares": words[:squares], "hand": words[squares:], "text": None}


def move(game: Game, position: Position, action: int, machines: bool = False) -> Data:
    name, origin, target = as_seen(game, position, action, machines)
    return {"action": action, "name": name, "from": origin, "to": target}


def machines_move(game: Game, thought: Thought) -> Data | None:
    """None if it resigned, or chose an illegal move."""
    if thought.action is None or not game.legal(thought.position[None])[0, thought.action]:
        return None
    return move(game, thought.position, thought.action, machines=True)


def latest_turn(session: PlaySession) -> list[Thought]:
    thoughts = session.thoughts
    turns = [int(session.game.turns(thought.position[None])[0]) for thought in thoughts]
    return [thought for thought, turn in zip(thoughts, turns, strict=True) if turn == turns[-1]]


def table(session: PlaySession) -> Data:
    game, match, person = session.game, session.match, 1 - session.machine_seat
    position, latest = match.seen_by(person), latest_turn(session)
    ending = game.ending(match.position) if match.over else None
    line = ending.squares if ending else ()
    has_marks = (game.low, game.high) == (-1, 1) and not isinstance(game, OpenSpiel)
    return {
        "side": shape_of(game)[1],
        **picture(game, position, person),
        "labels": game.square_labels()[: len(facing(game))],
        "gravity": isinstance(game, PlacingGame) and game.gravity,
        "spare": [[a, game.action_label(a)[1], w] for a, w in game.spare(position).items()],
        "you": game.marks[person] if has_marks else None,
        "legal": session.legal,
        "moves": [move(game, position, action) for action in session.legal],
        "chosen": [thought.action for thought in latest if thought.action is not None],
        "considered": [option for thought in latest for option in _options(game, thought)],
        "line": [s if match.mover == person else facing(game)[s] for s in line],
        "over": match.over,
        "status": _status(session, latest, ending.why if ending else None),
    }


def priority(game: Game, latest: list[Thought]) -> Data:
    """How a Hebbian player's sums ranked the free squares when it last placed a piece.

    It chooses by the sums once they are squashed, and by that several squares may be `tied`.
    """
    squares = len(facing(game))
    for thought in latest:
        free = game.legal(thought.position[None])[0, :squares]
        if thought.values is not None and thought.sums is not None and free.any():
            sums, outputs = thought.sums[:squares], thought.values[:squares]
            ranks = (sums[:, None] < sums[free]).sum(axis=1) + 1
            return {
                "priority": [int(ranks[at]) if free[at] else None for at in range(squares)],
                "tied": np.flatnonzero(free & (outputs == outputs[free].max())).tolist(),
            }
    return {"priority": [], "tied": []}


def _options(game: Game, thought: Thought) -> list[Data]:
    """The moves that it could have made, with its chance of each and the value that it gave it."""
    options = []
    for action in np.flatnonzero(game.legal(thought.position[None])[0]).tolist():
        chance = None if thought.chances is None else thought.chances[action]
        value = np.nan if thought.values is None else thought.values[action]
        value = value if np.isfinite(value) else None
        mind = {"chance": chance, "value": value, "chosen": action == thought.action}
        options.append(move(game, thought.position, action, machines=True) | mind)
    return options


def _status(session: PlaySession, latest: list[Thought], why: str | None) -> str:
    game, match = session.game, session.match
    if match.over:
        outcome = session.outcome()
        return outcome if not why or why in outcome else f"{why.capitalize()}. {outcome}"
    noun = game.action_label(session.legal[0])[0]
    if session.legal[0] in game.spare(match.position):
        return f"Choose a {noun} for the machine to place."
    deeds = [
        ("gave you " if thought.action in game.spare(thought.position) else "chose ") + made["name"]
        for thought in latest
        if (made := machines_move(game, thought))
    ]
    prompt = f"Choose a {noun}."
    if game.action_squares(match.position, session.legal[0])[0] is not None:
        piece = "pawn" if isinstance(game, Hexapawn) else "piece"
        prompt = f"Click a {piece} of yours, then where it goes."
    return f"It {' and '.join(deeds)}. {prompt}" if deeds else prompt
