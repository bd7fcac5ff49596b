"""`menace`: Michie's machine, with an option for each way in which others have changed it."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal, Self

import numpy as np

from menace_agents.core.settings import Range, option
from menace_agents.tabular.menace import Michie
from menace_agents.tabular.table import Rows, Trajectory

MICHIES = Michie.win, Michie.draw, Michie.loss
"""The beads that Michie added after each ending."""
GARDNERS = {"beads": (1,), "win": 0.0, "draw": 0.0, "loss": -1.0, "empty": "resign"}
"""The defaults under Gardner's rule."""


class Menace(Michie):
    """Michie's matchboxes."""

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

    origin = "published"
    treats_moves_alike = True
    tuning: ClassVar[dict[str, Range]] = {
        "beads": [(4, 3, 2, 1), *((n**3, n**2, n, 1) for n in (1, 2, 3, 4, 6, 8, 12))],
        "win": (1, 100, "log"),
        "draw": (-10, 10),
        "loss": (-60, -1),
    }

    def __post_init__(self) -> None:
        """Compiled code is slow to compare words."""
        self.refills, self.removes = self.empty == "refill", self.reward == "remove"
        self.is_gardners = self.rule == "gardner"

    @classmethod
    def with_options(cls, options: Mapping[str, Any]) -> Self:
        defaults = GARDNERS if options.get("rule") == "gardner" else {}
        return super().with_options({**defaults, **options})

    michies_update = Michie.update

    def update(self, boxes: Rows, game: Trajectory) -> None:
        if self.is_gardners:
            self.gardners_update(boxes, game)
        elif self.fade < 1 or self.removes:
            self.fading_update(boxes, game)
        else:
            self.michies_update(boxes, game)
        if self.refills:
            self.refill(boxes, game)

    def gardners_update(self, boxes: Rows, game: Trajectory) -> None:
        """Martin Gardner's rule (1962): only the last bead counts, even if the move was forced."""
        self.reinforce(boxes, game.rows[-1], game.actions[-1], self.earned(game))

    def fading_update(self, boxes: Rows, game: Trajectory) -> None:
        """From the last box back to the first, each gets a share of what the next one got."""
        change = self.earned(game)
        for move in range(len(game.rows) - 1, -1, -1):
            if not boxes.forced[game.rows[move]]:
                self.reinforce(boxes, game.rows[move], game.actions[move], change)
                change *= self.fade

    def reinforce(self, boxes: Rows, box: int, drawn: int, change: float) -> None:
        """Change the drawn colour, or else reward it by taking so many of every other away."""
        beads = boxes.values[box]
        if self.removes and change > 0:
            for colour in range(len(beads)):
                if colour != drawn:
                    beads[colour] = max(beads[colour] - change, 0)
        else:
            beads[drawn] = max(beads[drawn] + change, 0)

    def refill(self, boxes: Rows, game: Trajectory) -> None:
        """A box that has lost its last bead gets its starting beads again."""
        for move, box in enumerate(game.rows):
            if boxes.values[box, game.actions[move]] == 0 and not boxes.values[box].any():
                for colour in range(boxes.values.shape[1]):
                    boxes.values[box, colour] = boxes.initial[box] * boxes.masks[box, colour]

    def facts(self, boxes: Rows) -> dict[str, str]:
        has_box = ~boxes.forced | self.is_gardners
        return {"Boxes opened": f"{np.count_nonzero((boxes.visits > 0) & has_box):,}"}


class TunedMenace(Menace):
    """The same matchboxes, with the beads and rewards that learn fastest."""

    beads = (64, 16, 4, 1)
    win = 6.0
    draw = 0.0
    loss = -13.0
    origin = "tuned"
