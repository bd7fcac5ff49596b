"""Where `compare` spends its time, and how that grows: python benchmarks/speed/compare.py

It takes about fifteen minutes on two cores.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import psutil

from menace_bench import compare
from menace_gym.wrappers import CanonicalSymmetry

COMPILED = "--agent menace --agent q --jobs 1"


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of all its processes together."""
    report_megabytes: float


def cost(flags: str) -> Cost:
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "menace_app", "compare", "--out", out, *flags.split()]
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(command, stdout=subprocess.DEVNULL)
        while process.poll() is None:
            try:
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            except psutil.NoSuchProcess:
                continue
            time.sleep(0.2)
        report = Path(out, "report.html").stat().st_size
    found = Cost(time.perf_counter() - start, peak / 1e6, report / 1e6)
    print("compare {}: {:.0f} s, {:,.0f} MB, report {:.2f} MB".format(flags, *found), flush=True)
    return found


def our_share(agent: str) -> float:
    """The part of a run that goes on the env, its wrappers, the counting and the readings."""
    ours = 0.0

    def timed(method: Callable[..., Any]) -> Callable[..., Any]:
        def wrapper(*args: Any, **keywords: Any) -> Any:
            nonlocal ours
            start = time.perf_counter()
            result = method(*args, **keywords)
            ours += time.perf_counter() - start
            return result

        return wrapper

    compare(agents=[agent], games=10, seeds=1, jobs=1)
    # The view is the outermost wrapper, and readings are taken inside its calls.
    view = CanonicalSymmetry
    with patch.multiple(view, step=timed(view.step), reset=timed(view.reset)):
        start = time.perf_counter()
        compare(agents=[agent], seeds=1, jobs=1)
    return ours / (time.perf_counter() - start)


def main() -> None:
    for agent in ("ppo", "dqn", "a2c"):
        print(f"The harness and env take {our_share(agent):.1%} of a run of {agent} (target 15%)")
    cost("--games 10 --seeds 1")  # Compiles, if that is still to do.
    one, two = cost("--jobs 1"), cost("--jobs 2")
    print(f"Two cores give {one.seconds / two.seconds:.2f} times one (target 1.7)")
    for flags in ("", "--seeds 2000", "--games 30000", "--seeds 2000 --games 30000"):
        cost(f"{COMPILED} {flags}")
    for flags in ("--seeds 1", "--seeds 10", "--seeds 1 --games 30000"):
        cost(f"--agent ppo --opponent random --jobs 1 {flags}")


if __name__ == "__main__":
    main()
