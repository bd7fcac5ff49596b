"""Swift: learn the rules and the opponent's habits from a few games, and plan against them.

It assumes that the players take turns to mark squares, and that a game ends when one of them
holds some three squares, or the board is full. It does not know which three, what an ending
pays, or how the opponent plays. All three it works out from the steps of its own games:

- `endings.py` weighs which triples end a game;
- the reward of each kind of ending is the average of those seen;
- `habits.py` predicts the opponent from how often it takes or blocks an ending.

One backward pass over all boards then gives the best move under those beliefs.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from menace_agents.core.agent import Arrays, BuiltIn, StepAgent
from menace_agents.core.settings import option
from menace_agents.swift.boards import get_boards
from menace_agents.swift.endings import Endings
from menace_agents.swift.habits import predict
from menace_gym import Game, InputError
from menace_gym.arrays import Bools, Floats, Ints, Position, Positions
from menace_gym.jit import compiled
from menace_gym.opponents.policies import uniform

MINE, THEIRS, FULL = range(3)


@dataclass(frozen=True)
class Settings:
    prior: float = option(0.15, "Belief that any one triple ends a game.", (0.02, 0.5), gt=0, lt=1)
    trust: float = option(
        20.0, "Replies on one board that weigh as much as the habits.", (2.0, 200.0, "log"), gt=0
    )


class Swift(BuiltIn[Settings], StepAgent):
    """Learns the rules and the opponent's habits, and plans."""

    settings_class = Settings
    told = (
        "The legal moves. How a mark is placed. That holding some three squares ends a game, but "
        "not which, nor what it pays. That an opponent may tend to take or block such squares. "
        "The symmetries."
    )

    @classmethod
    def check(cls, game: Game, options: Mapping[str, Any]) -> Settings:
        if (game.low, game.high, game.n_actions, len(game.start)) != (-1, 1, 9, 9):
            raise InputError(f"it plans over nine squares to mark, so it cannot play {game.title}.")
        return super().check(game, options)

    def begin(self) -> None:
        self.boards = get_boards(self.game.symmetries.cells.tobytes())
        self.endings = Endings(self.boards.n_kinds, self.settings.prior)
        self.paid = np.zeros((3, 2))
        """For each kind of ending, the total reward and how many there were."""
        self.replies = np.zeros(self.boards.after.shape)
        self._values: Floats | None = None

    def policy(self, observations: Positions, masks: Bools) -> Floats:
        if self._values is None:
            self._values = self._plan()
        marked = np.where(np.eye(9, dtype=bool), 1, observations[:, None])
        values = np.where(masks, self._values[self.boards.number(-marked)], -np.inf)
        return uniform(masks & (values >= values.max(axis=1, keepdims=True) - 1e-12))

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
        marked = np.where(np.arange(9) == action, 1, observation)
        # A board is numbered from the side of the player to move.
        mid, last = boards.number(-marked), boards.number(next_observation)
        replied = np.count_nonzero(next_observation) > np.count_nonzero(marked)
        if replied:
            self.endings.went_on(boards.held[mid])
            # The view may have turned the board, so the reply is known up to symmetry.
            self.replies[mid] += uniform((boards.after[mid] == last)[None])[0]
        if not done:
            self.endings.went_on(boards.held[last])
            return
        ending, held = (THEIRS, boards.held[last]) if replied else (MINE, boards.held[mid])
        # A full board ends a game anyway, so only an unusual reward points to a triple.
        usual = not self.endings.possible(held) or reward == self._payoffs()[FULL]
        if next_observation.all() and usual:
            ending = FULL
        if ending != FULL:
            self.endings.ended(held)
        self.paid[ending] += reward, 1
        self._values = None

    def _payoffs(self) -> Floats:
        """Until it has seen both, it guesses that one side's gain is the other's loss."""
        totals, counts = self.paid.T
        means = totals / np.maximum(counts, 1)
        guesses = np.array([-means[THEIRS], -means[MINE], 0])
        return np.where(counts > 0, means, guesses)

    def _plan(self) -> Floats:
        boards = self.boards
        ends = self.endings.chances(boards.held)
        opponent = predict(
            boards.after, boards.after_other, ends, self.replies, self.settings.trust
        )
        return plan(boards.after, ends, opponent, self._payoffs())

    def arrays(self) -> Arrays:
        return {"paid": self.paid, "replies": self.replies, **self.endings.arrays()}

    def restore(self, arrays: Arrays) -> None:
        super().restore(arrays)
        if self.replies.min() < 0:
            raise ValueError("it holds a negative count")

    def facts(self) -> dict[str, str]:
        believed = self.endings.chances(1 << np.arange(self.boards.n_kinds)) > 0.5
        triples = [str(list(t)) for t, kind in self.boards.kinds.items() if believed[kind]]
        return {"Triples that it believes end a game": " ".join(triples) or "none yet"}


@compiled
def plan(after: Ints, ends: Floats, opponent: Floats, payoffs: Floats) -> Floats:
    """What each board is worth to it with the opponent to move, from the fullest boards back."""
    own_move, their_move = np.zeros(len(ends)), np.zeros(len(ends))
    for board in range(len(ends) - 1, -1, -1):
        best, expected = -np.inf, 0.0
        for square, following in enumerate(after[board]):
            if following >= 0:
                best = max(best, their_move[following])
                expected += opponent[board, square] * own_move[following]
        if best == -np.inf:
            best = expected = payoffs[FULL]
        own_move[board] = best + ends[board] * (payoffs[THEIRS] - best)
        their_move[board] = expected + ends[board] * (payoffs[MINE] - expected)
    return their_move
