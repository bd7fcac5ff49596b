"""A study checked and laid out as tasks. Every mistake of the user's is found here."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from menace_agents import Learner
from menace_agents.recipe import Recipe, prepare
from menace_agents.settings import configure
from menace_bench.practice import is_compiled
from menace_bench.rivals import Rival, find_rival
from menace_bench.runs import Task, cause_of
from menace_bench.study import Entry, Study, entries_of
from menace_bench.study_file import StudyFile
from menace_gym import Game, InputError, get_game
from menace_gym.errors import MissingExtraError

EXACT_LINE_UP = ("menace", "q", "swift", "ppo", "dqn", "a2c")
SAMPLED_LINE_UP = ("menace", "q", "hebbian", "ntuple", "ppo", "dqn", "a2c")
COMPILED_SEEDS, OTHER_SEEDS = 200, 5
TARGET_REGRET = 0.05
MAX_ROWS = 5_000_000
MAX_LABEL = 300


@dataclass(frozen=True)
class Entrant:
    entry: Entry
    recipe: Recipe
    checkpoints: tuple[int, ...]
    seeds: range

    @property
    def label(self) -> str:
        return self.entry.label


@dataclass(frozen=True)
class Plan:
    study: Study
    game: Game
    entrants: list[Entrant]
    rivals: list[Rival]
    notes: list[str]
    """What the user should know before it starts."""

    def target(self, rival: Rival) -> float:
        """The regret, or for a large game the score, that counts as learnt."""
        if self.study.target is not None:
            return self.study.target
        scores = self.game.target_scores
        return TARGET_REGRET if self.game.small else scores.get(rival.label, scores["careful"])

    def tasks(self, done: Collection[tuple[str, str, int]] = ()) -> list[Task]:
        """The runs not yet done, the quick ones first. Compiled runs go several to a task."""
        tasks, study = [], self.study
        for entrant in sorted(self.entrants, key=self._slowness):
            size = 1
            if is_compiled(entrant.recipe, self.game):
                size = max(1, min(50, 5_000_000 // entrant.checkpoints[-1]))
            for rival in self.rivals:
                todo = [s for s in entrant.seeds if (entrant.label, rival.label, s) not in done]
                whole = Task(
                    *(entrant.label, entrant.recipe, rival, self.game, study.seat),
                    *(entrant.checkpoints, (), study.sample),
                )
                for first in range(0, len(todo), size):
                    tasks.append(replace(whole, seeds=tuple(todo[first : first + size])))
        return tasks

    def _slowness(self, entrant: Entrant) -> tuple[bool, bool]:
        recipe = entrant.recipe
        return not is_compiled(recipe, self.game), hasattr(recipe.kind, "algorithm")


def make_plan(file: Path | None = None, **given: Any) -> Plan:
    """The plan for a study file, settings, or both. Settings override the file."""
    given = {key: value for key, value in given.items() if value is not None}
    stored = StudyFile(file) if file else None
    study = configure(Study, (stored.keys if stored else {}) | given, "setting")
    game = get_game(study.game)

    def folder(key: str) -> Path:
        return file.parent if file and key not in given else Path()

    if study.out:
        study = replace(study, out=folder("out") / study.out.expanduser())
    if game.small and (study.target or 0) < 0:
        raise InputError(f"target={study.target}: a regret is never below 0.")
    if not game.small and (study.target or 0) > 1:
        raise InputError(f"target={study.target}: a score is never above 1.")
    rivals = [find_rival(text, game, folder("opponents")) for text in study.opponents]
    agents, notes = (study.agents, []) if study.agents else _line_up(game)
    notes += filter(None, (rival.note(game, study.seat) for rival in rivals))
    points = spaced(study.games, study.checkpoints)
    entrants = []
    listed_in = stored if "agents" not in given else None
    for number, entry in entries_of(agents):
        try:
            recipe = _checked(entry, game, folder("agents"))
            # A flag may shorten all the runs of a file.
            if (entry.games or 0) > study.games and not (listed_in and "games" in given):
                raise InputError(
                    f"{entry.label} asks for {entry.games:,} games, and the study has "
                    f"{study.games:,}. An agent can only stop sooner, so raise the study's games."
                )
        except InputError as error:
            if not listed_in:
                raise
            raise listed_in.placed("agents", f"agents, entry {number}: {error}") from error
        games = min(entry.games or study.games, study.games)
        usual = COMPILED_SEEDS if is_compiled(recipe, game) else OTHER_SEEDS
        seeds = study.seeds if "seeds" in given else entry.seeds or study.seeds
        own_points = (*(point for point in points if point < games), games)
        own_seeds = range(study.seed, study.seed + (seeds or usual))
        entrants.append(Entrant(entry, recipe, own_points, own_seeds))

    _check_labels("agent", [entrant.label for entrant in entrants])
    _check_labels("opponent", [rival.label for rival in rivals])
    rows = len(rivals) * sum(len(each.seeds) * len(each.checkpoints) for each in entrants)
    if rows > MAX_ROWS:
        raise InputError(
            f"That is {rows:,} readings, and the limit is {MAX_ROWS:,}. "
            "Ask for fewer seeds, checkpoints or agents."
        )
    return Plan(study, game, entrants, rivals, notes)


def spaced(games: int, count: int) -> tuple[int, ...]:
    """`count` checkpoints from 0 to `games`, in a constant ratio once whole numbers allow it.

    >>> spaced(1000, 5)
    (0, 1, 10, 100, 1000)
    """
    points = [0, 1] if count > 2 else [0, games]
    while points[-1] < games:
        ratio = (games / points[-1]) ** (1 / (count - len(points)))
        points.append(max(points[-1] + 1, round(points[-1] * ratio)))
    return tuple(points)


def _line_up(game: Game) -> tuple[tuple[str, ...], list[str]]:
    """The usual agents that can run here, and a note on any that need an extra."""
    usable, missing, how = [], [], ""
    for name in EXACT_LINE_UP if game.small else SAMPLED_LINE_UP:
        try:
            prepare(name, game)
            usable.append(name)
        except MissingExtraError as error:
            missing.append(name)
            how = str(error).partition(" needs ")[2]
        except InputError:
            continue  # It does not play this game.
    return tuple(usable), [f"Left out: {', '.join(missing)}. Each needs {how}"] if missing else []


def _checked(entry: Entry, game: Game, folder: Path) -> Recipe:
    recipe = prepare(entry.spec, game, entry.options, folder)
    if recipe.built_in and recipe.options:
        try:  # SB3 checks some of its options only when it is built.
            Learner(recipe, game)
        except Exception as error:
            raise InputError(f"Agent {entry.label}: {cause_of(error)}") from error
    return recipe


def _check_labels(kind: str, labels: list[str]) -> None:
    for label in labels:
        if labels.count(label) > 1:
            raise InputError(f"The {kind} {label!r} is given twice.")
        if len(label) > MAX_LABEL or any(ord(c) < 32 or 127 <= ord(c) < 160 for c in label):
            raise InputError(
                f"The {kind} {label[:40]!r} needs a name of at most {MAX_LABEL} characters, "
                "with no control characters."
            )
