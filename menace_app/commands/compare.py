"""`compare`: run a study, and show its progress and its ranking."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from rich.progress import Progress, TaskID

from menace_app.ranking import show_agent, show_ending, show_rankings
from menace_app.terminal import is_interruption, plain, progress_bar, say, stopped
from menace_bench.comparison import Watcher, carry_out
from menace_bench.config.planning import make_plan
from menace_bench.results import Results
from menace_bench.running.tasks import Task


class Display(Watcher):
    def __init__(self, bar: Progress, may_grow: bool) -> None:
        self.may_grow = may_grow
        self.bar, self.row = bar, bar.add_task("Runs", total=None)
        self.out: Path | None = None
        self.figures: TaskID | None = None
        self.tasks, self.ranking_shown = 0, False

    def begin(self, tasks: list[Task], stored: int, out: Path | None) -> None:
        self.out, runs = out, sum(len(task.seeds) for task in tasks)
        already = f", and {stored:,} already in {out}" if stored else ""
        more = " Seeds are then added as the precision needs." if self.may_grow else ""
        say(f"{runs:,} runs to do{already}.{more}")
        self.planned(tasks)

    def planned(self, tasks: list[Task]) -> None:
        self.tasks += len(tasks)
        self.bar.update(self.row, total=self.tasks, description="Tasks")

    def rivals_done(self, results: Callable[[], Results]) -> None:
        show_rankings(results())
        say("\nThat ranking is final. Stable-Baselines3's own agents now run as a check.")
        self.ranking_shown = True

    def note(self, text: str) -> None:
        say(text, "yellow")

    def drawing(self, done: int, total: int) -> None:
        self.figures = self.bar.add_task("Drawing") if self.figures is None else self.figures
        self.bar.update(self.figures, completed=done, total=total, visible=done < total)

    def partial_report(self, path: Path) -> None:
        say(f"A partial report, which will fill in: {path}")

    def task_done(self, task: Task) -> None:
        self.bar.update(self.row, advance=1, description=plain(task.label)[:30])

    def agent_done(self, label: str, results: Callable[[], Results]) -> None:
        show_agent(label, results())


def main(study: Path | None = None, **flags: Any) -> int:
    """Run a comparison, and give the exit status."""
    plan = make_plan(study, **flags)
    with progress_bar() as bar:
        display = Display(bar, may_grow=any(each.precision for each in plan.entrants))
        try:
            results = carry_out(plan, display, keep=True)
        except BaseException as error:
            if not is_interruption(error):
                raise
            return stopped(display.out)
    if not display.ranking_shown:
        show_rankings(results)
    show_ending(results)
    return 1 if results.record.failures else 0
