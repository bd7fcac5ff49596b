"""Advice for the person: the solver's verdicts, the stars, and why following them can lose."""

import numpy as np

from menace_app.web.room import Choice, Room
from menace_app.web.state.board import Data, move, picture
from menace_app.web.weaknesses import TIE, Hint
from menace_gym import InputError, how_to_beat
from menace_gym.evaluation.scoring import VERDICTS
from menace_gym.opponents.match import Match


def verdicts(room: Room) -> Data:
    """The solver's word on each of the person's moves."""
    if room.session.match.over:
        raise InputError("The game is over.")
    if not room.game.solvable:
        raise InputError("This game is too large for the solver.")
    values = room.game.solve(room.session.match.position)
    return {str(a): VERDICTS[int(values[a])] for a in np.flatnonzero(~np.isnan(values))}


def winning_line(room: Room) -> list[Data]:
    """A game that the machine's likeliest moves lose or, if there is none, that it can lose."""
    if not room.learner or not room.exact:
        raise InputError("That needs a learner, and a game that is small enough for a proof.")
    game, match, steps = room.game, Match(room.game), []
    person = 1 - room.session.machine_seat
    by_chance = room.unbeatable and not room.session.likeliest
    policy = room.learner.policy if by_chance else room.learner.greedy
    for action in how_to_beat(policy, game, room.seat):
        made: Data = {"from": None, "to": None}
        caption = "It gives up"
        if action < game.n_actions and match.mask()[action]:
            made = move(game, match.position, action, machines=match.mover != person)
            caption = f"{'You' if match.mover == person else 'It'}: {made['name']}"
        match.play(action)
        shown = picture(game, match.seen_by(person), person)
        steps.append(shown | {"square": made["to"], "caption": caption})
    return steps


def advice(room: Room) -> Data:
    """The moves to star, and what to say of them."""
    if hint := room.hint():
        return {"stars": np.flatnonzero(hint.stars).tolist(), "words": _promise(hint)}
    turns = [_Turn(room, choice, choice.hint) for choice in room.choices if choice.hint]
    lesson = ""
    if turns and room.session.reward == 1:
        lesson = _why_lost(turns)
    elif turns and room.session.reward == 0:
        lesson = _why_drawn(turns)
    return {"stars": [], "words": f"{lesson} Start a new game for more stars.".strip()}


def _promise(hint: Hint) -> str:
    if hope := hint.winning[hint.stars].max():
        words = f"★ is your best try: following the stars, you win {_percent(hope)} of the time."
        if hint.values[hint.stars].max() < 0:
            words += " It is a gamble: the machine wins if it finds the right replies."
        return words
    holds = "holds the draw" if np.nanmax(hint.values) == 0 else "is as good as any"
    if long_shot := hint.gambling.max():
        return f"★ {holds}. Only a gamble can beat it now, {_percent(long_shot)} of the time."
    return f"From here you cannot beat it. ★ {holds}."


class _Turn:
    """One of the person's moves, judged after the game."""

    def __init__(self, room: Room, choice: Choice, hint: Hint) -> None:
        self.played = move(room.game, choice.position, choice.action)["name"]
        self.safe = move(room.game, choice.position, int(np.nanargmax(hint.values)))["name"]
        self.starred = bool(hint.stars[choice.action])
        self.hope = float(hint.winning[hint.stars].max())
        """The chance of winning that the stars offered."""
        self.cost_hope = hint.winning[choice.action] < self.hope - TIE
        self.gave_away = hint.values[choice.action] < 0 <= np.nanmax(hint.values)
        """Did it turn a game that could be held into one that could not?"""

    def left_the_stars(self) -> str:
        return (
            f"You left the stars with {self.played}, "
            f"when they won {_percent(self.hope)} of the time."
        )


def _why_lost(turns: list[_Turn]) -> str:
    """The move that really lost. A gift that the machine missed, and so gave back, did not."""
    gift, since_gift = None, turns
    for at, turn in enumerate(turns):
        if turn.gave_away:
            gift, since_gift = turn, turns[at:]
    strays = [turn for turn in since_gift if turn.cost_hope]
    if sure_wins := [turn for turn in strays if turn.hope > 1 - TIE]:
        return f"{sure_wins[-1].left_the_stars()} That move lost the game."
    if gift and not gift.starred:
        return f"You left the stars with {gift.played}, which lost the game: {gift.safe} was safe."
    if gift:
        words = (
            f"The stars gambled: {gift.played} left the machine a win, where {gift.safe} was safe."
        )
        odds = f"They counted on it missing that, which wins {_percent(gift.hope)} of such games."
        return f"{words} {strays[0].left_the_stars() if strays else odds}"
    words = "Against perfect play you were lost from the start."
    if strays:
        return f"{words} {strays[0].left_the_stars()}"
    if hope := turns[0].hope:
        return f"{words} The stars counted on a mistake, which wins {_percent(hope)} of such games."
    return f"{words} It made no mistake."


def _why_drawn(turns: list[_Turn]) -> str:
    if strays := [turn for turn in turns if turn.cost_hope]:
        return max(strays, key=lambda turn: turn.hope).left_the_stars()
    if hope := turns[0].hope:
        return (
            f"A draw, because it found the right replies this time. The stars need a mistake, and "
            f"win {_percent(hope)} of games."
        )
    return "A draw was the most that safe play could get, so the stars played for it."


def _percent(share: float) -> str:
    if 0 < share < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 - TIE else f"{share:.0%}"
