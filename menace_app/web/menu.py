"""The games and machines that a request can name. Any other name could load a file, or be huge."""

import threading
from functools import cache

from menace_agents import Learner
from menace_agents.core.spec import prepare
from menace_gym import Game, InputError, get_game
from menace_gym.games.hexapawn import Hexapawn
from menace_gym.listing import is_listed
from menace_gym.opponents.players import opponents_in

GAMES = (
    "tictactoe",
    "hexapawn",
    "inarow,misere=true",
    "inarow,rows=4,columns=4,k=4,gravity=true",
    "connect4",
    "mystery,rules=1",
    "quarto",
)
UNLISTED = ("inarow,rows=6,columns=7,k=4,gravity=true",)
"""Connect Four by another name. It is offered only to a browser that has a machine for it."""
GARDNER = "gardner"
"""The machine that Hexapawn was made for. It moves second, as the first player can be beaten."""
SPECS = {GARDNER: "menace,rule=gardner"}
"""For the names on the menu that are not themselves specs."""
MAX_TINY = 20_000
"""The most positions in a game for which a pass over them all goes unnoticed."""
MICHIES_MACHINES = ("menace", "menace-tuned", "pegasus")
TABLES = (*MICHIES_MACHINES, "q", "sarsa", "montecarlo", "dyna", "afterstate", "reinforce")
"""In a game too large to list, they would only fill the memory."""
THOROUGH = ("swift", "genetic", "backprop")
"""They pass over every position as they learn."""
COMPILED_NETWORKS = ("ppo-compiled", "dqn-compiled", "a2c-compiled")
SB3 = ("ppo", "dqn", "a2c", "qrdqn", "trpo")
OTHERS = ("hebbian", "ntuple", *COMPILED_NETWORKS, *SB3, "mcts", "alphazero")

_preparing = threading.Lock()


def games_with(own: Game) -> dict[str, Game]:
    """The games on offer, by name, each with its tables built."""
    # Two threads that built tables at once could each wait for a lock that the other holds.
    with _preparing:
        games = {game.name: game for game in (*map(get_game, GAMES + UNLISTED), own)}
        for game in games.values():
            machines_for(game)
            game.legal(game.start[None])
    return games


def is_tiny(game: Game) -> bool:
    return game.positions is not None and game.positions <= MAX_TINY


def usual_seat(game: Game) -> str:
    """The machine's, unless a person chooses."""
    return "second" if GARDNER in machines_for(game) else "first"


def name_on_menu(learner: Learner) -> str:
    is_gardners = learner.name == "menace" and learner.settings.is_gardners
    return GARDNER if is_gardners and GARDNER in machines_for(learner.game) else learner.name


@cache
def machines_for(game: Game) -> tuple[str, ...]:
    def plays(name: str) -> bool:
        try:
            return bool(prepare(name, game))
        except InputError:
            return False

    tables = TABLES if is_listed(game) else ()
    thorough = THOROUGH if is_tiny(game) else ()
    own = (GARDNER,) if isinstance(game, Hexapawn) else ()
    return (*own, *filter(plays, tables + thorough + OTHERS), *opponents_in(game))
