"""The main job: run a study, store it as it goes, and write the report."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any
from warnings import warn

from menace_bench.config.plan import Plan, make_plan
from menace_bench.report.comparison import write_report
from menace_bench.results import Results, gather, load
from menace_bench.running import cluster
from menace_bench.running.tasks import Failure, Run, Task
from menace_bench.running.workers import Workers
from menace_bench.storage import folder
from menace_bench.storage.journal import Key
from menace_bench.storage.record import FailureRecord, record_of
from menace_gym import InputError


class Watcher:
    """Hears how a comparison is going. This one keeps quiet."""

    def begin(self, tasks: list[Task], stored: int, out: Path | None) -> None:
        """`stored` runs were found finished already."""

    def task_done(self, task: Task) -> None:
        pass

    def agent_done(self, label: str, results: Results) -> None:
        """`results` are this agent's alone."""


def compare(study: str | Path | None = None, **settings: Any) -> Results:
    """Run a comparison, from a study file, keywords named like its keys, or both.

    An agent is a spec, a class, or a dict like a study file's table. Nothing is written unless
    `out` names a folder. An agent that fails gives a warning, and is in `record.failures`.

    >>> compare(agents=["menace"], opponents=["random"], games=10, seeds=2).curves.shape
    (22, 17)
    """
    if study is not None and not isinstance(study, str | Path):
        raise InputError("compare's first argument is a study file. Name agents with agents=[...].")
    plan = make_plan(Path(study) if study else None, **settings)
    for note in plan.notes:
        warn(note, stacklevel=2)
    results = carry_out(plan, Watcher())
    for failure in results.record.failures:
        warn(f"{failure.agent} failed against {failure.opponent}: {failure.cause}", stacklevel=2)
    return results


def carry_out(plan: Plan, watcher: Watcher, keep: bool = False) -> Results:
    """With `keep`, a study that names no folder gets a new one."""
    study, record, out = plan.study, record_of(plan), plan.study.out
    with ExitStack() as stack:
        if out:
            folder.refuse_foreign(out)
        client = (
            stack.enter_context(cluster.connected(study.scheduler)) if study.scheduler else None
        )
        out = out or (folder.fresh_folder() if keep else None)
        runs: dict[Key, Run] = {}
        if out:
            stack.enter_context(folder.locked(out))
            runs = folder.journal_of(out).read()
            record = folder.continued(out, record, runs)
            record.write(out / folder.RECORD)
        tasks = plan.tasks(runs)
        watcher.begin(tasks, len(runs), out)
        if client:
            finished = cluster.run_on(client, tasks, study.timeout)
        else:
            finished = stack.enter_context(closing(Workers(study.jobs, study.timeout))).run(tasks)

        waiting = Counter(task.label for task in tasks)
        failed: dict[tuple[str, str, str], list[int]] = defaultdict(list)
        for task, outcomes in finished:
            label, opponent = task.label, task.opponent_spec.label
            good = [outcome for outcome in outcomes if isinstance(outcome, Run)]
            if out:
                folder.journal_of(out).add(label, opponent, good)
            runs.update({(label, opponent, run.seed): run for run in good})
            for outcome in outcomes:
                if isinstance(outcome, Failure):
                    failed[label, opponent, outcome.cause].append(outcome.seed)
            watcher.task_done(task)
            waiting[label] -= 1
            if not waiting[label]:
                own = {key: run for key, run in runs.items() if key[0] == label}
                watcher.agent_done(label, gather(record, own))

        record = replace(record, finished=True, failures=list(_failures(failed)))
        results = gather(record, runs, out)
        if out:
            folder.write_table(results.curves, out / "curves.csv")
            folder.write_table(results.runs, out / "runs.csv")
            record.write(out / folder.RECORD)
            _write_analysis(results, out)
    return results


def redraw(path: str | Path) -> Results:
    """Draw a folder's report again from its stored results."""
    results, path = load(path), Path(path).expanduser()
    with folder.locked(path):
        _write_analysis(results, path)
    return results


def _write_analysis(results: Results, out: Path) -> None:
    folder.write_table(results.summary, out / "summary.csv")
    folder.write_table(results.pairs, out / "pairs.csv")
    write_report(results, results.figures, out / folder.REPORT)


def _failures(failed: dict[tuple[str, str, str], list[int]]) -> Iterator[FailureRecord]:
    for (agent, opponent, cause), seeds in sorted(failed.items()):
        yield FailureRecord(agent, opponent, sorted(seeds), cause)
