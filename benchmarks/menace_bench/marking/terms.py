"""The terms on which every submission is marked: the games, the opponents and the runs."""

import secrets
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from menace_agents.core.lookup import respelt
from menace_agents.core.spec import AgentSpec
from menace_bench.analysis.eligibility import obstacle
from menace_bench.config.line_up import COMPILED_SEEDS
from menace_bench.config.plan import Plan
from menace_bench.config.planning import make_plan
from menace_bench.marking.markbook import Markbook
from menace_bench.recording import record_of
from menace_bench.running.tasks import Task
from menace_bench.running.used_files import changed_file
from menace_bench.storage.record import SHAPING, Record
from menace_gym import InputError, get_game
from menace_gym.errors import one_of
from menace_gym.evaluation.fixed_order import needs_the_board
from menace_gym.opponents.players import SEATS

SEEDS = 20
DEFAULTS = {"opponents": ["random"], "games": 500, "seeds": SEEDS, "checkpoints": 20}
YARDSTICKS = ("menace", "q", "bandit")
MYSTERIES, MAX_MYSTERY = 3, 10**9


def settle(book: Markbook | None, given: dict[str, Any]) -> tuple[Plan, dict[str, Any]]:
    """The yardsticks' plan, and the settings that all marks share.

    What is not given is as the markbook has it, and what is given must agree with that.
    """
    settings: dict[str, Any] = (book.settings if book else DEFAULTS) | given
    settings.pop("checksums", None)
    if "game" not in settings:
        seat = one_of("seat", settings.get("seat", "first"), SEATS)
        settings["game"] = ["tictactoe", *islice(_mysteries(seat), MYSTERIES)]
    agents = [*YARDSTICKS, *map(respelt, given.get("agents", ()))]
    plan = make_plan(None, **settings | {"agents": list(dict.fromkeys(agents))})
    study, record = plan.study, record_of(plan)
    for opponent in record.opponents:
        if why := obstacle(opponent):
            raise InputError(f"Cannot mark on {opponent.game} against {opponent.label}: {why}.")
    for entrant in plan.entrants:
        if len(entrant.seeds) < len(plan.games):
            raise InputError(f"A yardstick must play every game. {' '.join(plan.notes)}")
    shared = _shared(plan, record)
    if book and (change := _change(book, shared, plan)):
        raise InputError(
            f"The marks in that folder were made with {change}. All must be made alike, so "
            "choose another --out."
        )
    # The usual yardsticks are compiled, so it costs little to measure them well.
    many = range(study.seed, study.seed + max(shared["seeds"], COMPILED_SEEDS))
    entrants = [
        replace(each, seeds=dict.fromkeys(plan.games, many)) if each.label in YARDSTICKS else each
        for each in plan.entrants
    ]
    return replace(plan, entrants=entrants), shared


def _shared(plan: Plan, record: Record) -> dict[str, Any]:
    """Names are spelt as usual, so that their letter case makes no difference."""
    study = plan.study
    shared = {key: getattr(study, key) for key in (*SHAPING, "seeds")}
    scorers = [each.label for each in plan.matchups[0].scorers] if study.score_against else []
    shared["score_against"] = scorers if len(scorers) > 1 else next(iter(scorers), None)
    shared["game"] = [_usual_name(game) for game in study.game]
    shared["opponents"] = list(dict.fromkeys(each.opponent.label for each in plan.matchups))
    shared["checksums"] = [each.checksum for each in record.games]
    shared["checksums"] += [each.checksum for each in record.opponents]
    return shared


def _change(book: Markbook, shared: dict[str, Any], plan: Plan) -> str | None:
    """What the book's marks were made with, if that is not as it is now."""
    stored = book.settings | {"game": [_usual_name(game) for game in book.settings["game"]]}
    for key, value in shared.items():
        if stored.get(key) != value:
            if key == "checksums":
                return "a game or an opponent whose file has changed"
            return f"{key} = {stored.get(key)}, not {value}"
    tasks = [plan.task(plan.entrants[0], matchup) for matchup in plan.matchups]
    if file := changed_file(book.files.items(), *tasks):
        return f"{file}, which has changed"
    return None


def _usual_name(spec: str) -> str:
    game = get_game(spec)
    return spec if game.checksum else game.name


def for_submissions(plan: Plan) -> tuple[list[Task], Record]:
    """A task for each run of a submission, with a blank for its agent, and their record."""
    study, record = plan.study, record_of(plan)
    seeds = range(study.seed, study.seed + (study.seeds or SEEDS))
    blank = AgentSpec("submission", "raw", {})
    entrant = replace(plan.entrants[0], agent_spec=blank, seeds=dict.fromkeys(plan.games, seeds))
    plays = {
        game: dict.fromkeys(opponents, len(seeds))
        for game, opponents in record.agents[0].plays.items()
    }
    agent = replace(record.agents[0], seeds=len(seeds), plays=plays, knowledge="moves")
    wholes = [plan.task(entrant, matchup) for matchup in plan.matchups]
    if record.games[0].exact:  # Feedback shows the costliest boards of the first game.
        wholes[0] = replace(wholes[0], explained=seeds)
    tasks = [replace(whole, seeds=(seed,)) for whole in wholes for seed in seeds]
    return tasks, replace(record, agents=[agent])


def _mysteries(seat: str) -> Iterator[str]:
    """Games that no fixed order of squares solves. They do not come from the seed, a known one."""
    while True:
        spec = f"mystery,rules={secrets.randbelow(MAX_MYSTERY)}"
        if needs_the_board(get_game(spec), seat):
            yield spec
