import re

import numpy as np
import pytest
from pypdf import PdfReader

from menace_agents import make
from menace_app.kit import tictactoe
from menace_app.kit.contents import Kit
from menace_app.kit.drawings import end_label
from menace_gym import get_game

GAME = get_game("tictactoe")


def reachable(board=(0,) * 9):
    """Every unfinished board from the mover's side, found by playing."""
    found, frontier = set(), {board}
    while frontier:
        found |= frontier
        after = {
            tuple(-1 if s == move else -b[s] for s in range(9))
            for b in frontier
            for move in range(9)
            if not b[move]
        }
        frontier = {b for b in after if 0 in b and -3 not in np.array(b)[GAME.lines].sum(axis=1)}
    return found


@pytest.mark.parametrize(
    ("seat", "empty", "labels"), [("first", (9, 7, 5, 3), 304), ("second", (8, 6, 4, 2), 289)]
)
def test_every_reachable_position_leads_to_exactly_one_label(seat, empty, labels):
    kit = Kit(make("menace"), seat, 40)
    entries = tictactoe.index(kit)
    index = {(entry.crosses, entry.noughts): entry for entry in entries}
    boards = [np.array(board) for board in reachable() if board.count(0) in empty]
    assert (len(kit.boxes), len(index), len(entries)) == (labels, len(boards), len(boards))
    printed = np.array([box.board for box in kit.boxes])
    for board in boards:
        x = 1 if seat == "first" else -1
        entry = index[tuple("".join(map(str, np.flatnonzero(board == mark))) for mark in (x, -x))]
        matches = (printed[:, None] == board[GAME.symmetries.cells]).all(axis=2).any(axis=1)
        assert np.flatnonzero(matches).tolist() == [entry.box - 1]
        # Through its key, each colour stands on a square that looks as on the label.
        squares = GAME.symmetries.actions[tictactoe.KEYS.index(entry.key)]
        assert (board[squares] == printed[entry.box - 1]).all()


def test_a_new_machines_bead_lists_are_at_least_seven_points_high():
    labels = map(end_label, Kit(make("menace"), "first", 40).boxes)
    assert min(getattr(part, "fontSize", 99) for label in labels for part in label.contents) >= 7


def test_a_label_fits_a_matchbox_however_many_its_beads():
    box = Kit(make("menace,beads=1000000,view=raw"), "first", 40).boxes[0]
    assert end_label(box).getBounds() == pytest.approx(
        (0, 0, 35 / 25.4 * 72, 15 / 25.4 * 72), abs=0.5
    )


@pytest.mark.parametrize(
    ("flags", "size", "labels"), [("", (595, 842), 304), ("saved --paper Letter", (612, 792), 289)]
)
def test_the_pdf_has_every_part_and_every_label_once(run, flags, size, labels):
    if flags:
        run("train menace,win=5 --seat second --games 50 --save saved")
    assert run(f"boxes {flags} --out kit.pdf").status == 0
    pages = PdfReader("kit.pdf").pages
    texts = [" ".join(page.extract_text().split()) for page in pages]
    assert (round(pages[0].mediabox.width), round(pages[0].mediabox.height)) == size
    assert sorted(map(int, re.findall(r"Box (\d+)", " ".join(texts[1:])))) == list(
        range(1, labels + 1)
    )
    assert f"add {5 if flags else 3} more" in texts[0]
    assert "smallest number first" in texts[0]
    assert "An example" in texts[0]
    assert "Shopping list" in texts[1]
    assert "Key H" in texts[1]
    assert "The board" in texts[2]
    assert "Score sheet" in texts[3]
    assert " 175 200 " in texts[3]
    assert "Index" in texts[-1]
