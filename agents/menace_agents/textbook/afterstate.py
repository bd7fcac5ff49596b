"""The tic-tac-toe player of Sutton and Barto, section 1.5, which section 6.8 names afterstates.

    V(S) += alpha * (V(S') - V(S))

S and S' are the boards just after two of its own moves in a row. Many positions and moves lead to
the same board, and all of them share its value. As in the book, an exploring move teaches the move
before it nothing. The book's player is told which boards are won; this one takes the last V(S')
from the game's reward.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from menace_agents.core.agent import Arrays, BuiltIn, EpisodeAgent, checked
from menace_agents.core.settings import option
from menace_gym import Game, moves
from menace_gym.arrays import Bools, Floats, Position, Positions
from menace_gym.core.tree import keys
from menace_gym.opponents.policies import uniform


@dataclass(frozen=True)
class Settings:
    step: float = option(0.26, "Step size.", (0.05, 1.0, "log"), "alpha", gt=0, le=1)
    start: float = option(0.14, "Value of a board never left.", (-0.5, 1.0), ge=-1e6, le=1e6)
    epsilon: float = option(0.051, "Chance of a random move.", (0.002, 0.3, "log"), ge=0, le=1)


class Afterstate(BuiltIn[Settings], EpisodeAgent):
    """Temporal-difference learning of the boards that its moves leave."""

    settings_class = Settings
    told = "The legal moves, and what each does to the board, but not what wins. The symmetries."
    knowledge = "form"

    def begin(self) -> None:
        self.v: dict[bytes, float] = {}
        self.s: bytes | None = None
        """The board after its latest move in this game."""

    def act(self, observation: Position, mask: Bools) -> int:
        boards = choices(self.game, observation.tobytes(), mask.tobytes())
        values = {move: self.v.get(board, self.settings.start) for move, board in boards.items()}
        best, explores = max(values.values()), self.rng.random() < self.settings.epsilon
        options = [move for move, value in values.items() if explores or value == best]
        move = options[int(self.rng.random() * len(options))]
        if values[move] == best:
            self.back_up(best)
        self.s = boards[move]
        return move

    def finish(self, last: Position, reward: float) -> None:
        self.back_up(reward)
        self.s = None

    def back_up(self, v_next: float) -> None:
        if self.s is not None:
            v = self.v.get(self.s, self.settings.start)
            self.v[self.s] = v + self.settings.step * (v_next - v)

    def abandon(self) -> None:
        self.s = None

    def action_values(self, observations: Positions, masks: Bools) -> Floats:
        values, start = np.full(masks.shape, -np.inf), self.settings.start
        values[masks] = [self.v.get(s, start) for s in afterstates(self.game, observations, masks)]
        return values

    def policy(self, observations: Positions, masks: Bools) -> Floats:
        values, epsilon = self.action_values(observations, masks), self.settings.epsilon
        best = masks & (values == values.max(axis=1, keepdims=True))
        return (1 - epsilon) * uniform(best) + epsilon * uniform(masks)

    def arrays(self) -> Arrays:
        boards = np.frombuffer(b"".join(self.v), np.int8).reshape(-1, len(self.game.start))
        return {"boards": boards, "values": np.fromiter(self.v.values(), float)}

    def restore(self, arrays: Arrays) -> None:
        boards = checked(arrays, "boards", (-1, len(self.game.start)), np.int8)
        values = checked(arrays, "values", (len(boards),), np.float64)
        self.v = dict(zip(keys(boards), values.tolist(), strict=True))

    def facts(self) -> dict[str, str]:
        return {"Boards valued": f"{len(self.v):,}"}


def afterstates(game: Game, positions: Positions, masks: Bools) -> list[bytes]:
    """The board that each marked move leaves, with symmetric boards as one."""
    rows, actions = np.nonzero(masks)
    boards = moves.play(game, positions[rows], actions)[0]
    return keys(game.canonical(boards, np.zeros_like(masks[rows]), distinct_moves=False).positions)


@lru_cache(maxsize=20_000)
def choices(game: Game, position: bytes, mask: bytes) -> dict[int, bytes]:
    """The same for one position, by move. Working it out costs far more than a move does."""
    masks = np.frombuffer(mask, bool)[None]
    boards = afterstates(game, np.frombuffer(position, np.int8)[None], masks)
    return dict(zip(np.flatnonzero(masks).tolist(), boards, strict=True))
