"""Advice for the person: the solver's verdicts, the stars, and why following them can lose."""

import numpy as np

from menace_app.sides import facing
from menace_app.web.menu import is_solved
from menace_app.web.room import Choice, Room
from menace_app.web.state.board import Data, move
from menace_gym import InputError, how_to_beat
from menace_gym.arrays import Bools, Floats
from menace_gym.evaluation.scoring import VERDICTS
from menace_gym.opponents.match import Match

TIE = 1e-9


def verdicts(room: Room) -> Data:
    """The solver's word on each of the person's moves."""
    if room.session.match.over:
        raise InputError("The game is over.")
    if not is_solved(room.game):
        raise InputError("This game is too large for the solver.")
    values = room.game.solve(room.session.match.position)
    return {str(a): VERDICTS[int(values[a])] for a in np.flatnonzero(~np.isnan(values))}


def winning_line(room: Room) -> list[Data]:
    """A game that the machine's likeliest moves lose, move by move."""
    if not room.learner or not room.exact:
        raise InputError("That needs a learner, and a game that is small enough for a proof.")
    game, match, steps = room.game, Match(room.game), []
    person = 1 - room.session.machine_seat
    for action in how_to_beat(room.learner.greedy, game, room.seat):
        made: Data = {"from": None, "to": None}
        caption = "It gives up"
        if action < game.n_actions and match.mask()[action]:
            made = move(game, match.position, action, machines=match.mover != person)
            caption = f"{'You' if match.mover == person else 'It'}: {made['name']}"
        match.play(action)
        marks = game.words(match.seen_by(person), person)[: len(facing(game))]
        steps.append({"marks": marks, "square": made["to"], "caption": caption})
    return steps


def advice(room: Room) -> Data:
    """The moves to star, and what to say of them."""
    winning, match = room.winning_chances(), room.session.match
    if winning is None:
        lesson = _why_lost(room) if room.session.reward == 1 else ""
        return {"stars": [], "words": f"{lesson} Start a new game for more stars.".strip()}
    values = room.game.solve(match.position)
    stars, best = _stars(winning, values), winning.max()
    if not best:
        hope = "holds the draw" if np.nanmax(values) == 0 else "is as good as any"
        words = f"From here you cannot beat it. ★ {hope}."
    else:
        words = f"★ is your best try: following the stars, you win {_percent(best)} of the time."
        if values[stars].max() < 0:
            words += " It is a gamble: the machine wins if it finds the right replies."
    return {"stars": np.flatnonzero(stars).tolist(), "words": words}


def _stars(winning: Floats, values: Floats) -> Bools:
    """The best tries at winning and, of those, the safest."""
    best = ~np.isnan(values) & (winning > winning.max() - TIE)
    return np.asarray(best & (values == values[best].max()))


def _why_lost(room: Room) -> str:
    """The move that gave a lost game away, and whether the stars advised it."""
    for choice in room.choices:
        values = room.game.solve(choice.position)
        if choice.winning is None or values[choice.action] >= 0:
            continue
        if not _stars(choice.winning, values)[choice.action]:
            return f"You left the stars with {_name(room, choice, choice.action)}."
        return _gamble(room, choice, values, choice.winning[choice.action])
    return ""


def _gamble(room: Room, choice: Choice, values: Floats, hope: float) -> str:
    if not hope:
        return "In this seat you lose against perfect play, and it made no mistake."
    if np.nanmax(values) < 0:
        return (
            "Against perfect play you were lost from the start. The stars gambled on a mistake, "
            f"which wins {_percent(hope)} of such games."
        )
    played, safe = (_name(room, choice, a) for a in (choice.action, int(np.nanargmax(values))))
    words = f"The stars gambled: {played} left the machine a win, where {safe} was safe."
    return f"{words} They counted on it missing that, which wins {_percent(hope)} of such games."


def _name(room: Room, choice: Choice, action: int) -> str:
    return str(move(room.game, choice.position, action)["name"])


def _percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 - TIE else f"{share:.0%}"
