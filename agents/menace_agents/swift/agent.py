"""Swift: work out the rules and the opponent's habits from a few games, and plan against them.

It assumes that the players take turns to mark squares, and that a game ends when one of them
holds some set of up to four squares, or the board is full. It is not told which sets, whether
they win or lose, or how the opponent plays. Between games, it thinks in three steps:

1. `theories.py` draws a few sets of rules that explain every game so far;
2. `habits.py` fits the opponent's replies, under each theory;
3. `planning.py` finds the best play against that opponent, under each theory.

Its policy is the move that is best on average over the theories. While it learns, it follows a
single theory for a whole game, which either pays or proves the theory wrong. That way of
exploring is called posterior sampling, or Thompson sampling.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from menace_agents.core.agent import Arrays, BuiltIn, StepAgent
from menace_agents.core.settings import option
from menace_agents.swift import theories
from menace_agents.swift.boards import NOT_PLACING, check_board, get_boards
from menace_agents.swift.habits import fit_appeals, grade
from menace_agents.swift.planning import best_moves, plan
from menace_agents.swift.theories import DREW, FILLED_BOARD, FITS, LOST, UNSEEN, WENT_ON, WON
from menace_agents.swift.upgrade import upgrade
from menace_gym import Game, InputError
from menace_gym.arrays import Bools, Floats, Position, Positions
from menace_gym.opponents.policies import uniform

THEORIES = 8
SOONEST, LATEST = 1.1, 1.3
"""Thinking is its main cost. It thinks again once its games have grown by the first factor if a
theory has been refuted, and else by the second, to take in the opponent's replies."""


@dataclass(frozen=True)
class Settings:
    prior: float = option(0.15, "Belief that any one set ends a game.", (0.02, 0.5), gt=0, lt=1)
    trust: float = option(
        20.0, "Replies on one board that weigh as much as the habits.", (2.0, 200.0, "log"), gt=0
    )


class Swift(BuiltIn[Settings], StepAgent):
    """Learns the rules and the opponent's habits, and plans."""

    settings_class = Settings
    knowledge = "form"
    told = (
        "The legal moves. How a mark is placed. That holding some sets of up to four squares ends "
        "a game, but not which, nor who wins; and that a full board is otherwise a draw. That an "
        "opponent may prefer moves by how soon they win or lose. The symmetries."
    )

    @classmethod
    def check(cls, game: Game, options: Mapping[str, Any]) -> Settings:
        check_board(game)
        return super().check(game, options)

    def begin(self) -> None:
        self.boards = boards = get_boards(self.game)
        self.seen = np.full(len(boards.least), UNSEEN)
        """For each holding, what happened when a player made it."""
        self.replies = np.zeros(boards.after.shape)
        """For each board, how often the opponent made each move."""
        self.values = np.zeros(len(boards.after))
        """For each board, its worth after the learner's move, on average over the theories."""
        # Each theory's own values and verdicts. There is no theory until a game has been played.
        self._plans, self._followed = self.values[None], self.values
        self._verdicts = np.zeros((len(self.seen), 0), np.int64)
        self._games = self._thought_at = 0
        self._refuted = False

    @property
    def games(self) -> int:
        """How many games it has learnt from, counted by the replies to its first move.

        So a saved swift needs no count of its own. A game given up before that reply is left out.
        """
        return round(float(self.replies[self.boards.marks <= 2].sum()))

    def policy(self, observations: Positions, masks: Bools) -> Floats:
        _, choices = self.boards.locate(observations)
        return uniform(best_moves(self.values[choices], masks))

    def act(self, observation: Position, mask: Bools) -> int:
        _, choices = self.boards.locate_one(observation)
        (moves,) = best_moves(self._followed[choices], mask).nonzero()
        return int(moves[int(self.rng.random() * len(moves))])

    def act_as_shown(self, observation: Position, mask: Bools) -> int | None:
        return StepAgent.act(self, observation, mask)

    def update(
        self,
        observation: Position,
        action: int | None,
        reward: float,
        next_observation: Position,
        next_mask: Bools,
        done: bool,
    ) -> None:
        boards = self.boards
        marks = np.count_nonzero(next_observation) - np.count_nonzero(observation)
        if done and not marks:  # A game that was given up says nothing about the rules.
            return
        _, choices = boards.locate_one(observation)
        board = int(choices[action])
        if marks > 1 or not done:  # The opponent replied, so the rest is about its move.
            following, _ = boards.locate_one(next_observation)
            self._count_reply(board, following)
            self._note(board, WENT_ON)
            board, reward = following, -reward
        if done:
            drawn = FILLED_BOARD if next_observation.all() else DREW
            self._note(board, WON if reward > 0 else LOST if reward < 0 else drawn)
            self._prepare_next_game()
        else:
            self._note(board, WENT_ON)

    def _count_reply(self, board: int, following: int) -> None:
        """A reply is known up to symmetry, so the moves that lead to one board share the count."""
        moves = self.boards.after[board] == following
        if not (alike := np.count_nonzero(moves)):
            raise InputError(NOT_PLACING)
        self.replies[board] += moves / alike

    def _prepare_next_game(self) -> None:
        self._games += 1
        if self._games >= self._thought_at * (SOONEST if self._refuted else LATEST):
            self._think()
        self._followed = self._plans[self.rng.integers(len(self._plans))]

    def _note(self, board: int, result: int) -> None:
        """Record what the move to a board led to, and whether that refutes a theory."""
        holding = self.boards.least[self.boards.held[board]]
        if self.seen[holding] not in (result, WENT_ON):  # A resignation cannot undo WENT_ON.
            self.seen[holding] = result
            self._refuted |= not FITS[result, self._verdicts[holding]].all()

    def _think(self) -> None:
        boards, settings = self.boards, self.settings
        drawn = theories.draw_theories(boards, self.seen, settings.prior, THEORIES, self.rng)
        self._verdicts = theories.verdicts(boards, drawn)
        met, plans = np.flatnonzero(self.replies.any(axis=1)), []
        for by_holding in self._verdicts.T:
            verdicts = by_holding[boards.held]
            grades = grade(boards.after, verdicts)
            appeals = fit_appeals(boards.after[met], self.replies[met], grades)
            values = plan(boards.after, verdicts, appeals[grades], self.replies, settings.trust)
            plans.append(values)
        self._plans = np.array(plans)
        self.values = self._plans.mean(axis=0)
        self._thought_at, self._refuted = self._games, False

    def arrays(self) -> Arrays:
        return {"seen": self.seen, "replies": self.replies, "values": self.values}

    def restore(self, arrays: Arrays) -> None:
        if "blamed" in arrays:
            arrays = upgrade(self.boards, arrays, self.settings.prior, self.settings.trust)
        super().restore(arrays)
        if self.replies.min() < 0 or self.replies[self.boards.after < 0].any():
            raise InputError("it holds an impossible count of replies")
        if not np.isin(self.seen, range(len(FITS))).all():
            raise InputError("it holds an unknown result")

    def facts(self) -> dict[str, str]:
        rng = np.random.default_rng(self.seed)  # Not its own, so that asking changes nothing.
        drawn = theories.draw_theories(self.boards, self.seen, self.settings.prior, 50, rng)
        facts, squares = {}, range(len(self.game.start))
        for verb, pay in ("win", 1), ("lose", -1):
            believed = self.boards.sets[(theories.PAYS[drawn] == pay).mean(axis=0) > 0.5].tolist()
            sets = [str([s for s in squares if holding >> s & 1]) for holding in believed]
            facts[f"Sets that it believes {verb}, up to symmetry"] = " ".join(sets) or "none"
        return facts
