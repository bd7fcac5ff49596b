"""Players that do not learn: the three named opponents, and any policy."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np

from menace_gym.arrays import Floats, Ints, Position, Positions
from menace_gym.errors import InputError, one_of
from menace_gym.game import Game
from menace_gym.jit import compiled
from menace_gym.opponents.policies import Policy, ask, draw_moves, pick, uniform
from menace_gym.rules import for_one

OPPONENTS = ("random", "careful", "perfect")
SEAT_NAMES = ("first", "second")
SEATS = {"first": (0,), "second": (1,), "random": (0, 1)}
OTHER_SEAT = {"first": "second", "second": "first", "random": "random"}

_pick = compiled(pick)


class Player(ABC):
    """A way of choosing moves. A move may be illegal, or `n_actions` to resign: both lose."""

    name: str | None = None
    """One of `OPPONENTS`. A named player treats symmetric positions alike."""
    fixed = True
    """Will it always answer the same? Then its answers may be put in a table once."""

    def __init__(self, game: Game) -> None:
        self.game = game

    @abstractmethod
    def probabilities(self, positions: Positions) -> Floats:
        """The chance of each action in each position."""

    def moves(self, positions: Positions, rng: np.random.Generator) -> Ints:
        """A move for each position."""
        return draw_moves(self.probabilities(positions), rng)

    def move(self, position: Position, rng: np.random.Generator) -> int:
        """A move for one position."""
        return int(self.moves(position[None], rng)[0])

    def __deepcopy__(self, memo: object) -> Player:
        """Copies of an env face the same opponent, even one that is still learning."""
        return self


class NamedPlayer(Player):
    name: str

    def __reduce__(self) -> tuple[Callable[[Game, str], Player], tuple[Game, str]]:
        return get_player, (self.game, self.name)


class RulePlayer(NamedPlayer):
    """Uniform among the moves that one of the game's rules marks."""

    def __init__(self, game: Game, name: str, rule: str) -> None:
        super().__init__(game)
        self.name, self.rule = name, rule
        self._mark_all = getattr(game, rule)
        self._mark = getattr(for_one(game.rules), rule)

    def probabilities(self, positions: Positions) -> Floats:
        return uniform(self._mark_all(positions))

    def move(self, position: Position, rng: np.random.Generator) -> int:
        marked = np.empty(self.game.n_actions, dtype=bool)
        self._mark(position, marked)
        return _pick(marked, rng.random())


class PerfectPlayer(NamedPlayer):
    """Plays only moves that keep the game's value."""

    name = "perfect"

    def probabilities(self, positions: Positions) -> Floats:
        values = np.array([self.game.solve(position) for position in positions])
        return uniform(values == np.nanmax(values, axis=1, keepdims=True))

    def moves(self, positions: Positions, rng: np.random.Generator) -> Ints:
        # Finding one sound move is far cheaper than valuing them all.
        return np.array([self.game.perfect_move(position, rng) for position in positions])


class PolicyPlayer(Player):
    """Plays by a policy, which is asked afresh each time unless it is declared `fixed`."""

    def __init__(self, game: Game, policy: Policy, fixed: bool = False) -> None:
        super().__init__(game)
        self.policy = policy
        self.fixed = fixed

    def probabilities(self, positions: Positions) -> Floats:
        return ask(self.policy, positions, self.game.legal(positions))


def get_player(game: Game, player: str | Policy | Player) -> Player:
    """The player that a name or a policy stands for."""
    if isinstance(player, Player):
        return player
    if isinstance(player, str | Path) and Path(player).suffix:
        raise InputError(f"For a saved agent, pass menace_agents.load({str(player)!r}).policy.")
    if isinstance(player, str):
        return _named(game, one_of("opponent", player, OPPONENTS))
    if not callable(player):
        hint = " Pass the agent's .policy." if hasattr(player, "policy") else ""
        raise InputError(
            f"A player is one of {', '.join(OPPONENTS)} or a policy, not {player!r}.{hint}"
        )
    return PolicyPlayer(game, player)


@cache
def _named(game: Game, name: str) -> Player:
    if name == "perfect":
        return PerfectPlayer(game)
    return RulePlayer(game, name, rule="legal" if name == "random" else name)
