"""The job of marking: settle the terms, run what is new, and write everything out."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, fields, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from menace_agents.core.settings import configure, option
from menace_bench.comparison import Watcher, carry_out
from menace_bench.config.plan import Plan
from menace_bench.marking import terms
from menace_bench.marking.gradebook import Filling, Gradebook
from menace_bench.marking.markbook import (
    FEEDBACK_ZIP,
    GRADEBOOK,
    Mark,
    Markbook,
    Origin,
    read_markbook,
)
from menace_bench.marking.marks_table import read_additions, write_marks
from menace_bench.marking.pages import page_of, write_pages
from menace_bench.marking.returning import write_feedback_zip
from menace_bench.marking.scale import Scale, parse, scale_of
from menace_bench.marking.scoring import mark_of, mark_of_tryout
from menace_bench.marking.submissions import Submission, Work, find_submissions
from menace_bench.marking.tryout import Tryout, try_out
from menace_bench.running import cluster
from menace_bench.running.checksums import checksum_of_agent
from menace_bench.running.process import GB
from menace_bench.running.tasks import Task
from menace_bench.running.workers import Worker, Workers
from menace_bench.storage import folder
from menace_gym import InputError
from menace_gym.errors import one_of

CURABLE = ("No module named", "Its process died")
"""In the note of a failure that may not happen again."""


@dataclass(frozen=True)
class Choices:
    """What a teacher may change between two commands. The markbook remembers it."""

    timeout: float = option(60, "Seconds for each run, check or import.", gt=0, le=10**6)
    memory: float = option(2, "Gigabytes for a submission's process.", ge=0.3, le=1024)
    hide_names: bool = option(False, "Show aliases on the leaderboard.")
    scale: str | None = option(None, "The points for some learning times.")

    @property
    def limits(self) -> tuple[float, float]:
        return self.timeout, self.memory


class MarkingWatcher(Watcher):
    """Hears how marking is going."""

    def starting(self, book: Markbook, new: int, out: Path) -> None:
        """`new` submissions are to be run, and the book holds the rest."""

    def marked(self, name: str, mark: Mark) -> None:
        pass


class Marked(NamedTuple):
    book: Markbook
    out: Path
    scale: Scale
    points: dict[str, float]
    alone: str | None
    """The submission's name, if one file was marked."""
    not_returned: list[str] | None
    """Those whom the zip of feedback cannot reach. None if there is no zip."""
    filling: Filling | None


def mark(
    path: Path,
    watcher: MarkingWatcher,
    out: Path | None = None,
    gradebook: Path | None = None,
    column: str | None = None,
    forget: Sequence[str] = (),
    **settings: Any,
) -> Marked:
    """Mark a download, a folder or one file. `settings` are those of a study, and `Choices`."""
    path, out = path.expanduser(), out and out.expanduser()
    chosen = {f.name: settings.pop(f.name) for f in fields(Choices) if f.name in settings}
    grades = _gradebook(gradebook, column, out)
    with ExitStack() as stack:
        download = find_submissions(path, out, stack)
        book = read_markbook(out) if out else None
        if not download.submissions and not book:
            raise InputError(
                f"{path} holds no submissions: no .py, .ipynb or .zip file, and no folder."
            )
        chosen = (book.choices if book else {}) | chosen
        choices = configure(Choices, chosen, "setting")
        if choices.scale:
            parse(choices.scale)
        plan, shared = terms.settle(book, settings)
        address = plan.study.scheduler
        client = stack.enter_context(cluster.connected(address)) if address else None
        out = out or folder.fresh_folder("mark")
        stack.enter_context(folder.locked(out))
        book = book or Markbook(shared, secrets.token_hex(8))
        read_additions(book, out)  # If it cannot be read, that is better said before the work.
        if download.others:
            watcher.note(f"Passed over, as no submissions: {', '.join(download.others)}")

        _run_yardsticks(plan, book, watcher)
        times = {label: each.learning_time or 0.0 for label, each in book.yardsticks.items()}
        scale = scale_of(choices.scale, times, book.settings["games"])
        for name in [one_of("submission", name, book.submissions) for name in forget]:
            _remove(book, name, out)
        new = _due(download.submissions, book, choices, watcher)
        book.choices = chosen
        book.write(out)
        watcher.starting(book, len(new), out)

        tasks, record = terms.for_submissions(plan)
        for submission, tryout in _tryouts(list(new), tasks, choices, plan.study.jobs, client):
            found = mark_of_tryout(new[submission], tryout, record, tasks)
            found = replace(found, origin=_origin(submission), limits=choices.limits)
            _enter(book, submission, found, out)
            watcher.marked(submission.name, found)

        additions = read_additions(book, out)
        for name in sorted(additions.points.keys() & {each.name for each in new}):
            watcher.note(f"{name} was marked again, and keeps the points that you typed in.")
        points = write_marks(book, scale, additions, out)
        pages = write_pages(book, scale, points, out)
        return Marked(
            book=book,
            out=out,
            scale=scale,
            points=points,
            alone=download.submissions[0].name if download.alone else None,
            not_returned=write_feedback_zip(book, pages, out / FEEDBACK_ZIP),
            filling=grades.fill(book, points, scale.most, out / GRADEBOOK) if grades else None,
        )


def _gradebook(path: Path | None, column: str | None, out: Path | None) -> Gradebook | None:
    if path is None:
        if column:
            raise InputError("--column names a column of the --gradebook, so give that too.")
        return None
    if out and path.expanduser().resolve() == (out / GRADEBOOK).resolve():
        raise InputError(f"{path} is the copy that mark writes. Give the gradebook's own export.")
    return Gradebook(path, column)


def _origin(submission: Submission) -> Origin:
    return Origin(submission.student, submission.entries, submission.newest_attachment)


def _enter(book: Markbook, submission: Submission, mark: Mark, out: Path) -> None:
    """Store a mark in place of any that the student had, under whatever name."""
    for name in _earlier_names(submission, book):
        written = book.points_written.setdefault(submission.name, [])
        written += book.points_written.pop(name, [])
        book.renamed[name] = submission.name
        _remove(book, name, out)
    book.submissions[submission.name] = mark
    book.write(out)


def _remove(book: Markbook, name: str, out: Path) -> None:
    book.submissions.pop(name, None)
    (out / page_of(name)).unlink(missing_ok=True)


def _earlier_names(submission: Submission, book: Markbook) -> list[str]:
    """A student's name may have changed, and a book of version 1 has a row for each file."""
    student, names = submission.student, []
    for name, mark in book.submissions.items():
        other = mark.origin.student
        same_id = student.id and (other.platform, other.id) == (student.platform, student.id)
        if name != submission.name and (same_id or name in submission.entries):
            names.append(name)
    return names


def _due(
    submissions: list[Submission], book: Markbook, choices: Choices, watcher: Watcher
) -> dict[Submission, str]:
    """Those that must be run, with their checksums. The others' marks get their new origin."""
    due = {}
    for submission in submissions:
        old, checksum = book.submissions.get(submission.name), submission.checksum()
        if old is None:
            due[submission] = checksum
        elif 0 < submission.newest_attachment < old.origin.attachment:
            watcher.note(f"Passed over, as older than the work that was marked: {submission.name}")
        elif old.checksum != checksum or _may_be_cured(old, choices):
            due[submission] = checksum
        else:
            book.submissions[submission.name] = replace(old, origin=_origin(submission))
    return due


def _may_be_cured(old: Mark, choices: Choices) -> bool:
    if old.status == "failed":
        return any(cause in old.note for cause in CURABLE) or old.limits != choices.limits
    return old.status == "unmarked"


def _run_yardsticks(plan: Plan, book: Markbook, watcher: Watcher) -> None:
    """A teacher's own yardstick is run whenever it is named, as any of its files may have changed.

    One that is not named again keeps its mark.
    """
    checksums = {each.label: checksum_of_agent(each.agent_spec) or "" for each in plan.entrants}
    built_in = {each.label for each in plan.entrants if each.agent_spec.built_in}
    settled = {
        label
        for label, mark in book.yardsticks.items()
        if label in built_in and mark.checksum == checksums[label]
    }
    entrants = [each for each in plan.entrants if each.label not in settled]
    if not entrants:
        return
    results = carry_out(replace(plan, entrants=entrants), watcher)
    if failures := results.record.failures:
        raise InputError(f"The yardstick {failures[0].agent} failed: {failures[0].cause}")
    for label in (each.label for each in entrants):
        entries = [entry for entry in results.entries if entry.agent.label == label]
        book.yardsticks[label] = mark_of(checksums[label], entries)
    for key, run in results.stored_runs.items():
        if key.agent in built_in:
            book.files |= run.files or {}


def _tryouts(
    submissions: list[Submission],
    tasks: list[Task],
    choices: Choices,
    jobs: int | None,
    client: Any,
) -> Iterator[tuple[Submission, Tryout]]:
    """Each submission with its tryout, as it finishes."""
    new_worker = partial(Worker, int(choices.memory * GB), quiet=True)
    attempt = partial(_attempt, tasks=tasks, timeout=choices.timeout)
    if client:
        contents = [_content(submission) for submission in submissions]
        for place, tryout in cluster.each(client, lambda c: attempt(new_worker(), c), contents):
            if isinstance(tryout, str):  # The cluster lost it.
                tryout = Tryout(failure=tryout, ours=True)
            yield submissions[place], tryout
        return

    def try_one(worker: Worker, submission: Submission) -> tuple[Submission, Tryout]:
        return submission, attempt(worker, _content(submission))

    with closing(Workers(jobs, None, new_worker)) as workers:
        yield from workers.each(try_one, submissions)


def _content(submission: Submission) -> Work | Tryout:
    """Its files, or the failure to read them."""
    try:
        return submission.files()
    except InputError as error:
        return Tryout(failure=str(error))
    except OSError as error:
        return Tryout(failure=f"It cannot be read: {error.strerror}.", ours=True)


def _attempt(worker: Worker, content: Work | Tryout, tasks: list[Task], timeout: float) -> Tryout:
    return content if isinstance(content, Tryout) else try_out(worker, content, tasks, timeout)
