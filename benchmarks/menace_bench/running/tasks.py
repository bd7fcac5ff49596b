"""One task: an agent against an opponent for some seeds, each giving a learning curve."""

import time
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from menace_agents import Learner
from menace_agents.core.global_rng import seeded
from menace_agents.core.spec import AgentSpec
from menace_bench.running.counting import Counts
from menace_bench.running.loop import run_training
from menace_bench.running.opponents import OpponentSpec
from menace_bench.running.readings import read
from menace_gym import Game, InputError
from menace_gym.arrays import Floats


@dataclass(frozen=True)
class Task:
    label: str
    agent_spec: AgentSpec
    opponent_spec: OpponentSpec
    game: Game
    seat: str
    checkpoints: tuple[int, ...]
    seeds: tuple[int, ...]
    sample: int = 0
    """Games in each reading of a large game."""
    score_against: OpponentSpec | None = None
    """The opponent of the readings, if not the one that it trains against."""


class Run(NamedTuple):
    seed: int
    curve: Floats
    """A row for each checkpoint: the `COUNTS`, then a reading."""
    seconds: float
    """Processor time spent on learning, without the readings."""
    unplayed: int
    simulated: int = 0
    """Moves that it made on the rules, outside its games."""
    note: str = ""
    """Why it cannot be ranked, if something in the run showed that."""


class Failure(NamedTuple):
    seed: int
    cause: str


Outcomes = list[Run | Failure]


def work(task: Task) -> Outcomes:
    """Every seed of a task. What an agent raises becomes a `Failure`."""
    outcomes: Outcomes = []
    for seed in task.seeds:
        try:
            outcomes.append(run(task, seed))
        except (Exception, SystemExit) as error:
            outcomes.append(Failure(seed, cause_of(error)))
    return outcomes


def run(task: Task, seed: int) -> Run:
    opponent = task.opponent_spec.player(task.game)
    rows: list[tuple[float, ...]] = []
    seconds, resumed = 0.0, None

    def take_reading(counts: Counts) -> None:
        nonlocal seconds, resumed
        seconds += 0 if resumed is None else time.process_time() - resumed
        reading = read(learner, opponent, task.seat, task.sample, sum(counts))
        rows.append((sum(counts), *counts, *reading.values()))
        resumed = time.process_time()

    task.agent_spec.kind  # noqa: B018 (imports a plug-in, and so torch if that needs seeding)
    with seeded(seed):
        learner = Learner(task.agent_spec.afresh(), task.game, seed)
        stops = task.checkpoints
        unplayed = run_training(learner, opponent, task.seat, stops[-1], stops, take_reading)
    return Run(seed, np.array(rows), seconds, unplayed)


def cause_of(error: BaseException) -> str:
    """An error in one line, with the last place in it that is not a library's or ours."""
    ours = {"site-packages", "menace_gym", "menace_agents", "menace_bench", "menace_app"}
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not ours & set(Path(frame.filename).parts)]
    place = f" ({Path(theirs[-1].filename).name}, line {theirs[-1].lineno})" if theirs else ""
    kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
    return f"{kind}{str(error)[:600]}{place}"
