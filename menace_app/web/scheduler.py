"""Keeping moves prompt while a whole class trains.

Python runs one thread at a time, and shares its time evenly among those that want it. Thirty
training threads would leave a move a thirtieth. So all training goes through one thread, a short
stretch at a time, in the order in which it was asked for, and that thread gives way to the rest.
"""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")
MAX_SECONDS_ASIDE = 0.1
"""Training waits no longer than this at a time, so that one slow request cannot stop it."""


class Scheduler:
    def __init__(self) -> None:
        self._trainer = ThreadPoolExecutor(1, "training")
        self._calm, self._urgent = threading.Condition(), 0

    @contextmanager
    def urgently(self) -> Iterator[None]:
        """Inside, no new stretch of training begins."""
        with self._calm:
            self._urgent += 1
        try:
            yield
        finally:
            with self._calm:
                self._urgent -= 1
                self._calm.notify()

    def in_turn(self, work: Callable[[], T]) -> T:
        """Do some work on the training thread, after what others have asked for."""
        return self._trainer.submit(self._when_calm, work).result()

    def _when_calm(self, work: Callable[[], T]) -> T:
        with self._calm:
            self._calm.wait_for(lambda: not self._urgent, MAX_SECONDS_ASIDE)
        return work()
