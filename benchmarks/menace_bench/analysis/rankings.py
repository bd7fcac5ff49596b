"""Agents in order of learning time, over the same number of games, and what can be claimed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from math import isnan

import numpy as np

from menace_bench.analysis.eligibility import NOTHING_TO_LEARN, obstacle, reasons
from menace_bench.analysis.entries import AgentRuns
from menace_bench.analysis.learning_time import mean_time
from menace_bench.analysis.statistics import Estimate, median
from menace_bench.storage.record import AgentRecord, GameRecord, OpponentRecord
from menace_gym.arrays import Floats

GROUPS = ("moves", "form", "head start", "rules")
"""What agents are told, from least to most."""
STAGES = (0.01, 0.1, 1)


NO_TIMES = np.empty(0)


@dataclass(frozen=True, eq=False)
class Standing:
    agent: AgentRecord
    knowledge: str
    times: Floats
    """Each seed's learning time over the ranking's games. It is empty if the runs are shorter."""
    fault: str
    """Why it cannot be ranked, if that is so."""
    entries: Sequence[AgentRuns]
    """One for each game."""

    @cached_property
    def estimate(self) -> Estimate:
        return mean_time(self.times)

    @property
    def seeds(self) -> int:
        return len(self.times) or min((entry.seeds for entry in self.entries), default=0)

    @property
    def note(self) -> str:
        """Why it is not ranked, if it is not."""
        return self.fault or (f"is a check of {self.agent.twin}" if self.agent.twin else "")

    @property
    def label(self) -> str:
        return self.agent.label

    @property
    def entry(self) -> AgentRuns:
        return self.entries[0]

    def in_game(self, game: GameRecord, games: int) -> "Standing":
        """Its part in one of several games, measured over so many training `games`."""
        for entry in self.entries:
            if entry.game == game:
                return replace(self, times=entry.learning_times(games), entries=[entry])
        return replace(self, times=NO_TIMES, entries=[])


@dataclass(frozen=True, eq=False)
class Ranking:
    game: GameRecord | None
    """None for the ranking over all games."""
    opponent: OpponentRecord
    games: int
    """The length of the shortest ranked run. Every agent is measured only so far."""
    standings: list[Standing]
    obstacle: str = ""

    @property
    def nothing_to_learn(self) -> bool:
        return self.obstacle == NOTHING_TO_LEARN

    @property
    def ranked(self) -> list[Standing]:
        return [each for each in self.standings if not each.note]

    @property
    def unranked(self) -> list[Standing]:
        return [each for each in self.standings if each.fault]

    @property
    def checks(self) -> list[Standing]:
        """The agents that are there to check their compiled twins, and not as rivals."""
        return [each for each in self.standings if each.agent.twin and not each.fault]

    @property
    def twins(self) -> list[tuple[Standing, Standing]]:
        """Each check with its twin, if both have runs to compare."""
        ranked = {each.label: each for each in self.ranked}
        checks = (each for each in self.checks if len(each.times))
        return [(each, ranked[each.agent.twin]) for each in checks if each.agent.twin in ranked]

    @property
    def groups(self) -> dict[str, list[Standing]]:
        """The ranked agents, by what they are told."""
        found = {told: [s for s in self.ranked if s.knowledge == told] for told in GROUPS}
        return {told: standings for told, standings in found.items() if standings}

    @property
    def reference(self) -> Standing:
        """The fastest of the agents that are told least. There must be a ranked agent."""
        return next(iter(self.groups.values()))[0]

    @cached_property
    def stages(self) -> dict[int, dict[str, Estimate]]:
        """Each agent's median regret, at the readings nearest to 1%, 10% and all of the games.

        If some agents ran for longer, the end of the longest runs is one more stage.
        """
        if not self.ranked:
            return {}
        common = reduce(np.intersect1d, (each.entry.checkpoints for each in self.ranked))
        common = common[common > 0]
        nearest = [
            common[abs(common - part * self.games).argmin()] for part in STAGES[:-1] if common.size
        ]
        moments = {*map(int, nearest), self.games, max(each.agent.games for each in self.ranked)}
        return {
            games: {
                each.label: median(_regrets_after(each.entry, games))
                for each in self.ranked
                if each.agent.games >= games
            }
            for games in sorted(moments)
        }


def rank(game: GameRecord, opponent: OpponentRecord, entries: Sequence[AgentRuns]) -> Ranking:
    faults = ["; ".join(reasons(entry)) or obstacle(opponent) for entry in entries]
    lengths = [entry.agent.games for entry in entries]
    sound = [games for games, fault in zip(lengths, faults, strict=True) if not fault]
    games = min(sound, default=max(lengths, default=0))
    standings = []
    for entry, fault in zip(entries, faults, strict=True):
        times = entry.learning_times(games) if entry.agent.games >= games else NO_TIMES
        standings.append(Standing(entry.agent, entry.knowledge, times, fault, [entry]))
    return Ranking(game, opponent, games, _ordered(standings), obstacle(opponent))


def over_games(rankings: Sequence[Ranking]) -> Ranking:
    """By the mean over games of each seed's learning time. An agent must be ranked in them all."""
    games = min(ranking.games for ranking in rankings)
    standings = []
    for label in dict.fromkeys(each.label for ranking in rankings for each in ranking.standings):
        own = [each for ranking in rankings for each in ranking.standings if each.label == label]
        entries = [each.entry for each in own if not each.fault]
        seeds = reduce(np.intersect1d, (each.entry.runs["seed"].to_numpy() for each in own))
        some = f"only {len(entries)}" if entries else "none"
        times, fault = NO_TIMES, f"is ranked in {some} of the {len(rankings)} games"
        if len(entries) == len(rankings) and len(seeds):
            by_game = [e.learning_times(games)[np.isin(e.runs["seed"], seeds)] for e in entries]
            times, fault = np.mean(by_game, axis=0), ""
        told = max((each.knowledge for each in own), key=GROUPS.index)
        standings.append(Standing(own[0].agent, told, times, fault, entries))
    return Ranking(None, rankings[0].opponent, games, _ordered(standings))


def by_size(games: Iterable[GameRecord]) -> list[GameRecord]:
    return sorted(games, key=lambda game: game.positions or np.inf)


def _ordered(standings: Iterable[Standing]) -> list[Standing]:
    def place(each: Standing) -> tuple[bool, float]:
        return bool(each.note), np.inf if isnan(each.estimate.value) else each.estimate.value

    return sorted(standings, key=place)


def _regrets_after(entry: AgentRuns, games: int) -> Floats:
    """A longer run may have no reading just where a shorter one ends."""
    return np.array([np.interp(games, entry.checkpoints, run) for run in entry.regrets()])
