"""The answer in sentences. Each claim of a difference is a verdict from `Tables.verdicts`."""

from collections.abc import Sequence
from itertools import combinations, groupby

from menace_bench.analysis.pairs import could_differ
from menace_bench.analysis.rankings import Ranking, Standing, by_size
from menace_bench.analysis.statistics import MANY_SEEDS, is_vague
from menace_bench.analysis.tables import Tables
from menace_bench.report import wording
from menace_bench.report.wording import TOLD, capital, count, games, listing

NEARLY_RANDOM = 0.9
"""Of the run's length."""
PUBLISHED = "menace", "published"
SB3 = "Stable-Baselines3's own"


def answer(results: Tables) -> list[str]:
    """A sentence for each opponent, and one on what it is worth to be told more."""
    return [*(lead(results, ranking) for ranking in results.headlines), *worth_of_more(results)]


def lead(results: Tables, ranking: Ranking) -> str:
    """Who is fastest of those that are told least, and how far behind the next and MENACE are."""
    where = capital(_place(results, ranking) if ranking.game else wording.title(ranking, False))
    if not ranking.ranked:
        why = f": {ranking.obstacle}" if ranking.obstacle else ""
        return f"{where}, no agent is ranked{why}."
    told, (first, *rest) = next(iter(ranking.groups.items()))
    if not rest:
        return f"{where}, {first.label} has a learning time of {wording.timed(first)}."
    among = f" of those {TOLD[told]}" if len(ranking.groups) > 1 else ""
    if first.estimate.value > NEARLY_RANDOM * ranking.games:
        return f"{where}, none{among} did much better than random play."

    pairs = [results.verdicts[first, each] for each in rest]
    if any(pair.verdict != "faster" for pair in pairs):
        claim = f"{first.label} has the lowest learning time"
    elif any(pair.test == "rank" for pair in pairs):
        claim = f"a run of {first.label} is usually the fastest"
    else:
        claim = f"{first.label} learns fastest"
    behind = []
    for each in dict.fromkeys(filter(None, [rest[0], _published(rest)])):
        pair = results.verdicts[each, first]
        times = f"{wording.ratio(pair.ratio.value)} times as long"
        behind.append(f"{each.label} takes {times} ({wording.certainty(pair)})")
    return f"{where}, {claim}{among}: {', and '.join(behind)}."


def worth_of_more(results: Tables) -> list[str]:
    """The fastest of each other group, beside the fastest of those that are told least."""
    clauses: dict[tuple[str, str], list[str]] = {}
    for ranking in results.headlines:
        for told, (first, *_) in list(ranking.groups.items())[1:]:
            pair = results.verdicts[first, ranking.reference]
            about = "about " if pair.test != "welch" else ""
            longer, faster = (wording.ratio(each.ratio.value) for each in (pair, pair.reversed()))
            words = {
                "faster": f"is {about}{faster} times as fast as",
                "slower": f"takes {about}{longer} times as long as",
                "same": "is within a tenth of",
                "undecided": "cannot yet be told apart from",
            }
            clause = f"{words[pair.verdict]} {ranking.reference.label} {_place(results, ranking)}"
            clauses.setdefault((told, first.label), []).append(clause)
    return [
        f"{capital(TOLD[told])}, {label} {', and '.join(parts)}."
        for (told, label), parts in clauses.items()
    ]


def menace_by_game(results: Tables, overall: Ranking) -> str:
    """From the smallest game up: which agents MENACE is faster than, and which slower."""
    rankings = {
        each.game.name: each
        for each in results.rankings
        if each.game and each.opponent.labels == overall.opponent.labels
    }
    found = []
    for game in by_size(results.record.games):
        peers = rankings[game.name].groups.get("moves", [])
        if (menace := _published(peers)) and len(peers) > 1:
            found.append((game.title, _beside(results, menace, peers)))
    sentences: list[str] = []
    for words, same in groupby(found, key=lambda pair: pair[1]):
        who = "it" if sentences else "MENACE as published"
        sentences.append(f"In {listing([title for title, _ in same])}, {who} is {words}.")
    return " ".join(sentences)


def undecided(results: Tables, ranking: Ranking) -> str:
    """The pairs that more seeds would settle."""
    parts = [
        f"{ours.label} beside {theirs.label} ({count(pair.seeds_needed)})"
        for ours, theirs in combinations(ranking.ranked, 2)
        if (pair := results.verdicts[ours, theirs]).verdict == "undecided"
    ]
    if not parts:
        return ""
    return f"Undecided, with about how many seeds of each would settle it: {listing(parts)}."


def few_seeds(ranking: Ranking) -> str:
    """Each run's learning time, for the agents that have too few for a sound interval."""
    parts = [
        f"{each.label}: {', '.join(map(count, sorted(each.times)))}."
        for each in (*ranking.ranked, *ranking.checks)
        if 1 < len(each.times) < MANY_SEEDS
    ]
    opening = f"Below {MANY_SEEDS} seeds an interval is rough, so here are the runs."
    return " ".join([opening, *parts]) if parts else ""


def agreement(results: Tables) -> str:
    """What the checks show, unless it is a disagreement, which is among the warnings."""
    twins = [pair for ranking in results.rankings for pair in ranking.twins]
    if not twins or disagreements(results):
        return ""
    tested = [(a, b) for a, b in twins if could_differ(a.seeds, b.seeds, len(twins))]
    checks = listing([*dict.fromkeys(check.label for check, _ in tested)])
    untested = [*dict.fromkeys(check.label for check, twin in twins if (check, twin) not in tested)]
    found = []
    if tested and all(results.verdicts[pair].verdict == "same" for pair in tested):
        found.append(f"{SB3} {checks} and the compiled code agree within a tenth.")
    elif tested:
        found.append(f"No disagreement is found between {SB3} {checks} and the compiled code.")
        if min(check.seeds for check, _ in tested) < MANY_SEEDS:
            found.append("So few seeds can show only a large one.")
    if untested:
        found.append(f"There are too few seeds to test {SB3} {listing(untested)} at all.")
    return " ".join(found)


def disagreements(results: Tables) -> list[str]:
    return [
        f"{SB3} {check.label} and {twin.label} disagree "
        f"{_place(results, ranking)}: {check.label} takes {wording.ratio(pair.ratio.value)} "
        f"times as long ({wording.certainty(pair)})."
        for ranking in (*results.rankings, *results.overall_rankings)
        for check, twin in ranking.twins
        if (pair := results.verdicts[check, twin]).verdict in ("faster", "slower")
    ]


def warnings(results: Tables) -> list[str]:
    """What went wrong, or not as asked. The same thing is said once, wherever it happened."""
    places: dict[tuple[str, str], list[str]] = {}
    for ranking in results.rankings:
        place = f"against {ranking.opponent.label}"
        if ranking.game and results.record.games[1:]:
            place = f"in {ranking.game.title} {place}"
        for each in ranking.unranked:
            if each.note != ranking.obstacle:
                places.setdefault((each.label, each.note), []).append(place)
    found = disagreements(results)
    found += [
        f"{label} is unranked {listing([*dict.fromkeys(where)])}: it {note}."
        for (label, note), where in places.items()
    ]
    for overall in results.overall_rankings:
        against = [r for r in results.rankings if r.opponent.labels == overall.opponent.labels]
        place = f"over all games, against {overall.opponent.label}"
        found += [f"{each.label} is unranked {place}: it {each.note}." for each in overall.unranked]
        if left_out := [r.game.title for r in against if r.game and not r.ranked]:
            found.append(f"The ranking {place}, leaves out {listing(left_out)}.")
    found += dict.fromkeys(each.note for each in results.record.opponents if each.note)
    found += _out_of_seeds(results)
    if " and " in (versions := results.record.packages.get("menace-gym", "")):
        found.append(
            f"This folder was added to by menace-gym {versions}. Each agent's runs are alike, but "
            "those of an agent that was finished earlier are the earlier version's."
        )
    short = results.runs[results.runs["unplayed"] > 0].groupby("agent")["unplayed"].max()
    return found + [
        f"{agent} returned from learn with up to {games(unplayed)} unplayed. Those were played "
        "by its last policy, with no learning."
        for agent, unplayed in short.items()
    ]


def unfinished(results: Tables) -> str:
    """What a partial report still lacks."""
    if results.record.finished:
        return ""
    runs = results.runs.drop_duplicates(["game", "agent", "opponent", "seed"])
    done, planned = runs["agent"].value_counts(), results.record.planned()
    wanted = {a.label: sum(key.agent == a.label for key in planned) for a in results.record.agents}
    waiting = [label for label, runs in wanted.items() if done.get(label, 0) < runs]
    text = f"This report is partial: it has {len(runs):,} of {len(planned):,} runs."
    return text + (f" Still to finish: {listing(waiting)}." if waiting else "")


def short_of_precision(results: Tables) -> dict[str, float]:
    """The agents whose learning time is not known as well as was asked, with what was asked."""
    return {
        each.label: precision
        for ranking in results.rankings
        for each in ranking.ranked
        if (precision := each.agent.precision)
        and (each.seeds < MANY_SEEDS or is_vague(each.times, precision))
    }


def _out_of_seeds(results: Tables) -> list[str]:
    vague = short_of_precision(results)
    if not vague or not results.record.finished:
        return []
    return [
        f"The seeds ran out before the learning time of {listing([*vague])} was known within "
        f"{wording.percent(max(vague.values()))}. That takes at least {MANY_SEEDS} seeds: go on "
        "with more --seeds."
    ]


def _published(standings: Sequence[Standing]) -> Standing | None:
    return next((s for s in standings if (s.agent.name, s.agent.origin) == PUBLISHED), None)


def _beside(results: Tables, one: Standing, peers: Sequence[Standing]) -> str:
    pairs = {each.label: results.verdicts[one, each] for each in peers if each is not one}
    parts = []
    for verdict in ("faster", "slower"):
        found = {label: pair for label, pair in pairs.items() if pair.verdict == verdict}
        usually = "usually " if any(pair.test == "rank" for pair in found.values()) else ""
        if found:
            parts.append(f"{usually}{verdict} than {listing([*found])}")
    return "; ".join(parts) or "not shown to differ from any other"


def _place(results: Tables, ranking: Ranking) -> str:
    if ranking.game and len(results.record.games) > 1:
        return f"in {ranking.game.title} {wording.against(ranking)}"
    return wording.against(ranking)
