"""What the two kits' pages share: type, layout, and the words for the machine's rule."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from reportlab.lib.colors import lightgrey
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import KeepInFrame, ListFlowable, Paragraph, Table

from menace_app.kit.contents import MACHINES, Kit

BODY = ParagraphStyle("body", fontName="Helvetica", fontSize=10, leading=12.5, spaceAfter=3)
CAPTION = ParagraphStyle("caption", BODY, fontSize=9, leading=11, spaceAfter=0)
TITLE = ParagraphStyle("title", fontName="Helvetica-Bold", fontSize=20, leading=24, spaceAfter=4)
HEADING = ParagraphStyle("heading", TITLE, fontSize=12, leading=15, spaceBefore=6, spaceAfter=2)
SIDES = ("LEFT", "RIGHT", "TOP", "BOTTOM")
ALL = (0, 0), (-1, -1)
TIGHT = [(f"{side}PADDING", *ALL, 0) for side in SIDES]
PLAYERS = {
    "random": "someone who moves at random",
    "careful": "a careful player, who looks one move ahead",
    "perfect": "a perfect player",
}


class Edition(NamedTuple):
    """A game's kit, with the machine and seat that it has unless others are asked for."""

    agent: str
    seat: str
    games: int
    """How many its forecast covers."""
    label: tuple[float, float]
    sections: Callable[[Kit, float, float], list[list[Any]]]
    """For a page's width and height. Each section begins a page."""


def title(words: str) -> Any:
    return Paragraph(words, TITLE)


def heading(words: str) -> Any:
    return Paragraph(words, HEADING)


def paragraph(words: str) -> Any:
    return Paragraph(words, BODY)


def steps(name: str, items: Sequence[str], numbered: bool = True) -> list[Any]:
    style = {"bulletType": "1" if numbered else "bullet", "bulletFontSize": BODY.fontSize}
    return [heading(name), ListFlowable([*map(paragraph, items)], leftIndent=14, **style)]


def one_page(parts: list[Any], width: float, height: float) -> list[Any]:
    """Unusual settings need more words, which are then set a little smaller."""
    return [KeepInFrame(width, height, parts, mode="shrink")]


def strip(panels: Sequence[tuple[Any, str]], widths: Sequence[float]) -> Any:
    """Pictures in a row, with a caption under each."""
    rows = [[picture for picture, _ in panels], [Paragraph(words, CAPTION) for _, words in panels]]
    style = [("VALIGN", (0, 1), (-1, 1), "TOP"), ("LEFTPADDING", *ALL, 0)]
    return Table(rows, widths, style=style, hAlign="LEFT")


def grid(items: Sequence[Any], across: int, *size: float | list[float], **options: Any) -> Any:
    padded = [*items, *[""] * (-len(items) % across)]
    rows = [padded[first : first + across] for first in range(0, len(padded), across)]
    return Table(rows, *size, **options)


def figures(rows: list[list[str]], bold_row: int = 0) -> Any:
    style = [
        ("FONT", *ALL, "Helvetica", 9, 9),
        ("ALIGN", (1, 0), (-1, -1), "RIGHT"),
        ("LINEBELOW", *ALL, 0.5, lightgrey),
        ("FONTNAME", (0, bold_row), (-1, bold_row), "Helvetica-Bold"),
    ]
    return Table(rows, style=style, hAlign="LEFT", spaceAfter=4)


def forecast(kit: Kit, lead: str) -> list[Any]:
    """How often the simulated machines lost, in each quarter of their games."""
    block = kit.games // 4
    rows = [["Games", *(f"{first + 1} to {first + block}" for first in range(0, kit.games, block))]]
    for opponent, (rewards, _) in kit.forecasts.items():
        lost = (rewards < 0).reshape(MACHINES, -1, block).mean(axis=(0, 2))
        rows.append([f"Against {PLAYERS[opponent]}", *(f"{10 * share:.1f}" for share in lost)])
    words = (
        f"{lead} A computer played {MACHINES} copies of this machine against each of three "
        "players. On average, <b>the machine lost this many games in ten:</b>"
    )
    return [heading("What to expect"), paragraph(words), figures(rows)]


def after_the_game(kit: Kit, can_draw: bool) -> list[Any]:
    """The machine's own rule."""
    settings = kit.learner.settings
    last_only = settings.is_gardners

    def change(beads: float) -> str:
        bead = "its last bead" if last_only else "the bead"
        if beads == 0:
            return "put every bead back"
        if beads > 0 and settings.reward == "remove":
            words = f"put {bead} back, and take away {beads:g} of every other colour"
        elif beads > 0:
            words = f"put {bead} back, and add {beads:g} more of that colour"
        else:
            words = f"take {bead} away for good"
            if beads != -1:
                words += f", with {-beads - 1:g} more of that colour"
        return f"{words}. Put any earlier beads back in their boxes" if last_only else words

    cases = {"won": settings.win, "drew": settings.draw, "lost": settings.loss}
    if not can_draw:
        del cases["drew"]
    items = [f"<b>If the machine {case}:</b> {change(beads)}." for case, beads in cases.items()]
    if settings.fade < 1 and not last_only:
        items.append(f"Multiply the change by {settings.fade:g} for each box back from the last.")
    if settings.empty == "refill":
        fresh = ", ".join(f"{settings.start(turn):g}" for turn in range(kit.boxes[-1].move))
        items.append(
            "If a box is now empty, refill it with each colour on its label: "
            f"{fresh} beads of each, for the machine's first move, its second, and so on."
        )
    items.append("Mark the result on the score sheet, and play again.")
    name = "After the game" if last_only else "After the game, in every box that it used"
    return steps(name, items, numbered=False)


def exceptions(kit: Kit) -> list[str]:
    """The moves for which no bead is drawn."""
    settings, found = kit.learner.settings, []
    if settings.empty == "resign":
        found.append("If the box is empty, the machine gives up, and has lost.")
        if settings.is_gardners:
            found[0] += " Its last bead is then the one from its move before."
    if not settings.is_gardners:
        found.append("If the machine has only one possible move, it makes it without a box.")
    return found
