"""Worker processes, one task at a time each, so that a hang or a crash costs only that task."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import replace
from queue import LifoQueue
from typing import Any, TypeVar

from menace_agents import StepAgent
from menace_agents.core.spec import prepare
from menace_bench.running.causes import cause_of
from menace_bench.running.process import Process, WorkerLostError
from menace_bench.running.tasks import Failure, Outcomes, Task, work
from menace_gym.arrays import Bools, Floats, Positions
from menace_gym.opponents.policies import uniform

T = TypeVar("T")
Finished = Iterator[tuple[Task, Outcomes]]
START_UP_SECONDS = 300


class Worker:
    """One worker process, which is replaced when it hangs or dies.

    `memory` is its limit in bytes. What a `quiet` one prints is thrown away.
    """

    def __init__(self, memory: int | None = None, quiet: bool = False) -> None:
        self._memory, self._quiet = memory, quiet
        self._process: Process | None = None
        self._lock, self._closed = threading.Lock(), False

    def run(self, task: Task, timeout: float | None) -> Outcomes:
        for _attempt in range(2):  # A death may be none of the task's doing.
            try:
                if timeout is None:
                    return self.call(work, task)
                self.call(warm_up, task, START_UP_SECONDS)
                return self.call(work, task, timeout * len(task.seeds))
            except WorkerLostError as lost:
                if lost.reason == "time":
                    cause = f"Timed out: it was stopped after the timeout of {timeout:g} seconds"
                    cause += f"{lost.place}."
                    break
                cause = "Its worker process died, twice: a crash, an exit or too little memory"
                cause += f"{lost.place}."
            except Exception as error:  # Such as a class that cannot be pickled.
                cause = cause_of(error)
                break
        return [Failure(seed, cause) for seed in task.seeds]

    def call(self, function: Callable[[Any], T], job: Any, timeout: float | None = None) -> T:
        """`function(job)` in the process. It raises what that raised, or `WorkerLostError`."""
        with self._lock:
            if self._closed:
                raise RuntimeError("The worker is closed.")
            process = self._process = self._process or Process(self._quiet)
        try:
            return process.call(function, job, timeout, self._memory)
        except WorkerLostError:
            self.reset()
            raise

    def reset(self) -> None:
        """End the process. The next call gets a new one."""
        with self._lock:
            process, self._process = self._process, None
        if process:
            process.end()

    def close(self) -> None:
        self._closed = True
        self.reset()


class Workers:
    """A worker for each job. Its process starts when it is first needed."""

    def __init__(
        self, jobs: int | None, timeout: float | None, new: Callable[[], Worker] = Worker
    ) -> None:
        self._workers, self._timeout = [new() for _ in range(jobs or _cores())], timeout
        self._threads, self._free = ThreadPoolExecutor(len(self._workers)), LifoQueue[Worker]()
        for worker in self._workers:
            self._free.put(worker)

    def run(self, tasks: Sequence[Task]) -> Finished:
        """Each task with its outcomes, as it finishes."""
        alone = len(self._workers) == 1 or len(tasks) == 1
        if alone and self._timeout is None and all(task.agent_spec.built_in for task in tasks):
            return ((task, work(task)) for task in tasks)
        return self.each(lambda worker, task: (task, worker.run(task, self._timeout)), tasks)

    def each(self, do: Callable[[Worker, Any], T], jobs: Iterable[Any]) -> Iterator[T]:
        """What `do` makes of each job and a free worker, as it finishes."""
        futures = [self._threads.submit(self._attend, do, job) for job in jobs]
        return (future.result() for future in as_completed(futures))

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.close()

    def _attend(self, do: Callable[[Worker, Any], T], job: Any) -> T:
        worker = self._free.get()
        try:
            return do(worker, job)
        finally:
            self._free.put(worker)


def _cores() -> int:
    from joblib import cpu_count  # It knows of a container's quota. Workers need not import it.

    return int(cpu_count())


class _Idle(StepAgent):
    """Stands in for a plug-in while a worker warms up."""

    def policy(self, observations: Positions, masks: Bools) -> Floats:
        return uniform(masks)

    def update(self, *step: Any) -> None:
        pass


_warmed: set[tuple[object, ...]] = set()


def warm_up(task: Task) -> None:
    """Import, compile and tabulate what a task needs, which is no part of its time."""
    agent_spec = task.agent_spec
    with suppress(Exception):
        agent_spec.kind  # noqa: B018
    kind = agent_spec.name if agent_spec.built_in else _Idle
    key = kind, agent_spec.view, task.game, task.opponent_spec, task.score_against, task.seat
    if key not in _warmed:
        _warmed.add(key)
        stand_in = prepare(kind, task.game, {"view": agent_spec.view})
        work(replace(task, agent_spec=stand_in, checkpoints=(0, 2), seeds=(0,), sample=2))
