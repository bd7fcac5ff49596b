"""A table learner is three short methods. Ours and a user's are written and run alike."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields, is_dataclass
from typing import Any, ClassVar, Self, dataclass_transform

import numpy as np

from menace_agents.core.agent import Configurable
from menace_agents.core.settings import configure
from menace_agents.tabular.agent import TableAgent, ValueTableAgent
from menace_agents.tabular.checking import check_compiles
from menace_agents.tabular.compiling import is_ours
from menace_agents.tabular.table import Rows, Trajectory
from menace_gym import Game, InputError
from menace_gym.arrays import Bools, Floats


@dataclass_transform(kw_only_default=True)
class TableRule(Configurable[Any]):
    """A table has a row for each position met, and a number in that row for each move.

    A subclass's annotated fields are its options. numba compiles `weights` and `update`, and any
    method or function that they call. They may read and change the numbers and arrays on `self`.
    """

    start: Any
    """What each legal move holds in a new row: a number, or a method of the learner's `turn`,
    which is 0 for its first move."""
    games = 0
    """How many games it has learnt from. The table counts them."""

    told = "The legal moves."
    compiled: ClassVar[bool] = True
    """False runs the methods as plain Python, one step at a time."""
    holds_values: ClassVar[bool] = False
    """Are the numbers action values? Then greedy play takes the highest, whatever the weights."""
    treats_moves_alike: ClassVar[bool] = False
    """A promise that moves with equal numbers weigh the same, which spares readings a check."""
    saved: ClassVar[Mapping[str, str]] = {}
    """For a built-in rule: the attributes that it learns, by their names in a saved agent."""

    @abstractmethod
    def weights(self, row: Floats, mask: Bools) -> Floats:
        """How likely each move is. All zeros resigns.

        `row` is a copy, which it may change. It holds 0 for the moves that `mask` rules out.
        """

    @abstractmethod
    def update(self, table: Rows, game: Trajectory) -> None:
        """Learn from a finished game."""

    def facts(self, table: Rows) -> dict[str, str]:
        """What is worth saying about the table after training."""
        return {"Positions met": f"{np.count_nonzero(table.visits):,}"}

    def __init_subclass__(cls) -> None:
        """Make it a dataclass. An inherited option keeps its meaning when given a new default."""
        options: tuple[Field[Any], ...] = fields(cls) if is_dataclass(cls) else ()
        for inherited in options:
            name = inherited.name
            if name in vars(cls) and name not in cls.__annotations__:
                cls.__annotations__[name] = inherited.type
                setattr(cls, name, field(default=vars(cls)[name], metadata=inherited.metadata))
        cls.settings_class = dataclass(kw_only=True)(cls)

    @classmethod
    def with_options(cls, options: Mapping[str, Any]) -> Self:
        return configure(cls, options)

    @classmethod
    def check(cls, game: Game, options: Mapping[str, Any]) -> Any:
        if not hasattr(cls, "start"):
            raise InputError("the class has no start method.")
        rule = cls.with_options(options)
        if cls.compiled and not is_ours(cls):
            check_compiles(rule, game)
        return rule

    @classmethod
    def build(cls, game: Game, seed: int, options: Mapping[str, Any]) -> TableAgent:
        agent_class = ValueTableAgent if cls.holds_values else TableAgent
        return agent_class(cls.with_options(options), game, seed)
