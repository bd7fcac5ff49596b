"""The marks so far. They are stored as they come, so that only what is new has to be run."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from math import inf
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import TypeAdapter

from menace_bench.marking.platforms import Student
from menace_bench.running.checksums import Files
from menace_gym import InputError
from menace_gym.inputs.files import read_bytes, replacing

FORMAT = "menace-gym marks"
VERSION = 2
"""Version 1 lacks some fields, all of which have defaults."""

MARKBOOK = "markbook.json"
MARKS = "marks.csv"
LEADERBOARD = "leaderboard.html"
FEEDBACK = "feedback"
FEEDBACK_ZIP = "feedback.zip"
GRADEBOOK = "gradebook-upload.csv"

Status = Literal["ok", "flagged", "failed", "unmarked"]
"""Work is `unmarked` if the fault was ours or the computer's."""


@dataclass(frozen=True)
class Score:
    """How an agent did in one game against one opponent."""

    title: str
    learning_time: float
    final_regret: float
    checkpoints: list[int]
    curve: list[float]
    """The mean regret at each checkpoint, as a share of a random player's."""


@dataclass(frozen=True)
class Square:
    holds: str
    chance: float = 0
    """The chance that the agent moves there."""
    best: bool = False


@dataclass(frozen=True)
class Board:
    """A board on which an agent goes wrong, ready to be shown."""

    rows: list[list[Square]]
    cost: str
    plays: str
    best: str
    cause: str


@dataclass(frozen=True)
class Origin:
    """Whose work a mark is for, and where that was found."""

    student: Student = field(default_factory=Student)
    entries: list[str] = field(default_factory=list)
    """The names of its files and folders in the download."""
    attachment: int = 0
    """Canvas's number for the newest of them."""


@dataclass(frozen=True)
class Mark:
    checksum: str
    status: Status
    note: str
    """Why it is not ok."""
    scores: list[Score] = field(default_factory=list)
    interval: tuple[float, float] | None = None
    """The learning time's 95% interval, if there were seeds enough."""
    agent: str = ""
    advice: list[str] = field(default_factory=list)
    code: str = ""
    """The line to which the note points."""
    limits: tuple[float, float] | None = None
    """The seconds and the gigabytes that it was allowed."""
    origin: Origin = field(default_factory=Origin)
    file: str = ""
    """The file that was marked."""
    fingerprint: str = ""
    """The same for two submissions with the same code."""
    boards: list[Board] = field(default_factory=list)
    """The agent's costliest boards, in the first game."""

    @property
    def learning_time(self) -> float | None:
        return sum(s.learning_time for s in self.scores) / len(self.scores) if self.scores else None

    @property
    def final_regret(self) -> float | None:
        return sum(s.final_regret for s in self.scores) / len(self.scores) if self.scores else None

    @property
    def place(self) -> tuple[int, float]:
        """Sorts the best first, and those that are not ok last."""
        time = inf if self.learning_time is None else self.learning_time
        return get_args(Status).index(self.status), time


@dataclass
class Markbook:
    settings: dict[str, Any]
    """What all its marks share, the games among them."""
    salt: str
    """Keeps a name from being worked out from its alias."""
    yardsticks: dict[str, Mark] = field(default_factory=dict)
    submissions: dict[str, Mark] = field(default_factory=dict)
    files: Files = field(default_factory=dict)
    """The teacher's own files that its games and opponents used."""
    choices: dict[str, Any] = field(default_factory=dict)
    """What the teacher chose and may change, such as the scale. It holds until it is changed."""
    points_written: dict[str, list[float]] = field(default_factory=dict)
    """All that marks.csv has been given for each submission. Any others there are the teacher's."""
    renamed: dict[str, str] = field(default_factory=dict)
    """Each earlier name of a row, with the one that it has now."""

    def alias(self, name: str) -> str:
        return f"entry {hashlib.sha256(f'{self.salt}{name}'.encode()).hexdigest()[:6]}"

    def write(self, out: Path) -> None:
        content = {"format": FORMAT, "version": VERSION, **asdict(self)}
        with replacing(out / MARKBOOK) as draft:
            draft.write_text(json.dumps(content) + "\n", encoding="utf-8")


def read_markbook(out: Path) -> Markbook | None:
    """None if nothing has been marked into this folder."""
    path = out / MARKBOOK
    if not path.exists():
        ours = (MARKS, LEADERBOARD, FEEDBACK, FEEDBACK_ZIP, GRADEBOOK)
        if taken := [name for name in ours if (out / name).exists()]:
            raise InputError(
                f"{out} already holds {taken[0]}, but no {MARKBOOK}. Choose another --out."
            )
        return None
    stored = read_bytes(path)
    try:
        content = json.loads(stored)
        version = content["version"] if content["format"] == FORMAT else None
        book = TypeAdapter(Markbook).validate_python(content) if version in (1, VERSION) else None
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is damaged. To mark afresh, choose another --out.") from None
    if book is None:
        raise InputError(f"{path} is in a format that is not known here. Try a newer menace-gym.")
    if version == 1 and (out / LEADERBOARD).exists():  # Only the page tells that names were hidden.
        page = read_bytes(out / LEADERBOARD).decode(errors="replace")
        book.choices["hide_names"] = any(book.alias(name) in page for name in book.submissions)
    return book
