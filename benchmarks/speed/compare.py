"""The default `compare` beside another version's: python benchmarks/speed/compare.py [CHECKOUT]

CHECKOUT is a folder that holds the other version, as `git worktree add` makes one.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of all its processes together."""
    report_megabytes: float


def cost(flags: str, checkout: Path) -> Cost:
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "menace_app", "compare", "--out", out, *flags.split()]
        start, peak = time.perf_counter(), 0
        path = os.pathsep.join(str(checkout / part) for part in ("", "agents", "benchmarks"))
        env = os.environ | {"PYTHONPATH": path}
        process = psutil.Popen(command, stdout=subprocess.DEVNULL, cwd=checkout, env=env)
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


def main() -> None:
    seconds = []
    for checkout in (Path(__file__).parents[2], *(Path(each).absolute() for each in sys.argv[1:])):
        print(checkout)
        cost("--games 10 --seeds 1", checkout)  # Compiles, if that is still to do.
        seconds.append(cost("", checkout).seconds)
    for other in seconds[1:]:
        print(f"This version takes {seconds[0] / other:.2f} of the other's time (target 0.5)")


if __name__ == "__main__":
    main()
