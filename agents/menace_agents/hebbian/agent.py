"""Kissel's Quarto player, from "Associative Memory and the Board Game Quarto".

Two networks with no hidden layer, one to place and one to give, copy the opponent by Hebb's rule:
`weight[i][j] += gamma * input[i] * target[j]`. Rewards play no part.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from menace_agents.core.agent import Arrays, BuiltIn, StepAgent
from menace_agents.core.settings import option
from menace_agents.hebbian.plots import draw_priorities
from menace_gym import Game, InputError, moves
from menace_gym.arrays import Bools, Figure, Floats, Ints, Position, Positions
from menace_gym.games.quarto import Quarto
from menace_gym.games.quarto.rules import GIVE, HAND, NONE

EXAMPLE = np.array([NONE] * HAND + [8], dtype=np.int8)


@dataclass(frozen=True)
class Settings:
    gamma: float = option(0.451, "Learning rate.", (1e-6, 1.0, "log"), gt=0, le=1e6)
    alpha: float = option(0.5, "Slope of the sigmoid.", gt=0, le=1e6)
    turn: Literal["first", "last", "random"] = option(
        "random",
        "Which of the opponent's turns it memorises: first, last or random.",
        ["first", "last", "random"],
    )
    turns: int = option(1, "How many turns of each game it memorises.", (1, 8), ge=1, le=8)
    bipolar: bool = option(False, "The earlier form: inputs of +1 and -1, and a sign activation.")


class Turn(NamedTuple):
    """One whole turn of the opponent's: the position that it had, and the one that it left."""

    before: Position
    after: Position


class Hebbian(BuiltIn[Settings], StepAgent):
    """Kissel's associative networks for Quarto, which copy the opponent."""

    settings_class = Settings
    view = "raw"
    knowledge, origin = "form", "published"
    told = "The legal moves. That the opponent's moves are worth copying."

    @classmethod
    def check(cls, game: Game, options: Mapping[str, Any]) -> Settings:
        if not isinstance(game, Quarto):
            raise InputError(f"its networks are built for Quarto, so it cannot play {game.title}.")
        return super().check(game, options)

    def begin(self) -> None:
        self.placing, self.giving = np.zeros((17, 16)), np.zeros((16, 16))
        self.games = 0
        """How many games it has learnt from."""
        self._seen: list[Turn] = []

    def sums(self, observations: Positions) -> Floats:
        """The 16 placing sums, which are the priority board, then the 16 giving sums."""
        inputs = self._inputs(observations)
        return np.hstack([inputs @ self.placing, inputs[:, :HAND] @ self.giving])

    def outputs(self, observations: Positions) -> Floats:
        """The sums, squashed. Sums far from 0 come out equal, however much they differ."""
        sums = self.sums(observations)
        if self.settings.bipolar:
            return np.asarray(np.sign(sums))
        with np.errstate(over="ignore"):
            return np.asarray(1 / (1 + np.exp(-self.settings.alpha * sums)))

    def policy(self, observations: Positions, masks: Bools) -> Floats:
        """The first of the highest legal outputs."""
        chosen = np.where(masks, self.outputs(observations), -np.inf).argmax(axis=1)
        return np.asarray(np.eye(masks.shape[1])[chosen])

    def memorise(self, turn: Turn) -> None:
        placed = turn.after[:HAND] != turn.before[:HAND]
        # The pieces that the opponent passed over are the bad ones; those in play are blanks.
        gifts = np.where(np.isin(np.arange(1, 17), turn.after), 0, -1)
        gifts[turn.after[HAND] - 1] = 1
        gamma = self.settings.gamma
        self.placing += gamma * np.outer(self._inputs(turn.before), np.where(placed, 1, -1))
        self.giving += gamma * np.outer(self._inputs(turn.after)[:HAND], gifts)

    def update(
        self,
        observation: Position,
        action: int | None,
        reward: float,
        next_observation: Position,
        next_mask: Bools,
        done: bool,
    ) -> None:
        if action is not None and action > GIVE and not done:
            self._watch(observation, action - GIVE, next_observation)
        if done:
            for turn in self._turns_in_order()[: self.settings.turns]:
                self.memorise(turn)
            self.games += 1
            self._seen = []

    def _turns_in_order(self) -> list[Turn]:
        """This game's turns, beginning with those that are to be memorised."""
        if self.settings.turn == "first":
            return self._seen
        if self.settings.turn == "last":
            return self._seen[::-1]
        return [self._seen[i] for i in self.rng.permutation(len(self._seen))]

    def abandon(self) -> None:
        self._seen = []

    def _watch(self, observation: Position, gift: int, following: Position) -> None:
        before = np.r_[observation[:HAND], np.int8(gift)]
        changed = following[:HAND] != before[:HAND]
        if changed.sum() != 1 or following[:HAND][changed] != gift:
            # A view has shown the board through another symmetry since.
            following = self._real_position(before, following)
        self._seen.append(Turn(before, following))
        if not self.placing.any():  # Kissel shows it one whole turn to begin with.
            self.memorise(self._seen[0])

    def _real_position(self, before: Position, shown: Position) -> Position:
        """The position that one turn makes of `before`, and that a view shows as `shown`."""
        ways = before[None]
        for _ in range(self.game.steps_per_turn):
            _, _, ways, _ = moves.every_move(self.game, ways)
        both = np.vstack([ways, shown])
        looks = self.game.canonical(both, self.game.legal(both), False).positions
        return np.asarray(ways[(looks[:-1] == looks[-1]).all(axis=1).argmax()])

    def _inputs(self, positions: Positions) -> Floats:
        if self.settings.bipolar:
            return np.where(positions == NONE, -1.0, 1.0)
        return positions.astype(float)

    def priority_board(self, position: Position) -> Floats:
        """The placing network's sum for each square, before the activation squashes it."""
        return np.asarray(self.sums(position[None])[0, :HAND])

    def ranks(self, position: Position) -> Ints:
        """Each square's place on the priority board, from 1 for its first choice."""
        sums = self.priority_board(position)
        return np.asarray((sums[:, None] < sums).sum(axis=1) + 1)

    def figure(self, position: Position | None = None) -> Figure:
        """The priority board, by default for an empty board with piece 8 in hand."""
        shown = EXAMPLE if position is None else position
        return draw_priorities(self.priority_board(shown), self.ranks(shown))

    def facts(self) -> dict[str, str]:
        order = np.argsort(-self.priority_board(EXAMPLE), kind="stable")
        return {"Its favourite squares on an empty board": ", ".join(map(str, order[:4]))}

    def arrays(self) -> Arrays:
        return {"placing": self.placing, "giving": self.giving, "games": np.array(self.games)}

    def restore(self, arrays: Arrays) -> None:
        arrays = {"games": np.array(0), **arrays}  # Older files have no count.
        super().restore(arrays)
        self.games = int(arrays["games"])
