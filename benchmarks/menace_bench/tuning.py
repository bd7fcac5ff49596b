"""Searching an agent's settings with Optuna, on seeds that no comparison can use."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from menace_agents.core.settings import Range, spell
from menace_agents.core.spec import options_of
from menace_bench.config.planning import make_plan
from menace_bench.running.tasks import Failure
from menace_bench.running.workers import Workers
from menace_gym import InputError
from menace_gym.specs import join, split

FIRST_SEED = 3_000_000_000
"""Above `MAX_SEED + MAX_SEEDS`, and below the 2**32 that numpy's global generator takes."""
MAX_TRIALS = 10_000
TRIALS, SEEDS, FINALISTS = 30, 3, 3


class Trial(NamedTuple):
    spec: str
    cost: float
    """About the games to the target: see `cost_of`. Infinite if a run failed."""
    cause: str = ""


@dataclass(frozen=True)
class Tuned:
    trials: list[Trial]
    """The first has the agent's present defaults."""
    final: list[Trial]
    """The best few and the defaults again, on fresh seeds, best first."""

    @property
    def spec(self) -> str:
        return self.final[0].spec


def tune(
    agent: str,
    trials: int = TRIALS,
    watch: Callable[[Trial], None] = lambda _: None,
    **settings: Any,
) -> Tuned:
    """Search the options that have a range and are not fixed in the spec.

    `settings` are those of `compare`. One setting is sought for all the opponents together.
    """
    import optuna

    if not 1 <= trials <= MAX_TRIALS:
        raise InputError(f"trials={trials}: input should be from 1 to {MAX_TRIALS:,}.")
    plan = make_plan(agents=[agent], **settings)
    agent_spec, study = plan.entrants[0].agent_spec, plan.study
    name, fixed = split(agent)
    ranges = {
        key: o.tune for key, o in options_of(agent_spec.kind).items() if o.tune and key not in fixed
    }
    if not ranges:
        raise InputError(
            f"{agent} has no options left to tune. A plug-in declares its ranges in the class: "
            'tuning = {"rate": (0.01, 1.0, "log"), "depth": [1, 2, 3]}'
        )
    seeds = study.seeds or SEEDS
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    search = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=study.seed))

    with closing(Workers(study.jobs, study.timeout)) as workers:

        def attempt(spec: str, first_seed: int, count: int) -> Trial:
            trial = _try(spec, settings, range(first_seed, first_seed + count), workers)
            watch(trial)
            return trial

        tried = [attempt(agent, FIRST_SEED, seeds)]
        for _ in range(trials - 1):
            asked = search.ask()
            texts = {key: _suggest(asked, key, span) for key, span in ranges.items()}
            tried.append(attempt(join(name, fixed | texts), FIRST_SEED, seeds))
            search.tell(asked, np.log(min(tried[-1].cost, 1e6 * study.games)))
        if all(trial.cause for trial in tried):
            raise InputError(f"Every trial of {agent} failed: {tried[0].cause}")
        # The best of many noisy trials is partly lucky, so the leaders meet again on new seeds.
        leaders = [trial.spec for trial in sorted(tried, key=lambda t: t.cost)[:FINALISTS]]
        specs = dict.fromkeys([agent, *leaders])
        final = [attempt(spec, FIRST_SEED + seeds, 2 * seeds) for spec in specs]
    return Tuned(tried, sorted(final, key=lambda trial: trial.cost))


def _try(spec: str, settings: dict[str, Any], seeds: range, workers: Workers) -> Trial:
    """The geometric mean, over opponents and seeds, of the area under the regret curve."""
    plan = make_plan(agents=[spec], **settings)
    plan = replace(plan, entrants=[replace(plan.entrants[0], seeds={plan.games[0]: seeds})])
    costs = []
    for _, outcomes in list(workers.run(plan.tasks())):
        for outcome in outcomes:
            if isinstance(outcome, Failure):
                return Trial(spec, np.inf, outcome.cause)
            costs.append(np.trapezoid(1 - outcome.curve[:, 8], outcome.curve[:, 0]))
    return Trial(spec, float(np.exp(np.log(sorted(costs)).mean())))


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
