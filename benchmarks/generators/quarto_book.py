"""Write Quarto's opening book: python benchmarks/generators/quarto_book.py [--out DIR]

Every position with up to four pieces placed is solved exactly, one of each symmetry class.
Down to six pieces, answers are shared between symmetric positions; the compiled search does
the rest.
"""

import argparse
import time
from collections import Counter
from pathlib import Path

import numpy as np
from rich.progress import track

from menace_gym.arrays import Position, Positions
from menace_gym.games.quarto import bitboard, book, search, stored
from menace_gym.games.quarto.endgame import DRAW, WIN
from menace_gym.games.quarto.rules import HAND, legal, play
from menace_gym.games.quarto.symmetry import show
from menace_gym.jit import compiled
from menace_gym.rules import WON

SHARED_UP_TO = 6
TABLE = search.new_table()
KNOWN: tuple[dict[bytes, bool], ...] = ({}, {})
"""For each goal: can the player to move make sure of it?"""


@compiled
def successors(position: Position, goal: int) -> tuple[Positions, bool]:
    """The unfinished positions one move on, canonical and best first; and does a move win?"""
    mask, actions, twins = np.empty(32, np.bool_), np.empty(32, np.int64), np.empty(32, np.int64)
    found, ranks = np.empty((16, 17), np.int8), np.empty(16, np.int64)
    board, n, wins = bitboard.board_of(position), 0, False
    legal(position, mask)
    for action in np.flatnonzero(mask):
        after = position.copy()
        if play(after, int(action)) == WON:
            wins = True
            continue
        show(after, found[n], actions, twins)
        if after[HAND]:
            ranks[n] = search.gift_rank(board, after[HAND] - 1)
        else:
            ranks[n] = search.placement_rank(bitboard.board_of(after), goal)
        n += 1
    return found[np.argsort(ranks[:n])], wins


def unpack(key: bytes) -> Position:
    return np.frombuffer(bytearray(key), dtype=np.int8)


def next_keys(key: bytes, goal: int) -> tuple[list[bytes], bool]:
    positions, wins = successors(unpack(key), goal)
    return positions.view("V17").ravel().tolist(), wins


def secures(key: bytes, goal: int) -> bool:
    if key not in KNOWN[goal]:
        KNOWN[goal][key] = work_out(key, goal)
    return KNOWN[goal][key]


def work_out(key: bytes, goal: int) -> bool:
    if 16 - key.count(0, 0, HAND) == SHARED_UP_TO:
        return search.secures(unpack(key), goal, TABLE)
    keys, wins = next_keys(key, goal)
    # After placing it is still my turn; after giving, the other player must fall short.
    next_goal, wanted = (goal, True) if key[HAND] else (1 - goal, False)
    if wins or wanted in map(KNOWN[next_goal].get, keys):
        return True
    return any(secures(after, next_goal) == wanted for after in keys)


def classes() -> list[list[bytes]]:
    """The book's positions, by the number of moves made."""
    levels = [[bytes(17)]]
    for _ in range(2 * book.PLACED + 1):
        levels.append(sorted({after for key in levels[-1] for after in next_keys(key, DRAW)[0]}))
    return levels


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=stored.FOLDER, help="folder for book.npz")
    out = parser.parse_args().out
    decided: dict[bytes, int] = {}
    for moves, keys in reversed(list(enumerate(classes()))):
        title = f"{moves // 2} placed, {moves % 2} in hand"
        values = {
            key: 1 if secures(key, WIN) else 0 if secures(key, DRAW) else -1
            for key in track(keys, title, transient=True)
        }
        decided |= {key: value for key, value in values.items() if value}
        n = Counter(values.values())
        print(f"{title}: {len(keys):,} classes, {n[1]:,} won, {n[-1]:,} lost", flush=True)
    positions = np.array([unpack(key) for key in decided])
    stored.save(
        "book", {"positions": positions, "values": np.array(list(decided.values()), np.int8)}, out
    )
    print(f"Wrote {len(decided):,} positions in {time.process_time():.0f} CPU seconds.")


if __name__ == "__main__":
    main()
