"""Why an agent's runs may not be ranked."""

import numpy as np

from menace_bench.analysis.entries import Entry
from menace_bench.analysis.learning_time import MIN_REGRET
from menace_bench.storage.record import OpponentRecord

MAX_UNPLAYED = 0.5
MAY_START_WELL = ("rules", "head start")


def obstacle(opponent: OpponentRecord) -> str:
    """Why no agent at all has a learning time against this opponent, if that is so."""
    if "random" not in opponent.references:
        return "the opponent's file is gone, so a random player's regret is not known"
    if opponent.references["random"] <= MIN_REGRET:
        return "there is nothing to learn, as random play already scores the best possible"
    return ""


def reasons(entry: Entry) -> list[str]:
    """Each is a phrase that can follow "it". One bad run is enough, or the lucky would rank."""
    found = []
    if entry.failures:
        failed = sum(len(failure.seeds) for failure in entry.failures)
        runs = f"{failed:,} of {failed + entry.seeds:,} runs" if entry.seeds else "every run"
        found.append(f"failed in {runs}: {entry.failures[0].cause.rstrip('.')}")
    found += [phrase for note in entry.runs["note"].unique() if note for phrase in note.split("; ")]
    if entry.runs["unplayed"].max() > MAX_UNPLAYED * entry.agent.games:
        found.append("left most of its games unplayed")
    if entry.seeds and entry.knowledge not in MAY_START_WELL and starts_too_well(entry):
        found.append("was far better than any untrained agent before its first game")
    return list(dict.fromkeys(found))


def starts_too_well(entry: Entry) -> bool:
    """The median run is judged, so that one lucky network among the seeds does no harm."""
    return bool(np.median(entry.regrets()[:, 0]) < 0.1 * entry.random_regret)
