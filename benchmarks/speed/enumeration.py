"""Listing, solving and a first evaluation beside OpenSpiel's listing; then a whole run's memory.

Run it with the `peers` group installed. The memory is read from Linux's /proc.
"""

import time
from pathlib import Path

from stopwatch import show_ratio, use_one_core

use_one_core()

import pyspiel  # noqa: E402
from open_spiel.python.algorithms.get_all_states import get_all_states  # noqa: E402

from menace_bench.training import train  # noqa: E402
from menace_gym import evaluate, get_game, solve  # noqa: E402

WARM_UP, FOUR = "inarow,columns=4,gravity=true", "inarow,rows=4,columns=4,k=4,gravity=true"
FIVE = "inarow,rows=5,columns=4,k=4,gravity=true"


def ours(spec: str) -> float:
    began, game = time.process_time(), get_game(spec)
    solve(game, game.start)
    evaluate("random", game)
    return time.process_time() - began


def open_spiel() -> float:
    began = time.process_time()
    # By default it lists every history, which is far more work than every board.
    get_all_states(pyspiel.load_game("connect_four(rows=4,columns=4)"), to_string=str)
    return time.process_time() - began


def whole_run(spec: str) -> None:
    train("q", game=spec, opponent="careful", games=3000)


def resident(field: str) -> int:
    status = Path("/proc/self/status").read_text()
    return 1024 * int(status.partition(f"{field}:")[2].split()[0])


def main() -> None:
    ours(WARM_UP)  # Another size loads the same machine code.
    whole_run(WARM_UP)
    Path("/proc/self/clear_refs").write_text("5")  # Forget the peak so far.
    before, began = resident("VmRSS"), time.process_time()
    whole_run(FIVE)
    positions, seconds = len(get_game(FIVE).tree.positions), time.process_time() - began
    each = (resident("VmHWM") - before) / positions
    print(f"q on {positions:,} positions: {seconds:.1f} s, {each:.0f} bytes each (target 300)")

    taken = {"list, solve and evaluate": ours(FOUR), "OpenSpiel's get_all_states": open_spiel()}
    rates = {name: len(get_game(FOUR).tree.positions) / each for name, each in taken.items()}
    show_ratio(rates, "list, solve and evaluate", "OpenSpiel's get_all_states", 10)


if __name__ == "__main__":
    main()
