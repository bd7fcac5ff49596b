"""A quick examination of a new agent, which tells its author what is wrong.

Each of its runs has a process of its own, as in a comparison.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from typing import Any, Literal, NamedTuple, Protocol, TypeVar

import numpy as np

from menace_agents.core.lookup import respelt
from menace_agents.core.spec import AgentSpec, prepare
from menace_bench.analysis.diagnosis import diagnose
from menace_bench.report.boards import describe
from menace_bench.running.causes import place_in
from menace_bench.running.experience import RegretSplit
from menace_bench.running.importing import explained, load_in
from menace_bench.running.opponents import OpponentSpec
from menace_bench.running.process import WorkerLostError
from menace_bench.running.readings import columns
from menace_bench.running.tasks import Task, run
from menace_bench.running.trainer import Trainer
from menace_bench.running.workers import Worker
from menace_gym import Game, InputError, evaluate, per_board
from menace_gym.arrays import Bools, Floats, Positions
from menace_gym.listing import is_listed
from menace_gym.opponents.match import Match
from menace_gym.opponents.players import get_player
from menace_gym.opponents.policies import ask

T = TypeVar("T")
GAMES, LEARNING_GAMES, SAMPLE = 30, 1000, 1000
BOARDS = 3
EXACT_MARGIN, SAMPLED_MARGIN = 0.05, 0.15
"""The least change of score that counts. The second is over three standard errors of `SAMPLE`."""
ONE_BOARD = (
    "policy is written for one board, but it is given a batch of them{}. Rename it choose, "
    "and add: def policy(self, observations, masks): "
    "return menace_gym.per_board(self.choose)(observations, masks)"
)
UNSEEDED = "Two runs with one seed differ. Make every random generator from `seed`."
IMPURE = "Asking `policy` changes what it goes on to learn. `policy` must only look."


class Finding(NamedTuple):
    verdict: Literal["ok", "note", "warning", "failed", "error"]
    """After an error, the agent cannot be run at all. A note needs no mending."""
    text: str = ""
    details: str = ""
    """Whole paragraphs, to be shown after all the findings."""


class Trying(Protocol):
    """Gives `function(task)` from a process of its own. Keywords change the usual task."""

    def __call__(self, function: Callable[[Task], T], **changes: Any) -> T: ...


class Check(NamedTuple):
    name: str
    function: Callable[[Trying], Finding]


OK = Finding("ok")


def check_agent(spec: str, game: Game, timeout: float = 30) -> Iterator[tuple[str, Finding]]:
    """Each check with its finding, up to the first that leaves nothing more to try."""
    with closing(Worker()) as worker:
        agent_spec = load_in(worker, partial(prepare, game=game), respelt(spec), timeout)
        for name, finding in examine(worker, agent_spec, game, timeout, [*SOUNDNESS, IMPROVES]):
            yield name, finding
            if finding.verdict == "failed":
                return


def examine(
    worker: Worker, agent_spec: AgentSpec, game: Game, timeout: float, checks: Iterable[Check]
) -> Iterator[tuple[str, Finding]]:
    """Each check with its finding, up to the first error."""
    task = Task(
        label="check",
        agent_spec=agent_spec,
        opponent_spec=OpponentSpec("random"),
        game=game,
        seat="random",
        checkpoints=(0, GAMES),
        seeds=(0,),
        sample=20,
    )
    began = time.time()

    def trying(function: Callable[[Task], T], **changes: Any) -> T:
        found = worker.isolate(
            partial(explained, function), replace(task, **changes), timeout, began
        )
        if found.note:
            notes.append(found.note)
        result: T = found.result
        return result

    for check in checks:
        notes: list[str] = []
        try:
            finding = check.function(trying)
        except InputError as error:
            finding = Finding("error", str(error))
        except WorkerLostError as lost:
            finding = Finding("error", str(lost))
            if lost.reason == "time" and check is IMPROVES:
                finding = Finding("note", "It is too slow to tell. To find out, raise --timeout.")
        if notes and finding.verdict != "error":
            finding = Finding("failed", f"It {notes[0]}. Keep what is learnt on `self`.")
        yield check.name, finding
        if finding.verdict == "error":
            return


def _in_one_process(function: Callable[[Task], Finding]) -> Callable[[Trying], Finding]:
    return lambda trying: trying(function)


def _builds(task: Task) -> Finding:
    Trainer(task.agent_spec, task.game, 0)
    return OK


def _answers(task: Task) -> Finding:
    learner = Trainer(task.agent_spec, task.game, 0).learner
    positions, masks = _some_positions(task.game)
    try:
        learner.policy(positions, masks)
    except Exception:
        with suppress(Exception):
            ask(per_board(learner.agent.policy), positions, masks)
            code = learner.agent.policy.__code__
            place = place_in([(code.co_filename, code.co_firstlineno)])
            return Finding("error", ONE_BOARD.format(place))
        raise
    learner.policy(positions[:1], masks[:1])
    return OK


def _plays(task: Task) -> Finding:
    left = run(task, 0).unplayed
    played = f"learn returned after {GAMES - left} of its {GAMES} games."
    return Finding("failed", played) if left else OK


def _keeps_to_mask(task: Task) -> Finding:
    trainer = Trainer(task.agent_spec, task.game, 0)
    positions, masks = _some_positions(task.game)
    opponent = get_player(task.game, "random")
    trainer.train(opponent, task.seat, GAMES, task.checkpoints, lambda _: None)
    wasted = (trainer.learner.policy(positions, masks) * ~masks).sum(axis=1)
    where = positions[wasted.argmax()].tolist()
    problem = f"It gives {wasted.max():.0%} to illegal moves in {where}, and they lose."
    return Finding("warning", problem) if wasted.max() > 1e-6 else OK


def _repeats(checkpoints: tuple[int, ...], advice: str, trying: Trying) -> Finding:
    first, second = trying(_curve), trying(_curve, checkpoints=checkpoints)
    same = np.array_equal(first[-1], second[-1], equal_nan=True)
    return OK if same else Finding("failed", advice)


def _curve(task: Task) -> Floats:
    return run(task, 0).curves["random"]


def _improves(task: Task) -> Finding:
    game = task.game
    task = replace(task, seat="first", checkpoints=(0, LEARNING_GAMES), sample=SAMPLE)
    trained = run(replace(task, explained=range(1)) if is_listed(game) else task, 0)
    curve = trained.curves["random"]
    readings = dict(zip(columns(game), curve.T, strict=True))
    before, after = readings["greedy_win"] - readings["greedy_loss"]
    chance = evaluate("random", game, games=SAMPLE)
    margin = EXACT_MARGIN if chance.exact else SAMPLED_MARGIN
    change = (
        f"In {LEARNING_GAMES:,} games against random, its score (wins minus losses) went from "
        f"{before:.2f} to {after:.2f}."
    )
    details = _costliest_boards(game, trained.regrets["random"]) if trained.regrets else ""
    if after > before + margin:
        return Finding("ok", change, details)
    if after < min(before, chance.score) - margin:
        advice = "It got worse than random play. Is a sign in its update the wrong way round?"
        return Finding("warning", f"{change} {advice}", details)
    return Finding("note", f"{change} It did not improve.", details)


def _costliest_boards(game: Game, split: RegretSplit) -> str:
    boards = [describe(game, board, runs=1) for board in diagnose([split], BOARDS).boards]
    heading = "The boards that cost it most, after those games:"
    return "\n\n".join([heading, *boards]) if boards else ""


def _some_positions(game: Game) -> tuple[Positions, Bools]:
    rng, player, positions = np.random.default_rng(0), get_player(game, "random"), []
    for _ in range(20):
        match = Match(game)
        while not match.over:
            positions.append(match.position)
            match.play(player.move(match.position, rng))
    return np.array(positions), game.legal(np.array(positions))


SOUNDNESS = (
    Check("It can be built", _in_one_process(_builds)),
    Check("policy gives probabilities", _in_one_process(_answers)),
    Check("learn plays its games", _in_one_process(_plays)),
    Check("policy keeps to the legal moves", _in_one_process(_keeps_to_mask)),
    Check("The same seed gives the same run", partial(_repeats, (0, GAMES), UNSEEDED)),
    Check("Readings do not change it", partial(_repeats, tuple(range(0, GAMES + 1, 5)), IMPURE)),
)
IMPROVES = Check("It improves", _in_one_process(_improves))
