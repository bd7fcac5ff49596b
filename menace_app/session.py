"""A person against a machine: one game at a time, for the terminal and the page alike."""

from typing import NamedTuple

import numpy as np

from menace_agents import Learner
from menace_agents.core.seat import Seat, learns_by_step
from menace_agents.tabular.bead_plots import NAMES, bead_count, draw_beads
from menace_agents.tabular.matchboxes import Box, boxes, has_boxes
from menace_gym import Game, InputError, get_game
from menace_gym.arrays import Floats, Ints, Position
from menace_gym.evaluation.scoring import evaluator_class
from menace_gym.opponents.match import Match
from menace_gym.opponents.players import SEAT_NAMES, get_player
from menace_gym.pictures import gallery, png


class OpenBox(NamedTuple):
    box: Box
    """As it was when the bead was drawn."""
    squares: Ints
    """The real square that each colour stands for."""
    drawn: int | None
    """The colour. None if the box was empty."""


class Thought(NamedTuple):
    """One move of the machine's."""

    position: Position
    chances: Floats | None
    action: int | None
    """None if it resigned."""
    opened: OpenBox | None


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
        self.rng = rng = np.random.default_rng(seed)
        self._player = get_player(game, machine if isinstance(machine, str) else machine.policy)
        if self._player.intended.name == "perfect":
            evaluator_class(game)  # It refuses a game that is too large to be solved.
        self._seat = (
            Seat(self.learner, rng) if self.learner and learns_by_step(self.learner) else None
        )
        self.match, self.machine_seat = Match(game), 0
        self.thoughts: list[Thought] = []
        self.moves: list[int | None] = []
        """Both sides' moves in this game."""

    @property
    def learns(self) -> bool:
        return self._seat is not None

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
        self.match.play(action)
        self.moves.append(action)
        return self._answer()

    def outcome(self) -> str:
        """How the game ended, in words."""
        why, ending = "", self.game.ending(self.match.position)
        last = (
            self.thoughts[-1] if self.thoughts and self.match.mover == self.machine_seat else None
        )
        if last and last.action is None:
            why = "The machine resigns. "
        elif last and not self.game.legal(last.position[None])[0, last.action]:
            why = "The machine chose an illegal move. "
        elif ending and self.reward == (-1 if last else 1):  # Whoever moved last has lost by it.
            why = f"{'The machine' if last else 'You'} made {ending.why}. "
        return why + {1: "The machine wins.", 0: "A draw.", -1: "You win."}[int(self.reward or 0)]

    def reinforcement(self) -> dict[int, str]:
        """After a game, what happened to the beads of each open box, by the box's number."""
        opened = [thought.opened for thought in self.thoughts if thought.opened]
        if not opened or not self.match.over or not self.learner:
            return {}
        now = boxes(self.learner, SEAT_NAMES[self.machine_seat])
        return {box.number: _changes(now[box.number - 1].beads - box.beads) for box, _, _ in opened}

    def _repr_png_(self) -> bytes:
        """The boxes left open, turned to match, and then the board."""
        opened = [(t.position, t.opened) for t in self.thoughts if t.opened]
        boards = np.array([*(position for position, _ in opened), self.match.seen_by(0)])
        captions = [
            f"box {one.box.number}: {'empty' if one.drawn is None else NAMES[one.drawn]}"
            for _, one in opened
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
        if self.reward is not None and self._seat and self.learner:
            self._seat.finish(self.match.seen_by(self.machine_seat), self.reward)
            self.learner.seat = SEAT_NAMES[self.machine_seat]
        return self.thoughts[earlier:]

    def _choose(self, position: Position) -> int | None:
        self.thoughts.append(self._think(position))
        self.moves.append(self.thoughts[-1].action)
        return self.moves[-1]

    def _think(self, position: Position) -> Thought:
        slow = self._player.intended.name == "perfect" and not self.game.small
        chances = None if slow else self._player.probabilities(position[None])[0]
        if not self._seat:
            move = self._player.move(position, self.rng)
            return Thought(position, chances, move if move < self.game.n_actions else None, None)
        action = self._seat.move(position)
        return Thought(position, chances, action, self._open_box(self._seat, action))

    def _open_box(self, seat: Seat, action: int | None) -> OpenBox | None:
        if not has_boxes(seat.learner) or seat.shown is None:
            return None
        board, squares = seat.shown.positions[0], seat.shown.actions[0]
        drawn = None if action is None else squares.tolist().index(action)
        for box in boxes(seat.learner, SEAT_NAMES[self.machine_seat]):
            if box.board.tobytes() == board.tobytes():
                return OpenBox(box, squares, drawn)
        return None  # The move was forced.


def _changes(beads: Floats) -> str:
    parts = [
        f"{bead_count(abs(change))} {colour} {'added' if change > 0 else 'taken'}"
        for colour, change in zip(NAMES, beads, strict=True)
        if change
    ]
    return ", ".join(parts) or "no change"
