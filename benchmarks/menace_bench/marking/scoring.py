"""From an agent's runs to its mark, by the measures and the rules of a comparison."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from menace_bench.analysis.diagnosis import CostlyBoard, diagnose
from menace_bench.analysis.eligibility import reasons
from menace_bench.analysis.entries import AgentRuns
from menace_bench.analysis.learning_time import mean_time
from menace_bench.analysis.statistics import FEWEST_SEEDS
from menace_bench.marking.markbook import Board, Mark, Score, Square, Status
from menace_bench.marking.tryout import Tryout
from menace_bench.report import boards
from menace_bench.results import gather
from menace_bench.running.tasks import Task
from menace_bench.storage.record import Record
from menace_gym import Game
from menace_gym.pictures import board_shape

BOARDS_SHOWN = 3
WORSE_BY = 0.1
"""A rise in regret that counts, as a share of a random player's."""


def mark_of_tryout(checksum: str, tryout: Tryout, record: Record, tasks: list[Task]) -> Mark:
    """`record` is that of the tasks that the tryout was given."""
    if tryout.failure:
        status: Status = "unmarked" if tryout.ours else "failed"
        mark = Mark(checksum, status, tryout.failure, code=tryout.code)
    else:
        record = replace(record, agents=[replace(record.agents[0], view=tryout.view)])
        entries, runs = gather(record, tryout.runs).entries, tryout.runs.values()
        flags = [*tryout.flags, *(reason for entry in entries for reason in reasons(entry))]
        if any(run.read_rules for run in runs):
            flags.append("read the rules out of the env")
        if any(run.simulated for run in runs):
            flags.append("played moves on a simulator")
        mark = replace(
            mark_of(checksum, entries, flags),
            advice=_got_worse(entries),
            boards=_costliest_boards(tryout, tasks),
        )
    return replace(
        mark,
        agent=tryout.agent,
        file=tryout.file,
        fingerprint=tryout.fingerprint,
        advice=tryout.advice + mark.advice,
    )


def mark_of(checksum: str, entries: Sequence[AgentRuns], flags: Sequence[str] = ()) -> Mark:
    """There is an entry for each game and opponent, and each counts the same."""
    seeds = min(entry.seeds for entry in entries)
    times = np.mean([entry.learning_times()[:seeds] for entry in entries], axis=0)
    _, low, high = mean_time(times)
    several = len({entry.opponent.labels for entry in entries}) > 1
    scores = [
        Score(
            title=_title(entry) if several else entry.game.title,
            learning_time=float(entry.learning_times().mean()),
            final_regret=float(np.median(entry.regrets()[:, -1])),
            checkpoints=entry.checkpoints.astype(int).tolist(),
            curve=(entry.regrets().mean(axis=0) / entry.random_regret).round(4).tolist(),
        )
        for entry in entries
    ]
    note = " ".join(f"It {flag}." for flag in dict.fromkeys(flags))
    interval = (low, high) if seeds >= FEWEST_SEEDS else None
    return Mark(checksum, "flagged" if flags else "ok", note, scores, interval)


def _title(entry: AgentRuns) -> str:
    trained, scored = entry.opponent.labels
    title = f"{entry.game.title} against {trained}"
    return title if scored == trained else f"{title}, scored against {scored}"


def _got_worse(entries: Sequence[AgentRuns]) -> list[str]:
    """A sentence, if three seeds in four end well above the lowest point of the mean curve."""
    shares = np.mean([entry.regrets() / entry.random_regret for entry in entries], axis=0)
    curve = shares.mean(axis=0)
    lowest = curve.argmin()
    if np.quantile(shares[:, -1] - shares[:, lowest], 0.25) < WORSE_BY:
        return []
    hint = "Does it forget too fast, or overshoot?"
    if curve[-1] > 1:
        hint = "Is a sign in its update the wrong way round?"
    return [
        f"It got worse: its regret was {curve[lowest]:.0%} of a random player's after "
        f"{entries[0].checkpoints[lowest]:,.0f} games, and {curve[-1]:.0%} at the end. {hint}"
    ]


def _costliest_boards(tryout: Tryout, tasks: list[Task]) -> list[Board]:
    runs = [tryout.runs[task.key(task.seeds[0])] for task in tasks if task.explained]
    splits = [run.regrets[tasks[0].scorers[0].label] for run in runs]
    costly = diagnose(splits, BOARDS_SHOWN).boards if splits else []
    return [_board(tasks[0].game, each, len(splits)) for each in costly if each.regret > 0]


def _board(game: Game, board: CostlyBoard, runs: int) -> Board:
    labels = game.square_labels()
    squares = [Square(word or labels[at]) for at, word in enumerate(game.words(board.position))]
    for action in np.flatnonzero(game.legal(board.position[None])[0]).tolist():
        origin, target = game.action_squares(board.position, action)
        if origin is None and target is not None:
            chance, is_best = round(float(board.chances[action]), 3), action in board.best_moves
            squares[target] = Square(squares[target].holds, chance, is_best)
    columns = board_shape(game)[1]
    return Board(
        rows=[squares[first : first + columns] for first in range(0, len(squares), columns)],
        cost=boards.cost(board, runs),
        plays=boards.plays(game, board),
        best=boards.best(game, board),
        cause=board.cause or "",
    )
