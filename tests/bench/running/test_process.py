"""A worker ends when it should, with all that it started, and says where it was."""

import multiprocessing
import os
import subprocess
import sys
import time
from contextlib import closing, suppress

import psutil
import pytest

from menace_bench.running.process import WorkerLostError
from menace_bench.running.workers import Worker

PARENT = """
import os, subprocess, sys, threading
from menace_bench.running.workers import Worker

def stuck(_):
    subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    print("stuck", flush=True)
    import ctypes; ctypes.PyDLL(None).sleep(600)  # A C call that keeps the interpreter's lock.

worker = Worker()
threading.Thread(target=worker.call, args=(stuck, None)).start()
if sys.argv[1] == "starting":
    while not worker._process:
        pass
    print("starting", flush=True)
"""


@pytest.fixture
def worker():
    with closing(Worker(memory=300 * 2**20)) as worker:
        yield worker


def run_source(worker, source, timeout=None):
    return worker.call(lambda text: exec(compile(text, "/élève.py", "exec"), {}), source, timeout)


def are_gone(processes):
    for _ in range(1200):
        alive = []
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                alive += [process] * (process.status() != psutil.STATUS_ZOMBIE)
        if not alive:
            return True
        time.sleep(0.05)
    for process in alive:
        process.kill()
    return False


@pytest.mark.parametrize(("moment", "processes"), [("starting", 2), ("stuck", 3)])
def test_nothing_outlives_a_parent_that_is_killed(moment, processes):
    with psutil.Popen([sys.executable, "-c", PARENT, moment], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        family = parent.children(recursive=True)
        parent.kill()
    assert are_gone(family)
    assert len(family) >= processes


@pytest.mark.parametrize(
    ("source", "timeout", "reason"),
    [
        ("import ctypes\nctypes.PyDLL(None).sleep(600)", 1, "time"),
        ("import time\nhoard = b'x' * 400_000_000; time.sleep(600)", None, "memory"),
        ("import ctypes\nctypes.string_at(0)", None, "death"),
    ],
)
def test_a_lost_worker_names_the_line_and_is_replaced(worker, source, timeout, reason):
    run_source(worker, "import ctypes")
    first = worker.call(lambda _: os.getpid(), None)
    with pytest.raises(WorkerLostError) as lost:
        run_source(worker, source, timeout)
    assert (lost.value.reason, lost.value.place) == (reason, " (élève.py, line 2)")
    assert worker.call(lambda _: os.getpid(), None) != first


def test_a_death_is_noticed_although_a_forked_child_lives_on(worker):
    def fork(_):
        child = multiprocessing.get_context("fork").Process(target=time.sleep, args=(600,))
        child.start()
        return child.pid

    child = psutil.Process(worker.call(fork, None))
    with pytest.raises(WorkerLostError, match="died"):
        worker.call(os._exit, 3)
    assert are_gone([child])


def test_printing_reading_and_raising_leave_a_worker_whole(capfd):
    with closing(Worker()) as worker:
        pid = worker.call(lambda _: os.getpid(), None)
        run_source(worker, "print('hello')")
        with pytest.raises(EOFError):
            run_source(worker, "input()")
        assert worker.call(lambda _: os.getpid(), None) == pid
    with closing(Worker(quiet=True)) as worker:
        run_source(worker, "import sys; print('hush'); print('hush', file=sys.stderr)")
    assert capfd.readouterr() == ("hello\n", "")


def test_a_worker_imports_only_what_its_job_needs(worker):
    assert worker.call(lambda name: name in sys.modules, "numpy") is False
