"""One run, followed block by block, and perhaps only until the agent has learnt enough."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

from menace_agents import Learner
from menace_agents.core.global_rng import seeded
from menace_agents.core.lookup import find_player, is_saved
from menace_agents.core.seat import need_steps
from menace_agents.core.settings import configure, option
from menace_agents.core.spec import prepare
from menace_bench.config.study import MAX_GAMES, MAX_SEED
from menace_bench.running.counting import Counts
from menace_bench.running.duel import duel
from menace_bench.running.loop import run_training
from menace_bench.running.opponents import SELF, OpponentSpec, find_opponent, scorer_of
from menace_bench.running.readings import read
from menace_gym import Game, InputError, audit, get_game
from menace_gym.evaluation.scoring import evaluator_class
from menace_gym.opponents.players import Player, PolicyPlayer, seats_in
from menace_gym.pictures import png

MAX_BLOCKS = 10_000
OPPONENT_SEED = 10**9
"""Added to the seed for a learning opponent, so that two of a kind draw different numbers."""


@dataclass(frozen=True)
class Settings:
    game: Any = option("tictactoe", "The game, or its spec.")
    opponent: Any = option("random", "A fixed opponent, self, or the spec of a second learner.")
    score_against: Any = option(None, "The opponent of the scores, if not that of training.")
    seat: str = option("first", "first, second or random.")
    games: int = option(2000, "Training games.", ge=1, le=MAX_GAMES)
    seed: int = option(0, "The seed.", ge=0, le=MAX_SEED)
    block: int | None = option(None, "Games in each row: a tenth of them.", ge=1)
    until: str | None = option(None, "Stop at the first proof: unbeatable, or regret=0.05.")


class Block(NamedTuple):
    first: int
    last: int
    won: int
    drawn: int
    lost: int


class Training:
    """Checks its settings when it is made, and trains when it is `run`."""

    def __init__(self, agent: str | type[Any] = "menace", **given: Any) -> None:
        self.settings = s = configure(Settings, given, "setting")
        self.game = get_game(s.game)
        seats_in(self.game, s.seat)
        self.block = s.block or max(s.games // 10, 1)
        if s.games > self.block * MAX_BLOCKS:
            raise InputError(f"block={self.block} would make more than {MAX_BLOCKS:,} rows.")
        self._proof = _proof(s.until, self.game) if s.until is not None else None
        self.audit = audit.Audit()
        """What the agent took besides its games: simulated moves, and any reason not to rank it."""
        agent_spec = prepare(agent, self.game)
        with seeded(s.seed):
            with audit.watching(self.audit):
                self.learner = Learner(agent_spec, self.game, s.seed)
            self.other_learner = self.rival = self._other_learner()  # Its released name.
            self._find_opponents()
        for learner in (self.learner, self.other_learner) if self.other_learner else ():
            need_steps(learner)
        self.blocks: list[Block] = []
        self.proved_at: int | None = None
        """The game after which `until` first held."""
        self.unplayed = 0

    def _other_learner(self) -> Learner | None:
        """The opponent, if it learns too."""
        given, seed = self.settings.opponent, self.settings.seed + OPPONENT_SEED
        if not isinstance(given, str) or given == SELF or is_saved(given):
            return None
        found = find_player(given, self.game, seed, "opponent")
        return found if isinstance(found, Learner) and found.agent_spec.learns else None

    def _find_opponents(self) -> None:
        """Set the players of the games and of the scores, their names, and any warning."""
        s, game = self.settings, self.game
        scorer = None if s.score_against is None else find_opponent(s.score_against, game)
        if self.other_learner:
            opponent = OpponentSpec(s.opponent)
            self.opponent: Player | None = PolicyPlayer(game, self.other_learner.policy)
        else:
            opponent = find_opponent(s.opponent, game)
            self.opponent = opponent.in_training(game)
        scorer = scorer_of(opponent, scorer)
        self.scorer = self.opponent if scorer is opponent and self.opponent else scorer.player(game)
        self.opponent_label, self.scorer_label = opponent.label, scorer.label
        self.note = opponent.note(game, s.seat) or scorer.note(game, s.seat)

    def run(self, watch: Callable[[Block], None] = lambda _: None) -> "Training":
        s, agent, before, last_read = self.settings, self.learner.agent, (0, 0, 0), -1

        def pause(counts: Counts) -> bool:
            nonlocal before, last_read
            played = sum(counts)
            # An evolving agent need not be read again until its next generation.
            stage = (
                getattr(agent, "generation", played) if self.learner.agent_spec.built_in else played
            )
            if self._proof and stage != last_read:
                last_read, (measure, limit) = stage, self._proof
                found = read(self.learner, self.scorer, s.seat)
                self.proved_at = played if found[measure] <= limit else None
            stop = self.proved_at is not None
            if played and (played % self.block == 0 or played == s.games or stop):
                since = (now - then for now, then in zip(counts, before, strict=True))
                self.blocks.append(Block(sum(before) + 1, played, *since))
                audit.watched(None, watch)(self.blocks[-1])
                before = counts
            return stop

        stops = chain(range(0, s.games, 1 if self._proof else self.block), [s.games])
        audit.report(audit.UNCOUNTED_ENV)  # Heard only if some agent's code has started this run.
        with seeded(s.seed + 1), audit.watching(None if self.other_learner else self.audit):
            if self.other_learner:
                duel(self.learner, self.other_learner, s.seat, s.games, stops, pause)
            else:
                self.unplayed = run_training(
                    self.learner, self.opponent, s.seat, s.games, stops, pause
                )
        return self

    def _repr_png_(self) -> bytes:
        from menace_bench.report.blocks import blocks

        return png(blocks(self.blocks))


def train(agent: str | type[Any] = "menace", **settings: Any) -> Training:
    """Train one agent. The keywords are the flags of `menace-gym train`.

    >>> train("q", games=10_000, until="regret=0.05").proved_at < 10_000
    True
    """
    return Training(agent, **settings).run()


def _proof(until: str, game: Game) -> tuple[str, float]:
    """The reading that must fall, and how low."""
    regret = re.fullmatch(r"\s*regret\s*=\s*(\d*\.?\d+(e-\d+)?)\s*", until)
    if not regret and until != "unbeatable":
        raise InputError(
            f"until is 'unbeatable', or a regret such as 'regret=0.05', not {until!r}."
        )
    if not evaluator_class(game).exact:
        raise InputError(f"until needs an exact proof, and {game.title} is too large for one.")
    return ("greedy_regret", float(regret[1]) + 1e-12) if regret else ("worst_loss", 0.0)
