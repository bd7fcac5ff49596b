"""One task: an agent against an opponent for some seeds, each giving a learning curve."""

import time
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from menace_agents import Learner
from menace_agents.core.global_rng import seeded
from menace_agents.core.spec import AgentSpec
from menace_bench.running.causes import cause_of
from menace_bench.running.counting import Counts
from menace_bench.running.loop import compiled_run, is_compiled, run_training
from menace_bench.running.opponents import OpponentSpec, scorer_of
from menace_bench.running.readings import read
from menace_gym import Game, audit
from menace_gym.arrays import Floats
from menace_gym.evaluation.exact import exact_evaluator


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
    read_rules: bool = False
    """Did a plug-in take the game out of the env?"""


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
    audit.report(audit.UNCOUNTED_ENV)  # Heard only if some agent's code has started this run.
    agent_spec, game, stops = task.agent_spec, task.game, task.checkpoints
    opponent = task.opponent_spec.in_training(game)
    scorer = scorer_of(task.opponent_spec, task.score_against).player(game)
    if is_compiled(agent_spec, game):
        learner = Learner(agent_spec, game, seed)
        evaluator = exact_evaluator(scorer, task.seat, learner.view)
        if compiled := compiled_run(learner, opponent, task.seat, seed, evaluator):
            return Run(seed, np.column_stack([stops, compiled.learn(stops)]), compiled.seconds, 0)

    rows: list[tuple[float, ...]] = []
    seconds, resumed = 0.0, None

    def take_reading(counts: Counts) -> None:
        nonlocal seconds, resumed
        seconds += 0 if resumed is None else time.process_time() - resumed
        reading = read(learner, scorer, task.seat, task.sample, sum(counts))
        rows.append((sum(counts), *counts, *reading.values()))
        resumed = time.process_time()

    with audit.watching(found := audit.Audit()):
        agent_spec.kind  # noqa: B018 (imports a plug-in, and so torch if that needs seeding)
        found.simulated = 0  # `afresh` runs a plug-in's file again.
        with seeded(seed):
            learner = Learner(agent_spec.afresh(), game, seed)
            unplayed = run_training(learner, opponent, task.seat, stops[-1], stops, take_reading)
    # A built-in agent says what it is told, and some are told enough to score their own tables.
    note = "" if agent_spec.built_in else found.note
    return Run(seed, np.array(rows), seconds, unplayed, found.simulated, note, found.read_rules)
