"""The 18-15-9 network that memorises an evolved table, and the look-up that is its control.

The network sees raw boards, and is taught only some views of each of the table's. What it does
on the other views shows how far it generalises. Games teach it nothing directly: they evolve
the table, unless a saved one is given.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from math import isqrt
from typing import Any, NamedTuple

import numpy as np

from menace_agents.core.agent import Arrays, BuiltIn, EpisodeAgent, need_small
from menace_agents.core.learner import make
from menace_agents.core.saving import unpack
from menace_agents.core.seat import Seat
from menace_agents.core.settings import option
from menace_agents.evolved.genetic import Genetic
from menace_agents.evolved.perceptron import Perceptron
from menace_agents.evolved.replies import Replies, play_by, reflexes
from menace_gym import Game, InputError
from menace_gym.arrays import Bools, Figure, Floats, Ints, Position, Positions
from menace_gym.evaluation.exact import exact_evaluator, visits
from menace_gym.listing import tree_of
from menace_gym.opponents.players import get_player
from menace_gym.symmetry import square_symmetries

VIEWS = (0, 4, 6, 2, 1, 3, 5, 7)
"""The square's symmetries: as stored, mirrored, flipped top to bottom, and then the rest."""


@dataclass(frozen=True)
class Settings:
    table: str | bytes = option("", "A saved genetic agent. Without one, its games evolve a table.")
    views: int = option(3, "Views taught: as stored, mirrored, flipped, then the rest.", ge=1, le=8)
    openings: bool = option(True, "Also teach the reply to all nine opening moves.")
    control: bool = option(False, "No network: look up the taught views, or move at random.")
    reflex: bool = option(True, "Take a win, or else a block, without asking the network.")
    hidden: int = option(15, "Hidden units.", ge=1, le=200)
    rate: float = option(0.5, "Learning rate.", gt=0, le=10)
    epochs: int = option(3000, "The most passes over the taught boards.", ge=0, le=20_000)


class Marks(NamedTuple):
    """The first two count each view once. The rest are exact shares in games against careful."""

    seen_right: float
    unseen_right: float
    sent_seen: float
    """Of the positions that the reflex leaves to the network, those that it was taught."""
    sent_unseen: float
    """Those that are other views of the table's boards."""
    sent_unseen_right: float
    illegal: float
    """Of the same positions, those in which its output is no legal move."""
    random: float
    """Of all its moves, those that were therefore made at random."""


HEADINGS = {
    "seen_right": "Accuracy on seen views",
    "unseen_right": "Accuracy on unseen views",
    "sent_seen": "Positions sent to it that are seen views",
    "sent_unseen": "Positions sent to it that are unseen views",
    "sent_unseen_right": "Accuracy on those, in play",
    "illegal": "Illegal outputs",
    "random": "Moves made at random",
}


class Backprop(BuiltIn[Settings], EpisodeAgent):
    """A back-propagation network that memorises an evolved table."""

    settings_class = Settings
    learns_from_people = False  # Its training games are played by the member on trial.
    view = "raw"
    file_options = ("table",)
    knowledge = "head start"
    told = (
        "The legal moves. To take a win or a block, unless reflex=false. Its table is evolved "
        "with the symmetries; a saved table brings games that this run does not count."
    )

    @classmethod
    def check(cls, game: Game, options: Mapping[str, Any]) -> Settings:
        need_small(game, "it learns a table of every position")
        square = square_symmetries(isqrt(game.n_actions))
        if (game.low, game.high) != (-1, 1) or not np.array_equal(game.symmetries.cells, square):
            raise InputError(
                f"it cannot play {game.title}, because its network is for marking a square board "
                "that has all eight symmetries."
            )
        settings = super().check(game, options)
        if isinstance(settings.table, bytes):
            saved = unpack(settings.table, "its table", game=game)
            if not isinstance(saved.agent, Genetic) or saved.view != "canonical":
                raise InputError(
                    f"its table must be a saved genetic, in the canonical view, not {saved!r}."
                )
            if saved.settings.reflex != settings.reflex:
                raise InputError(f"its table needs reflex={str(not settings.reflex).lower()}.")
        return settings

    def begin(self) -> None:
        settings = self.settings
        genetic = make("genetic", self.game, self.seed, reflex=settings.reflex)
        self._evolving = Seat(genetic, self.rng)
        self._genetic: Genetic = genetic.agent
        self._given = np.array(False)
        if isinstance(settings.table, bytes):
            self._genetic.adopt(unpack(settings.table, "its table", game=self.game).agent)
            self._given[...] = True
        self._champion = b""

    def policy(self, observations: Positions, masks: Bools) -> Floats:
        return play_by(self.game, self.settings.reflex, self.choices(observations), observations)

    @property
    def games(self) -> int:
        """How many games have evolved its table, not counting those of a saved one."""
        return int(self._genetic.games)

    @property
    def generation(self) -> int:
        return self._genetic.generation

    def choices(self, positions: Positions) -> Ints:
        """The square of the highest output, legal or not. The control has -1 for "no entry"."""
        self._catch_up()
        if self.settings.control:
            return np.asarray(self._taught[tree_of(self.game).numbers(positions)])
        return np.asarray(self.network(pairs(positions)).argmax(axis=1))

    def act(self, observation: Position, mask: Bools) -> int | None:
        return super().act(observation, mask) if self._given else self._evolving.move(observation)

    def finish(self, last: Position, reward: float) -> None:
        self._evolving.finish(last, reward)

    def abandon(self) -> None:
        self._evolving.abandon()

    def _catch_up(self, train: bool = True) -> None:
        """Teach a fresh network whenever the table has changed. It has an rng of its own."""
        champion = self._genetic.genes[0].tobytes() + self._genetic.seats.tobytes()
        if champion == self._champion:
            return
        settings, tree = self.settings, tree_of(self.game)
        self._champion, self.table = champion, self._genetic.table()
        self._taught, self._right = lessons(
            self.game, self.table, settings.views, settings.openings
        )
        squares, taught = self.game.n_actions, np.flatnonzero(self._taught >= 0)
        rng = np.random.default_rng(self.seed)
        self.network = Perceptron(2 * squares, settings.hidden, squares, rng)
        if train and not settings.control:
            targets = np.eye(squares)[self._taught[taught]]
            inputs = pairs(tree.positions[taught])
            self.network.train(inputs, targets, settings.rate, settings.epochs)

    def marks(self) -> Marks:
        """How it does on the table's boards. A move equivalent to the table's is right."""
        game, tree = self.game, tree_of(self.game)
        choices = self.choices(tree.positions)[:, None] == np.arange(game.n_actions)
        right = (choices & self._right).any(axis=1)
        illegal = ~(choices & tree.masks).any(axis=1)
        seen = self._taught >= 0
        unseen = self._right.any(axis=1) & ~seen
        evaluator = exact_evaluator(get_player(game, "careful"), self._genetic.seat)
        met = np.zeros(len(right))
        answers = self.policy(evaluator.observations, evaluator.masks)
        met[tree.numbers(evaluator.observations)] = visits(evaluator.mdp, answers)
        sent = met * reflexes(game, self.settings.reflex)[1]
        return Marks(
            seen_right=_share(right, among=seen),
            unseen_right=_share(right, among=unseen),
            sent_seen=_share(seen, among=sent),
            sent_unseen=_share(unseen, among=sent),
            sent_unseen_right=_share(right, among=sent * unseen),
            illegal=_share(illegal, among=sent),
            random=_share(illegal & (sent > 0), among=met),
        )

    def figure(self) -> Figure:
        return self._genetic.figure()

    def facts(self) -> dict[str, str]:
        facts = {
            HEADINGS[name]: "none" if np.isnan(mark) else f"{mark:.1%}"
            for name, mark in self.marks()._asdict().items()
        }
        return facts | {"Boards in its table": f"{len(self.table.moves)}"}

    def arrays(self) -> Arrays:
        self._catch_up()
        weights = {"first": self.network.first, "second": self.network.second}
        return {**self._genetic.arrays(), **weights, "given": self._given}

    def restore(self, arrays: Arrays) -> None:
        self._genetic.restore(arrays)
        self._catch_up(train=False)
        super().restore(arrays)


def _share(marked: Bools, among: Bools | Floats) -> float:
    """The share of some positions, or of their weights, that is marked. NaN if there are none."""
    return float((marked * among).sum() / among.sum()) if among.any() else np.nan


def pairs(positions: Positions) -> Floats:
    """Two inputs for each square: is it mine, and is it the other's?"""
    return np.hstack([positions == 1, positions == -1]).astype(float)


def lessons(game: Game, table: Replies, views: int, openings: bool) -> tuple[Ints, Bools]:
    """For each of the tree's positions: the move taught there or -1, and the table's moves."""
    tree, symmetries = tree_of(game), game.symmetries
    taught, right = np.full(len(tree.positions), -1), np.zeros(tree.masks.shape, bool)
    for place, view in reversed(list(enumerate(VIEWS))):  # An earlier view has the last word.
        rows = tree.numbers(symmetries.apply(view, table.boards))
        moves = np.argsort(symmetries.actions[view])[table.moves]
        shown = (place < views) | (openings & (game.turns(table.boards) == 1))
        right[rows, moves], taught[rows[shown]] = True, moves[shown]
    return taught, right
