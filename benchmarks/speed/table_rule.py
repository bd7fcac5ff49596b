"""The time of a user's table rule beside `menace`'s: python benchmarks/speed/table_rule.py"""

import time
from pathlib import Path
from typing import Any

from menace_agents import TableRule
from menace_bench import compare
from stopwatch import Work, rates, use_one_core


class DecayingBeads(TableRule):
    """The example of docs/table-rule.md."""

    keep: float = 0.98
    start = 4.0

    def weights(self, row: Any, mask: Any) -> Any:
        return row * mask

    def update(self, table: Any, game: Any) -> None:
        for row, action in zip(game.rows, game.actions):  # noqa: B905  numba has no `strict`.
            table.values[row] *= self.keep
            table.values[row, action] += 1 + game.rewards[-1]


class InPython(DecayingBeads):
    compiled = False


def runs(agent: str, seeds: int, timeout: float | None = None) -> Work:
    def work() -> int:
        compare(agents=[agent], opponents=["random"], seeds=seeds, jobs=1, timeout=timeout)
        return seeds

    return work


def main() -> None:
    use_one_core()
    works = {
        "menace": runs("menace", 200),
        # A plug-in's runs always start a worker process. A timeout makes `menace` start one too.
        "menace in a worker": runs("menace", 200, timeout=600),
        "DecayingBeads": runs(f"{__file__}:DecayingBeads", 200),
        "heaps.py": runs(str(Path(__file__).parents[2] / "examples/heaps.py"), 200),
        "compiled = False": runs(f"{__file__}:InPython", 2),
    }
    rate = rates(works, rounds=3, clock=time.perf_counter)
    for name in list(works)[2:]:
        for peer in list(works)[:2]:
            print(f"{name}: a run takes {rate[peer] / rate[name]:.1f} times as long as {peer}")


if __name__ == "__main__":
    main()
