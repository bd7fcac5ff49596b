"""Searching an agent's settings with Optuna, on seeds that no comparison can use."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from typing import Any
from warnings import warn

import numpy as np

from menace_agents.core.settings import Range
from menace_agents.core.spec import options_of, prepare
from menace_bench.analysis.learning_time import MIN_REGRET, learning_time
from menace_bench.config.plan import Plan
from menace_bench.config.planning import make_plan
from menace_bench.running.loop import is_compiled
from menace_bench.running.readings import columns
from menace_bench.running.tasks import Failure
from menace_bench.running.workers import Workers
from menace_bench.storage.folder import locked
from menace_bench.storage.record import SHAPING
from menace_bench.storage.recording import opponent_record, record_of
from menace_bench.storage.trials import Trial as Trial
from menace_bench.storage.trials import TrialLog
from menace_gym import InputError
from menace_gym.arrays import Floats
from menace_gym.inputs.specs import join, spell, split
from menace_gym.opponents.players import SEAT_NAMES

FIRST_SEED = 3_000_000_000
"""Above `MAX_SEED + MAX_SEEDS`, and below the 2**32 that numpy's global generator takes."""
MAX_TRIALS = 10_000
TRIALS, FINALISTS = 30, 3
SEEDS, COMPILED_SEEDS = 3, 200
CHEAPER = 0.8
"""A setting counts as cheaper if a run takes at most this share of the time."""


@dataclass(frozen=True)
class Tuned:
    trials: list[Trial]
    """The first has the agent's present defaults."""
    final: list[Trial]
    """The best few and the defaults again, on fresh seeds: the choice, then the rest by cost."""

    @property
    def spec(self) -> str:
        return self.final[0].spec


def tune(
    agent: str,
    trials: int = TRIALS,
    watch: Callable[[Trial], None] = lambda _: None,
    **settings: Any,
) -> Tuned:
    """Search the options that have a range and are not fixed in the spec, for least learning time.

    `settings` are those of `compare`. One setting is sought for all the games and opponents, and
    for both seats unless `seat` is given. With `out`, a search that was stopped goes on.
    """
    import optuna

    if not 1 <= trials <= MAX_TRIALS:
        raise InputError(f"trials={trials}: input should be from 1 to {MAX_TRIALS:,}.")
    if settings.get("target") is not None:
        warn("target has no effect: tune seeks the least learning time.", stacklevel=2)
    seats = [seat] if (seat := settings.pop("seat", None)) else SEAT_NAMES
    plans = [make_plan(agents=[agent], seat=seat, **settings) for seat in seats]
    entrant, study = plans[0].entrants[0], plans[0].study
    name, fixed = split(agent)
    options = options_of(entrant.agent_spec.kind).items()
    ranges = {key: o.tune for key, o in options if o.tune and key not in entrant.agent_spec.options}
    if not ranges:
        raise InputError(
            f"{agent} has no options left to tune. A plug-in declares its ranges in the class: "
            'tuning = {"rate": (0.01, 1.0, "log"), "depth": [1, 2, 3]}'
        )
    quick = all(is_compiled(entrant.agent_spec, game) for game in entrant.seeds)
    count = study.seeds or (COMPILED_SEEDS if quick else SEEDS)
    seeds = {
        "search": range(FIRST_SEED, FIRST_SEED + count),
        "final": range(FIRST_SEED + count, FIRST_SEED + 3 * count),
    }
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    search = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=study.seed))

    with ExitStack() as stack:
        if study.out:
            stack.enter_context(locked(study.out))
        log = TrialLog(study.out, {"seeds": count, "plans": [*map(_described, plans)]})
        workers = stack.enter_context(closing(Workers(study.jobs, study.timeout)))

        def attempt(spec: str, stage: str) -> Trial:
            # The search is seeded, so given its stored results it asks for the same trials again.
            if spec not in log.rounds[stage]:
                log.add(stage, _try(spec, plans, seeds[stage], workers))
            watch(log.rounds[stage][spec])
            return log.rounds[stage][spec]

        tried = [attempt(agent, "search")]
        for _ in range(trials - 1):
            asked = search.ask()
            texts = {key: _suggest(asked, key, span) for key, span in ranges.items()}
            tried.append(attempt(join(name, fixed | texts), "search"))
            search.tell(asked, np.log(min(tried[-1].cost, 1e6 * study.games)))
        if all(trial.cause for trial in tried):
            raise InputError(f"Every trial of {agent} failed: {tried[0].cause}")
        # The best of many noisy trials is partly lucky, so the leaders meet again on new seeds.
        leaders = [*sorted(tried, key=lambda trial: trial.cost)[:FINALISTS], choose(tried)]
        specs = dict.fromkeys([agent, *(trial.spec for trial in leaders)])
        final = [attempt(spec, "final") for spec in specs]
    chosen = choose(final)
    return Tuned(tried, sorted(final, key=lambda trial: (trial is not chosen, trial.cost)))


def choose(trials: Sequence[Trial]) -> Trial:
    """The cheapest to run of those within one standard error of the best, on the same seeds."""
    best = min(trials, key=lambda trial: trial.cost)

    def as_good(trial: Trial) -> bool:
        if len(trial.by_run) < 2:
            return False
        gaps = np.subtract(trial.by_run, best.by_run)
        return bool(gaps.mean() <= gaps.std(ddof=1) / np.sqrt(len(gaps)))

    cheaper = [each for each in trials if each.seconds < CHEAPER * best.seconds and as_good(each)]
    return min(cheaper, key=lambda trial: trial.seconds, default=best)


def _described(plan: Plan) -> dict[str, Any]:
    """All that a trial's result depends on."""
    record = record_of(plan)
    return {key: record.settings[key] for key in SHAPING} | {
        "game": [(game.name, game.checksum) for game in record.games],
        "agent": [(each.name, each.view, each.options, each.checksum) for each in record.agents],
        "opponents": [
            (each.label, each.scored_against, each.checksum) for each in record.opponents
        ],
    }


def _try(spec: str, plans: Sequence[Plan], seeds: range, workers: Workers) -> Trial:
    entrant = plans[0].entrants[0]
    try:
        agent_spec = prepare(spec, entrant.game)
    except InputError as error:
        return Trial(spec, np.inf, str(error))
    entrant = replace(entrant, agent_spec=agent_spec, seeds=dict.fromkeys(entrant.seeds, seeds))
    tasks = [task for plan in plans for task in replace(plan, entrants=[entrant]).tasks()]
    scales = {
        (each.game, each.opponent.label, plan.study.seat): opponent_record(each, plan.study.seat)
        for plan in plans
        for each in plan.matchups
    }
    times: dict[Any, Floats] = defaultdict(lambda: np.zeros(len(seeds)))
    seconds = []
    for task, outcomes in list(workers.run(tasks)):
        scale = scales[key := (task.game, task.opponent_spec.label, task.seat)]
        if scale.references["random"] <= MIN_REGRET:
            continue  # There is nothing to learn.
        for run in outcomes:
            if isinstance(run, Failure):
                return Trial(spec, np.inf, run.cause)
            curve = dict(zip(columns(task.game), run.curve.T, strict=True))
            regrets = scale.ceiling - curve["greedy_win"] + curve["greedy_loss"]
            taken = float(learning_time(curve["games"], regrets, scale.references["random"]))
            times[key][run.seed - seeds[0]] = max(taken, 1e-3)
            seconds.append(run.seconds)
    if not times:
        raise InputError("Every way of playing scores the same here, so there is nothing to tune.")
    table = np.array([times[key] for key in scales if key in times])
    means = table.mean(axis=1, keepdims=True)
    by_run = (np.log(means) + table / means - 1).ravel()
    trial = Trial(spec, float(np.exp(by_run.mean())))
    return trial.measured(tuple(by_run.tolist()), float(np.median(seconds)))


def _suggest(trial: Any, key: str, span: Range) -> str:
    """A value as it is typed. Numbers keep two figures, so that the spec is the one that ran."""
    if isinstance(span, list):
        return str(trial.suggest_categorical(key, [spell(choice) for choice in span]))
    try:
        low, high, log = span[0], span[1], "log" in span[2:]
        if isinstance(low, int) and isinstance(high, int):
            return str(trial.suggest_int(key, low, high, log=log))
        return repr(
            min(max(float(f"{trial.suggest_float(key, low, high, log=log):.2g}"), low), high)
        )
    except (IndexError, TypeError, ValueError) as error:
        raise InputError(
            f'The range of {key} is (low, high), (low, high, "log") or a list, not {span!r}.'
        ) from error
