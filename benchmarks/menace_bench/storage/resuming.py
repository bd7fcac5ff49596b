"""Going on in a folder that already holds results. It can only be added to."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from menace_bench.config.plan import Entrant, Key, Plan
from menace_bench.storage.folder import Stored
from menace_bench.storage.record import SHAPING, AgentRecord, Record
from menace_bench.storage.recording import as_stored, record_of
from menace_gym import InputError
from menace_gym.inputs.specs import spell


def resume(plan: Plan, stored: Stored, folder: Path) -> tuple[Plan, Record]:
    """The plan with the defaults that the folder was begun with, and its record."""
    old, held = stored.record, {*stored.runs, *stored.lost}
    begun = {agent.label: agent for agent in old.agents if any(k[1] == agent.label for k in held)}
    notes = [f"{folder} is damaged, so these are run again: {stored.losses()}."] * bool(stored.lost)
    entrants = [_as_begun(each, begun.get(each.label), notes) for each in plan.entrants]
    plan = replace(plan, entrants=entrants, notes=notes)
    new = record_of(plan)
    differences = (_of_study(old, new, held), _of_agents(begun, plan, new, held))
    for difference in chain(*differences) if held else ():
        raise InputError(
            f"{folder} holds another run: {difference}. A folder can only be added to, so "
            "choose another --out."
        )
    agents = [
        replace(now, given=was.given, origin=was.origin) if (was := begun.get(now.label)) else now
        for now in new.agents
    ]
    return plan, replace(new, agents=agents).after(old) if held else new


def _as_begun(entrant: Entrant, old: AgentRecord | None, notes: list[str]) -> Entrant:
    """A default that has changed since keeps its old value, so that all the seeds are alike."""
    agent_spec = entrant.agent_spec
    if old is None or not agent_spec.built_in or agent_spec.name != old.name:
        return entrant
    now = as_stored(agent_spec.filled_in(entrant.game))
    chosen = {*old.given, *agent_spec.options}
    kept = {k: v for k, v in old.options.items() if k not in chosen and now.get(k, v) != v}
    if not kept:
        return entrant
    listed = ", ".join(f"{key}={spell(value)}" for key, value in kept.items())
    notes.append(
        f"{old.label} goes on with the defaults that this folder was begun with: {listed}."
    )
    return replace(
        entrant,
        entry=replace(entrant.entry, options=entrant.entry.options | kept),
        agent_spec=replace(agent_spec, options=agent_spec.options | kept),
    )


def _of_study(old: Record, new: Record, held: Collection[Key]) -> Iterator[str]:
    for key in SHAPING:
        if old.settings[key] != new.settings[key]:
            yield f"it has {key}={old.settings[key]}, not {new.settings[key]}"
    used, games = {(key[0], key[2]) for key in held}, {game.name: game for game in new.games}
    for game in (game for game in old.games if game.name in dict(used)):
        if game.name not in games:
            yield f"it has the game {game.name}, which this command leaves out"
        elif games[game.name].checksum != game.checksum:
            yield f"the file behind {game.name} has changed since"
    opponents = {(each.game, each.label): each for each in new.opponents}
    for was in (each for each in old.opponents if (each.game, each.label) in used):
        if (now := opponents.get((was.game, was.label))) is None:
            yield f"it has the opponent {was.label}, which this command leaves out"
        elif now.scored_against != was.scored_against:
            yield f"it is scored against {was.scored_against}, not {now.scored_against}"
        elif now.checksum != was.checksum:
            yield f"the file {was.label} has changed since"
        elif now.target != was.target:
            yield f"it has target={was.target}, not {now.target}"


def _of_agents(
    begun: dict[str, AgentRecord], plan: Plan, new: Record, held: set[Key]
) -> Iterator[str]:
    agents = {
        agent.label: (agent, each) for agent, each in zip(new.agents, plan.entrants, strict=True)
    }
    dropped = {key[1] for key in held - set(new.planned())}
    for label, was in begun.items():
        if label not in agents:
            yield f"it has the agent {label}, which this command leaves out"
            continue
        now, entrant = agents[label]
        # An option that is newer than the folder starts out as the old behaviour.
        options = {k: v for k, v in now.options.items() if k in was.options or k in now.given}
        # Format 1 took the checksum of a class's whole script.
        if was.checksum not in (now.checksum, entrant.agent_spec.checksum(whole_module=True)):
            yield f"the code behind {label} has changed since"
        elif (now.name, now.view, now.games, options) != (
            was.name,
            was.view,
            was.games,
            was.options,
        ):
            yield f"the settings of {label} have changed since"
        elif label in dropped:
            yield f"it has {was.seeds} seeds of {label}, not {now.seeds}"
