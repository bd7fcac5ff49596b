"""A person against a machine: one game at a time, for the terminal and the page alike."""

from typing import NamedTuple

import numpy as np

from menace_agents import Learner
from menace_agents.core.learner import has_values
from menace_agents.core.seat import Seat, learns_by_step
from menace_agents.hebbian.agent import Hebbian
from menace_agents.tabular.bead_plots import bead_count, draw_beads
from menace_agents.tabular.matchboxes import Box, boxes, has_boxes
from menace_gym import Game, InputError, get_game, views
from menace_gym.arrays import Floats, Ints, Position
from menace_gym.listing import is_listed
from menace_gym.opponents.match import Match
from menace_gym.opponents.players import SEAT_NAMES, get_player
from menace_gym.opponents.policies import ask, draw_moves, most_probable
from menace_gym.opponents.quickest import for_people
from menace_gym.pictures import gallery, png
from menace_gym.symmetry import Shown


class OpenBox(NamedTuple):
    box: Box
    """As it was when the bead was drawn."""
    squares: Ints
    """The real action that each colour stands for."""
    drawn: int | None
    """The colour. None if the box was empty."""


class Thought(NamedTuple):
    """One move of the machine's."""

    position: Position
    chances: Floats | None
    action: int | None
    """None if it resigned."""
    opened: OpenBox | None
    values: Floats | None = None
    """What it chose by, if it has a number for each move."""
    sums: Floats | None = None
    """A Hebbian player's values before they were squashed."""


class PlaySession:
    """`machine` is a learner or a named opponent. One that learns step by step learns here too."""

    def __init__(
        self,
        machine: Learner | str,
        game: Game | str = "tictactoe",
        seed: int | np.random.Generator | None = None,
    ) -> None:
        self.learner = machine if isinstance(machine, Learner) else None
        self.game = game = self.learner.game if self.learner else get_game(game)
        self.rng = np.random.default_rng(seed)
        player = get_player(game, machine if isinstance(machine, str) else machine.policy)
        self._player = for_people(player)
        self._seat: Seat | None = None
        if self.learner and learns_by_step(self.learner) and self.learner.agent.learns_from_people:
            self._seat = Seat(self.learner, self.rng)
        self.likeliest = False
        """Set it between games, and a learner plays only its likeliest moves and learns nothing."""
        self.match, self.machine_seat = Match(game), 0
        self.thoughts: list[Thought] = []
        self.moves: list[int | None] = []
        """Both sides' moves in this game."""

    @property
    def learns(self) -> bool:
        return self._seat is not None and not self.likeliest

    @property
    def legal(self) -> list[int]:
        """The person's moves. There are none once the game is over."""
        return np.flatnonzero(self.match.mask()).tolist()

    @property
    def reward(self) -> float | None:
        """The machine's, once the game is over."""
        return self.match.rewards[self.machine_seat] if self.match.rewards else None

    def begin(self, machine_seat: int = 0) -> list[Thought]:
        """A new game, and the machine's opening if it has one. Nothing is learnt from the old."""
        self.leave()
        self.match, self.machine_seat, self.thoughts = Match(self.game), machine_seat, []
        self.moves = []
        return self._answer()

    def leave(self) -> None:
        if self._seat:
            self._seat.abandon()

    def play(self, action: int) -> list[Thought]:
        """The person's move, and whatever the machine does next."""
        if self.match.over:
            raise InputError("The game is over.")
        if action not in self.legal:
            raise InputError(f"That move is not legal. Choose from {self.legal}.")
        self.match.step(action)
        self.moves.append(action)
        return self._answer()

    def outcome(self) -> str:
        """How the game ended, in words."""
        result = {1: "The machine wins.", 0: "A draw.", -1: "You win."}[int(self.reward or 0)]
        why = self._why_it_ended()
        return f"{why} {result}" if why else result

    def _why_it_ended(self) -> str | None:
        """A sentence, unless the last move simply won."""
        ending = self.game.ending(self.match.position)
        if self.thoughts and self.match.mover == self.machine_seat:  # The machine moved last.
            last = self.thoughts[-1]
            if last.action is None:
                return "The machine resigns."
            if not self.game.legal(last.position[None])[0, last.action]:
                return "The machine chose an illegal move."
            if ending and self.reward == -1:
                return f"The machine made {ending.why}."
        elif ending and self.reward == 1:
            return f"You made {ending.why}."
        if ending and self.reward == 0:
            return f"The game ends with {ending.why}."
        return None

    def reinforcement(self) -> dict[int, str]:
        """After a game, what happened to the beads of each open box, by the box's number."""
        opened = [thought.opened for thought in self.thoughts if thought.opened]
        if not opened or self.reward is None or not self.learner or not self.learns:
            return {}
        now, settings = boxes(self.learner, SEAT_NAMES[self.machine_seat]), self.learner.settings
        beads = {1: settings.win, 0: settings.draw, -1: settings.loss}[int(self.reward)]
        refills = settings.empty == "refill" and beads < 0
        drawn = [one for one in opened if one.drawn is not None]
        reinforced = drawn[-1:] if settings.is_gardners else drawn
        may_refill = {one.box.number for one in reinforced if refills}
        return {
            one.box.number: _changes(one, now[one.box.number - 1], one.box.number in may_refill)
            for one in opened
        }

    def _repr_png_(self) -> bytes:
        """The boxes left open, turned to match, and then the board."""
        opened = [(t.position, t.opened) for t in self.thoughts if t.opened]
        boards = np.array([*(position for position, _ in opened), self.match.seen_by(0)])
        captions = [
            f"box {box.number}: {'empty' if drawn is None else box.colour(drawn).name}"
            for _, (box, _, drawn) in opened
        ]
        captions.append(self.outcome() if self.match.over else "Your move")
        seats = [self.machine_seat] * len(opened) + [0]
        figure = gallery(self.game, boards, captions=captions, seats=seats)
        for axes, (_, one) in zip(figure.axes, opened, strict=False):
            draw_beads(axes, one.box, one.squares)
        return png(figure)

    def _answer(self) -> list[Thought]:
        earlier = len(self.thoughts)
        self.match.play_turn(self.machine_seat, self._choose)
        if self.reward is not None and self.learns and self._seat and self.learner:
            self._seat.finish(self.match.seen_by(self.machine_seat), self.reward)
            self.learner.seat = SEAT_NAMES[self.machine_seat]
        return self.thoughts[earlier:]

    def _choose(self, position: Position) -> int | None:
        self.thoughts.append(self._think(position))
        self.moves.append(self.thoughts[-1].action)
        return self.moves[-1]

    def _think(self, position: Position) -> Thought:
        game, learner, positions = self.game, self.learner, position[None]
        if not learner:
            slow = self._player.intended.name == "perfect" and not is_listed(game)
            chances = None if slow else self._player.probabilities(positions)[0]
            return Thought(position, chances, self._player.move(position, self.rng), None)
        # It is asked for its chances after it has seen the position, from which it may learn.
        seat = self._seat if self.learns else None
        if seat:
            shown = seat.look(position)
        else:
            shown = views.show(game, learner.view, positions, game.legal(positions))
        answers = ask(learner.agent.policy, shown.positions.copy(), shown.masks.copy())
        chances = _for_real(shown, most_probable(answers) if self.likeliest else answers)
        values = _values(learner, position, shown)
        hebbian = learner.agent if isinstance(learner.agent, Hebbian) else None
        sums = _for_real(shown, hebbian.sums(shown.positions)) if hebbian else None
        if seat:
            action = seat.answer(shown, learner.agent.act_as_shown)
        else:
            move = int(draw_moves(chances[None], self.rng)[0])
            action = move if move < game.n_actions else None
        opened = self._open_box(learner, shown, action)
        return Thought(position, chances, action, opened, values, sums)

    def _open_box(self, learner: Learner, shown: Shown, action: int | None) -> OpenBox | None:
        if not has_boxes(learner):
            return None
        board, squares = shown.positions[0], shown.actions[0]
        drawn = None if action is None else squares.tolist().index(action)
        for box in boxes(learner, SEAT_NAMES[self.machine_seat]):
            if box.board.tobytes() == board.tobytes():
                return OpenBox(box, squares, drawn)
        return None  # The move was forced.


def _for_real(shown: Shown, numbers: Floats) -> Floats:
    """A number for each move of the one position that was shown, in the real moves' order."""
    return np.asarray(numbers[0, np.argsort(shown.actions[0])])


def _values(learner: Learner, position: Position, shown: Shown) -> Floats | None:
    if has_values(learner):
        masks = learner.game.legal(position[None])
        return np.asarray(learner.action_values(position[None], masks)[0])
    if isinstance(learner.agent, Hebbian):
        return _for_real(shown, learner.agent.outputs(shown.positions))
    return None


def _changes(opened: OpenBox, after: Box, may_refill: bool) -> str:
    box, drawn, change = opened.box, opened.drawn, after.beads - opened.box.beads
    if drawn is None:
        return "empty, so it resigned"
    # Beads were to be taken, so only a refill can explain a gain, or the lack of any loss.
    if may_refill and (change.max() > 0 or not change.any()):
        return f"its last {box.colour(drawn).name} taken, so it was refilled"
    parts = [
        f"{bead_count(abs(beads))} {box.colour(action).name} {'added' if beads > 0 else 'taken'}"
        for action, beads in enumerate(change)
        if beads
    ]
    return ", ".join(parts) or "no change"
