"""What a machine has done on the page. It is stored beside the machine, as JSON."""

from typing import Any

from pydantic import BaseModel, Field

MAX_POINTS = 200


class Trace(BaseModel):
    """Points against games. When they grow too many, every other one is dropped."""

    points: list[tuple[int, Any]] = []
    gap: int = 1
    """The fewest games between two points that are kept."""

    def add(self, games: int, value: Any) -> None:
        if len(self.points) > 1 and self.points[-1][0] - self.points[-2][0] < self.gap:
            self.points.pop()  # It was kept only for being the latest.
        if len(self.points) >= MAX_POINTS:
            self.points = self.points[::2]
            self.gap = max(2 * (games - self.points[0][0]) // MAX_POINTS, 1)
        self.points.append((games, value))


class History(BaseModel):
    earlier: int | None = 0
    """The games that it had played when it came. None if its file does not say."""
    uploaded: bool = False
    record: tuple[int, int, int] = (0, 0, 0)
    """Its wins, draws and losses here."""
    teacher: str | None = None
    """What it last trained against."""
    stretches: int = 0
    """How many stretches of training it has had, which tells whose turn it is to teach."""
    totals: Trace = Field(default_factory=Trace)
    """The running total of its rewards."""
    readings: Trace = Field(default_factory=Trace)
    """Its chances of a win, a draw and a loss against each opponent."""

    @property
    def played(self) -> int:
        """Its games here."""
        return sum(self.record)

    @property
    def games(self) -> int:
        """All the games that it is known to have played."""
        return (self.earlier or 0) + self.played

    @property
    def untouched(self) -> bool:
        """Could the machine be made again in a moment?"""
        return not (self.played or self.uploaded)
