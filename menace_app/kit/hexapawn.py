"""Gardner's Hexapawn machine. Every picture shows the board as the person at it sees it."""

from collections import deque
from typing import Any

import numpy as np

from menace_agents.tabular.matchboxes import Box
from menace_app.kit import pages
from menace_app.kit.class_plan import class_plan
from menace_app.kit.contents import Kit, Situation
from menace_app.kit.drawings import LID_LABEL, Arrow, board, lid_label
from menace_app.kit.pages import heading, paragraph, steps, strip, title
from menace_app.kit.sheets import playing_board, score_sheet
from menace_gym.evaluation.best_reply import BestReply
from menace_gym.games.hexapawn import squares_of
from menace_gym.opponents.match import Match
from menace_gym.opponents.players import SEAT_NAMES

GARDNERS_BOXES = 24
PAWN_COLOURS = {"first": ("white", "black"), "second": ("black", "white")}
"""The machine's and the person's, by the machine's seat."""


def sections(kit: Kit, width: float, height: float) -> list[list[Any]]:
    own, other = PAWN_COLOURS[kit.seat]
    labels = [label(kit, box) for box in kit.boxes]
    sides = f"The machine's three {own} pawns start on this row."
    return [
        pages.one_page(guide(kit, width), width, height),
        [pages.grid(labels, int(width // LID_LABEL[0]), *LID_LABEL, style=pages.TIGHT)],
        playing_board("WWWBBB", far=sides, near=f"Sit here. Your {other} pawns start on this row."),
        score_sheet(kit, {"careful": "Shaded band"}, width, height),
        pages.one_page(class_plan(kit, width), width, height),
    ]


def picture(kit: Kit, situation: Situation) -> tuple[list[str], list[Arrow]]:
    """The machine sees the board from the far side, so its square s is the person's 8 - s."""
    position, box, actions = situation
    arrows = []
    for action in np.flatnonzero(box.colours).tolist():
        origin, target = squares_of(int(actions[action]))
        arrows.append(Arrow(8 - origin, 8 - target, box.colour(action)))
    return kit.game.words(position)[::-1], arrows


def label(kit: Kit, box: Box) -> Any:
    """It shows a board and its mirror image, so that nobody has to mirror a move in their head."""
    return lid_label(box, [picture(kit, each) for each in kit.situations if each.box is box])


def guide(kit: Kit, width: float) -> list[Any]:
    own, other = PAWN_COLOURS[kit.seat]
    beads = {name: count + kit.spares[name] for name, count in kit.beads.items()}
    listed = ", ".join(f"{count:,} {name}" for name, count in beads.items())
    build = (
        f"You need {len(kit.boxes)} matchboxes or cups, scissors, glue, and {sum(beads.values()):,}"
        f" beads of one size: {listed}. Glue a label on each box, and put in the beads that it "
        "lists. Lay the boxes out in rows: Move 1, Move 2, and so on. Cut out the pawns."
    )
    moving = [
        "Count only the machine's moves: is this its Move 1, its Move 2...? In that row, find the "
        "picture that is <b>exactly like the board, as you see it</b>. If a label has two "
        "pictures, either may match.",
        "Shake the box, and take one bead without looking. Leave the bead on top of its box.",
        "Move the machine's pawn along the arrow of that colour, in the picture that matched. "
        "Each arrow has its colour's first letter: <b>R</b>ed, <b>Y</b>ellow, <b>B</b>lue or "
        "<b>G</b>reen.",
        *pages.exceptions(kit),
    ]
    return [
        title("Matchboxes that learn Hexapawn"),
        paragraph(
            "Martin Gardner invented this game in 1962, for a machine that anyone can build. "
            f"You play {other}, and the machine plays {own}. White moves first. Beat it while "
            "you can!"
        ),
        heading("The game"),
        rules(kit, width),
        heading("Build the machine"),
        paragraph(build),
        *steps("Make the machine's move", moving),
        example(kit, width),
        *pages.after_the_game(kit, can_draw=False),
        *pages.forecast(kit, "Try your best to win: it learns from losing."),
        *map(paragraph, outlook(kit)),
    ]


def outlook(kit: Kit) -> list[str]:
    if kit.seat == "first":
        return ["Whoever moves first can always be beaten, so this machine will never be perfect."]
    machines = [machine for each in kit.forecasts.values() for machine in each.machines]
    unbeatable = sum(BestReply(each.policy, kit.game, kit.seat).chance == 0 for each in machines)
    most = max((each.rewards < 0).sum(axis=1).max() for each in kit.forecasts.values())
    losses = (
        f"None lost more than {most} of its {kit.games} games. But it only mends the mistakes that "
        f"you find: {len(machines) - unbeatable} of the {len(machines)} could still be beaten "
        "somehow at the end. When you stop winning, try moves that you have not tried before."
    )
    fewer = (
        f"Gardner used {GARDNERS_BOXES} boxes, because he gave some mirror images a box of their "
        f"own. Here a board always shares a box with its mirror image, so {len(kit.boxes)} are "
        "enough."
    )
    gardners = kit.learner.view == "canonical" and kit.learner.settings.is_gardners
    return [losses, fewer] if gardners else [losses]


def rules(kit: Kit, width: float) -> Any:
    own, other = (colour[0].upper() for colour in PAWN_COLOURS[kit.seat])
    side, pawns = 17, {"m": own, "y": other, ".": ""}
    start, capture = ([pawns[cell] for cell in cells] for cells in ("mmm...yyy", "m.mym..yy"))
    words = (
        "Take turns to move one pawn. It <b>steps</b> straight forward to an empty square, or "
        "<b>captures</b> a pawn one square diagonally forward, and takes its place. "
        "<b>You win</b> if you reach the far row, or if the other side has no pawn that can move. "
        "The machine wins in the same ways."
    )
    pictures = board(start, side, [Arrow(7, 4)]), board(capture, side, [Arrow(8, 4)])
    widths = [3 * side + 8] * 2 + [width - 6 * side - 16]
    style = [*pages.TIGHT, ("VALIGN", *pages.ALL, "MIDDLE")]
    return pages.grid([*pictures, paragraph(words)], 3, widths, style=style)


def example(kit: Kit, width: float) -> Any:
    """The end of a game that the machine loses."""
    situation, action, reply = _quickest_loss(kit)
    (marks, arrows), side = picture(kit, situation), 26
    origin, target = (8 - square for square in squares_of(action))
    arrow = next(arrow for arrow in arrows if (arrow.origin, arrow.target) == (origin, target))
    assert arrow.colour
    moved, name = list(marks), arrow.colour.name
    moved[origin], moved[target] = "", marks[origin]
    box = situation.box
    loss = f" The machine loses that {name} bead." if kit.learner.settings.loss < 0 else ""
    panels = [
        (board(marks, side), f"<b>An example.</b> It is the machine's move {box.move}."),
        (label(kit, box), f"This label shows that board. Say that you draw a {name} bead."),
        (board(marks, side, [arrow]), f"The machine follows the {name} arrow."),
        (board(moved, side, [Arrow(*squares_of(reply))]), f"You make this move, and win.{loss}"),
    ]
    return strip(panels, [share * width for share in (0.21, 0.33, 0.21, 0.25)])


def _quickest_loss(kit: Kit) -> tuple[Situation, int, int]:
    """The machine's last box, the move that it draws, and the reply that reaches the far row."""
    machine = SEAT_NAMES.index(kit.seat)
    situations = {each.position.tobytes(): each for each in kit.situations}
    games: deque[list[int]] = deque([[]])
    while True:
        moves, match, positions = games.popleft(), Match(kit.game), []
        for move in moves:
            positions.append(match.position.tobytes())
            match.play(move)
        games.extend([*moves, move] for move in np.flatnonzero(match.mask()).tolist())
        if match.rewards and match.rewards[machine] < 0 and squares_of(moves[-1])[1] < 3:
            last = situations.get(positions[-2])
            if last and moves[-2] in last.actions[last.box.colours]:
                return last, moves[-2], moves[-1]


EDITION = pages.Edition("menace,rule=gardner", "second", 40, LID_LABEL, sections)
