"""The published counts, by enumeration."""

from itertools import permutations

import numpy as np

from menace_agents import boxes, make
from menace_bench.reproductions.claims import Claim, Section, exactly
from menace_gym import get_game
from menace_gym.pictures import gallery
from menace_gym.rules import WON

MICHIE, CLASSROOM, KISSEL = "Michie 1963", "Classroom MENACE", "Kissel"


def section(_seeds: range) -> Section:
    plain, folded = boxes(make("menace,view=raw")), boxes(make("menace"))
    second = [box for box in folded if box.move == 2]
    first_box = boxes(make("menace,beads=8/4/2/1"))[0]
    unexplained = "We know of no source that explains the difference."
    factorial = "The published number is 8 × 8!. Ours counts a line and its four pieces in order."
    counted = [
        (CLASSROOM, "Positions at its second move", 72, sum(box.move == 2 for box in plain), ""),
        (CLASSROOM, "The same, up to symmetry", 12, len(second), ""),
        (CLASSROOM, "Boxes without symmetry", 2201, len(plain), ""),
        (CLASSROOM, "Boxes with symmetry", 304, len(folded), ""),
        (MICHIE, "Boxes in the machine", 287, len(folded), unexplained),
        (CLASSROOM, "Beads in the first box with 8/4/2/1", 24, int(first_box.beads.sum()), ""),
        (KISSEL, "Winning combinations in Quarto", 322_560, winning_combinations(), factorial),
    ]
    figure = gallery(
        get_game("tictactoe"),
        np.array([box.board for box in second]),
        [dict.fromkeys(np.flatnonzero(box.colours).tolist(), "●") for box in second],
        [f"{box.colours.sum()} replies" for box in second],
        f"The {len(second)} positions at MENACE's second move, with their distinct replies",
    )
    claims = [
        Claim(source, words, published, exactly(ours), note, unit="count")
        for source, words, published, ours, note in counted
    ]
    text = "Symmetry is what makes a machine of matchboxes possible."
    return Section("The counts", text, claims, figures={"second-moves": figure})


def winning_combinations() -> int:
    """Fill each line with every ordered four pieces, and ask the rules which win."""
    game, pieces = get_game("quarto"), np.array(list(permutations(range(1, 17), 4)))
    wins = 0
    for line in game.lines:
        positions = np.tile(game.start, (len(pieces), 1))
        positions[:, [*line[:3], -1]] = pieces
        wins += int((game.play(positions, np.full(len(pieces), line[3]))[1] == WON).sum())
    return wins
