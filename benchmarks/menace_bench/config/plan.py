"""A checked study, and the tasks that it comes to."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace

from menace_agents.core.spec import AgentSpec
from menace_bench.config.study import Study, StudyAgent
from menace_bench.running.opponents import OpponentSpec
from menace_bench.running.tasks import Key, Task
from menace_gym import Game
from menace_gym.evaluation.scoring import evaluator_class
from menace_gym.listing import is_listed

MAX_SEEDS_IN_A_TASK = 50
TASK_SECONDS = 2
"""Roughly the most that a task of several seeds should take."""
FEW_POSITIONS, FEW_EXPLAINED = 20_000, 5
"""In a game with more positions, explaining costs more than a table's run, so few runs get it."""


@dataclass(frozen=True)
class Entrant:
    listed: StudyAgent
    """As the study lists it."""
    agent_spec: AgentSpec
    checkpoints: tuple[int, ...]
    seeds: dict[Game, range]
    """For each game that it can play. With a `precision`, these are only the first."""
    precision: float | None = None
    most_seeds: int = 0
    """Seeds are added until its learning time is known within that share, or there are so many."""
    twin: str = ""
    """The label of the compiled agent that it checks, if it is there for that."""

    @property
    def label(self) -> str:
        return self.listed.label

    @property
    def game(self) -> Game:
        """One in which its options are known to be good."""
        return next(iter(self.seeds))

    def most_in(self, game: Game) -> int:
        """The most seeds that it may come to have against an opponent."""
        first = len(self.seeds.get(game, ()))
        return max(first, self.most_seeds) if first and self.precision else first


@dataclass(frozen=True)
class Matchup:
    """What an agent is set to learn."""

    game: Game
    opponent: OpponentSpec
    scorers: tuple[OpponentSpec, ...]
    """The opponents of the readings."""


@dataclass(frozen=True)
class Plan:
    study: Study
    entrants: list[Entrant]
    matchups: list[Matchup]
    notes: list[str]
    """What the user should know before it starts."""
    grown: Mapping[tuple[str, str, str], int] = field(default_factory=dict)
    """The number of seeds by game, agent and opponent, where a precision has called for more."""
    explains: bool = False
    """Is the last regret of its runs to be split, for a report?"""

    @property
    def games(self) -> list[Game]:
        return list(dict.fromkeys(matchup.game for matchup in self.matchups))

    def tasks(self, done: Collection[Key] = ()) -> list[Task]:
        """The runs not yet done, the quick ones first.

        One task of each compiled agent leads, so that the workers compile different agents.
        """
        tasks: list[Task] = []
        for entrant in self.entrants:
            for matchup in self.matchups:
                tasks += _split(self.task(entrant, matchup), done)
        tasks.sort(key=lambda task: task.agent_spec.cost(task.game))
        leaders: dict[str, Task] = {}
        for task in tasks:
            if task.agent_spec.is_compiled(task.game):
                leaders.setdefault(task.agent_spec.name, task)
        return sorted(tasks, key=lambda task: task is not leaders.get(task.agent_spec.name))

    def seeds(self, entrant: Entrant, matchup: Matchup) -> range:
        first = entrant.seeds.get(matchup.game, range(0))
        grown = self.grown.get((matchup.game.name, entrant.label, matchup.opponent.label), 0)
        return range(first.start, first.start + max(len(first), grown))

    def task(self, entrant: Entrant, matchup: Matchup) -> Task:
        """All the seeds of one agent in one matchup."""
        game = matchup.game
        isolated = (
            not entrant.agent_spec.built_in
            or any(each.needs_isolation(game) for each in (matchup.opponent, *matchup.scorers))
            # A listed game's checksum covers all of its rules. Another is known by its files.
            or (game.checksum is not None and not is_listed(game))
        )
        return Task(
            label=entrant.label,
            agent_spec=entrant.agent_spec,
            opponent_spec=matchup.opponent,
            game=game,
            seat=self.study.seat,
            checkpoints=entrant.checkpoints,
            seeds=tuple(self.seeds(entrant, matchup)),
            sample=self.study.sample,
            score_against=matchup.scorers,
            isolated=isolated,
            explained=self._explained(self.seeds(entrant, matchup), game),
        )

    def _explained(self, seeds: range, game: Game) -> range:
        if not self.explains or not evaluator_class(game).exact:
            return range(0)
        return seeds if (game.positions or 0) <= FEW_POSITIONS else seeds[:FEW_EXPLAINED]


def _split(whole: Task, done: Collection[Key]) -> Iterator[Task]:
    """Compiled runs go several to a task."""
    todo = [seed for seed in whole.seeds if whole.key(seed) not in done]
    size = 1
    if whole.agent_spec.is_compiled(whole.game):
        seconds_a_run = whole.agent_spec.cost(whole.game) * whole.checkpoints[-1]
        size = max(1, min(MAX_SEEDS_IN_A_TASK, round(TASK_SECONDS / seconds_a_run)))
    for first in range(0, len(todo), size):
        yield replace(whole, seeds=tuple(todo[first : first + size]))
