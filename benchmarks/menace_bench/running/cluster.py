"""Running tasks on a Dask cluster. A task carries its files, so workers need no shared disk."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from menace_bench.running.causes import cause_of
from menace_bench.running.tasks import Failure, Outcomes, Task
from menace_bench.running.workers import Finished, Worker
from menace_gym.errors import InputError, need_extra

CONNECT_SECONDS = 5
_thread = threading.local()


@contextmanager
def connected(address: str) -> Iterator[Any]:
    need_extra("cluster", "--scheduler")
    from distributed import Client

    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {address}: {error}. Start one with: dask scheduler"
        ) from error
    try:
        yield client
    finally:
        client.close()


def run_on(client: Any, tasks: Sequence[Task], timeout: float | None) -> Finished:
    """Each task with its outcomes, as it finishes. Dask reruns those of a worker that is lost."""
    from distributed import as_completed

    waiting = {
        client.submit(_attend, task, timeout, pure=False, priority=-place): task
        for place, task in enumerate(tasks)
    }
    for future in as_completed(list(waiting), loop=client.loop):
        task = waiting.pop(future)
        try:
            outcomes = future.result()
        except Exception as error:
            outcomes = [Failure(seed, f"On the cluster: {cause_of(error)}") for seed in task.seeds]
        yield task, outcomes


def _attend(task: Task, timeout: float | None) -> Outcomes:
    """Each thread of a Dask worker keeps a process: threads would share the global generators."""
    if not hasattr(_thread, "worker"):
        _thread.worker = Worker()
    outcomes: Outcomes = _thread.worker.run(task, timeout)
    return outcomes
