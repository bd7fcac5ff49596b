"""One task: an agent against an opponent for some seeds, each giving a learning curve."""

import time
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from menace_agents import Learner
from menace_agents.core.global_rng import seeded
from menace_agents.core.learner import env_rng
from menace_agents.core.spec import AgentSpec
from menace_agents.tabular.compiled import CompiledRun
from menace_bench.running.counting import Counts
from menace_bench.running.loop import is_compiled, run_training
from menace_bench.running.opponents import OpponentSpec
from menace_bench.running.readings import read
from menace_gym import Game, InputError
from menace_gym.arrays import Floats
from menace_gym.evaluation.exact import exact_evaluator
from menace_gym.evaluation.mdp import get_mdp
from menace_gym.opponents.players import Player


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
    scorer = task.score_against.player(task.game) if task.score_against else opponent
    if is_compiled(task.agent_spec, task.game) and opponent.fixed:
        return _compiled_run(task, seed, opponent, scorer)
    rows: list[tuple[float, ...]] = []
    seconds, resumed = 0.0, None

    def take_reading(counts: Counts) -> None:
        nonlocal seconds, resumed
        seconds += 0 if resumed is None else time.process_time() - resumed
        reading = read(learner, scorer, task.seat, task.sample, sum(counts))
        rows.append((sum(counts), *counts, *reading.values()))
        resumed = time.process_time()

    task.agent_spec.kind  # noqa: B018 (imports a plug-in, and so torch if that needs seeding)
    with seeded(seed):
        learner = Learner(task.agent_spec.afresh(), task.game, seed)
        stops = task.checkpoints
        unplayed = run_training(learner, opponent, task.seat, stops[-1], stops, take_reading)
    return Run(seed, np.array(rows), seconds, unplayed)


def _compiled_run(task: Task, seed: int, opponent: Player, scorer: Player) -> Run:
    """The same run, without coming back to Python for its readings."""
    learner = Learner(task.agent_spec, task.game, seed)
    mdp = get_mdp(opponent, task.seat, learner.view)
    evaluator = exact_evaluator(scorer, task.seat, learner.view)
    compiled = CompiledRun(learner.agent, mdp, env_rng(seed), evaluator)
    curve = np.column_stack([task.checkpoints, compiled.learn(task.checkpoints)])
    return Run(seed, curve, compiled.seconds, unplayed=0)


def cause_of(error: BaseException) -> str:
    """An error in one line, with the last place in it that is not a library's or ours."""
    ours = {"site-packages", "menace_gym", "menace_agents", "menace_bench", "menace_app"}
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not ours & set(Path(frame.filename).parts)]
    place = f" ({Path(theirs[-1].filename).name}, line {theirs[-1].lineno})" if theirs else ""
    kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
    return f"{kind}{str(error)[:600]}{place}"
