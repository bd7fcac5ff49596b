"""How well an agent plays now, read between its games."""

from contextlib import nullcontext

from menace_agents import Learner
from menace_agents.core.global_rng import rewound
from menace_gym import Game
from menace_gym.evaluation.scoring import evaluator_class, get_evaluator
from menace_gym.opponents.players import Player

COUNTS = ("games", "won", "drawn", "lost")
READING_STREAM = 3


def columns(game: Game) -> tuple[str, ...]:
    """The names of the numbers in a row of a learning curve."""
    return COUNTS + evaluator_class(game).columns


def read(
    learner: Learner, opponent: Player, seat: str, sample: int = 0, games: int = 0
) -> dict[str, float]:
    """A reading after so many `games`. It leaves no trace on what the agent goes on to learn."""
    agent, evaluator = learner.agent, get_evaluator(opponent, seat, learner.view)
    untraced = (
        nullcontext()
        if learner.agent_spec.built_in
        else rewound(*getattr(agent, "__dict__", {}).values())
    )
    with untraced:  # The seed depends on the games played, not on which other readings are taken.
        found = evaluator.read(agent, sample, [learner.seed, READING_STREAM, games])
    return dict(zip(evaluator.columns, found, strict=True))
