"""Worker processes, one task at a time each, so that a hang or a crash costs only that task."""

import os
import signal
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from functools import cache
from queue import LifoQueue
from typing import Any

import psutil
from joblib import cpu_count
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor, process_executor

from menace_agents.recipe import prepare
from menace_bench.rivals import Rival
from menace_bench.runs import Failure, Outcomes, Task, cause_of, work
from menace_gym import Game

Finished = Iterator[tuple[Task, Outcomes]]
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
START_UP_SECONDS = 300


class Lane:
    """One worker process, which is replaced when it hangs or dies."""

    def __init__(self) -> None:
        self._pool: Any = None
        self._lock, self._closed = threading.Lock(), False

    def run(self, task: Task, timeout: float | None) -> Outcomes:
        for _attempt in range(2):  # A death may be none of the task's doing.
            try:
                if timeout is None:
                    return self._call(_work, task, None)
                self._call(_warm_up, task, START_UP_SECONDS)
                return self._call(_work, task, timeout * len(task.seeds))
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

    def _call(self, function: Any, task: Task, timeout: float | None) -> Outcomes:
        with self._lock:
            if self._closed:
                raise RuntimeError("The lane is closed.")
            self._pool = self._pool or ProcessPoolExecutor(1, initializer=_set_up, env=ONE_THREAD)
            future = self._pool.submit(function, task, os.getpid())
        outcomes: Outcomes = future.result(timeout)
        return outcomes

    def _kill(self) -> None:
        with self._lock:
            pool, self._pool = self._pool, None
        if pool:
            pool.shutdown(kill_workers=True)


class Lanes:
    """A lane for each job. A process starts when its lane is first needed."""

    def __init__(self, jobs: int | None, timeout: float | None) -> None:
        self._lanes, self._timeout = [Lane() for _ in range(jobs or cpu_count())], timeout
        self._threads, self._free = ThreadPoolExecutor(len(self._lanes)), LifoQueue[Lane]()
        for lane in self._lanes:
            self._free.put(lane)

    def run(self, tasks: Sequence[Task]) -> Finished:
        """Each task with its outcomes, as it finishes."""
        alone = len(self._lanes) == 1 or len(tasks) == 1
        if alone and self._timeout is None and all(task.recipe.built_in for task in tasks):
            return ((task, work(task)) for task in tasks)
        futures = [self._threads.submit(self._attend, task) for task in tasks]
        return (future.result() for future in as_completed(futures))

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for lane in self._lanes:
            lane.close()

    def _attend(self, task: Task) -> tuple[Task, Outcomes]:
        lane = self._free.get()
        try:
            return task, lane.run(task, self._timeout)
        finally:
            self._free.put(lane)


def _set_up() -> None:
    # Ctrl-C reaches every process of a terminal, and is the parent's to deal with.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # loky takes the 300 MB of importing torch for a leak, and would start the worker again.
    process_executor._MAX_MEMORY_LEAK_SIZE = float("inf")


def _work(task: Task, parent: int) -> Outcomes:
    _die_with(parent)
    return work(task)


def _warm_up(task: Task, parent: int) -> None:
    """Import and compile what a task needs, which is no part of its time."""
    _die_with(parent)
    with suppress(Exception):
        task.recipe.kind  # noqa: B018
    _warm(task.game, task.rival, task.recipe.name if task.recipe.built_in else "q")


@cache
def _warm(game: Game, rival: Rival, name: str) -> None:
    work(Task(name, prepare(name, game), rival, game, "first", (0, 2), (0,), sample=2))


@cache
def _die_with(parent: int) -> None:
    """After `kill -9` of the parent, nobody else would end this process."""

    def watch() -> None:
        while psutil.pid_exists(parent) and psutil.Process().ppid() == first_parent:
            time.sleep(0.5)
        os._exit(1)

    first_parent = psutil.Process().ppid()
    threading.Thread(target=watch, daemon=True).start()
