"""The teacher's page of the Hexapawn kit: one hour, in which a class shares a few machines."""

from typing import Any

import numpy as np
from reportlab.lib.colors import lightgrey
from reportlab.lib.units import mm
from reportlab.platypus import Table

from menace_app.kit.contents import Kit
from menace_app.kit.pages import ALL, heading, paragraph, steps, title

GAMES = 20
"""In the half hour of play, at a minute and a half each."""
JOBS = [
    "<b>The player</b> tries to beat the machine. The rest of the team may advise.",
    "<b>The finder</b> finds the box whose picture is like the board.",
    "<b>The shaker</b> takes a bead without looking, and leaves it on the box.",
    "<b>The mover</b> moves the machine's pawn along that bead's arrow.",
    "<b>The trainer</b> deals with the beads after the game, as the guide says.",
    "<b>The scorer</b> draws the next step on the score sheet.",
]
HOUR = [
    (8, "Teach the rules at the front. Pairs then play two games with coins, on a drawn board."),
    (7, "Play one game against a machine at the front, and name each job as you do it."),
    (3, "Form the teams. Each writes down how many games it expects to win, out of twenty."),
    (15, "Teams play about ten games. After every game, all move on to the next job."),
    (3, "Stop. Each team holds up its sheet. Which boxes have changed, and why those?"),
    (15, "Teams play ten more. A team that has stopped winning tries moves that are new to it."),
    (
        6,
        "Add up the class's wins in the first ten games, and in the second. Who taught the "
        "machine? Where is what it knows? Would it have learnt from a player who tried to lose?",
    ),
    (3, "Put the beads back as the labels list them, for the next class."),
]
"""The minutes that each part takes."""


def class_plan(kit: Kit, width: float) -> list[Any]:
    before = [
        "Make one machine for every six children: five for a class of thirty. Each needs its own "
        f"print of the pages before this one, and {len(kit.boxes)} matchboxes or cups.",
        "Label and fill the boxes beforehand, as the hour has no time for it. With fewer "
        "machines, make larger teams, and let two children share each job.",
    ]
    rows, start = [], 0
    for minutes, what in HOUR:
        rows.append([f"{start} to {start + minutes}", paragraph(what)])
        start += minutes
    style = [
        ("FONT", *ALL, "Helvetica-Bold", 10),
        ("VALIGN", *ALL, "TOP"),
        ("LINEBELOW", *ALL, 0.5, lightgrey),
    ]
    lost = kit.forecasts["careful"].rewards[:, :GAMES] < 0
    early, late = (half.sum(axis=1).mean() for half in np.hsplit(lost, 2))
    expect = (
        f"In simulation, a careful player wins {early:.1f} of the first ten games on average, and "
        f"{late:.1f} of the second ten. Luck hides that in some teams, so add up the whole class."
    )
    return [
        title("For the teacher: one hour with a class"),
        *steps("Before the lesson", before, numbered=False),
        *steps("Six jobs at each machine", JOBS),
        heading("The hour, in minutes"),
        Table(rows, [22 * mm, width - 22 * mm], style=style),
        heading("What the class should see"),
        paragraph(expect),
    ]
