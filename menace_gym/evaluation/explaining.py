"""Where a policy's regret is: an exact split among the positions that it meets.

With V(s) and Q(s, a) the worth of best play against this opponent, and reach(s) the chance of
meeting s under the policy,

    regret = sum over s of reach(s) * (V(s) - sum over a of policy(a | s) * Q(s, a))

An illegal move or a resignation has Q = -1.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from menace_gym.arrays import Bools, Floats, Ints, Position, Positions
from menace_gym.borrowing import borrowed
from menace_gym.evaluation.exact import ExactEvaluator
from menace_gym.evaluation.mdp import ENDINGS, MDP, View, view_of
from menace_gym.evaluation.sweeps import ROUNDING, best_scores, target
from menace_gym.game import Game
from menace_gym.jit import compiled, rule

CAUSES = ("never met", "best move never tried", "best move cannot be drawn", "undervalued")
"""Why a learner goes wrong in a position. The first that holds is its cause."""
NEVER_MET, NEVER_TRIED, CANNOT_BE_DRAWN, UNDERVALUED = range(len(CAUSES))
AS_GOOD = 1e-9
"""A move whose value is within this of the best one's is a best move too."""
SHOWN = 5


@dataclass(frozen=True, eq=False)
class PositionRegret:
    """A position, and those that are symmetric to it."""

    position: Position
    """Of those, the one that costs most."""
    reach: float
    """The chance that a game passes through one of them."""
    regret: float
    chances: Floats
    """How likely the policy is to play each action there. What is left over resigns."""
    values: Floats
    """The score that each action leads to with best play from then on. Illegal ones have -1."""
    cause: str | None = None
    """One of `CAUSES`, if it costs anything and the learner's training was seen."""

    @property
    def best_moves(self) -> list[int]:
        best: list[int] = np.flatnonzero(self.values >= self.values.max() - AS_GOOD).tolist()
        return best


@dataclass(frozen=True, eq=False)
class Explanation:
    game: Game
    regret: float
    by_move: Floats
    """The regret at the learner's first move, its second, and so on."""
    positions: "PositionRegrets"
    """Every position that it can meet, costliest first."""
    by_cause: dict[str, float] | None = None

    def __repr__(self) -> str:
        moves = ", ".join(f"{regret:.3f}" for regret in self.by_move)
        parts = [f"regret {self.regret:.3f}; by move: {moves}"]
        for each in self.positions[:SHOWN]:
            if each.regret > 0:
                best = " or ".join(map(self.game.action_name, each.best_moves))
                heading = f"costs {each.regret:.3f}, met in {each.reach:.1%} of games; best: {best}"
                parts.append(f"{heading}\n{self.game.text(each.position)}")
        return "\n\n".join(parts)


class Costly(NamedTuple):
    """Some `PositionRegret`s as arrays, each position in its canonical form."""

    positions: Positions
    reach: Floats
    regret: Floats
    chances: Floats
    values: Floats
    causes: Floats
    """The regret of each of `CAUSES`."""


class Training(NamedTuple):
    """What causes are found from. Each has a row for each of the evaluator's observations."""

    met: Bools
    tried: Bools
    """The moves that the learner made in training."""
    playable: Bools
    """The moves that its policy can still draw, exploration included."""


class Sums(NamedTuple):
    """A row for each symmetry class. Moves are those of its canonical position."""

    reach: Floats
    regret: Floats
    chances: Floats
    values: Floats
    """Both `chances` and `values` are weighted by reach."""
    causes: Floats
    """The regret of each cause."""
    costliest: Ints
    """The node that costs most. `cost` is its regret."""
    cost: Floats


def split_regret(
    evaluator: ExactEvaluator, probabilities: Floats, training: Training | None = None
) -> Explanation:
    """For a policy's checked answers to the evaluator's observations."""
    mdp, (scores, classes) = evaluator.mdp, _scores_and_classes(evaluator)
    n_classes, n_actions = classes.masks.shape
    sums = Sums(
        reach=np.zeros(n_classes),
        regret=np.zeros(n_classes),
        chances=np.zeros((n_classes, n_actions)),
        values=np.zeros((n_classes, n_actions)),
        causes=np.zeros((n_classes if training else 0, len(CAUSES))),
        costliest=np.zeros(n_classes, np.int64),
        cost=np.full(n_classes, -1.0),
    )
    unseen = Training(np.zeros(0, bool), np.zeros((0, 0), bool), np.zeros((0, 0), bool))
    by_move = np.zeros(evaluator.game.longest)
    moves = _split(mdp, scores, classes, probabilities, training or unseen, sums, by_move)
    by_cause = dict(zip(CAUSES, sums.causes.sum(axis=0).tolist(), strict=True))
    return Explanation(
        game=evaluator.game,
        regret=float(by_move.sum()),
        by_move=by_move[:moves],
        positions=PositionRegrets(mdp, classes, sums),
        by_cause=by_cause if training else None,
    )


@lru_cache(maxsize=4)
def _scores_and_classes(evaluator: ExactEvaluator) -> tuple[Floats, View]:
    """The canonical view gives each of the learner's nodes its symmetry class."""
    mdp = evaluator.mdp
    if evaluator.view == "canonical":
        classes = View._make(getattr(mdp, name) for name in View._fields)
    else:
        classes = view_of(evaluator.game, "canonical", mdp.mine, mdp.numbers[mdp.shown[0]])
    return best_scores(mdp), classes


@compiled
def _split(
    mdp: MDP,
    scores: Floats,
    classes: View,
    probabilities: Floats,
    training: Training,
    sums: Sums,
    by_move: Floats,
) -> int:
    """Fill `sums` and `by_move`, and give the most moves that the learner can come to make.

    A position may come after more moves or fewer, so reach is passed on one move at a time.
    """
    mdp, classes, training, sums = borrowed((mdp, classes, training, sums))
    reach, reach_after = np.zeros(len(scores)), np.zeros(len(scores))
    for start in mdp.starts:
        reach[start] = 1 / len(mdp.starts)
    real_chances, moves = np.empty(mdp.masks.shape[1]), 0
    for made in range(len(by_move)):
        for node in range(len(reach) - 1, ENDINGS - 1, -1):
            here = reach[node]
            if here == 0:
                continue
            reach[node] = 0
            if not mdp.mine[node]:
                for move in range(len(real_chances)):
                    reach[mdp.targets[node, move]] += here * mdp.chances[mdp.reply[node], move]
                continue

            row, played, shortfall = mdp.shown[0, node], 0.0, 0.0
            for move in range(len(real_chances)):
                chance, after = probabilities[row, move], target(mdp, node, move)
                real_chances[mdp.actions[mdp.turned[0, node], move]] = chance
                reach_after[after] += here * chance
                played += chance
                shortfall += chance * (scores[node] - scores[after])
            if played == 0:
                shortfall = scores[node] + 1
            cost = here * shortfall if shortfall > ROUNDING else 0.0
            by_move[made] += cost
            moves = made + 1

            group = classes.shown[0, node]
            sums.reach[group] += here
            sums.regret[group] += cost
            for move in range(len(real_chances)):
                action = classes.actions[classes.turned[0, node], move]
                sums.chances[group, move] += here * real_chances[action]
                sums.values[group, move] += here * scores[mdp.targets[node, action]]
            if cost > sums.cost[group]:
                sums.costliest[group], sums.cost[group] = node, cost
            if len(training.met) and cost:
                sums.causes[group, _cause(mdp, scores, training, node)] += cost
        reach, reach_after = reach_after, reach
    return moves


@rule
def _cause(mdp: MDP, scores: Floats, training: Training, node: int) -> int:
    row, tried, playable = mdp.shown[0, node], False, False
    for move in range(mdp.masks.shape[1]):
        if scores[target(mdp, node, move)] >= scores[node] - AS_GOOD:
            tried |= training.tried[row, move]
            playable |= training.playable[row, move]
    if not training.met[row]:
        return NEVER_MET
    if not tried:
        return NEVER_TRIED
    return UNDERVALUED if playable else CANNOT_BE_DRAWN


class PositionRegrets(Sequence[PositionRegret]):
    """There may be a million, so each is made when it is asked for."""

    def __init__(self, mdp: MDP, classes: View, sums: Sums) -> None:
        self._mdp, self._classes, self._sums = mdp, classes, sums
        met = np.flatnonzero(sums.reach)
        self._order = met[np.argsort(-sums.regret[met], kind="stable")]

    def costly(self, most: int) -> Costly:
        """The first so many that cost anything, in a form in which several runs' can be summed."""
        group, sums = self._order[:most], self._sums
        group = group[sums.regret[group] > 0]
        reach = sums.reach[group]
        return Costly(
            positions=self._classes.observations[group],
            reach=reach,
            regret=sums.regret[group],
            chances=sums.chances[group] / reach[:, None],
            values=sums.values[group] / reach[:, None],
            causes=sums.causes[group] if len(sums.causes) else np.zeros((len(group), len(CAUSES))),
        )

    def __len__(self) -> int:
        return len(self._order)

    @overload
    def __getitem__(self, place: int) -> PositionRegret: ...
    @overload
    def __getitem__(self, place: slice) -> list[PositionRegret]: ...
    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, slice):
            return [self[each] for each in range(len(self))[place]]
        mdp, classes, sums = self._mdp, self._classes, self._sums
        group = self._order[place]
        node, reach, regret = sums.costliest[group], sums.reach[group], sums.regret[group]
        # From the moves of the canonical position to those of the position as the policy saw it.
        real = mdp.actions[mdp.turned[0, node]]
        moves: NDArray[Any] = np.argsort(classes.actions[classes.turned[0, node]])[real]
        return PositionRegret(
            position=mdp.observations[mdp.shown[0, node]].copy(),
            reach=float(reach),
            regret=float(regret),
            chances=sums.chances[group, moves] / reach,
            values=sums.values[group, moves] / reach,
            cause=CAUSES[sums.causes[group].argmax()] if len(sums.causes) and regret else None,
        )
