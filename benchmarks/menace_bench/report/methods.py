"""The method of a comparison in one paragraph, made from its record, for a paper to quote."""

from menace_bench.analysis.pairs import LEVEL, WELCH_SHARE
from menace_bench.analysis.statistics import MANY_SEEDS
from menace_bench.analysis.tables import Tables
from menace_bench.report import wording
from menace_bench.report.findings import short_of_precision
from menace_bench.report.wording import count, games, whole_listing
from menace_gym.inputs.specs import split

OPPONENTS = {
    "random": "plays uniformly among the legal moves",
    "careful": "takes a win if it has one, else avoids the moves that let the other side win at "
    "once, and otherwise plays uniformly",
    "perfect": "plays uniformly among the moves that keep the game's value",
    "self": "is the agent itself, as it learns, with the seats drawn for each game",
    "mcts": "chooses by Monte Carlo tree search",
}


def paragraph(results: Tables) -> str:
    parts = (_runs, _opponents, _measure, _statistics)
    return " ".join(sentence for part in parts for sentence in part(results))


def _runs(results: Tables) -> list[str]:
    record, settings = results.record, results.record.settings
    titles = "; ".join(game.title for game in record.games)
    seeds: dict[str, list[int]] = {}
    for entry in results.entries:
        seeds.setdefault(entry.agent.label, []).append(entry.seeds)
    agents: dict[str, list[str]] = {}
    for label, counts in seeds.items():
        agents.setdefault(wording.span(counts), []).append(label)
    numbers = "; ".join(f"{span} for {whole_listing(labels)}" for span, labels in agents.items())
    found = [
        f"Each run trained a fresh agent for up to {games(settings['games'])} of {titles}, "
        f"{wording.seat_of_runs(record)}.",
        f"The seeds against an opponent, counted up from {settings['seed']}, were {numbers}.",
    ]
    if grown := [agent for agent in record.agents if agent.precision]:
        found.append(
            f"For {whole_listing([agent.label for agent in grown])}, seeds were to be added in "
            f"steps until the learning time was known within "
            f"{wording.percent(grown[0].precision or 0)}."
        )
    if short := short_of_precision(results):
        found.append(f"For {whole_listing([*short])}, the runs stopped short of that.")
    return found


def _opponents(results: Tables) -> list[str]:
    found = [
        f"Runs that trained against “{trainer}” were scored against “{scorer}”."
        for trainer, scorer in dict.fromkeys(each.labels for each in results.record.opponents)
        if trainer != scorer
    ]
    for label in dict.fromkeys(name for each in results.record.opponents for name in each.labels):
        name = label.partition(",")[0]
        text = OPPONENTS.get(name, "is a fixed player that the study supplied")
        if name in OPPONENTS and (mistakes := split(label)[1].get("mistakes")):
            text += f", but with probability {mistakes} plays any legal move"
        found.append(f"The opponent “{label}” {text}.")
    return found


def _measure(results: Tables) -> list[str]:
    record, settings = results.record, results.record.settings
    found = [
        "Greedy play is uniform among an agent's best valued moves, or among its most probable "
        "ones if it learns no values. It was read at up to "
        f"{settings['checkpoints']} checkpoints spaced by a constant ratio. Readings never change "
        "what is learnt, and a game that is resigned or abandoned counts as lost."
    ]
    if any(game.exact for game in record.games):
        found.append(
            "Regret is the best score (the chance of winning minus that of losing) that any policy "
            "can reach against the opponent, minus the agent's, and was computed exactly."
        )
    if sampled := [game.title for game in record.games if not game.exact]:
        found.append(
            f"In {whole_listing(sampled)}, a score was estimated from "
            f"{games(settings['sample'])}, and regret is measured from a score of 1, or of 0 "
            "against perfect."
        )
    found.append(
        "Learning time is the area under a run's curve of regret, divided by the regret of a "
        "player that is uniform among the legal moves, so it depends on the run's length."
    )
    if results.overall_rankings:
        found.append(
            "Over all games, it is each seed's mean over the games that have something to learn."
        )
    return found


def _statistics(results: Tables) -> list[str]:
    found = [
        "We give its mean over seeds with Student's 95% interval, which is rough below "
        f"{MANY_SEEDS} seeds."
    ]
    rivals = [pair for (a, b), pair in results.verdicts.items() if not a.note and not b.note]
    tests = {pair.test for pair in results.verdicts.values()}
    if "welch" in tests:
        found.append(
            f"Two agents with at least {MANY_SEEDS} seeds each were compared by Welch's test on "
            f"the logarithms of their means, held to {WELCH_SHARE:.0%} of the level because "
            "learning times are skewed. They are called the same if their ratio's interval lies "
            "between 1/1.1 and 1.1."
        )
    if "rank" in tests:
        found.append(
            f"Where one had fewer than {MANY_SEEDS} seeds, Mann and Whitney's exact test asked "
            "whether a run of one is usually faster."
        )
    if rivals:
        pairs = "the one pair" if len(rivals) == 2 else f"all {count(len(rivals) // 2)} pairs"
        found.append(
            f"Holm's procedure held the chance of a false difference to {LEVEL:.0%} over {pairs}."
        )
    if confidence := next((pair.confidence for pair in rivals if pair.test == "welch"), None):
        found.append(
            f"The intervals of their ratios are at {wording.percent(confidence)}, where that "
            "procedure stopped; a rough one is at 95%."
        )
    if len(rivals) < len(results.verdicts):
        found.append("The checks of compiled agents were tested alike, as a set of their own.")
    return found
