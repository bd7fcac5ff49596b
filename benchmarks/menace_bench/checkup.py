"""A quick examination of a new agent, which tells its author what is wrong.

The agent runs in a worker, as it does in a comparison.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from menace_agents import Learner
from menace_agents.core.global_rng import seeded
from menace_agents.core.spec import AgentSpec, prepare
from menace_bench.running.causes import explain, place_in
from menace_bench.running.importing import load_in
from menace_bench.running.loop import run_training
from menace_bench.running.opponents import OpponentSpec
from menace_bench.running.process import WorkerLostError
from menace_bench.running.readings import columns
from menace_bench.running.tasks import Task, run
from menace_bench.running.workers import START_UP_SECONDS, Worker, warm_up
from menace_gym import Game, evaluate, per_board
from menace_gym.arrays import Bools, Positions
from menace_gym.opponents.match import Match
from menace_gym.opponents.players import get_player
from menace_gym.opponents.policies import ask

GAMES, LEARNING_GAMES, SAMPLE = 30, 1000, 1000
EXACT_MARGIN, SAMPLED_MARGIN = 0.05, 0.15
"""The least change of score that counts. The second is over three standard errors of `SAMPLE`."""
ONE_BOARD = (
    "policy is written for one board, but it is given a batch of them{}. Rename it choose, "
    "and add: def policy(self, observations, masks): "
    "return menace_gym.per_board(self.choose)(observations, masks)"
)
UNSEEDED = (
    "Two runs with one seed differ. Make every random generator from `seed`, and keep what is "
    "learnt on `self`."
)
IMPURE = "Asking `policy` changes what it goes on to learn. `policy` must only look."


class Finding(NamedTuple):
    verdict: Literal["ok", "note", "warning", "failed", "error"]
    """After an error, the agent cannot be run at all. A note needs no mending."""
    text: str = ""


class Check(NamedTuple):
    name: str
    function: Callable[[Task], Finding]


OK = Finding("ok")


def check_agent(spec: str, game: Game, timeout: float = 30) -> Iterator[tuple[str, Finding]]:
    """Each check with its finding, up to the first that leaves nothing more to try."""
    with closing(Worker()) as worker:
        agent_spec = load_in(worker, partial(prepare, game=game), spec, timeout)
        for name, finding in examine(worker, agent_spec, game, timeout, [*SOUNDNESS, IMPROVES]):
            yield name, finding
            if finding.verdict == "failed":
                return


def examine(
    worker: Worker, agent_spec: AgentSpec, game: Game, timeout: float, checks: Iterable[Check]
) -> Iterator[tuple[str, Finding]]:
    """Each check with its finding, up to the first error."""
    task = Task("check", agent_spec, OpponentSpec("random"), game, "random", (0, GAMES), (0,), 20)
    worker.call(warm_up, task, START_UP_SECONDS)
    for check in checks:
        try:
            finding = worker.call(partial(_attempt, check), task, timeout)
        except WorkerLostError as lost:
            finding = Finding("error", str(lost))
            if lost.reason == "time" and check is IMPROVES:
                finding = Finding("note", "It is too slow to tell. To find out, raise --timeout.")
        yield check.name, finding
        if finding.verdict == "error":
            return


def _attempt(check: Check, task: Task) -> Finding:
    try:
        with seeded(0):
            return check.function(task)
    except (Exception, SystemExit) as error:
        return Finding("error", explain(error))


def _builds(task: Task) -> Finding:
    _fresh(task)
    return OK


def _answers(task: Task) -> Finding:
    learner, (positions, masks) = _fresh(task), _some_positions(task.game)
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
    learner, (positions, masks) = _fresh(task), _some_positions(task.game)
    opponent = get_player(task.game, "random")
    run_training(learner, opponent, task.seat, GAMES, task.checkpoints, lambda _: None)
    wasted = (learner.policy(positions, masks) * ~masks).sum(axis=1)
    where = positions[wasted.argmax()].tolist()
    problem = f"It gives {wasted.max():.0%} to illegal moves in {where}, and they lose."
    return Finding("warning", problem) if wasted.max() > 1e-6 else OK


def _repeats(checkpoints: tuple[int, ...], advice: str, task: Task) -> Finding:
    ends = (run(each, 0).curve[-1] for each in (task, replace(task, checkpoints=checkpoints)))
    return (
        OK if np.array_equal(next(ends), next(ends), equal_nan=True) else Finding("failed", advice)
    )


def _improves(task: Task) -> Finding:
    game, longer = task.game, (0, LEARNING_GAMES)
    curve = run(replace(task, seat="first", checkpoints=longer, sample=SAMPLE), 0).curve
    readings = dict(zip(columns(game), curve.T, strict=True))
    before, after = readings["greedy_win"] - readings["greedy_loss"]
    chance = evaluate("random", game, games=SAMPLE)
    margin = EXACT_MARGIN if chance.exact else SAMPLED_MARGIN
    change = (
        f"In {LEARNING_GAMES:,} games against random, its score (wins minus losses) went from "
        f"{before:.2f} to {after:.2f}."
    )
    if after > before + margin:
        return Finding("ok", change)
    if after < min(before, chance.score) - margin:
        advice = "It got worse than random play. Is a sign in its update the wrong way round?"
        return Finding("warning", f"{change} {advice}")
    return Finding("note", f"{change} It did not improve.")


def _fresh(task: Task) -> Learner:
    return Learner(task.agent_spec.afresh(), task.game)


def _some_positions(game: Game) -> tuple[Positions, Bools]:
    rng, player, positions = np.random.default_rng(0), get_player(game, "random"), []
    for _ in range(20):
        match = Match(game)
        while not match.over:
            positions.append(match.position)
            match.play(player.move(match.position, rng))
    return np.array(positions), game.legal(np.array(positions))


SOUNDNESS = (
    Check("It can be built", _builds),
    Check("policy gives probabilities", _answers),
    Check("learn plays its games", _plays),
    Check("policy keeps to the legal moves", _keeps_to_mask),
    Check("The same seed gives the same run", partial(_repeats, (0, GAMES), UNSEEDED)),
    Check("Readings do not change it", partial(_repeats, (*range(0, GAMES + 1, 5),), IMPURE)),
)
IMPROVES = Check("It improves", _improves)
