"""`mark`: mark a download of homework, and show its progress and its leaderboard."""

from pathlib import Path
from statistics import median
from typing import Any

from rich.progress import Progress

from menace_app.terminal import is_interruption, progress_bar, say, show_table, stopped
from menace_bench.marking.gradebook import Filling
from menace_bench.marking.markbook import (
    FEEDBACK,
    FEEDBACK_ZIP,
    GRADEBOOK,
    LEADERBOARD,
    MARKS,
    Mark,
    Markbook,
)
from menace_bench.marking.marker import Marked, MarkingWatcher, mark
from menace_bench.marking.pages import leaderboard, page_of


class Display(MarkingWatcher):
    def __init__(self, bar: Progress) -> None:
        self.bar, self.row = bar, bar.add_task("Submissions", total=None)
        self.out: Path | None = None

    def note(self, text: str) -> None:
        say(text, "yellow")

    def starting(self, book: Markbook, new: int, out: Path) -> None:
        self.book, self.out = book, out
        say("This is no sandbox: the files run with your permissions.", "yellow")
        say(f"{new:,} to mark, on {'; '.join(book.settings['game'])}.")
        self.bar.update(self.row, total=new)

    def marked(self, name: str, mark: Mark) -> None:
        self.bar.update(self.row, advance=1)
        hidden = self.book.choices.get("hide_names")
        told = self.book.alias(name) if hidden else f"{name}  {mark.note}"
        say(f"{mark.status:9}{told}".rstrip())


def main(folder: Path, **flags: Any) -> int:
    """Failed entries are ordinary in a class. The status tells of one file, or of our failure."""
    with progress_bar() as bar:
        display = Display(bar)
        try:
            marked = mark(folder, display, **flags)
        except BaseException as error:
            if not is_interruption(error):
                raise
            return stopped(display.out)
    book, out, alone = marked.book, marked.out, marked.alone
    _show_leaderboard(marked)
    for advice in book.submissions[alone].advice if alone else ():
        say(f"\n{advice}", "yellow")

    say(f"\nMarks: {out / MARKS}\nLeaderboard: {out / LEADERBOARD}", "bold")
    say(f"Feedback: {out / (page_of(alone) if alone else FEEDBACK)}", "bold")
    if marked.not_returned is not None:
        say(f"Feedback to upload: {out / FEEDBACK_ZIP}", "bold")
        _list("Not in it, as the platform has no file to return it by", marked.not_returned)
    if marked.filling:
        _show_filling(marked.filling, marked.scale.most, out)
    unmarked = [name for name, each in book.submissions.items() if each.status == "unmarked"]
    if unmarked:
        say(
            f"\n{len(unmarked):,} could not be marked, through no fault of their authors. The "
            f"notes say why. To try again, repeat the command with --out {out}",
            "yellow",
        )
        return 1
    return 1 if alone and book.submissions[alone].status == "failed" else 0


def _show_leaderboard(marked: Marked) -> None:
    book, scale, rows, margins = marked.book, marked.scale, [], []
    points = {book.alias(name): each for name, each in marked.points.items()} | marked.points
    for rank, name, found, _, yardstick in leaderboard(book):
        time = "" if found.learning_time is None else f"{found.learning_time:,.0f}"
        regret = "" if found.final_regret is None else f"{found.final_regret:.3f}"
        given = "" if yardstick or name not in points else f"{points[name]:.1f}"
        standing = "yardstick" if yardstick else rank or found.status
        rows.append((standing, name, time, regret, given))
        if rank and found.interval:
            margins.append((scale.points(found.interval[0]) - scale.points(found.interval[1])) / 2)
    say(f"\nLearning time is in games, over runs of {book.settings['games']:,}. Less is better.")
    show_table(["Rank", "Submission", "Learning time", "Final regret", "Points"], rows, words=2)
    anchors = zip(scale.anchors, scale.times, strict=True)
    steps = ", ".join(f"{anchor.points:g} at {time:,.0f}" for anchor, time in anchors)
    say(f"\nPoints by learning time: {steps}.")
    if margins:
        say(
            f"The luck of the seeds moves a mark by up to {median(margins):.1f} points for the "
            f"median entry, and {max(margins):.1f} for the least steady (95% intervals)."
        )


def _show_filling(filling: Filling, most: float, out: Path) -> None:
    say(f"Gradebook to upload: {out / GRADEBOOK}", "bold")
    out_of = f"its {filling.out_of:g}" if filling.out_of else f"{most:g}, as it gives no maximum"
    say(f"Filled in {filling.filled:,} under {filling.column!r}, out of {out_of}.")
    _list("Did not match one row of the gradebook", filling.unmatched)
    _list("In the gradebook, with no submission", filling.without_work)
    _list(f"Left empty, until you type their points into {MARKS}", filling.without_points)
    _list("Kept the grade that was there", filling.kept)


def _list(heading: str, names: list[str]) -> None:
    if names:
        say(f"{heading}: {'; '.join(names)}", "yellow")
