"""Searching an agent's settings with Optuna, on seeds that no comparison can use."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from math import isclose
from pathlib import Path
from typing import Any

import numpy as np

from menace_agents.core.lookup import respelt
from menace_agents.core.spec import AgentSpec, options_of, prepare
from menace_bench.analysis.learning_time import MIN_REGRET, learning_time
from menace_bench.config.planning import make_plan
from menace_bench.ranges import range_of
from menace_bench.recording import record_of
from menace_bench.running.checksums import Files
from menace_bench.running.readings import columns
from menace_bench.running.tasks import Failure
from menace_bench.running.used_files import changed_file, with_portable_files
from menace_bench.running.workers import Workers
from menace_bench.storage.folder import locked
from menace_bench.storage.record import SHAPING, OpponentRecord, Record
from menace_bench.storage.trials import Trial, TrialLog
from menace_gym import Game, InputError
from menace_gym.arrays import Floats
from menace_gym.inputs.specs import join, split, typed
from menace_gym.opponents.players import SEAT_NAMES

FIRST_SEED = 3_000_000_000
"""Above `MAX_SEED + MAX_SEEDS`, and below the 2**32 that numpy's global generator takes."""
MAX_TRIALS = 10_000
TRIALS, FINALISTS = 60, 3
MOST_STEPS_BEYOND = 4
SEEDS, COMPILED_SEEDS, TABLE_SEEDS = 3, 10, 200
TABLE_SECONDS = 1e-5
"""A game that costs less than this is a table's."""
NEGLIGIBLE = 0.05
"""Learning times that differ by no more than this share are as good as each other."""
CHEAPER = 0.8
"""A setting counts as cheaper if a run takes at most this share of the time."""


@dataclass(frozen=True)
class Tuned:
    trials: list[Trial]
    """The first has the agent's present defaults."""
    final: list[Trial]
    """On fresh seeds: the choice, then by cost the other leaders, the defaults, and any values
    that were tried beyond the edge of a range."""
    at_an_edge: list[str]
    """The options whose choice is at the edge of their range, with nothing tried beyond it."""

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
    search = Search(agent, trials, **settings)
    return search.run(watch, search.study.out)


class Search:
    """Checks its settings when it is made, and searches when it is `run`."""

    def __init__(self, agent: str, trials: int = TRIALS, **settings: Any) -> None:
        if not 1 <= trials <= MAX_TRIALS:
            raise InputError(f"trials={trials}: input should be from 1 to {MAX_TRIALS:,}.")
        if "target" in settings:
            raise InputError("tune takes no target: it seeks the least learning time.")
        self.agent, self.trials = respelt(agent), trials
        seats = [seat] if (seat := settings.pop("seat", None)) else SEAT_NAMES
        self._plans = [make_plan(agents=[agent], seat=seat, **settings) for seat in seats]
        self._records = [record_of(plan) for plan in self._plans]
        self.study, self._entrant = self._plans[0].study, self._plans[0].entrants[0]

        agent_spec = self._entrant.agent_spec
        self._options = options_of(agent_spec.kind)
        self._ranges = {
            key: range_of(key, option.tune)
            for key, option in self._options.items()
            if option.tune and key not in agent_spec.options
        }
        if not self._ranges:
            raise InputError(
                f"{agent} has no options left to tune. A plug-in declares its ranges in the class: "
                'tuning = {"rate": (0.01, 1.0, "log"), "depth": [1, 2, 3]}'
            )
        count = self.study.seeds or min(_usual_seeds(agent_spec, g) for g in self._entrant.seeds)
        self._seeds = {
            "search": range(FIRST_SEED, FIRST_SEED + count),
            "final": range(FIRST_SEED + count, FIRST_SEED + 3 * count),
        }

    def run(self, watch: Callable[[Trial], None], out: Path | None) -> Tuned:
        with ExitStack() as stack:
            if out:
                stack.enter_context(locked(out))
            plans = [_described(record) for record in self._records]
            settings = {"seeds": len(self._seeds["search"]), "plans": plans}
            log = TrialLog(out, settings, given=self._entrant.agent_spec.options.keys())
            workers = stack.enter_context(closing(Workers(self.study.jobs, self.study.timeout)))
            self._refuse_stale(log, workers)

            def attempt(spec: str, stage: str) -> Trial:
                if spec not in log.rounds[stage]:
                    log.add(stage, self._try(spec, stage, workers))
                watch(log.rounds[stage][spec])
                return log.rounds[stage][spec]

            tried = self._search(partial(attempt, stage="search"))
            # The best of many noisy trials is partly lucky, so the leaders meet again on new seeds.
            leaders = [*sorted(tried, key=lambda trial: trial.cost)[:FINALISTS], choose(tried)]
            specs = dict.fromkeys([self.agent, *(trial.spec for trial in leaders)])
            final = {spec: attempt(spec, "final") for spec in specs}
            # A choice at the edge of a range may only show that the range is too narrow.
            for _ in range(MOST_STEPS_BEYOND):
                edges = self._beyond_the_edges(choose([*final.values()]).spec)
                further = [spec for key, spec in edges.items() if self._options[key].has_limits]
                final |= {spec: attempt(spec, "final") for spec in further if spec not in final}
        chosen = choose([*final.values()])
        rest = sorted(final.values(), key=lambda trial: trial.cost)
        narrow = [k for k in self._beyond_the_edges(chosen.spec) if not self._options[k].has_limits]
        return Tuned(tried, [chosen, *(each for each in rest if each is not chosen)], narrow)

    def _beyond_the_edges(self, spec: str) -> dict[str, str]:
        """For each option at the edge of its range, the spec with that one further out."""
        (name, texts), found = split(spec), {}
        for key, span in self._ranges.items():
            value = typed(texts[key]) if key in texts else self._options[key].default
            if text := span.beyond(value):
                further = join(name, texts | {key: text})
                with suppress(InputError):  # The range ends where the option's own limits do.
                    prepare(further, self._entrant.game)
                    found[key] = further
        return found

    def _search(self, attempt: Callable[[str], Trial]) -> list[Trial]:
        """The search is seeded, so given its stored results it asks for the same trials again."""
        import optuna

        optuna.logging.set_verbosity(optuna.logging.WARNING)
        search = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=self.study.seed))
        name, fixed = split(self.agent)
        tried = [attempt(self.agent)]
        # The search begins by knowing how the defaults did, in a space too wide to cover.
        known = {
            key: span.as_asked(self._options[key].default) for key, span in self._ranges.items()
        }
        if None not in known.values() and not tried[0].cause:
            search.enqueue_trial(known)
            asked = search.ask()
            for key, span in self._ranges.items():
                span.suggest(asked, key)
            search.tell(asked, np.log(tried[0].cost))
        for _ in range(self.trials - 1):
            asked = search.ask()
            texts = {key: span.suggest(asked, key) for key, span in self._ranges.items()}
            tried.append(attempt(join(name, fixed | texts)))
            search.tell(asked, np.log(min(tried[-1].cost, 1e6 * self.study.games)))
        if all(trial.cause for trial in tried):
            raise InputError(f"Every trial of {self.agent} failed: {tried[0].cause}")
        return tried

    def _refuse_stale(self, log: TrialLog, workers: Workers) -> None:
        """Stored trials are of no use once a file that they used has changed."""
        plan = self._plans[0]
        tasks = [plan.task(self._entrant, matchup) for matchup in plan.matchups]
        trials = [(stage, each) for stage, row in log.rounds.items() for each in row.values()]
        used = {pair for _, trial in trials for pair in (trial.files or {}).items()}
        if file := changed_file(used, *tasks):
            raise InputError(
                f"{log.folder} holds a search that used {file}, which has changed since. Choose "
                "another --out."
            )
        # Format 1 recorded no files, so its trials must repeat exactly. One vouches for our code.
        unproven = [(stage, t) for stage, t in trials if t.files is None and not t.cause]
        for stage, trial in unproven if any(task.isolated for task in tasks) else unproven[:1]:
            again = self._try(trial.spec, stage, workers)
            if not isclose(again.cost, trial.cost):
                raise InputError(
                    f"{log.folder} holds a search in which {trial.spec} had another cost than it "
                    "has now. Choose another --out."
                )
            log.add(stage, replace(trial, files=again.files))

    def _try(self, spec: str, stage: str, workers: Workers) -> Trial:
        try:
            agent_spec = prepare(spec, self._entrant.game)
        except InputError as error:
            return Trial(spec, np.inf, str(error))
        seeds = self._seeds[stage]
        entrant = replace(
            self._entrant, agent_spec=agent_spec, seeds=dict.fromkeys(self._entrant.seeds, seeds)
        )
        tasks = [task for plan in self._plans for task in replace(plan, entrants=[entrant]).tasks()]
        scales = {
            (record.settings["seat"], each.game, *each.labels): each
            for record in self._records
            for each in record.opponents
            if each.references["random"] > MIN_REGRET  # Otherwise there is nothing to learn.
        }
        times: dict[Any, Floats] = defaultdict(lambda: np.zeros(len(seeds)))
        seconds, files = [], Files()
        for task, outcomes in list(workers.run(tasks)):
            for run in outcomes:
                if isinstance(run, Failure):
                    return Trial(spec, np.inf, run.cause, files=files)
                files |= with_portable_files(run, task).files or {}
                if run.note:
                    return Trial(spec, np.inf, f"It {run.note}.", files=files)
                seconds.append(run.seconds)
                for scorer, curve in run.curves.items():
                    key = task.seat, task.game.name, task.opponent_spec.label, scorer
                    if key in scales:
                        times[key][run.seed - seeds[0]] = _time_of(curve, task.game, scales[key])
        if not times:
            raise InputError(
                "Every way of playing scores the same here, so there is nothing to tune."
            )
        table = np.array([times[key] for key in scales if key in times])
        means = table.mean(axis=1, keepdims=True)
        by_run = np.log(means) + table / means - 1
        return Trial(
            spec=spec,
            cost=float(np.exp(by_run.mean())),
            by_run=tuple(by_run.ravel().tolist()),
            worst_case=tuple(by_run[means.argmax()].tolist()),
            seconds=float(np.median(seconds)),
            files=files,
        )


def _usual_seeds(agent_spec: AgentSpec, game: Game) -> int:
    if not agent_spec.is_compiled(game):
        return SEEDS
    return TABLE_SEEDS if agent_spec.cost(game) < TABLE_SECONDS else COMPILED_SEEDS


def choose(trials: Sequence[Trial]) -> Trial:
    """Of those as good as the best: those whose worst case is best, and of those the cheapest."""
    best = min(trials, key=lambda trial: trial.cost)
    sound = [each for each in trials if each is best or _as_good(_by_seed(each), _by_seed(best))]
    safest = min(sound, key=lambda trial: (np.mean(_worst_case(trial)), trial.cost))
    cheaper = [
        each
        for each in sound
        if each.seconds < CHEAPER * safest.seconds
        and _as_good(_worst_case(each), _worst_case(safest))
    ]
    return min(cheaper, key=lambda trial: trial.seconds, default=safest)


def _by_seed(trial: Trial) -> Sequence[float]:
    """Means over the cases, so that a difference between cases is not taken for noise."""
    if not trial.worst_case:
        return trial.by_run
    return list(np.reshape(trial.by_run, (-1, len(trial.worst_case))).mean(axis=0))


def _worst_case(trial: Trial) -> Sequence[float]:
    """A trial that an earlier release stored has only its runs as a whole."""
    return trial.worst_case or trial.by_run or [np.inf]


def _as_good(ours: Sequence[float], theirs: Sequence[float]) -> bool:
    """Are our logarithms, on the same seeds, within a standard error or `NEGLIGIBLE` of theirs?"""
    if len(ours) < 2 or len(ours) != len(theirs):
        return False
    gaps = np.subtract(ours, theirs)
    return bool(gaps.mean() <= max(gaps.std(ddof=1) / np.sqrt(len(gaps)), np.log(1 + NEGLIGIBLE)))


def _described(record: Record) -> dict[str, Any]:
    """All that a trial's result depends on."""
    return {key: record.settings[key] for key in SHAPING} | {
        "game": [(game.name, game.checksum) for game in record.games],
        "agent": [(each.name, each.view, each.options, each.checksum) for each in record.agents],
        "opponents": [
            (each.label, each.scored_against, each.checksum) for each in record.opponents
        ],
    }


def _time_of(curve: Floats, game: Game, scale: OpponentRecord) -> float:
    """A run's learning time, kept above 0 so that it has a logarithm."""
    readings = dict(zip(columns(game), curve.T, strict=True))
    regrets = scale.ceiling - readings["greedy_win"] + readings["greedy_loss"]
    return max(float(learning_time(readings["games"], regrets, scale.references["random"])), 1e-3)
