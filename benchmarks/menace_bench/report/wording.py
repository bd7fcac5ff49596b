"""Numbers and names in words, for the report and the terminal alike."""

from collections.abc import Sequence
from math import isfinite, isnan

from menace_bench.analysis.pairs import Pair
from menace_bench.analysis.rankings import Ranking, Standing
from menace_bench.analysis.statistics import MANY_SEEDS
from menace_bench.storage.record import GameRecord, Record

TOLD = {
    "moves": "told only the legal moves",
    "form": "told the form of the rules",
    "head start": "given a head start",
    "rules": "given the rules",
}
MAX_LISTED = 6


def count(number: float) -> str:
    if isnan(number):
        return "–"
    return f"{number:,.0f}" if number == round(number) or number >= 10 else f"{number:,.1f}"


def games(number: float) -> str:
    return f"{count(number)} game{'' if number == 1 else 's'}"


def regret(number: float) -> str:
    return "–" if isnan(number) else f"{max(number, 0):.3f}"


def share(number: float) -> str:
    """A percentage that is 0% or 100% only if it is exactly that.

    >>> share(0.9991), share(0.25), share(0.004)
    ('99.9%', '25%', '0.4%')
    """
    if isnan(number):
        return "–"
    if 0 < number < 0.0005 or 0.9995 <= number < 1:
        return "<0.1%" if number < 0.5 else ">99.9%"
    return f"{number:.1%}" if 0 < min(number, 1 - number) < 0.05 else f"{number:.0%}"


def percent(number: float) -> str:
    return f"{100 * number:.5g}%"


def seconds(number: float) -> str:
    return f"{number * 1000:.2g} ms" if number < 0.095 else f"{number:,.1f} s"


def within(number: float, limit: int) -> str:
    """A median that may not have been reached."""
    return count(number) if isfinite(number) else f"over {count(limit)}"


def span(numbers: Sequence[float]) -> str:
    """
    >>> span([5, 5]), span([200, 30, 40])
    ('5', '30 to 200')
    """
    low, high = count(min(numbers)), count(max(numbers))
    return low if low == high else f"{low} to {high}"


def interval(standing: Standing) -> str:
    """Of a learning time."""
    value, low, high = standing.estimate
    if isnan(low):
        return "–" if isnan(value) else "too few seeds"
    return f"{'roughly ' if standing.seeds < MANY_SEEDS else ''}{count(low)} to {count(high)}"


def timed(standing: Standing) -> str:
    """A learning time, with its interval if there are seeds enough for one."""
    bounds = "" if isnan(standing.estimate.low) else f" ({interval(standing)})"
    return games(standing.estimate.value) + bounds


def ratio(number: float, like: float | None = None) -> str:
    """With as many decimals as the ratio that it is `like`, if it is an end of that one's interval.

    >>> [ratio(number) for number in (0.0123, 1.037, 3.74, 61.2)], ratio(1.93, like=2.2)
    (['0.012', '1.04', '3.7', '61'], '1.9')
    """
    if not isfinite(number):
        return "–" if isnan(number) else "∞"
    if 0 < number < 0.1:
        return f"{number:.2g}"
    size = number if like is None or number < 1.1 else like
    return f"{number:,.{2 if size < 2 else 1 if size < 10 else 0}f}"


def ratio_interval(pair: Pair) -> str:
    value, low, high = pair.ratio
    if isnan(low):
        return "–"
    rough = "" if pair.test == "welch" else "roughly "
    return f"{rough}{ratio(low, like=value)} to {ratio(high, like=value)}"


def verdict(pair: Pair) -> str:
    """The rank test speaks of runs, and not of means."""
    if pair.verdict == "undecided":
        return f"undecided; about {count(pair.seeds_needed)} seeds each would settle it"
    if pair.verdict == "same":
        return "the same within a tenth"
    return pair.verdict if pair.test == "welch" else f"a run is usually {pair.verdict}"


def certainty(pair: Pair) -> str:
    """How sure a ratio is, for the brackets after it."""
    words = "undecided" if pair.verdict == "undecided" else verdict(pair)
    if pair.test != "welch":
        return f"from few seeds, {words}"
    plain = pair.verdict in ("faster", "slower")
    return ratio_interval(pair) if plain else f"{ratio_interval(pair)}, {words}"


def listing(names: Sequence[str]) -> str:
    """
    >>> listing("abc"), listing("abcdefgh")
    ('a, b and c', 'a, b, c, d, e and 3 more')
    """
    if len(names) > MAX_LISTED:
        names = [*names[: MAX_LISTED - 1], f"{len(names) - MAX_LISTED + 1} more"]
    return whole_listing(names)


def whole_listing(names: Sequence[str]) -> str:
    return " and ".join([", ".join(names[:-1]), names[-1]] if len(names) > 1 else names)


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def seat(name: str) -> str:
    return "a random seat" if name == "random" else f"the {name} seat"


def seat_of_runs(record: Record) -> str:
    """Self-play trains in both seats, so there the study's seat is only that of the readings."""
    self_play = any(each.label == "self" for each in record.opponents)
    return f"{'scored in' if self_play else 'in'} {seat(record.settings['seat'])}"


def sampling(games_played: Sequence[GameRecord], sample: int) -> str:
    """A clause that says where readings are estimates, if anywhere."""
    sampled = [game.title for game in games_played if not game.exact]
    where = f" in {listing(sampled)}" if len(sampled) < len(games_played) else ""
    return f", sampled{where} on {games(sample)} a reading" if sampled else ""


def against(ranking: Ranking) -> str:
    trainer, scorer = ranking.opponent.labels
    if trainer == scorer:
        return f"against {scorer}"
    trained = "by self-play" if trainer == "self" else f"against {trainer}"
    return f"against {scorer}, trained {trained}"


def title(ranking: Ranking, with_game: bool) -> str:
    """Where a ranking holds, such as "Against careful"."""
    if ranking.game is None:
        return f"Over all games, {against(ranking)}"
    return capital(f"{ranking.game.title}, {against(ranking)}" if with_game else against(ranking))
