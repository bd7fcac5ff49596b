"""The games, by name."""

import copyreg

import gymnasium

from menace_gym.errors import one_of
from menace_gym.game import Game

GAMES: dict[str, Game] = {}


def register(game: Game) -> None:
    """Make a game known by its name, and to Gymnasium by its `env_id`."""
    GAMES[game.name] = game
    # Copies and pickles refer to the registered game, and so share its tables.
    copyreg.pickle(type(game), lambda each: (get_game, (each.name,)))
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
