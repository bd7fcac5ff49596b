"""Real processes: interrupted, killed, hung, and on a Dask cluster on loopback."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from menace_agents import make
from menace_bench import compare, load
from menace_bench.running import cluster, importing
from menace_gym import InputError

EXAMPLES = Path(__file__).parents[3] / "examples"
SMALL = {"opponents": ["random"], "games": 20, "checkpoints": 4}
PLUG_INS = """
import multiprocessing, os, pathlib, time

class Held(MonteCarlo):
    '''Seed 2 says that it has begun, and then waits for as long as a file is there.'''

    def __init__(self, observation_space, action_space, seed):
        super().__init__(observation_space, action_space, seed)
        if seed == 2 and HOLD.exists():
            HOLD.with_name("waiting").write_text(str(os.getpid()))
        while seed == 2 and HOLD.exists():
            time.sleep(0.05)

class Raises(MonteCarlo):
    def learn(self, env, games):
        raise KeyError("no such box")

class Exits(MonteCarlo):
    def learn(self, env, games):
        os._exit(3)

def double(number):
    return 2 * number

class Pooled(MonteCarlo):
    def __init__(self, observation_space, action_space, seed, method="fork"):
        super().__init__(observation_space, action_space, seed)
        with multiprocessing.get_context(method).Pool(1) as pool:
            assert pool.map(double, [1, 2]) == [2, 4]

class NotANumber(MonteCarlo):
    def policy(self, observations, masks):
        return masks * np.nan
"""


@pytest.fixture
def plug_ins(tmp_path):
    source = (EXAMPLES / "monte_carlo.py").read_text() + PLUG_INS
    (tmp_path / "mine.py").write_text(
        f"{source}\nHOLD = pathlib.Path({str(tmp_path / 'hold')!r})\n"
    )
    (tmp_path / "hold").touch()
    return tmp_path / "mine.py"


def as_in_a_terminal():
    """A shell's background job ignores Ctrl-C, and so would a command that its tests start."""
    os.setsid()
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.fixture
def start(tmp_path):
    started = []

    def start(*words, cwd=tmp_path):
        with (tmp_path / f"{len(started)}.log").open("w") as log:
            command = [sys.executable, "-m", *map(str, words)]
            started.append(
                subprocess.Popen(
                    command, cwd=cwd, stdout=log, stderr=log, preexec_fn=as_in_a_terminal
                )
            )
        return started[-1]

    yield start
    for process in started:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def wait_for(condition):
    for _ in range(2400):
        if found := condition():
            return found
        time.sleep(0.05)
    raise TimeoutError


def waiting_worker(folder):
    return psutil.Process(
        int(wait_for(lambda: (folder / "waiting").exists() and (folder / "waiting").read_text()))
    )


def is_gone(process):
    return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE


def command(plug_ins, *more):
    flags = "--agent menace --opponent random --games 20 --checkpoints 4 --seeds 4 --out out"
    return "menace_app", "compare", *flags.split(), "--agent", f"{plug_ins}:Held", *more


def study(plug_ins):
    return SMALL | {"agents": ["menace", f"{plug_ins}:Held"], "seeds": 4}


def unbroken(plug_ins, **more):
    return compare(**study(plug_ins) | more, jobs=1).curves


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_after_an_interruption_the_same_command_ends_with_the_same_curves(
    plug_ins, start, tmp_path, no_report, kept_worker, stop
):
    first = start(*command(plug_ins, "--jobs", 1))
    worker = waiting_worker(tmp_path)
    wait_for(lambda: len(load(tmp_path / "out").runs) == 6)  # Those before the one that waits.
    (os.killpg if stop == signal.SIGINT else os.kill)(first.pid, stop)
    assert first.wait(30) == (130 if stop == signal.SIGINT else -9)
    wait_for(lambda: is_gone(worker))
    assert not load(tmp_path / "out").record.finished
    assert "Traceback" not in (tmp_path / "0.log").read_text()

    (tmp_path / "hold").unlink()
    stored = len(load(tmp_path / "out").runs)
    resumed = compare(**study(plug_ins), jobs=1, out=tmp_path / "out")
    assert (stored, len(resumed.runs)) == (6, 8)
    assert resumed.curves.equals(unbroken(plug_ins))


def test_a_failing_plug_in_is_named_and_the_rest_go_on(plug_ins):
    causes = {
        "Raises": "KeyError: 'no such box' (mine.py, line",
        "Exits": "died",
        "NotANumber": "NaN in position",
        "Held": "timeout of 3 seconds (mine.py, line",
    }
    agents = ["menace", *(f"{plug_ins}:{name}" for name in causes)]
    with pytest.warns(UserWarning, match="failed against random"):
        results = compare(agents=agents, seed=2, seeds=1, timeout=3, jobs=2, **SMALL)
    assert results.summary.query("seeds > 0")["agent"].tolist() == ["menace"]
    assert len(results.summary.query("seeds == 0 and not ranked")) == 4
    assert len(results.record.failures) == 4
    for failure in results.record.failures:
        assert causes[failure.agent.rpartition(":")[2]] in failure.cause


@pytest.mark.parametrize("named", ["'mine.py:MonteCarlo'", "MonteCarlo"])
def test_a_plug_in_that_starts_a_comparison_is_told_of_the_guard(plug_ins, named):
    call = f"compare(agents=[{named}], seeds=1, games=5, jobs=1)"
    call = call.replace("mine.py", plug_ins.as_posix())
    source = f"{plug_ins.read_text()}\nfrom menace_bench import compare\n"
    plug_ins.write_text(f"{source}{call}\n")
    with pytest.raises(InputError, match='if __name__ == "__main__"'):
        compare(agents=[f"{plug_ins}:MonteCarlo"], seeds=1, **SMALL)
    plug_ins.write_text(f"{source}if __name__ == '__main__':\n    {call}\n")
    assert make(f"{plug_ins}:MonteCarlo").view == "canonical"


@pytest.mark.parametrize("role", ["agents", "opponents", "game"])
def test_the_timeout_ends_a_plug_in_that_loops_as_it_is_imported(tmp_path, monkeypatch, role):
    monkeypatch.setattr(importing, "MIN_IMPORT_SECONDS", 0)
    (tmp_path / "loops.py").write_text("\n\nwhile True: __import__('time').sleep(1)\n")
    with pytest.raises(InputError, match=r"0.5 seconds, which is the timeout \(loops.py, line 3\)"):
        compare(**SMALL | {"agents": ["q"], role: [f"{tmp_path}/loops.py"]}, timeout=0.5)


def test_a_module_that_compares_its_own_class_does_not_multiply(plug_ins, start, tmp_path):
    call = "compare(agents=[MonteCarlo], opponents=['random'], seeds=1, games=5, jobs=1)"
    plug_ins.write_text(f"{plug_ins.read_text()}\nfrom menace_bench import compare\n{call}\n")
    (tmp_path / "script.py").write_text("import mine")
    assert start("script").wait(300) == 1
    assert 'if __name__ == "__main__"' in (tmp_path / "0.log").read_text()


def test_a_plug_in_may_use_a_pool_of_its_own(plug_ins, kept_worker):
    agents = [f"{plug_ins}:Pooled,method={method}" for method in ("fork", "spawn")]
    results = compare(agents=agents, seeds=1, jobs=1, timeout=120, **SMALL)
    assert results.runs["unplayed"].tolist() == [0] * len(agents)


def test_a_dask_cluster_gives_the_local_results_even_if_a_worker_is_killed(
    plug_ins, start, tmp_path
):
    card, local = (
        tmp_path / "scheduler.json",
        ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"),
    )
    start("dask", "scheduler", *local, "--port", 0, "--scheduler-file", card)
    address = json.loads(wait_for(lambda: card.exists() and card.read_text()))["address"]
    nim = shutil.copy(EXAMPLES / "nim.py", tmp_path)
    games = ["inarow,gravity=true", nim]
    compiled = [shutil.copy(EXAMPLES / "heaps.py", tmp_path), "a2c-compiled"]
    flags = [*(f"--game={game}" for game in games), *(f"--agent={each}" for each in compiled)]
    client = start(*command(plug_ins, "--scheduler", address, *flags))
    wait_for((tmp_path / "out/run.json").exists)
    sources = {file: file.read_text() for file in (plug_ins, Path(nim), Path(compiled[0]))}
    for file in sources:
        file.unlink()  # The workers must do without.
    workers = [
        start("dask", "worker", address, *local, "--nthreads", 1, "--no-nanny") for _ in range(2)
    ]

    (busy,) = {each.pid for each in waiting_worker(tmp_path).parents()} & {w.pid for w in workers}
    os.killpg(busy, signal.SIGKILL)
    (tmp_path / "hold").unlink()
    assert client.wait(120) == 0
    for file, source in sources.items():
        file.write_text(source)
    agents = [*study(plug_ins)["agents"], *compiled]
    assert load(tmp_path / "out").curves.equals(unbroken(plug_ins, game=games, agents=agents))


def test_an_unreachable_scheduler_is_a_clear_error(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(InputError, match="Cannot reach a Dask scheduler"):
            compare(agents=["menace"], scheduler=address, out=tmp_path / "out", **SMALL)
    assert not (tmp_path / "out").exists()
