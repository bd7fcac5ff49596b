"""The games, by name."""

from typing import Any

import gymnasium

from menace_gym.errors import InputError, one_of
from menace_gym.game import Game

GAMES: dict[str, Game] = {}


def register(game: Game) -> None:
    """Make a game known by its name, and to Gymnasium by its `env_id`."""
    GAMES[game.name] = game
    gymnasium.register(
        game.env_id,
        entry_point="menace_gym.env:GameEnv",
        vector_entry_point="menace_gym.vector:GameVectorEnv",
        kwargs={"game": game.name},
        # The env checks the order of calls itself, and each wrapper would slow every step.
        order_enforce=False,
        disable_env_checker=True,
    )


def get_game(game: str | Game) -> Game:
    """The game of that name."""
    return game if isinstance(game, Game) else GAMES[one_of("game", game, GAMES)]


def game_with(observation_space: gymnasium.Space[Any], action_space: gymnasium.Space[Any]) -> Game:
    """The game whose plain environment has these spaces."""
    for game in GAMES.values():
        if observation_space == game.observation_space() and action_space == game.action_space():
            return game
    raise InputError(f"No game has observations {observation_space} and actions {action_space}.")
