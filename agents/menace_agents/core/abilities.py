"""What an agent can do besides `learn` and `policy`. Ours and users' agents say so in the same way.

A method is declared by having it, as the protocols here describe. That an agent learns step by step
is declared by inheriting `StepAgent`. All else is a class attribute that `Declared` lists.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Protocol, runtime_checkable

from numpy.typing import ArrayLike

from menace_agents.core.agent import Arrays, Configurable
from menace_agents.core.settings import Range
from menace_gym.arrays import Bools, Figure, Positions

KNOWLEDGE = ("moves", "form", "rules", "head start")
"""Only the legal moves; the form of the rules; the rules; or some good play before any game."""


@runtime_checkable
class HasValues(Protocol):
    def action_values(self, observations: Positions, masks: Bools) -> ArrayLike:
        """What it thinks each move is worth. Its greedy play comes from these."""


@runtime_checkable
class Remembers(Protocol):
    def met_before(self, observations: Positions) -> Bools:
        """Which of these positions has it been in?"""


@runtime_checkable
class Draws(Protocol):
    def figure(self) -> Figure:
        """A picture of what it has learnt."""


@runtime_checkable
class HoldsArrays(Protocol):
    def arrays(self) -> Arrays:
        """What it has learnt."""

    def restore(self, arrays: Arrays) -> None:
        """Take over saved arrays."""

    def facts(self) -> dict[str, str]:
        """What is worth saying about it after training."""


@runtime_checkable
class CountsGames(Protocol):
    @property
    def games(self) -> int:
        """How many games it has learnt from."""


@runtime_checkable
class Searches(Protocol):
    @property
    def searches_to_answer(self) -> bool:
        """If it does, asking it about every position is slow."""


class Declared(NamedTuple):
    """The attributes that an agent's class may have, and what holds if it has none."""

    view: str = "raw"
    told: str = "Not stated by its author."
    """What it knows before its first game, for the report."""
    knowledge: str | Callable[[dict[str, Any]], str] = "moves"
    """The one of `KNOWLEDGE` that this comes to, or a function from its options to that."""
    origin: str = "untuned"
    """Are its defaults "tuned", "published" or "untuned"?"""
    learns: bool = True
    self_play: bool = False
    """Does it train against itself, whoever the env's opponent is?"""
    seconds_per_game: float = 0.0
    """Roughly what its own thinking and learning cost."""
    tuning: Mapping[str, Range] = {}
    compiled: bool = False
    """Does it build a `compiled.CompiledAgent`, which runs whole seeds in one call?"""
    twin: str = ""
    """The built-in agent that is the same algorithm as compiled code. This one is its check."""
    file_options: tuple[str, ...] = ()
    """The options that name a file."""
    play_options: tuple[str, ...] = ()
    """The options that may change after it has learnt."""


def declared_by(kind: type[Any]) -> Declared:
    """A plain plug-in inherits nothing of ours, so it may have its own use for one of the names."""
    names = [name for name in Declared._fields if hasattr(kind, name)]
    found: dict[str, Any] = {name: getattr(kind, name) for name in names}
    if issubclass(kind, Configurable):
        return Declared(**found)
    types = {"view": object, "told": str, "knowledge": str, "learns": bool, "self_play": bool}
    types |= {"seconds_per_game": float, "tuning": Mapping, "play_options": tuple}
    meant = [name for name in names if isinstance(found[name], types.get(name, ()))]
    return Declared(**{name: found[name] for name in meant})
