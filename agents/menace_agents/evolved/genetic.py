"""A genetic algorithm over tables of replies.

A genome has one gene for each board: the move to make there. In each generation every member
plays a few games, and its fitness is its record so far. The fitter half survives, and keeps its
record. The rest are replaced by children: two parents picked by tournament, crossed gene by
gene, and mutated in a few of the genes that the parents have used, and in one that was used in a
lost game. The champion, which is the agent's policy, is the member with the best proven record.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from menace_agents.core.agent import Arrays, BuiltIn, EpisodeAgent, need_small
from menace_agents.core.settings import option
from menace_agents.evolved.replies import Replies, play_by, reduced, reflexes
from menace_gym import Game, InputError
from menace_gym.arrays import Bools, Figure, Floats, Ints, Position, Positions
from menace_gym.listing import tree_of
from menace_gym.opponents.policies import draw_moves, uniform


@dataclass(frozen=True)
class Settings:
    population: int = option(40, "Tables in each generation.", (10, 60), ge=4, le=1000)
    trials: int = option(40, "Games for each table in a generation.", (5, 60), ge=1, le=10**6)
    crossover: float = option(0.7, "Chance that a child has two parents.", (0.0, 1.0), ge=0, le=1)
    mutation: float = option(
        0.1, "Chance that a used gene changes.", (0.01, 0.3, "log"), ge=0, le=1
    )
    win: float = option(0.0, "Worth of a win in the fitness; a loss is -1.", ge=0, le=1)
    reflex: bool = option(True, "Take a win, or else a block, without asking the table.")


class Genetic(BuiltIn[Settings], EpisodeAgent):
    """An evolved table of replies."""

    settings_class = Settings
    learns_from_people = False  # Its training games are played by the member on trial.
    knowledge = staticmethod(lambda options: "head start" if options["reflex"] else "moves")
    told = "The legal moves. To take a win or a block, unless reflex=false."

    @classmethod
    def check(cls, game: Game, options: Mapping[str, Any]) -> Settings:
        need_small(game, "it needs a gene for every position")
        if game.n_actions > np.iinfo(np.int8).max:
            raise InputError(
                f"it cannot play {game.title}, because a gene holds 127 moves at most."
            )
        return super().check(game, options)

    def begin(self) -> None:
        size, everywhere = self.settings.population, np.arange(len(tree_of(self.game).positions))
        self.genes = np.array([self._any_moves(everywhere) for _ in range(size)], dtype=np.int8)
        self.used = np.zeros(self.genes.shape, dtype=bool)
        self.suspect = np.zeros(self.genes.shape, dtype=bool)
        """The genes that each member has used in a game that it lost."""
        self._consulted: list[int] = []
        self.records = np.zeros((size, 2))
        """Each member's total payoff, and its games."""
        self.games = np.array(0)
        self.seats = np.zeros(2, dtype=bool)
        self._open, self._to_learn = reflexes(self.game, self.settings.reflex)

    def policy(self, observations: Positions, masks: Bools) -> Floats:
        """The champion's. It stands first in the population."""
        moves = self.genes[0, tree_of(self.game).numbers(observations)].astype(np.int64)
        return play_by(self.game, self.settings.reflex, moves, observations)

    def act(self, observation: Position, mask: Bools) -> int:
        board, member = tree_of(self.game).number(observation), self._member()
        self.seats[tree_of(self.game).seats[board]] = True
        if self._to_learn[board]:
            self.used[member, board] = True
            self._consulted.append(board)
            return int(self.genes[member, board])
        moves = np.flatnonzero(self._open[board])
        return int(moves[int(self.rng.random() * len(moves))])

    def finish(self, last: Position, reward: float) -> None:
        payoff = reward * self.settings.win if reward > 0 else reward
        self.records[self._member()] += (payoff, 1)
        self.suspect[self._member(), self._consulted] |= reward < 0
        self._consulted = []
        self.games += 1
        if self.games % (self.settings.population * self.settings.trials) == 0:
            self._breed()

    def abandon(self) -> None:
        self._consulted = []

    def _member(self) -> int:
        return int(self.games) // self.settings.trials % self.settings.population

    def _breed(self) -> None:
        settings, rng = self.settings, self.rng
        payoffs, games = self.records.T
        ranking = np.lexsort((-games, -payoffs / np.maximum(games, 1)))
        # Counting one loss more than there was keeps a lucky newcomer from being the champion.
        champion = ((payoffs - 1) / (games + 1)).argmax()
        ranking = np.r_[champion, ranking[ranking != champion]]
        for column in (self.genes, self.used, self.suspect, self.records):
            column[:] = column[ranking]
        survivors = settings.population // 2
        for child in range(survivors, settings.population):
            # Each parent is the fitter of two survivors, who stand in order of fitness.
            mother, father = rng.integers(survivors, size=(2, 2)).min(axis=1)
            share = 0.5 if rng.random() < settings.crossover else 0
            self.genes[child] = np.where(
                rng.random(self.genes.shape[1]) < share, self.genes[father], self.genes[mother]
            )
            used = np.flatnonzero(self.used[mother] | self.used[father])
            suspects = rng.permutation(np.flatnonzero(self.suspect[mother]))
            changed = np.r_[used[rng.random(len(used)) < settings.mutation], suspects[:1]]
            self.genes[child, changed] = self._any_moves(changed)
            self.used[child], self.suspect[child], self.records[child] = False, False, 0

    def _any_moves(self, boards: Ints) -> Ints:
        return draw_moves(uniform(tree_of(self.game).masks[boards]), self.rng)

    @property
    def generation(self) -> int:
        """Its policy changes only when this does."""
        return int(self.games) // (self.settings.population * self.settings.trials)

    @property
    def seat(self) -> str:
        """The seats that it has played in."""
        if self.seats.all():
            return "random"
        return "first" if self.seats[0] else "second"

    def table(self) -> Replies:
        """The champion, reduced to the boards that it needs."""
        return reduced(self.game, self.settings.reflex, self.seat, self.genes[0].astype(np.int64))

    def adopt(self, other: Genetic) -> None:
        """Take over another population's champion."""
        self.genes[0], self.seats[:] = other.genes[0], other.seats

    def figure(self) -> Figure:
        return self.table().figure(self.game)

    def arrays(self) -> Arrays:
        names = "genes", "used", "suspect", "records", "games", "seats"
        return {name: getattr(self, name) for name in names}

    def restore(self, arrays: Arrays) -> None:
        super().restore(arrays)
        chosen = self.genes[:, :, None] == np.arange(self.game.n_actions)
        legal = (chosen & tree_of(self.game).masks).any(axis=2)
        if not legal.all() or self.records[:, 1].min() < 0:
            raise ValueError("its tables hold illegal moves or negative counts")

    def facts(self) -> dict[str, str]:
        return {
            "Generations": f"{self.generation:,}",
            "Boards that the champion needs": f"{len(self.table().moves)}",
        }
