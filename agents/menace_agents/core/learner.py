"""An agent inside its view, so that it takes the plain env and answers about plain positions."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import Space

from menace_agents.core.abilities import HasValues, Remembers
from menace_agents.core.agent import Configurable, StepAgent
from menace_agents.core.spec import AgentSpec, prepare
from menace_gym import Game, InputError, get_game, moves, views
from menace_gym.arrays import Bools, Floats, Positions
from menace_gym.env import Env, game_of
from menace_gym.evaluation.evaluator import Probe
from menace_gym.opponents.policies import takes_two
from menace_gym.wrappers.viewed import in_view

ENV_STREAM, SPACE_STREAM = 2, 4


class Learner:
    """What `make` and `load` return. Other attributes are those of the `agent` inside."""

    def __init__(self, agent_spec: AgentSpec, game: Game, seed: int = 0) -> None:
        if not isinstance(seed, int | np.integer) or seed < 0:
            raise InputError(f"A seed is a whole number from 0 up, not {seed!r}.")
        self.agent_spec, self.game, self.seed = agent_spec, game, int(seed)
        self.name, self.view = agent_spec.name, agent_spec.view
        self.seat = "first"
        """The seat in which it last trained."""
        self.agent: Any = _build(agent_spec, game, self.seed)

    def learn(self, env: Env, games: int) -> None:
        """Play and learn. An env that was never seeded takes its rng from the agent's seed."""
        if game_of(env) is not self.game:
            raise InputError(f"This agent plays {self.game.title}, not {game_of(env).title}.")
        if not isinstance(games, int | np.integer) or games < 0:
            raise InputError(f"games is a whole number from 0 up, not {games!r}.")
        if not env.get_wrapper_attr("seeded"):
            seed_env(env, self.seed)
        self.seat = env.unwrapped.seat  # type: ignore[attr-defined]
        if self.agent_spec.self_play or not self.agent_spec.learns:
            self.seat = "random"  # It is as good in both, whatever the env's seat is.
        self.agent.learn(in_view(env, self.view), int(games))

    def policy(self, observations: Positions, masks: Bools) -> Floats:
        """How it would play now."""
        return views.ask_through(self.game, self.view, self.agent.policy, observations, masks)

    def greedy(self, observations: Positions, masks: Bools) -> Floats:
        """Uniform among the best valued moves if it learns values, and else among the likeliest."""
        return views.ask_through(self.game, self.view, self.probe.greedy, observations, masks)

    @property
    def probe(self) -> Probe:
        """What a reading may ask of it."""
        agent = self.agent
        return Probe(
            policy=agent.policy,
            action_values=agent.action_values if has_values(self) else None,
            met_before=agent.met_before if isinstance(agent, Remembers) else None,
        )

    def action_values(self, observations: Positions, masks: Bools) -> Floats:
        """What it thinks each move is worth, if it learns values. NaN where a move is illegal."""
        if not has_values(self):
            raise InputError(f"{self.name} learns no values.")
        positions, masks = self.game.batch(observations), np.asarray(masks, dtype=bool)
        shown = views.show(self.game, self.view, positions, masks)
        found = np.where(
            shown.masks, self.agent.action_values(shown.positions, shown.masks), np.nan
        )
        values = shown.for_real_moves(found)
        # A view offers only one of each set of moves that lead to symmetric boards.
        for row in np.flatnonzero((np.isnan(values) & masks).any(axis=1)):
            legal = np.flatnonzero(masks[row])
            boards, _ = moves.play(self.game, np.tile(positions[row], (len(legal), 1)), legal)
            no_moves = np.zeros((len(legal), self.game.n_actions), bool)
            boards = self.game.canonical(boards, no_moves, distinct_moves=False).positions
            alike = (boards[:, None] == boards).all(axis=2) & ~np.isnan(values[row, legal])
            values[row, legal] = values[row, legal[alike.argmax(axis=1)]]
        return values

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name == "agent":  # Asked for while being copied.
            raise AttributeError(name)
        return getattr(self.agent, name)

    def __repr__(self) -> str:
        return f"<{self.name} for {self.game.title}, {self.view} view>"


def has_values(learner: Learner) -> bool:
    """A plug-in may have another use for the name, so the method must take the two arguments."""
    return isinstance(learner.agent, HasValues) and takes_two(learner.agent.action_values)


def _build(agent_spec: AgentSpec, game: Game, seed: int) -> Any:
    kind = agent_spec.kind
    if issubclass(kind, Configurable):
        return kind.build(game, seed, agent_spec.options)
    spaces = game.observation_space(), game.action_space()
    _seed_spaces(spaces, seed, SPACE_STREAM)
    agent = kind(*spaces, seed=seed, **agent_spec.options)
    if isinstance(agent, StepAgent) and "_move_rng" not in vars(agent):
        StepAgent.__init__(agent, *spaces, seed)  # Its own __init__ left that out.
    return agent


def make(
    spec: str | type[Any], env: Env | Game | str = "tictactoe", seed: int = 0, **options: Any
) -> Learner:
    """A fresh agent, from a spec or a class, for an env or a game's name.

    >>> make("q,epsilon=0.3,view=raw")
    <q for tic-tac-toe, raw view>
    """
    game = get_game(env) if isinstance(env, Game | str | Path | type) else game_of(env)
    return Learner(prepare(spec, game, options), game, seed)


def env_rng(*seeds: int) -> np.random.Generator:
    """The rng of the env in a run with this seed."""
    return np.random.default_rng([seeds[0], ENV_STREAM, *seeds[1:]])


def seed_env(env: Env, seed: int) -> None:
    """Give an env, and its action space, the rng of a run with this seed."""
    env.unwrapped.np_random = env_rng(seed)
    _seed_spaces([env.action_space], seed, ENV_STREAM)


def _seed_spaces(spaces: Iterable[Space[Any]], seed: int, stream: int) -> None:
    """A space has an rng of its own, which an agent uses by calling `sample`."""
    for number, space in enumerate(spaces):
        space.seed(int(np.random.SeedSequence([seed, stream, number, 1]).generate_state(1)[0]))
