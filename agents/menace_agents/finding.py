"""A player as a person names it: a named opponent, a saved agent's file, or a learner's spec."""

from pathlib import Path

from menace_agents import catalogue
from menace_agents.learner import Learner, make
from menace_agents.saving import load
from menace_gym import InputError, get_game
from menace_gym.errors import unknown
from menace_gym.players import OPPONENTS


def is_saved(text: str) -> bool:
    """Does it name a saved agent? A name of ours comes before a file of that name."""
    name = text.partition(",")[0].strip()
    ours = name in (*OPPONENTS, *catalogue.BUILT_IN) or name.endswith(".py")
    return not ours and Path(text).expanduser().is_file()


def find_player(text: str, game: str | None, seed: int = 0, role: str = "player") -> Learner | str:
    """A named opponent stays a name. Without a `game`, a saved agent brings its own."""
    name = text.partition(",")[0].strip()
    if text in OPPONENTS:
        return text
    if is_saved(text):
        learner = load(text, seed)
        if game and learner.game is not get_game(game):
            raise InputError(f"{text} plays {learner.game.title}, not {get_game(game).title}.")
        return learner
    if ":" not in name and not name.endswith(".py") and name not in catalogue.names():
        if Path(name).suffix:
            raise InputError(f"There is no file {text}.")
        error = unknown(role, text, [*OPPONENTS, *catalogue.names()])
        raise InputError(f"{error} Or give a saved agent's file.")
    return make(text, game or "tictactoe", seed)


def seat_note(name: str, trained: str, seat: str) -> str | None:
    """A warning, if a saved agent is to take a seat in which it did not train."""
    if trained in ("random", seat):
        return None
    return f"{name} trained in the {trained} seat, and may play like a beginner in the other."
