"""Results in words, for the report and the terminal alike."""

from math import isfinite, isnan
from typing import Any

from menace_bench.analysis.statistics import ENOUGH_SEEDS, mean
from menace_bench.analysis.tables import Tables
from menace_gym.evaluation.sampled import score_interval


def count(number: float) -> str:
    return f"{number:,.0f}" if number == round(number) or number >= 100 else f"{number:,.1f}"


def games(number: float) -> str:
    return f"{count(number)} game{'' if number == 1 else 's'}"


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


def seconds(number: float) -> str:
    return f"{number * 1000:.2g} ms" if number < 0.095 else f"{number:,.1f} s"


def within(number: float, limit: int) -> str:
    """A median that may not have been reached."""
    return count(number) if isfinite(number) else f"not within {games(limit)}"


def interval(results: Tables, row: Any) -> str:
    _, low, high = results.estimate(row.agent, row.opponent)
    if isnan(low):
        return "one seed"
    if not isfinite(low):
        return f"over {count(row.games)}"
    span = f"{count(low)} to {count(high) if isfinite(high) else f'over {count(row.games)}'}"
    return span if row.seeds >= ENOUGH_SEEDS else f"{span} (only a range)"


def sampled_score(results: Tables, row: Any) -> str:
    """The mean final score. Its interval covers both the spread of seeds and the sampling."""
    curves = results.groups[row.agent, row.opponent]
    last = curves[curves["games"] == row.games]
    over_seeds = mean((last["greedy_win"] - last["greedy_loss"]).to_numpy())
    sampled = row.seeds * results.record.settings["sample"]
    shares = row.final_win, row.final_draw, row.final_loss
    low, high = score_interval(*(round(part * sampled) for part in shares))
    low, high = max(min(low, over_seeds.low), -1), min(max(high, over_seeds.high), 1)
    return f"{row.final_win - row.final_loss:+.2f} ({low:+.2f} to {high:+.2f})"


def goal(results: Tables, opponent: str) -> str:
    """What counts as learnt, as a phrase that can follow "to"."""
    target = next(each.target for each in results.record.opponents if each.label == opponent)
    if results.exact:
        return f"come within {target:g} of the best possible score"
    return f"reach a sampled score of {target:g}"


def listing(names: list[str]) -> str:
    return " and ".join([", ".join(names[:-1]), names[-1]] if len(names) > 1 else names)


def all_rows(results: Tables) -> list[Any]:
    return [row for row in results.summary.itertuples() if row.seeds]


def rows(results: Tables, opponent: str) -> list[Any]:
    """The ranking against one opponent."""
    return [row for row in all_rows(results) if row.opponent == opponent]


def answer(results: Tables, opponent: str) -> str:
    """Who learnt fastest. No winner is named unless its interval is clear of all the others."""
    ranking, against = rows(results, opponent), f"Against {opponent}"
    if not ranking:
        return f"{against}, no run finished."
    first, aim = ranking[0], goal(results, opponent)
    if isnan(first.games_to_target):
        longest = games(max(row.games for row in ranking))
        who = "no agent managed" if ranking[1:] else f"{first.agent} did not manage"
        return f"{against}, {who} to {aim} in most of its runs, within {longest}."

    needed = f"{games(first.games_to_target)} to {aim}"
    high = results.estimate(first.agent, opponent).high
    close = [
        row.agent
        for row in ranking[1:]
        # An interval that starts past the end of a run is known only to start past that end.
        if not high < min(results.estimate(row.agent, opponent).low, row.games + 1)
    ]
    if not ranking[1:]:
        return f"{against}, {first.agent} needed {needed}."
    if any((f.agent, f.opponent) == (first.agent, opponent) for f in results.record.failures):
        lead = f"no winner is named: {first.agent} needed {needed}, but some of its runs failed"
    elif (fewest := min(row.seeds for row in ranking)) < ENOUGH_SEEDS:
        seeds = "one seed is" if fewest == 1 else f"{fewest} seeds are"
        lead = f"{seeds} too few to name a winner. {first.agent} needed {needed}"
    elif close:
        lead = (
            f"there is no clear winner: the intervals of {listing([first.agent, *close])} "
            f"overlap. {first.agent} needed {needed}"
        )
    else:
        lead = f"{first.agent} learnt fastest: it needed {needed}"
    arrived = [
        f"{r.agent} ({count(r.games_to_target)})" for r in ranking[1:] if r.games_to_target >= 0
    ]
    text = f"{against}, {lead}." + (f" Then came {listing(arrived)}." if arrived else "")
    for limit in sorted({row.games for row in ranking}):
        if late := [r.agent for r in ranking if isnan(r.games_to_target) and r.games == limit]:
            text += f" For {listing(late)} it was not within {games(limit)}"
            unsure = any(row.games_to_target > limit for row in ranking)
            text += "; a longer run might place higher." if unsure else "."
    return text


def warnings(results: Tables) -> list[str]:
    """What went wrong, or not as asked."""
    found = [
        f"{failure.agent} failed against {failure.opponent} "
        f"({len(failure.seeds)} of its runs, from seed {failure.seeds[0]}): {failure.cause}"
        for failure in results.record.failures
    ]
    found += [opponent.note for opponent in results.record.opponents if opponent.note]
    short = results.runs[results.runs["unplayed"] > 0].groupby("agent")["unplayed"].max()
    return found + [
        f"{agent} returned from learn with up to {games(unplayed)} unplayed. Those were played "
        "by its last policy, with no learning."
        for agent, unplayed in short.items()
    ]
