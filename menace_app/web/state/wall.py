"""MENACE's boxes: the wall of them all, and those that are open."""

import numpy as np

from menace_agents import Learner
from menace_agents.tabular.bead_plots import ARROW_COLOURS, COLOURS
from menace_agents.tabular.matchboxes import Box, boxes
from menace_app.session import PlaySession, Thought
from menace_app.web.state.board import Data, machines_marks, move
from menace_gym import Game
from menace_gym.opponents.players import SEAT_NAMES

PAINTS = COLOURS | ARROW_COLOURS
"""The page knows a colour by its place here."""

_labels: dict[tuple[Game, int, bytes, bytes], tuple[list[str], dict[int, Data]]] = {}
"""What never changes about a box, since the whole wall goes out with every answer."""


def matchboxes(session: PlaySession, learner: Learner) -> Data:
    seat, thoughts = session.machine_seat, session.thoughts
    wall, changes = boxes(learner, SEAT_NAMES[seat]), session.reinforcement()
    return {
        "colours": list(PAINTS.items()),
        "wall": [_box(box, seat) for box in wall],
        "open": [_opened(each, seat, wall, changes) for each in thoughts if each.opened],
        "forced": bool(thoughts) and not thoughts[-1].opened,
    }


def _box(box: Box, seat: int) -> Data:
    key = box.game, seat, box.board.tobytes(), box.colours.tobytes()
    if key not in _labels:
        actions = np.flatnonzero(box.colours).tolist()
        moves = {a: _beads(box, a, move(box.game, box.board, a, machines=True)) for a in actions}
        _labels[key] = machines_marks(box.game, box.board, seat), moves
    (marks, moves), counts = _labels[key], box.beads.tolist()
    return {
        "number": box.number,
        "move": box.move,
        "opened": box.opened,
        "marks": marks,
        "beads": [beads | {"count": counts[action]} for action, beads in moves.items()],
    }


def _colour(box: Box, action: int) -> int:
    return list(PAINTS).index(box.colour(action).name)


def _beads(box: Box, action: int, made: Data) -> Data:
    return {"colour": _colour(box, action), "from": made["from"], "square": made["to"]}


def _opened(thought: Thought, seat: int, wall: list[Box], changes: dict[int, str]) -> Data:
    """A box turned to match the board, with what it holds after the game if that is over."""
    assert thought.opened
    box, real, drawn = thought.opened
    beads = []
    for action in np.flatnonzero(box.colours).tolist():
        made = move(box.game, thought.position, int(real[action]), machines=True)
        after = {"after": wall[box.number - 1].beads[action]} if changes else {}
        beads.append(_beads(box, action, made) | {"count": box.beads[action]} | after)
    return _box(box, seat) | {
        "marks": machines_marks(box.game, thought.position, seat),
        "beads": beads,
        "moves": int(box.game.legal(thought.position[None]).sum()),
        "drawn": None if drawn is None else _colour(box, drawn),
        "change": changes.get(box.number),
    }
