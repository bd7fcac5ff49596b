"""An option's range for tuning: drawing a value from it, and stepping past its ends."""

from math import ceil, log
from typing import Any, NamedTuple

from menace_agents.core.settings import Range
from menace_gym import InputError
from menace_gym.inputs.specs import spell

EDGE = 0.05
"""A value is at the edge of its range if it lies within this share of the range from an end."""


class Choices(NamedTuple):
    texts: list[str]

    def as_asked(self, value: Any) -> str | None:
        """A value as Optuna knows it, or None if it lies outside the range."""
        return spell(value) if spell(value) in self.texts else None

    def suggest(self, trial: Any, key: str) -> str:
        return str(trial.suggest_categorical(key, self.texts))

    def beyond(self, value: Any) -> str | None:
        return None  # Choices have no order.


class Interval(NamedTuple):
    low: float
    high: float
    is_log: bool

    @property
    def is_whole(self) -> bool:
        return isinstance(self.low, int) and isinstance(self.high, int)

    def as_asked(self, value: Any) -> float | None:
        if not isinstance(value, int | float) or not self.low <= value <= self.high:
            return None
        return round(value) if self.is_whole else value

    def suggest(self, trial: Any, key: str) -> str:
        """A value as it is typed. It keeps two figures, so that the spec is the one that ran."""
        if self.is_whole:
            return str(trial.suggest_int(key, self.low, self.high, log=self.is_log))
        value = _two_figures(trial.suggest_float(key, self.low, self.high, log=self.is_log))
        return repr(min(max(value, self.low), self.high))

    def beyond(self, value: Any) -> str | None:
        """For a value at the edge or past it, one that is a step further out.

        >>> rates = Interval(0.001, 1.0, is_log=True)
        >>> rates.beyond(0.9), rates.beyond(0.03), rates.beyond(0.001)
        ('1.8', None, '0.0005')
        """
        if not isinstance(value, int | float) or self.low == self.high:
            return None
        if self.is_log and value <= 0:
            return None
        scale = log if self.is_log else float
        place = (scale(value) - scale(self.low)) / (scale(self.high) - scale(self.low))
        if EDGE < place < 1 - EDGE:
            return None
        direction = 1 if place > EDGE else -1
        if self.is_log:
            further = value * 2**direction
        else:
            quarter = (self.high - self.low) / 4
            further = value + direction * (ceil(quarter) if self.is_whole else quarter)
        further = round(further) if self.is_whole else _two_figures(further)
        return None if self.is_log and further == 0 else repr(further)


def range_of(key: str, declared: Range) -> Choices | Interval:
    """What an agent has declared for one of its options, checked."""
    match declared:
        case list():
            return Choices([spell(choice) for choice in declared])
        case (int() | float() as low, int() | float() as high) if low <= high:
            return Interval(low, high, is_log=False)
        case (int() | float() as low, int() | float() as high, "log") if 0 < low <= high:
            return Interval(low, high, is_log=True)
    raise InputError(
        f'The range of {key} is (low, high), (low, high, "log") or a list, not {declared!r}.'
    )


def _two_figures(number: float) -> float:
    return float(f"{number:.2g}")
