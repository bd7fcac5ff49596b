"""What the page is told, as plain data."""

from dataclasses import asdict
from math import isqrt
from typing import Any

import numpy as np

from menace_agents import Learner
from menace_agents.tabular.bead_plots import COLOURS
from menace_agents.tabular.matchboxes import Box, boxes, has_boxes
from menace_app.session import Thought
from menace_app.web.room import Room
from menace_app.web.visitor import KEY, Visitor
from menace_gym import InputError, how_to_beat
from menace_gym.evaluation.best_reply import BestReply
from menace_gym.evaluation.scoring import VERDICTS
from menace_gym.games.registry import get_game
from menace_gym.opponents.match import Match
from menace_gym.opponents.players import SEAT_NAMES

Data = dict[str, Any]
FIXED = {
    "random": "It plays any legal move, and learns nothing.",
    "careful": "It wins if it can, avoids losing on the next turn, and learns nothing.",
    "perfect": "It never loses, and learns nothing.",
}


def describe(visitor: Visitor) -> Data:
    room = visitor.room
    learner, latest = room.learner, _latest_turn(room)
    games = get_game("tictactoe"), get_game("quarto"), room.game
    state: Data = {
        "games": {g.name: {"title": g.title, "machines": visitor.machines(g)} for g in games},
        **dict(zip(KEY, visitor.key, strict=True)),
        "rules": type(room.game).__doc__,
        "about": _about(learner, room.session.learns) if learner else FIXED[visitor.key[1]],
        "table": _table(room, latest),
        "record": room.record.tolist(),
        "teachers": room.teachers,
        "teacher": room.teacher,
        "replaced": room.replaced and room.replaced.games,
        "totals": room.totals.points,
        "readings": room.readings.points,
    }
    if learner and room.exact:
        best_reply = BestReply(learner.policy, room.game, room.seat)
        state["worstLoss"] = best_reply.chance
        if not room.session.match.over:
            moves = [move for move in room.session.moves if move is not None]
            state["winning"] = best_reply.chances_after(moves).tolist()
    if learner and has_boxes(learner):
        changes = room.session.reinforcement()
        state["matchboxes"] = {
            "colours": list(COLOURS.items()),
            "settings": asdict(learner.settings),
            "wall": [_box(room, box) for box in boxes(learner, room.seat)],
            "open": [_opened(room, t, changes) for t in room.session.thoughts if t.opened],
        }
    if learner and hasattr(learner.agent, "priority_board"):
        position = latest[0].position if latest else room.session.match.position
        state["priority"] = learner.agent.ranks(position).tolist()
    return state


def verdicts(room: Room) -> Data:
    """The solver's word on each of the person's moves."""
    if room.session.match.over:
        raise InputError("The game is over.")
    values = room.game.solve(room.session.match.position)
    return {str(a): VERDICTS[int(values[a])] for a in np.flatnonzero(~np.isnan(values))}


def winning_line(room: Room) -> list[Data]:
    """A game that the machine's greedy play loses, move by move."""
    if not room.learner or not room.exact:
        raise InputError("That needs a learner, and a game that is small enough for a proof.")
    match, steps = Match(room.game), []
    for action in how_to_beat(room.learner.greedy, room.game, room.seat):
        who = "It" if SEAT_NAMES[match.mover] == room.seat else "You"
        legal = action < room.game.n_actions and match.mask()[action]
        match.play(action)
        caption = f"{who}: {room.game.action_name(action)}" if legal else "It gives up"
        steps.append(
            {"marks": room.game.words(match.seen_by(0), 0), "square": action, "caption": caption}
        )
    return steps


def _about(learner: Learner, learns_from_play: bool) -> str:
    summary = (type(learner.agent).__doc__ or "").partition("\n")[0]
    if has_boxes(learner):
        return summary
    only_training = " It learns from training, but not from your games." * (not learns_from_play)
    return f"{summary}{only_training} What it is told in advance: {learner.agent_spec.told}"


def _latest_turn(room: Room) -> list[Thought]:
    thoughts = room.session.thoughts
    turns = [int(room.game.turns(thought.position[None])[0]) for thought in thoughts]
    return [thought for thought, turn in zip(thoughts, turns, strict=True) if turn == turns[-1]]


def _table(room: Room, latest: list[Thought]) -> Data:
    game, match = room.game, room.session.match
    squares, words = int(game.lines.max()) + 1, game.words(match.seen_by(0), 0)
    legal = room.session.legal
    chosen = [thought.action for thought in latest if thought.action is not None]
    just_now = bool(chosen) and room.session.moves[-1] == chosen[-1]
    told = f"It chose {' and '.join(map(game.action_name, chosen))}. " * just_now
    return {
        "side": isqrt(squares),
        "squares": words[:squares],
        "hand": words[squares:],
        "spare": [[a, game.action_label(a)[1], w] for a, w in game.spare(match.position).items()],
        "legal": legal,
        "chosen": chosen,
        "chances": {
            str(action): thought.chances[action]
            for thought in latest
            if thought.chances is not None
            for action in np.flatnonzero(game.legal(thought.position[None])[0])
        },
        "over": match.over,
        "status": room.session.outcome()
        if match.over
        else f"{told}Choose a {game.action_label(legal[0])[0]}.",
    }


def _box(room: Room, box: Box) -> Data:
    colours = np.flatnonzero(box.colours).tolist()
    return {
        "number": box.number,
        "move": box.move,
        "opened": box.opened,
        "marks": room.game.words(box.board),
        "beads": [{"colour": c, "square": c, "count": box.beads[c]} for c in colours],
    }


def _opened(room: Room, thought: Thought, changes: dict[int, str]) -> Data:
    """A box turned to match the board."""
    assert thought.opened
    box, squares, drawn = thought.opened
    shown = _box(room, box)
    for beads in shown["beads"]:
        beads["square"] = int(squares[beads["colour"]])
    marks = room.game.words(thought.position)
    return shown | {"marks": marks, "drawn": drawn, "change": changes.get(box.number)}
