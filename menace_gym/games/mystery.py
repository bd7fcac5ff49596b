"""Games on tic-tac-toe's board, with rules drawn from a number so that nobody can hard-code them.

The same number must give the same game for good. So the draws come from SHA-256, and nothing here
that decides which draw is kept may change.
"""

import hashlib
from functools import cache, cached_property
from itertools import combinations, count
from typing import cast

import numpy as np

from menace_gym import moves
from menace_gym.arrays import Bools, Floats
from menace_gym.core.enumeration import Successors, child_of, reward_of
from menace_gym.core.tree import Tree
from menace_gym.errors import InputError
from menace_gym.games.inarow import InARow
from menace_gym.games.placing import PlacingGame, Sets
from menace_gym.inputs.specs import spell
from menace_gym.jit import compiled
from menace_gym.listing import list_game, tree_of
from menace_gym.rules import LOST, WON
from menace_gym.symmetry import square_symmetries

MAX_RULES = 2**63 - 1
LEAST_REGRET = 0.4
"""That of a random player, in each seat, against both `random` and `careful`."""
LEAST_SHARE = 0.5
"""How much of that regret the best play of tic-tac-toe must still have."""


class Mystery(PlacingGame):
    """The number `rules` draws which sets of squares end the game, and which of them win."""

    small = True

    def __init__(self, rules: int = 0) -> None:
        if type(rules) is not int or not 0 <= rules <= MAX_RULES:
            raise InputError(f"rules={spell(rules)}: it is a whole number from 0 to 2**63 - 1.")
        super().__init__(3, 3)
        self.number, self.title = rules, f"mystery {rules}"

    @cached_property
    def sets(self) -> Sets:
        draws = (_draw(f"{self.number}/{attempt}") for attempt in count())
        return next(sets for sets in draws if _is_plain(sets) and _is_worth_learning(sets))

    @property
    def description(self) -> str:
        shapes = sorted({_images(squares)[0] for squares in self.sets}, key=lambda s: (len(s), s))
        lines = ["     ".join("wins " if self.sets[s] == WON else "loses" for s in shapes)]
        for row in np.arange(9).reshape(3, 3):
            lines.append("     ".join(" ".join(".#"[q in s] for q in row) for s in shapes))
        results = set(self.sets.values())
        if results == {WON}:
            verdict = "That player wins."
        elif results == {LOST}:
            verdict = "That player loses."
        else:
            verdict = "Each shape says whether that wins or loses. A move that makes both wins."
        return (
            "X moves first. The players take turns to mark an empty square. The game ends when one "
            "player's marks cover one of these shapes, on these squares or with the board turned "
            f"or mirrored. {verdict} A full board is a draw.\n\n"
        ) + "\n".join(lines)


class _Candidate(PlacingGame):
    sets: Sets = {}  # noqa: RUF012

    def __init__(self, sets: Sets) -> None:
        super().__init__(3, 3)
        self.sets, self.name = sets, "candidate"


def _images(squares: tuple[int, ...]) -> list[tuple[int, ...]]:
    """A set's symmetry class, in order."""
    turned = np.sort(square_symmetries(3)[:, squares])
    return sorted({tuple(image) for image in turned.tolist()})


@cache
def _classes() -> list[tuple[int, ...]]:
    """One set from each of the 39 classes of three or four squares."""
    return sorted({_images(squares)[0] for n in (3, 4) for squares in combinations(range(9), n)})


def _draw(seed: str) -> Sets:
    """Two to four classes, each of which wins or loses."""
    number, left = int.from_bytes(hashlib.sha256(seed.encode()).digest()), list(_classes())
    number, extra = divmod(number, 3)
    sets: Sets = {}
    for _ in range(2 + extra):
        number, choice = divmod(number, 2 * len(left))
        sets |= dict.fromkeys(_images(left.pop(choice // 2)), LOST if choice % 2 else WON)
    return sets


def _is_plain(sets: Sets) -> bool:
    """No set lies inside another, which could then hardly ever count."""
    return not any(set(inner) < set(outer) for inner in sets for outer in sets)


def _is_worth_learning(sets: Sets) -> bool:
    game, tictactoe = _Candidate(sets), _tictactoe()
    tree = cast(Tree, list_game(game))  # Most draws are thrown away, so their trees are not kept.
    same = tictactoe.find(tree.positions)
    for seat in (0, 1):
        # Where tic-tac-toe would be over, its players have no advice, and move at random.
        players = [np.where(same[:, None] < 0, tree.masks, each[same]) for each in _experts(seat)]
        for opponent in (tree.masks, moves.careful(game, tree.positions)):
            best = _values(tree, None, opponent, seat)[0]
            random, *experts = (
                round(best - _values(tree, player, opponent, seat)[0], 9)
                for player in (tree.masks, *players)
            )
            if random < LEAST_REGRET or min(experts) < LEAST_SHARE * random:
                return False
    return True


@cache
def _tictactoe() -> Tree:
    return tree_of(InARow())


@cache
def _experts(seat: int) -> tuple[Bools, Bools]:
    """Tic-tac-toe's perfect moves, and those that score best against a random player."""
    tree = _tictactoe()
    onward = _values(tree, None, tree.masks, seat)[child_of(tree.successors).clip(0)]
    scores = np.where(tree.successors < 0, reward_of(tree.successors), onward).round(9)
    scores[~tree.masks] = np.nan
    perfect, best = (each == np.nanmax(each, axis=1)[:, None] for each in (tree.values, scores))
    return perfect, best


def _values(tree: Tree, player: Bools | None, opponent: Bools, seat: int) -> Floats:
    """A seat's score from each position, when each side picks evenly among its marked moves.

    With no `player`, the seat plays for the best score.
    """
    own = tree.seats == seat
    marked = np.where(own[:, None], tree.masks if player is None else player, opponent)
    return _expectimax(tree.successors, marked, own, player is None)


@compiled
def _expectimax(successors: Successors, marked: Bools, own: Bools, best: bool) -> Floats:
    values = np.empty(len(successors))
    for number in range(len(successors) - 1, -1, -1):
        top, total, choices = -1.0, 0.0, 0
        for action, successor in enumerate(successors[number]):
            if marked[number, action]:
                at_once = reward_of(successor) * (1.0 if own[number] else -1.0)
                value = at_once if successor < 0 else values[child_of(successor)]
                top, total, choices = max(top, value), total + value, choices + 1
        values[number] = top if best and own[number] else total / choices
    return values
