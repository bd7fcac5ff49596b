"""`explain` in a terminal: where an agent's regret is, and why."""

import json
from pathlib import Path
from typing import Any

from menace_app.picture_files import check_picture, save_picture
from menace_app.terminal import say, show_table
from menace_bench.analysis.diagnosis import CostlyBoard
from menace_bench.explaining import Explained, explain
from menace_bench.report.boards import describe, draw_boards
from menace_bench.running.experience import MAX_POSITIONS
from menace_gym import InputError

COMMAND = "menace-gym explain"


def main(
    agent: str, boards: int = 3, draw: Path | None = None, as_json: bool = False, **flags: Any
) -> int:
    if not 1 <= boards <= MAX_POSITIONS:
        raise InputError(f"boards={boards}: input should be from 1 to {MAX_POSITIONS}.")
    if draw:
        check_picture(draw, COMMAND)
    found = explain(agent, **flags)
    shown = found.diagnosis.boards[:boards]
    title = f"{agent} in {found.game.title}, against {found.opponent}, {found.seat} seat"
    if draw:
        save_picture(draw_boards(found.game, shown, found.diagnosis.runs, title), draw, COMMAND)
    if as_json:
        print(json.dumps(_as_data(agent, found, shown), indent=2))
        return 0
    say(title, "bold")
    _tell(found, shown)
    if draw:
        say(f"\nDrawn in {draw}")
    return 0


def _tell(found: Explained, shown: list[CostlyBoard]) -> None:
    diagnosis = found.diagnosis
    after = f" after {found.games:,} games" if found.games else ""
    over = f", as a mean of {diagnosis.runs:,} runs" if diagnosis.runs > 1 else ""
    say(f"Its greedy play has a regret of {diagnosis.regret:.3f}{after}{over}.")
    if not shown:
        say("It makes no mistake against this opponent.")
        return

    def rows(parts: dict[str, float]) -> list[tuple[str, str, str]]:
        return [(k, f"{part:.3f}", f"{part / diagnosis.regret:.0%}") for k, part in parts.items()]

    say()
    by_move = {str(move): part for move, part in enumerate(diagnosis.by_move.tolist(), start=1)}
    show_table(["Its move", "Regret", "Share"], rows(by_move))
    say()
    if diagnosis.by_cause:
        show_table(["Cause", "Regret", "Share"], rows(diagnosis.by_cause))
    else:
        say("Causes come from watching it train on the env, which did not happen here.", "dim")
    for place, board in enumerate(shown, start=1):
        say(f"\nCostliest board {place}", "bold")
        say(describe(found.game, board, diagnosis.runs))


def _as_data(agent: str, found: Explained, shown: list[CostlyBoard]) -> dict[str, Any]:
    diagnosis = found.diagnosis
    return {
        "agent": agent,
        "game": found.game.name,
        "opponent": found.opponent,
        "seat": found.seat,
        "games": found.games,
        "runs": diagnosis.runs,
        "regret": diagnosis.regret,
        "by_move": diagnosis.by_move.tolist(),
        "by_cause": diagnosis.by_cause or None,
        "positions": [
            {
                "position": board.position.tolist(),
                "regret": board.regret,
                "runs": board.runs,
                "reach": board.reach,
                "chances": board.chances.tolist(),
                "values": board.values.tolist(),
                "best_moves": board.best_moves,
                "cause": board.cause,
            }
            for board in shown
        ],
    }
