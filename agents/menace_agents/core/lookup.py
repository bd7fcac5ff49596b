"""A player as a person names it: a named opponent, a saved agent's file, or a learner's spec."""

from pathlib import Path

from menace_agents.core import registry
from menace_agents.core.learner import Learner, make
from menace_agents.core.saving import load
from menace_gym import Game, InputError
from menace_gym.errors import unknown
from menace_gym.opponents.players import OPPONENTS, names_opponent
from menace_gym.specs import name_of


def is_saved(text: str) -> bool:
    """Does it name a saved agent? A name of ours comes before a file of that name."""
    name = name_of(text)
    ours = name in (*OPPONENTS, *registry.BUILT_IN) or name.endswith(".py")
    return not ours and Path(text).expanduser().is_file()


def find_player(
    text: str, game: str | Game | None, seed: int = 0, role: str = "player"
) -> Learner | str:
    """A named opponent stays a name. Without a `game`, a saved agent brings its own."""
    name = name_of(text)
    if names_opponent(text):
        return text
    if is_saved(text):
        return load(text, seed, game or None)
    if ":" not in name and not name.endswith(".py") and name not in registry.names():
        refuse_missing_file(text)
        error = unknown(role, text, [*OPPONENTS, *registry.names()])
        raise InputError(f"{error} Or give a saved agent's file.")
    return make(text, game or "tictactoe", seed)


def refuse_missing_file(text: str) -> None:
    if Path(name_of(text)).suffix and not Path(text).exists():
        raise InputError(f"There is no file {text}.")


def seat_note(name: str, trained: str, seat: str) -> str | None:
    """A warning, if a saved agent is to take a seat in which it did not train."""
    if trained in ("random", seat):
        return None
    return f"{name} trained in the {trained} seat, and may play like a beginner in the other."
