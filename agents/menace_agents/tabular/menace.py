"""MENACE, the Matchbox Educable Noughts And Crosses Engine (D. Michie, 1963).

There is a box for each position, and a colour of bead for each move. To move, open the box and
draw a bead without looking. Leave the box open. When the game is over, reinforce every bead
that was drawn: add three more after a win, one after a draw, and take it away after a loss.

Martin Gardner's rule (1962) is simpler. A box starts with one bead for each move, and only the
last bead of a lost game is taken away. An empty box resigns, which costs the bead before.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from menace_agents.core.settings import option, with_defaults
from menace_agents.tabular.agent import TabularAgent, Trajectory
from menace_agents.tabular.table import Rows
from menace_gym import Game
from menace_gym.arrays import Bools, Floats, Ints
from menace_gym.jit import rule

MAX_BEADS = 1_000_000
MICHIES = WIN, DRAW, LOSS = 3.0, 1.0, -1.0
"""The beads that Michie added after each ending."""
GARDNERS = {"beads": (1,), "win": 0.0, "draw": 0.0, "loss": -1.0, "empty": "resign"}
"""The defaults under Gardner's rule."""


@dataclass(frozen=True)
class Settings:
    beads: tuple[Annotated[int, Field(ge=1, le=MAX_BEADS)], ...] = option(
        (4, 3, 2, 1),
        "Starting beads of each colour for its first move, its second... The last number repeats.",
        tune=[(1,), (2, 1), (4, 3, 2, 1), (8, 4, 2, 1), (16, 8, 4, 2), (64, 16, 4, 1)],
        min_length=1,
    )
    win: float = option(WIN, "Beads added after a win.", (1, 20), ge=0, le=MAX_BEADS)
    draw: float = option(DRAW, "Beads added after a draw.", (-10, 3), ge=-MAX_BEADS, le=MAX_BEADS)
    loss: float = option(LOSS, "Beads added after a loss.", (-20, -1), ge=-MAX_BEADS, le=0)
    empty: Literal["refill", "resign"] = option(
        "refill", "An empty box gets its starting beads again (refill), or gives up (resign)."
    )
    reward: Literal["add", "remove"] = option(
        "add", "Reward by adding the drawn colour (add), or taking the others away (remove)."
    )
    fade: float = option(1.0, "Share of the credit passed to the move before.", gt=0, le=1)
    rule: Literal["michie", "gardner"] = option(
        "michie",
        "Reinforce every bead drawn (michie), or only the last (gardner, whose defaults are "
        "beads=1, win=0, draw=0, loss=-1 and empty=resign).",
    )


class Constants(NamedTuple):
    win: float
    draw: float
    loss: float
    fade: float
    refill: bool
    remove: bool
    gardner: bool


@rule
def count_beads(box: Floats, mask: Bools, settings: Constants, games: int, weights: Floats) -> None:
    """A move is as likely as its beads are many."""
    for colour in range(len(box)):
        weights[colour] = box[colour] * mask[colour]


@rule
def reinforce(boxes: Rows, opened: Trajectory, moves: int, settings: Constants) -> None:
    """Add or take beads in each box that was left open, from the last back to the first."""
    outcome = opened.rewards[moves - 1]
    change = settings.win if outcome > 0 else settings.loss if outcome < 0 else settings.draw
    for move in range(moves - 1, -1, -1):
        number, drawn = opened.rows[move], opened.actions[move]
        if boxes.forced[number] and not settings.gardner:
            continue  # With only one move left, Michie needs no box.
        box = boxes.values[number]
        if settings.remove and change > 0:
            for colour in range(len(box)):
                box[colour] = max(box[colour] - change * (colour != drawn), 0)
        else:
            box[drawn] = max(box[drawn] + change, 0)
        if settings.refill and box[drawn] == 0 and not box.any():
            for colour in range(len(box)):
                box[colour] = boxes.start[number] * boxes.masks[number, colour]
        if settings.gardner:
            break  # Only the last bead counts.
        change *= settings.fade


class Menace(TabularAgent[Settings]):
    """Michie's matchboxes."""

    settings_class = Settings
    origin = "published"
    told = "The legal moves."
    weigh = count_beads
    reinforce = reinforce

    @classmethod
    def check(cls, game: Game, options: Mapping[str, Any]) -> Settings:
        defaults = GARDNERS if options.get("rule") == "gardner" else {}
        return super().check(game, {**defaults, **options})

    def start(self, turns: Ints) -> Floats:
        return np.array(self.settings.beads, dtype=float).take(turns, mode="clip")

    def make_constants(self) -> Constants:
        s = self.settings
        choices = s.empty == "refill", s.reward == "remove", s.rule == "gardner"
        return Constants(s.win, s.draw, s.loss, s.fade, *choices)

    def facts(self) -> dict[str, str]:
        rows = self.table.rows
        boxed = ~rows.forced | (self.settings.rule == "gardner")
        opened = np.count_nonzero((rows.visits > 0) & boxed)
        return {"Boxes opened": f"{opened:,}"}


class TunedMenace(Menace):
    """The same matchboxes, with the beads and rewards that learn fastest."""

    settings_class = with_defaults(Settings, beads=(64, 16, 4, 1), win=4.0, draw=-3.0, loss=-19.0)
    origin = "tuned"
