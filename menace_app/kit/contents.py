"""What goes into the kit, before any of it is drawn."""

from copy import deepcopy
from functools import cached_property
from typing import NamedTuple

import numpy as np

from menace_agents import Learner
from menace_agents.tabular.matchboxes import boxes, choices
from menace_bench.running.loop import run_training
from menace_gym import views
from menace_gym.arrays import Ints
from menace_gym.opponents.players import get_player

TURNS = "ABCDEFGH"
"""A letter for each way in which a label can be turned to match the board."""
LESSON_GAMES, TRIALS = 200, 20


class Entry(NamedTuple):
    crosses: str
    noughts: str
    """The squares of each kind of mark, as digits in order."""
    box: int
    turn: str


class Kit:
    def __init__(self, learner: Learner, seat: str) -> None:
        self.learner, self.game, self.seat = learner, learner.game, seat
        self.boxes = [box._replace(beads=np.ceil(box.beads)) for box in boxes(learner, seat)]

    @cached_property
    def index(self) -> list[Entry]:
        """Every position that needs a box, in the order in which a person would look for it."""
        positions, masks = choices(self.game, self.seat)
        shown = views.show(self.game, self.learner.view, positions, masks)
        numbers = {box.board.tobytes(): box.number for box in self.boxes}
        turns = self.game.symmetries.actions.tolist()
        entries = []
        for position, board, squares in zip(positions, shown.positions, shown.actions, strict=True):
            marks = np.array(self.game.words(position))
            crosses, noughts = ("".join(map(str, np.flatnonzero(marks == mark))) for mark in "XO")
            turn = TURNS[turns.index(squares.tolist())]
            entries.append(Entry(crosses, noughts, numbers[board.tobytes()], turn))
        return sorted(entries, key=lambda entry: (len(entry.crosses), entry))

    @property
    def beads(self) -> Ints:
        """Of each colour, in all the boxes together."""
        return np.asarray(sum(box.beads for box in self.boxes), dtype=int)

    @cached_property
    def spares(self) -> Ints:
        """The most beads of each colour that any of some simulated lessons added."""
        most = self.beads
        for seed in range(TRIALS):
            learner, opponent = deepcopy(self.learner), get_player(self.game, "random")
            run_training(
                learner, opponent, self.seat, LESSON_GAMES, [LESSON_GAMES], lambda _: None, seed
            )
            most = np.maximum(most, sum(box.beads for box in boxes(learner, self.seat)))
        return np.asarray(np.ceil((most - self.beads) / 10) * 10, dtype=int)
