"""Worker processes, one task at a time each, so that a hang or a crash costs only that task."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from functools import cache
from queue import LifoQueue
from typing import Any, TypeVar

import psutil
from joblib import cpu_count
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor, process_executor

from menace_agents.core.spec import prepare
from menace_bench.running.opponents import OpponentSpec
from menace_bench.running.tasks import Failure, Outcomes, Task, cause_of, work
from menace_gym import Game

T = TypeVar("T")
Finished = Iterator[tuple[Task, Outcomes]]
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
START_UP_SECONDS = 300


class Worker:
    """One worker process, which is replaced when it hangs or dies."""

    def __init__(self) -> None:
        self._pool: Any = None
        self._lock, self._closed = threading.Lock(), False

    def run(self, task: Task, timeout: float | None) -> Outcomes:
        for _attempt in range(2):  # A death may be none of the task's doing.
            try:
                if timeout is None:
                    return self.call(work, task)
                self.call(_warm_up, task, START_UP_SECONDS)
                return self.call(work, task, timeout * len(task.seeds))
            except TimeoutError:
                self._kill()
                cause = f"Timed out: it was stopped after the timeout of {timeout:g} seconds."
                break
            except BrokenProcessPool:
                self._kill()
                cause = "Its worker process died, twice: a crash, an exit or too little memory."
            except Exception as error:  # Such as a class that cannot be pickled.
                cause = cause_of(error)
                break
        return [Failure(seed, cause) for seed in task.seeds]

    def close(self) -> None:
        self._closed = True
        self._kill()

    def call(self, function: Callable[[Any], T], job: Any, timeout: float | None = None) -> T:
        with self._lock:
            if self._closed:
                raise RuntimeError("The worker is closed.")
            self._pool = self._pool or ProcessPoolExecutor(1, initializer=_set_up, env=ONE_THREAD)
            future = self._pool.submit(_call, function, job, os.getpid())
        answer: T = future.result(timeout)
        return answer

    def _kill(self) -> None:
        with self._lock:
            pool, self._pool = self._pool, None
        if pool:
            pool.shutdown(kill_workers=True)


class Workers:
    """A worker for each job. Its process starts when it is first needed."""

    def __init__(self, jobs: int | None, timeout: float | None) -> None:
        self._workers, self._timeout = [Worker() for _ in range(jobs or cpu_count())], timeout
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


def _set_up() -> None:
    # Ctrl-C reaches every process of a terminal, and is the parent's to deal with.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # loky takes the 300 MB of importing torch for a leak, and would start the worker again.
    process_executor._MAX_MEMORY_LEAK_SIZE = float("inf")


def _call(function: Callable[[Any], T], job: Any, parent: int) -> T:
    _die_with(parent)
    return function(job)


def _warm_up(task: Task) -> None:
    """Import and compile what a task needs, which is no part of its time."""
    with suppress(Exception):
        task.agent_spec.kind  # noqa: B018
    _warm(task.game, task.opponent_spec, task.agent_spec.name if task.agent_spec.built_in else "q")


@cache
def _warm(game: Game, opponent_spec: OpponentSpec, name: str) -> None:
    work(Task(name, prepare(name, game), opponent_spec, game, "first", (0, 2), (0,), sample=2))


@cache
def _die_with(parent: int) -> None:
    """After `kill -9` of the parent, nobody else would end this process."""

    def watch() -> None:
        while psutil.pid_exists(parent) and psutil.Process().ppid() == first_parent:
            time.sleep(0.5)
        os._exit(1)

    first_parent = psutil.Process().ppid()
    threading.Thread(target=watch, daemon=True).start()
