"""A quick examination of a new agent, which tells its author what is wrong."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from threading import Thread
from typing import NamedTuple

import numpy as np

from menace_agents import Learner
from menace_agents.core.global_rng import seeded
from menace_agents.core.spec import prepare
from menace_bench.running.loop import run_training
from menace_bench.running.opponents import OpponentSpec
from menace_bench.running.tasks import Run, Task, cause_of, run
from menace_gym import Game, InputError
from menace_gym.arrays import Positions
from menace_gym.opponents.match import Match
from menace_gym.opponents.players import get_player

GAMES = 30


class Finding(NamedTuple):
    check: str
    problem: str | None
    fatal: bool = True
    """If not, the agent can still be compared."""


def check_agent(spec: str, game: Game, timeout: float = 30) -> Iterator[Finding]:
    """The findings, up to the first error that leaves nothing more to try."""
    agent_spec, positions = prepare(spec, game), _some_positions(game)
    masks = game.legal(positions)
    learners: list[Learner] = []

    def curve(*checkpoints: int) -> Run:
        return run(
            Task(spec, agent_spec, OpponentSpec("random"), game, "random", checkpoints, (0,), 20), 0
        )

    def builds() -> None:
        with seeded(0):
            learners.append(Learner(agent_spec, game))

    def answers() -> None:
        learners[0].policy(positions, masks)
        learners[0].policy(positions[:1], masks[:1])

    def plays() -> str | None:
        opponent = get_player(game, "random")
        left = run_training(learners[0], opponent, "random", GAMES, [0, GAMES], lambda _: None)
        answers()
        return f"learn returned after {GAMES - left} of its {GAMES} games." if left else None

    def keeps_to_mask() -> str | None:
        wasted = (learners[0].policy(positions, masks) * ~masks).sum(axis=1)
        where = positions[wasted.argmax()].tolist()
        problem = f"It gives {wasted.max():.0%} to illegal moves in {where}, and they lose."
        return problem if wasted.max() > 1e-6 else None

    def differs(checkpoints: tuple[int, ...], advice: str) -> str | None:
        first, second = curve(0, GAMES).curve[-1], curve(*checkpoints).curve[-1]
        return None if np.array_equal(first, second, equal_nan=True) else advice

    unseeded = (
        "Two runs with one seed differ. Make every random generator from `seed`, and keep what "
        "is learnt on `self`."
    )
    impure = "Asking `policy` changes what it goes on to learn. `policy` must only look."
    checks: list[tuple[str, Callable[[], str | None], bool]] = [
        ("It can be built", builds, True),
        ("policy gives probabilities", answers, True),
        ("learn plays its games", plays, True),
        ("policy keeps to the legal moves", keeps_to_mask, False),
        ("The same seed gives the same run", lambda: differs((0, GAMES), unseeded), True),
        ("Readings do not change it", lambda: differs(tuple(range(GAMES + 1)), impure), True),
    ]
    for name, check, fatal in checks:
        try:
            problem = _within(timeout, check)
        except (Exception, SystemExit) as error:
            problem, fatal = cause_of(error), True
        yield Finding(name, problem, fatal)
        if problem and fatal:
            return


def _within(seconds: float, check: Callable[[], str | None]) -> str | None:
    """Run a check on a daemon thread, which unlike a pool's can be left hanging at exit."""
    outcome = Future[str | None]()

    def attempt() -> None:
        try:
            outcome.set_result(check())
        except BaseException as error:
            outcome.set_exception(error)

    Thread(target=attempt, daemon=True).start()
    if not wait([outcome], seconds).done:
        raise InputError(f"No end after {seconds:g} seconds. If it is only slow, raise --timeout.")
    return outcome.result()


def _some_positions(game: Game) -> Positions:
    rng, player, positions = np.random.default_rng(0), get_player(game, "random"), []
    for _ in range(20):
        match = Match(game)
        while not match.over:
            positions.append(match.position)
            match.play(player.move(match.position, rng))
    return np.array(positions)
