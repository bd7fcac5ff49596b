"""Going on in a folder that already holds results. It can only be added to."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from menace_bench.config.line_up import with_twins
from menace_bench.config.plan import Entrant, Plan
from menace_bench.config.planning import with_agents
from menace_bench.recording import as_stored, record_of
from menace_bench.running.checksums import Files
from menace_bench.running.tasks import Key, Run, Task
from menace_bench.running.used_files import changed_file, with_portable_files
from menace_bench.running.workers import Finished
from menace_bench.storage.folder import Stored
from menace_bench.storage.record import SHAPING, VERSION, AgentRecord, Record
from menace_gym import InputError
from menace_gym.inputs.specs import spell

RunTasks = Callable[[Sequence[Task]], Finished]


def resume(
    plan: Plan, stored: Stored, folder: Path, run_tasks: RunTasks
) -> tuple[Plan, Record, dict[Key, Run]]:
    """The plan with the defaults that the folder was begun with, its record, and its runs."""
    old, held = stored.record, {*stored.runs, *stored.lost}
    labels = {key.agent for key in held}
    begun = {agent.label: agent for agent in old.agents if agent.label in labels}
    plan = _as_begun(plan, stored, folder)
    plan = replace(plan, grown=_grown(plan.entrants, begun))
    new = record_of(plan)
    new = replace(new, agents=[_with_origin(agent, old) for agent in new.agents])
    if not held:
        return plan, new, {}

    begun_tasks = [task for task in _whole_tasks(plan, stored.runs) if task.seeds]
    isolated = [task for task in begun_tasks if task.isolated]
    unrecorded = [task for task in isolated if stored.runs[task.key(task.seeds[0])].files is None]
    repeated = {task.key(0) for task in unrecorded}  # Seed 0 stands for all the seeds.
    differences = [
        *_of_study(old, new, held),
        *_of_code(old, new, {key._replace(seed=0) for key in held} - repeated),
        *_of_agents(begun, new, held),
        *_of_files(isolated, stored.runs),
    ]
    if differences:
        raise _refusal(folder, differences[0])

    repeat = partial(_repeat, stored.runs, run_tasks, folder)
    runs = stored.runs | _with_files(unrecorded, stored, new, repeat)
    if stored.version != VERSION or old.packages != new.packages:
        # An upgrade may have changed an agent, and one label must stand for one agent in all
        # its games and against all its opponents.
        growing = {task.label for task in plan.tasks(stored.runs)}
        growing |= {each.label for each in plan.entrants if each.precision}
        due = [task for task in begun_tasks if task.label in growing]
        repeat([_last(task) for task in due if task.key(0) not in repeated], " since the upgrade")
    return plan, new.after(old), runs


def _as_begun(plan: Plan, stored: Stored, folder: Path) -> Plan:
    """The plan with the folder's own agents if it names none, and with their stored defaults."""
    old, notes = stored.record, []
    if stored.lost:
        notes.append(f"{folder} is damaged, so these are run again: {stored.losses()}.")
    if old.line_up and not plan.study.agents:
        plan = with_agents(plan, old.line_up)
        notes.append(f"{folder} goes on with its own agents: {', '.join(old.line_up)}.")
    entrants = []
    for entrant in plan.entrants:
        if kept := _changed_defaults(entrant, old):
            listed = ", ".join(f"{key}={spell(value)}" for key, value in kept.items())
            notes.append(
                f"{entrant.label} goes on with the defaults that this folder was begun with: "
                f"{listed}."
            )
        entrants.append(_with_options(entrant, kept))
    return replace(plan, entrants=with_twins(entrants), notes=plan.notes + notes)


def _changed_defaults(entrant: Entrant, old: Record) -> dict[str, Any]:
    """The stored value of each default that has changed, if the folder has this same agent."""
    agent_spec = entrant.agent_spec
    was = next((agent for agent in old.agents if agent.label == entrant.label), None)
    if not was or not agent_spec.built_in:
        return {}
    now = as_stored(agent_spec.filled_in(entrant.game))
    same_choices = all(
        was.options.get(key) == now.get(key) for key in (*was.given, *agent_spec.options)
    )
    if not same_choices or (was.name, was.view) != (agent_spec.name, agent_spec.view):
        return {}
    return {key: value for key, value in was.options.items() if now.get(key, value) != value}


def _with_options(entrant: Entrant, options: dict[str, Any]) -> Entrant:
    return replace(
        entrant,
        listed=replace(entrant.listed, options=entrant.listed.options | options),
        agent_spec=replace(entrant.agent_spec, options=entrant.agent_spec.options | options),
    )


def _with_origin(now: AgentRecord, old: Record) -> AgentRecord:
    """A stored default that is kept does not count as the user's choice."""
    for was in old.agents:
        if was.label == now.label and _is_same_agent(was, now):
            return replace(now, given=was.given, origin=was.origin)
    return now


def _is_same_agent(was: AgentRecord, now: AgentRecord) -> bool:
    # An option that is newer than the folder starts out as the old behaviour.
    options = {k: v for k, v in now.options.items() if k in was.options or k in now.given}
    return now.name == was.name and now.view == was.view and options == was.options


def _grown(
    entrants: Sequence[Entrant], begun: dict[str, AgentRecord]
) -> dict[tuple[str, str, str], int]:
    """An entrant with a precision goes on from the number of seeds that it had come to."""
    return {
        (game, entrant.label, opponent): min(seeds, entrant.most_seeds)
        for entrant in entrants
        if entrant.precision and entrant.label in begun
        for game, opponents in begun[entrant.label].plays.items()
        for opponent, seeds in opponents.items()
    }


def _refusal(folder: Path, difference: str) -> InputError:
    return InputError(
        f"{folder} holds another run: {difference}. A folder can only be added to, so choose "
        "another --out."
    )


def _whole_tasks(plan: Plan, runs: Collection[Key]) -> Iterator[Task]:
    """A task for each agent and matchup, with the seeds that are stored."""
    for entrant in plan.entrants:
        for matchup in plan.matchups:
            task = plan.task(entrant, matchup)
            yield replace(task, seeds=tuple(seed for seed in task.seeds if task.key(seed) in runs))


def _of_study(old: Record, new: Record, held: Collection[Key]) -> Iterator[str]:
    for key in SHAPING:
        if old.settings[key] != new.settings[key]:
            yield f"it has {key}={old.settings[key]}, not {new.settings[key]}"
    matchups = sorted({(key.game, key.opponent) for key in held})
    old_games, new_games = ({game.name: game for game in each.games} for each in (old, new))
    for game, opponent in matchups:
        was, now = old.scorings(game, opponent), new.scorings(game, opponent)
        if game not in new_games:
            yield f"it has the game {game}, which this command leaves out"
        elif new_games[game].checksum != old_games[game].checksum:
            yield f"the file behind {game} has changed since"
        elif not now:
            yield f"it has the opponent {opponent}, which this command leaves out"
        elif was.keys() != now.keys():
            yield f"it is scored against {' and '.join(was)}, not {' and '.join(now)}"
        else:
            for scorer in was:
                if was[scorer].target != now[scorer].target:
                    yield f"it has target={was[scorer].target}, not {now[scorer].target}"


def _of_agents(begun: dict[str, AgentRecord], new: Record, held: set[Key]) -> Iterator[str]:
    agents = {agent.label: agent for agent in new.agents}
    dropped = {key.agent for key in held - set(new.planned())}
    for label, was in begun.items():
        if label not in agents:
            yield f"it has the agent {label}, which this command leaves out"
            continue
        now = agents[label]
        if not _is_same_agent(was, now) or now.games != was.games:
            yield f"the settings of {label} have changed since"
        elif label in dropped:
            yield f"it has {was.seeds} seeds of {label}, not {now.seeds}"
        elif was.precision and now.precision and now.precision > was.precision:
            yield f"it has precision={was.precision}, and {now.precision} would take fewer seeds"


def _of_code(old: Record, new: Record, keys: Collection[Key]) -> Iterator[str]:
    for key in sorted(keys):
        if changed := _changed_code(old, new, key):
            yield f"the code or file behind {changed} has changed since"


def _changed_code(old: Record, new: Record, key: Key) -> str | None:
    """The label of a run's agent or opponent, if its checksum differs between two records."""
    if len({a.checksum for a in (*old.agents, *new.agents) if a.label == key.agent}) > 1:
        return key.agent
    was, now = old.scorings(key.game, key.opponent), new.scorings(key.game, key.opponent)
    for scorer in was.keys() & now.keys():
        if was[scorer].checksum != now[scorer].checksum:
            return " or ".join(dict.fromkeys([key.opponent, scorer]))
    return None


def _of_files(tasks: Sequence[Task], runs: dict[Key, Run]) -> Iterator[str]:
    for task in tasks:
        used = (runs[task.key(seed)].files or {} for seed in task.seeds)
        if file := changed_file({pair for files in used for pair in files.items()}, task):
            yield f"{file}, which the runs of {task.label} used, has changed since"


def _with_files(
    tasks: Sequence[Task],
    stored: Stored,
    new: Record,
    repeat: Callable[[Sequence[Task]], dict[Key, Files]],
) -> dict[Key, Run]:
    """Formats 1 and 2 did not record the files that a run used, so such runs are repeated.

    The last seed speaks for the others if it used only the agent's file, whose checksum is stored.
    """
    used = repeat([_last(task) for task in tasks])
    others = []
    for task in tasks:
        last = task.key(task.seeds[-1])
        one_file = task.agent_spec.source is not None and len(used[last]) == 1
        if one_file and not _changed_code(stored.record, new, last):
            used |= {task.key(seed): used[last] for seed in task.seeds}
        else:
            others += [replace(task, seeds=(seed,)) for seed in task.seeds[:-1]]
    used |= repeat(others)
    return {key: replace(stored.runs[key], files=files) for key, files in used.items()}


def _repeat(
    runs: dict[Key, Run], run_tasks: RunTasks, folder: Path, tasks: Sequence[Task], why: str = ""
) -> dict[Key, Files]:
    """Do stored runs again, one to a task, and give the files that they use. Each must match."""
    used = {}
    for task, (outcome,) in run_tasks(tasks):
        key = task.key(outcome.seed)
        if not isinstance(outcome, Run) or not _same_curves(outcome, runs[key]):
            difference = f"seed {key.seed} of {key.agent} no longer gives its curve{why}"
            raise _refusal(folder, difference)
        used[key] = with_portable_files(outcome, task).files or {}
    return used


def _last(task: Task) -> Task:
    return replace(task, seeds=task.seeds[-1:])


def _same_curves(run: Run, other: Run) -> bool:
    return all(
        np.allclose(curve, other.curves[scorer], rtol=0, atol=1e-9, equal_nan=True)
        for scorer, curve in run.curves.items()
    )
