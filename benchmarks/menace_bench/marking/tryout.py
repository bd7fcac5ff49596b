"""Trying one submission, in a worker and a scratch folder that no other submission shares."""

import os
import re
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from menace_agents.core import registry
from menace_agents.core.agent import BuiltIn
from menace_agents.core.spec import AgentSpec, prepare
from menace_bench.checkup import SOUNDNESS, examine
from menace_bench.marking.program import Program, find_program
from menace_bench.marking.submissions import Work
from menace_bench.marking.symptoms import IGNORES_THE_BOARD, OVERFLOW, symptoms_of
from menace_bench.marking.versions import Age
from menace_bench.running.causes import cause_of
from menace_bench.running.importing import explained, load_in
from menace_bench.running.process import WorkerLostError
from menace_bench.running.tasks import Failure, Key, Run, Task
from menace_bench.running.workers import START_UP_SECONDS, Worker
from menace_gym import Game, InputError

COMPUTERS_FAULT = re.compile(r"No space left on device|Disk quota exceeded|not enough space on")
LEAST_FREE_BYTES = 2**20
"""With less room than this, a failure is put down to the disk, whatever its message says."""


@dataclass
class Tryout:
    """What came of it. The phrases in `flags` can follow "it"."""

    agent: str = ""
    view: str = "raw"
    file: str = ""
    fingerprint: str = ""
    runs: dict[Key, Run] = field(default_factory=dict)
    flags: list[str] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)
    failure: str = ""
    ours: bool = False
    """Is the failure ours or the computer's, and not the student's?"""
    code: str = ""
    """The line to which the failure points."""


def try_out(worker: Worker, files: Work, tasks: list[Task], timeout: float) -> Tryout:
    """Do `tasks` with a submission's agent in place of theirs, up to its first failure."""
    tryout = Tryout()
    try:
        with TemporaryDirectory(prefix="menace-gym-", ignore_cleanup_errors=True) as scratch:
            _try_in(Path(scratch).resolve(), worker, files, tasks, timeout, tryout)
    except Exception as error:  # A student's own errors all come as the two kinds in `_try_in`.
        tryout.failure, tryout.ours = cause_of(error), True
    return tryout


def _try_in(
    folder: Path, worker: Worker, files: Work, tasks: list[Task], timeout: float, tryout: Tryout
) -> None:
    ages, program = {}, None
    for name, file in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(file.content)
        ages[folder / name] = Age(file.modified, file.attachment)
    try:
        program = worker.call(find_program, ages, START_UP_SECONDS)
        tryout.agent, tryout.fingerprint = program.agent, program.fingerprint
        tryout.file = program.handed_in.relative_to(folder).as_posix()
        worker.move_to(program.file.parent)
        _run_all(worker, program, folder, tasks, timeout, tryout)
    except (InputError, WorkerLostError) as error:
        tryout.failure = str(error).replace(f"{folder}{os.sep}", "")
        is_full = shutil.disk_usage(folder).free < LEAST_FREE_BYTES
        tryout.ours = is_full or bool(COMPUTERS_FAULT.search(tryout.failure))
        if "out of bounds for int8" in tryout.failure:
            tryout.advice.append(OVERFLOW)
    finally:
        worker.reset()
        worker.move_to(None)
    if program:
        tryout.code, tryout.failure = program.quoted(tryout.failure), program.placed(tryout.failure)
        tryout.advice = [program.placed(each) for each in tryout.advice] + program.advice


def _run_all(
    worker: Worker,
    program: Program,
    folder: Path,
    tasks: list[Task],
    timeout: float,
    tryout: Tryout,
) -> None:
    game, handed_in = tasks[0].game, set(folder.rglob("*"))
    if program.rivals:
        others = ", ".join(program.rivals)
        tryout.flags.append(f"has several agents: {program.agent} was marked, and not {others}")
    if program.given:
        tryout.advice.append(f"It is {program.given}, unchanged.")
    load = partial(_load, program.agent, game)
    agent_spec, flags = load_in(worker, load, program.file.name, timeout)
    tryout.view = agent_spec.view
    tryout.flags += flags
    for _, finding in examine(worker, agent_spec, game, timeout, SOUNDNESS):
        if finding.verdict == "error":
            raise InputError(finding.text)
        if finding.verdict != "ok":
            tryout.advice.append(finding.text)
        # Once two runs differ by themselves, the later checks that compare runs say nothing.
        if finding.verdict == "failed":
            break

    own_tasks = [replace(task, agent_spec=agent_spec) for task in tasks]
    if not program.given:
        with suppress(InputError):  # The same run comes next, and says what stopped it.
            watch = partial(explained, symptoms_of)
            tryout.advice += worker.isolate(watch, own_tasks[0], timeout, time.time()).result
    if IGNORES_THE_BOARD in tryout.advice:  # In a short run, that can beat a sound learner.
        tryout.flags.append("learnt one order of moves for every board")
    for task in own_tasks:
        _remove_output(folder, handed_in)
        for outcome in worker.run_isolated(task, timeout, time.time()):
            if isinstance(outcome, Failure):
                raise InputError(f"In {task.game.title}: {outcome.cause.rstrip('.')}.")
            tryout.runs[task.key(outcome.seed)] = outcome


def _remove_output(folder: Path, handed_in: set[Path]) -> None:
    """Nobody reads a submission's output, and a later run that did would be flagged for it."""
    for path in set(folder.rglob("*")) - handed_in:
        if path.is_file():
            with suppress(PermissionError):  # On Windows, some process may still have it open.
                path.unlink()


def _load(agent: str, game: Game, file: str) -> tuple[AgentSpec, list[str]]:
    """The agent as plain data, which the parent can hold without importing anything."""
    kind = registry.find(f"{file}:{agent}")
    checked, path = prepare(kind, game), Path(file).resolve()
    flags = []
    if issubclass(kind, BuiltIn):
        flags.append("is built on one of menace-gym's own agents, which are handed the game")
    if (told := checked.knowledge(game)) != "moves":
        flags.append(f"says that it knows more than the legal moves (knowledge = {told!r})")
    portable = replace(checked, name=f"{path}:{agent}", source=path.read_bytes(), given_class=None)
    return portable, flags
