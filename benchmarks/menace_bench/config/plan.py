"""A study checked and laid out as tasks. Every mistake of the user's is found here."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from menace_agents import Learner
from menace_agents.core.settings import configure
from menace_agents.core.spec import AgentSpec, prepare
from menace_bench.config.study import Entry, Study, entries_of
from menace_bench.config.study_file import StudyFile
from menace_bench.running.loop import is_compiled
from menace_bench.running.opponents import OpponentSpec, find_opponent
from menace_bench.running.tasks import Task, cause_of
from menace_gym import Game, InputError, get_game
from menace_gym.errors import MissingExtraError
from menace_gym.evaluation.scoring import evaluator_class

EXACT_LINE_UP = ("menace", "q", "swift", "ppo", "dqn", "a2c")
SAMPLED_LINE_UP = ("menace", "q", "hebbian", "ntuple", "ppo", "dqn", "a2c")
COMPILED_SEEDS, OTHER_SEEDS = 200, 5
MAX_ROWS = 5_000_000
MAX_LABEL = 300


@dataclass(frozen=True)
class Entrant:
    entry: Entry
    agent_spec: AgentSpec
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
    opponents: list[OpponentSpec]
    notes: list[str]
    """What the user should know before it starts."""

    def target(self, opponent_spec: OpponentSpec) -> float:
        """The regret, or for a large game the score, that counts as learnt."""
        return evaluator_class(self.game).target(self.game, opponent_spec.label, self.study.target)

    def tasks(self, done: Collection[tuple[str, str, int]] = ()) -> list[Task]:
        """The runs not yet done, the quick ones first. Compiled runs go several to a task."""
        tasks, study = [], self.study
        for entrant in sorted(self.entrants, key=self._slowness):
            size = 1
            if is_compiled(entrant.agent_spec, self.game):
                size = max(1, min(50, 5_000_000 // entrant.checkpoints[-1]))
            for opponent_spec in self.opponents:
                todo = [
                    s for s in entrant.seeds if (entrant.label, opponent_spec.label, s) not in done
                ]
                whole = Task(
                    *(entrant.label, entrant.agent_spec, opponent_spec, self.game, study.seat),
                    *(entrant.checkpoints, (), study.sample),
                )
                for first in range(0, len(todo), size):
                    tasks.append(replace(whole, seeds=tuple(todo[first : first + size])))
        return tasks

    def _slowness(self, entrant: Entrant) -> tuple[bool, bool]:
        agent_spec = entrant.agent_spec
        return not is_compiled(agent_spec, self.game), hasattr(agent_spec.kind, "algorithm")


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
    evaluator_class(game).target(game, "random", study.target)
    opponents = [find_opponent(text, game, folder("opponents")) for text in study.opponents]
    agents, notes = (study.agents, []) if study.agents else _line_up(game)
    notes += filter(None, (opponent_spec.note(game, study.seat) for opponent_spec in opponents))
    points = spaced(study.games, study.checkpoints)
    entrants = []
    listed_in = stored if "agents" not in given else None
    for number, entry in entries_of(agents):
        try:
            agent_spec = _checked(entry, game, folder("agents"))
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
        usual = COMPILED_SEEDS if is_compiled(agent_spec, game) else OTHER_SEEDS
        seeds = study.seeds if "seeds" in given else entry.seeds or study.seeds
        own_points = (*(point for point in points if point < games), games)
        own_seeds = range(study.seed, study.seed + (seeds or usual))
        entrants.append(Entrant(entry, agent_spec, own_points, own_seeds))

    _check_labels("agent", [entrant.label for entrant in entrants])
    _check_labels("opponent", [opponent_spec.label for opponent_spec in opponents])
    rows = len(opponents) * sum(len(each.seeds) * len(each.checkpoints) for each in entrants)
    if rows > MAX_ROWS:
        raise InputError(
            f"That is {rows:,} readings, and the limit is {MAX_ROWS:,}. "
            "Ask for fewer seeds, checkpoints or agents."
        )
    return Plan(study, game, entrants, opponents, notes)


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
    for name in EXACT_LINE_UP if evaluator_class(game).exact else SAMPLED_LINE_UP:
        try:
            prepare(name, game)
            usable.append(name)
        except MissingExtraError as error:
            missing.append(name)
            how = str(error).partition(" needs ")[2]
        except InputError:
            continue  # It does not play this game.
    return tuple(usable), [f"Left out: {', '.join(missing)}. Each needs {how}"] if missing else []


def _checked(entry: Entry, game: Game, folder: Path) -> AgentSpec:
    agent_spec = prepare(entry.spec, game, entry.options, folder)
    if agent_spec.built_in and agent_spec.options:
        try:  # SB3 checks some of its options only when it is built.
            Learner(agent_spec, game)
        except Exception as error:
            raise InputError(f"Agent {entry.label}: {cause_of(error)}") from error
    return agent_spec


def _check_labels(kind: str, labels: list[str]) -> None:
    for label in labels:
        if labels.count(label) > 1:
            raise InputError(f"The {kind} {label!r} is given twice.")
        if len(label) > MAX_LABEL or any(ord(c) < 32 or 127 <= ord(c) < 160 for c in label):
            raise InputError(
                f"The {kind} {label[:40]!r} needs a name of at most {MAX_LABEL} characters, "
                "with no control characters."
            )
