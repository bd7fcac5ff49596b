"""Why an agent's runs may not be ranked."""

import numpy as np

from menace_bench.analysis.entries import AgentRuns
from menace_bench.analysis.learning_time import MIN_REGRET
from menace_bench.storage.record import OpponentRecord
from menace_gym.evaluation.fixed_order import LEAST_LEFT, best_fixed_order
from menace_gym.games.registry import known_game

NOTHING_TO_LEARN = "there is nothing to learn, as random play already scores the best possible"
MAX_UNPLAYED = 0.5
MAY_START_WELL = ("rules", "head start")
UNTRAINED_FLOORS = {
    ("tictactoe", "random"): 0.2,
    ("tictactoe", "careful"): 0.3,
    (None, "careful"): 0.05,
}
"""By game and opponent, a share of random play's regret that untrained players do not come down to.

benchmarks/studies/untrained.py measures them. Elsewhere there is no floor: a fixed order of moves
can draw every game with `perfect`, and can all but always beat `random` on a wide board.
"""
CANONICAL_FLOORS = UNTRAINED_FLOORS | {("tictactoe", "random"): 0.04}
"""A fixed order of the squares of the canonical board goes further, as that turns with the play."""
MIN_POSITIONS = 1000
"""In a smaller game, a fixed order of moves may be the best policy."""
DID_NOT_LEARN = "did not learn, and owes its figure to a start that is better than random play"
NO_BETTER = 0.9
"""A regret is no better than another unless it is below this share of it."""


def obstacle(opponent: OpponentRecord) -> str:
    """Why no agent at all has a learning time against this opponent, if that is so."""
    if "random" not in opponent.references:
        return "the opponent's file is gone, so a random player's regret is not known"
    if opponent.references["random"] <= MIN_REGRET:
        return NOTHING_TO_LEARN
    return ""


def reasons(entry: AgentRuns) -> list[str]:
    """Each is a phrase that can follow "it". One bad run is enough, or the lucky would rank."""
    found = []
    if entry.failures:
        failed = sum(len(failure.seeds) for failure in entry.failures)
        runs = f"{failed:,} of {failed + entry.seeds:,} runs" if entry.seeds else "every run"
        found.append(f"failed in {runs}: {entry.failures[0].cause.rstrip('.')}")
    found += [phrase for note in entry.runs["note"].unique() if note for phrase in note.split("; ")]
    if entry.runs["unplayed"].max() > MAX_UNPLAYED * entry.agent.games:
        found.append("left most of its games unplayed")
    if entry.seeds and entry.knowledge not in MAY_START_WELL:
        if starts_too_well(entry):
            found.append("was far better than any untrained agent before its first game")
        if owes_all_to_its_start(entry):
            found.append(DID_NOT_LEARN)
    return list(dict.fromkeys(found))


def owes_all_to_its_start(entry: AgentRuns) -> bool:
    """An agent that starts as random play does gains nothing by its start, and so keeps its rank.

    So does one that learnt for a while, and then lost what it had learnt.
    """
    regrets = entry.regrets().mean(axis=0)
    start, end = regrets[0], regrets[-1]
    throughout = entry.learning_times().mean() / entry.agent.games * entry.random_regret
    # Uniform play is a little better in the canonical view, and a network's start is partly luck.
    # Neither explains a policy in the raw view that never changes at all.
    is_fixed = entry.agent.view != "canonical" and np.ptp(regrets) < MIN_REGRET
    like_random = entry.random_regret * (1 if is_fixed else NO_BETTER)
    began_well = start + entry.sampling_error(0) < like_random - MIN_REGRET
    return bool(began_well and min(end, throughout) >= NO_BETTER * start - MIN_REGRET)


def starts_too_well(entry: AgentRuns) -> bool:
    """The median run is judged, so that one lucky network among the seeds does no harm."""
    game, opponent = entry.game, entry.opponent.scored_against
    floors = CANONICAL_FLOORS if entry.agent.view == "canonical" else UNTRAINED_FLOORS
    floor = floors.get((game.name, opponent)) or floors.get((None, opponent))
    if floor is None or (game.positions or MIN_POSITIONS) < MIN_POSITIONS:
        return False
    if np.median(entry.regrets()[:, 0]) >= floor * entry.random_regret:
        return False
    return (game.name, opponent) in floors or not _an_order_goes_far(entry)


def _an_order_goes_far(entry: AgentRuns) -> bool:
    """Where a fixed order of moves nearly solves the game, an untrained agent may start as one."""
    game = known_game(entry.game.name, entry.game.checksum or "")
    if game is None or not entry.game.exact:
        return False
    seat = entry.runs["seat"].iloc[0]
    return best_fixed_order(game, entry.opponent.scored_against, seat).left < LEAST_LEFT
