"""A checked study, and the tasks that it comes to."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import product

from menace_agents.core.spec import AgentSpec
from menace_bench.config.study import Entry, Study
from menace_bench.running.loop import is_compiled
from menace_bench.running.opponents import OpponentSpec
from menace_bench.running.tasks import Task
from menace_gym import Game

Key = tuple[str, str, str, int]
"""Names a run: its game, agent, opponent and seed."""


@dataclass(frozen=True)
class Entrant:
    entry: Entry
    agent_spec: AgentSpec
    checkpoints: tuple[int, ...]
    seeds: dict[Game, range]
    """For each game that it can play."""

    @property
    def label(self) -> str:
        return self.entry.label

    @property
    def game(self) -> Game:
        """One in which its options are known to be good."""
        return next(iter(self.seeds))


@dataclass(frozen=True)
class Matchup:
    """What an agent is set to learn."""

    game: Game
    opponent: OpponentSpec
    scorer: OpponentSpec
    """The opponent of the readings."""
    target: float
    """The regret, or for a large game the score, of the first touch."""


@dataclass(frozen=True)
class Plan:
    study: Study
    entrants: list[Entrant]
    matchups: list[Matchup]
    notes: list[str]
    """What the user should know before it starts."""

    @property
    def games(self) -> list[Game]:
        return list(dict.fromkeys(matchup.game for matchup in self.matchups))

    def tasks(self, done: Collection[Key] = ()) -> list[Task]:
        """The runs not yet done, the quick ones first."""
        pairs = product(self.entrants, self.matchups)
        return sorted((task for pair in pairs for task in self._tasks(*pair, done)), key=slowness)

    def _tasks(self, entrant: Entrant, matchup: Matchup, done: Collection[Key]) -> Iterator[Task]:
        """Compiled runs go several to a task."""
        game, opponent, study = matchup.game, matchup.opponent, self.study
        whole = Task(
            *(entrant.label, entrant.agent_spec, opponent, game, study.seat, entrant.checkpoints),
            *((), study.sample, None if matchup.scorer is opponent else matchup.scorer),
        )
        todo = [seed for seed in entrant.seeds.get(game, ()) if key_of(whole, seed) not in done]
        size = 1
        if is_compiled(entrant.agent_spec, game):
            size = max(1, min(50, 5_000_000 // entrant.checkpoints[-1]))
        for first in range(0, len(todo), size):
            yield replace(whole, seeds=tuple(todo[first : first + size]))


def key_of(task: Task, seed: int) -> Key:
    return task.game.name, task.label, task.opponent_spec.label, seed


def slowness(task: Task) -> int:
    """0 for a compiled run, 2 for one that needs torch, and 1 for the rest."""
    if is_compiled(task.agent_spec, task.game):
        return 0
    return 2 if task.agent_spec.built_in and hasattr(task.agent_spec.kind, "algorithm") else 1
