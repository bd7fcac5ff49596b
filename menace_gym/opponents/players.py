"""Players that do not learn: the named opponents, with or without mistakes, and any policy."""

from __future__ import annotations

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np

from menace_gym import events, moves
from menace_gym.arrays import Floats, Ints, Position, Positions
from menace_gym.errors import InputError, one_of, usual_spelling
from menace_gym.game import Game
from menace_gym.games.checking import check_opening
from menace_gym.inputs import specs
from menace_gym.jit import compiled
from menace_gym.listing import is_listed, need_solver, tree_of
from menace_gym.opponents.policies import Policy, ask, checked_policy, draw_moves, pick, uniform
from menace_gym.rules import each_compiled

OPPONENTS = ("random", "careful", "perfect")
SEAT_NAMES = ("first", "second")
SEATS = {"first": (0,), "second": (1,), "random": (0, 1)}
OTHER_SEAT = {"first": "second", "second": "first", "random": "random"}

_pick = compiled(pick)


def opponents_in(game: Game) -> tuple[str, ...]:
    """The named players that a game has."""
    return tuple(name for name in OPPONENTS if name != "perfect" or game.solvable)


def seats_in(game: Game, seat: str) -> tuple[int, ...]:
    """The seats that a name stands for, if an agent can take them in this game."""
    seats = SEATS[one_of("seat", seat, SEATS)]
    if 1 in seats:
        check_opening(game)
    return seats


def among_best(values: Floats) -> Floats:
    """Equal probability on each row's best moves. NaN is never best."""
    return uniform(values == np.nanmax(values, axis=1, keepdims=True))


class Player(ABC):
    """A way of choosing moves. A move may be illegal, or `n_actions` to resign: both lose."""

    name: str | None = None
    """The spec of a named player. Such a player treats symmetric positions alike."""
    mistakes = 0.0
    """The chance that it plays a uniformly random legal move in place of the `intended` one."""
    fixed = True
    """Will it always answer the same? Then its answers may be put in a table once."""

    def __init__(self, game: Game) -> None:
        self.game = game

    @property
    def intended(self) -> Player:
        """The same player without its mistakes."""
        return self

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
    """Uniform among the legal moves if it is `random`, or among the careful ones."""

    def __init__(self, game: Game, name: str) -> None:
        super().__init__(game)
        self.name, self.is_careful = name, name == "careful"
        rules = each_compiled(game.kernels)
        self._fill_mask = rules.careful if self.is_careful else rules.legal

    def probabilities(self, positions: Positions) -> Floats:
        masks_of = moves.careful if self.is_careful else moves.legal
        return uniform(masks_of(self.game, positions))

    def move(self, position: Position, rng: np.random.Generator) -> int:
        mask = np.empty(self.game.n_actions, dtype=bool)
        self._fill_mask(position, mask, self.game.parameters)
        return _pick(mask, rng.random())


class PerfectPlayer(NamedPlayer):
    """Plays only moves that keep the game's value."""

    name = "perfect"

    def values(self, positions: Positions) -> Floats:
        """What each move is worth to it, and NaN where a move is illegal."""
        sys.audit(events.SOLVE)
        if is_listed(self.game):
            tree = tree_of(self.game)
            return tree.move_values(tree.numbers(positions))
        return np.array([self.game.solve(position) for position in positions])

    def probabilities(self, positions: Positions) -> Floats:
        return among_best(self.values(positions))

    def moves(self, positions: Positions, rng: np.random.Generator) -> Ints:
        # Finding one sound move is far cheaper than valuing them all.
        return np.array([self.game.perfect_move(position, rng) for position in positions])


class FalliblePlayer(NamedPlayer):
    """A named player that now and then plays a uniformly random move, which may be a good one."""

    def __init__(self, intended: Player, mistakes: float) -> None:
        super().__init__(intended.game)
        self.name, self.mistakes = f"{intended.name},mistakes={mistakes!r}", mistakes
        self._intended, self._random = intended, _named(self.game, "random", 0.0)

    @property
    def intended(self) -> Player:
        return self._intended

    def probabilities(self, positions: Positions) -> Floats:
        meant, slipped = (each.probabilities(positions) for each in (self._intended, self._random))
        return (1 - self.mistakes) * meant + self.mistakes * slipped

    def moves(self, positions: Positions, rng: np.random.Generator) -> Ints:
        chosen = self._random.moves(positions, rng)
        meant = rng.random(len(positions)) >= self.mistakes
        if meant.any():
            chosen[meant] = self._intended.moves(positions[meant], rng)
        return chosen

    def move(self, position: Position, rng: np.random.Generator) -> int:
        player = self._random if rng.random() < self.mistakes else self._intended
        return player.move(position, rng)


class PolicyPlayer(Player):
    """Plays by a policy, which is asked afresh each time unless it is declared `fixed`."""

    def __init__(self, game: Game, policy: Policy, fixed: bool = False) -> None:
        super().__init__(game)
        self.policy = policy
        self.fixed = fixed

    def probabilities(self, positions: Positions) -> Floats:
        return ask(self.policy, positions, self.game.legal(positions))


def names_opponent(text: object) -> bool:
    """Is it a named opponent, with or without options? `get_player` checks the options.

    >>> names_opponent("Perfect,mistakes=0.1"), names_opponent("perfect.npz")
    (True, False)
    """
    return isinstance(text, str) and bool(usual_spelling(specs.name_of(text), OPPONENTS))


def get_player(game: Game, player: str | Policy | Player) -> Player:
    """The player that a spec or a policy stands for."""
    if isinstance(player, Player):
        return player
    if not isinstance(player, str | Path):
        return PolicyPlayer(game, checked_policy(player, OPPONENTS))
    if not names_opponent(player) and Path(player).suffix[1:].isalpha():
        raise InputError(f"For a saved agent, pass menace_agents.load({str(player)!r}).policy.")
    name, options = specs.split(str(player))
    name = one_of("opponent", name, OPPONENTS)
    options = {one_of(f"option of {name}", key, ["mistakes"]): options[key] for key in options}
    mistakes = specs.typed(options.get("mistakes", "0"))
    if type(mistakes) not in (int, float) or not 0 <= mistakes <= 1:
        raise InputError(f"mistakes is a chance from 0 to 1, not {options['mistakes']}.")
    return _named(game, name, float(mistakes))


@cache
def _named(game: Game, name: str, mistakes: float) -> Player:
    if mistakes:
        return FalliblePlayer(_named(game, name, 0.0), mistakes)
    if name == "perfect":
        need_solver(game)
        return PerfectPlayer(game)
    return RulePlayer(game, name)
