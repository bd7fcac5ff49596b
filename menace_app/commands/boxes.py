"""`boxes`: write the printable kit as a PDF."""

from pathlib import Path

from reportlab.lib.pagesizes import A4, LETTER
from reportlab.lib.units import mm
from reportlab.platypus import SimpleDocTemplate

from menace_agents import Learner
from menace_agents.core.lookup import find_player, is_saved, seat_note
from menace_agents.tabular.matchboxes import has_boxes
from menace_app.kit import pages
from menace_app.kit.contents import Kit
from menace_app.terminal import say
from menace_gym import InputError
from menace_gym.errors import one_of
from menace_gym.inputs.files import check_writable, replacing
from menace_gym.opponents.players import SEAT_NAMES

PAPERS = {"a4": A4, "letter": LETTER}
MARGIN = 14 * mm


def main(agent: str, paper: str, out: Path, seat: str | None = None) -> None:
    learner = find_player(agent, None)
    if not isinstance(learner, Learner) or not has_boxes(learner):
        raise InputError(f"Only a tic-tac-toe menace has matchboxes, and {agent} is none.")
    if out.is_dir():
        out /= "menace-boxes.pdf"
    if (out.suffix or out.expanduser().exists()) and out.suffix.lower() != ".pdf":
        raise InputError(f"{out} is not named as a PDF. Choose another --out.")
    check_writable(out)
    size = PAPERS[one_of("paper", paper.lower(), PAPERS)]
    own = learner.seat if learner.seat in SEAT_NAMES else "first"
    kit = Kit(learner, one_of("seat", seat or own, SEAT_NAMES))
    if is_saved(agent) and (note := seat_note(agent, learner.seat, seat or own)):
        say(note, "yellow")
    with replacing(out) as draft:
        margins = {f"{side}Margin": MARGIN for side in ("left", "right", "top", "bottom")}
        document = SimpleDocTemplate(
            str(draft), pagesize=size, title="Build MENACE", author="menace-gym", **margins
        )
        document.build(
            pages.story(kit, document.width, document.height), pages.footer, pages.footer
        )
    say(f"Wrote {out}: {len(kit.boxes):,} labels on {document.page} pages. Print it at 100%.")
