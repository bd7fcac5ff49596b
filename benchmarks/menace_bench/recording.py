"""A plan's record: its defaults, the fixed players' regrets, and how to repeat it."""

import json
import platform
import shlex
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from menace_bench.config.plan import Entrant, Plan
from menace_bench.config.study import StudyAgent
from menace_bench.running.checksums import checksum_of_agent
from menace_bench.running.opponents import OpponentSpec, find_opponent
from menace_bench.running.readings import columns
from menace_bench.storage.record import SHAPING, AgentRecord, GameRecord, OpponentRecord, Record
from menace_gym import Game, InputError, get_game
from menace_gym.evaluation.evaluator import Evaluator
from menace_gym.evaluation.scoring import evaluator_class, get_evaluator
from menace_gym.inputs.specs import spell
from menace_gym.opponents.players import Player

PACKAGES = "menace-gym gymnasium numpy numba scipy pandas stable-baselines3 torch"
FLAGS = {"agents": "--agent", "opponents": "--opponent", "score_against": "--score-against"}


def record_of(plan: Plan) -> Record:
    study, names = plan.study, [game.name for game in plan.games]
    settings: dict[str, Any] = {"game": names if len(names) > 1 else names[0]}
    settings |= {
        key: getattr(study, key) for key in (*SHAPING, "target", "seeds", "precision", "timeout")
    }
    games = [_game_record(game) for game in plan.games]
    opponents = [
        _opponent_record(matchup.game, matchup.opponent, scorer, study.seat, study.target)
        for matchup in plan.matchups
        for scorer in matchup.scorers
    ]
    if all(game.exact for game in games):
        settings["target"] = opponents[0].target
    agents = [_agent_record(entrant, plan) for entrant in plan.entrants]
    command, study_file = _how_to_repeat(plan)
    return Record(settings, games, agents, opponents, command, study_file, _versions())


def with_references(record: Record, folder: Path) -> Record:
    """Format 1 lacks the fixed players' regrets. They need the opponent, which may have gone."""

    def measured(old: OpponentRecord) -> OpponentRecord:
        game = get_game(old.game)
        for place in (Path(), folder, *folder.absolute().parents):
            with suppress(InputError):
                found = find_opponent(old.label, game, place)
                if found.checksum() == old.checksum:
                    return _opponent_record(game, found, found, record.settings["seat"], old.target)
        return old

    opponents = [each if each.references else measured(each) for each in record.opponents]
    return replace(record, opponents=opponents)


def _game_record(game: Game) -> GameRecord:
    puzzles = game.puzzles()
    return GameRecord(
        name=game.name,
        title=game.title,
        checksum=game.checksum,
        exact=evaluator_class(game).exact,
        positions=game.positions,
        puzzles=len(puzzles.positions) if puzzles else 0,
        columns=list(columns(game)),
    )


def _opponent_record(
    game: Game, opponent: OpponentSpec, scorer: OpponentSpec, seat: str, target: float | None
) -> OpponentRecord:
    evaluator = _evaluator(scorer.player(game), seat)
    checksums = dict.fromkeys(filter(None, [opponent.checksum(), scorer.checksum()]))
    return OpponentRecord(
        label=opponent.label,
        checksum=" ".join(checksums) or None,
        target=evaluator.target(game, scorer.label, target),
        best_score=evaluator.best_score,
        note=opponent.note(game, seat) or scorer.note(game, seat),
        game=game.name,
        scored_against=scorer.label,
        ceiling=evaluator.ceiling,
        references=evaluator.references,
    )


@lru_cache(maxsize=64)
def _evaluator(opponent: Player, seat: str) -> Evaluator:
    """It is kept, because sampling its fixed players' regrets takes seconds."""
    return get_evaluator(opponent, seat, "canonical")


def with_seeds_of(plan: Plan, record: Record) -> Record:
    """The record once a precision has added seeds to its plan."""
    agents = []
    for agent, entrant in zip(record.agents, plan.entrants, strict=True):
        plays = _plays(entrant, plan)
        agents.append(replace(agent, plays=plays, seeds=_most(plays)))
    return replace(record, agents=agents)


def _plays(entrant: Entrant, plan: Plan) -> dict[str, dict[str, int]]:
    return {
        game.name: {
            matchup.opponent.label: len(plan.seeds(entrant, matchup))
            for matchup in plan.matchups
            if matchup.game is game
        }
        for game in entrant.seeds
    }


def _most(plays: dict[str, dict[str, int]]) -> int:
    return max(seeds for opponents in plays.values() for seeds in opponents.values())


def _agent_record(entrant: Entrant, plan: Plan) -> AgentRecord:
    agent_spec, listed, plays = entrant.agent_spec, entrant.listed, _plays(entrant, plan)
    return AgentRecord(
        label=entrant.label,
        name=Path(agent_spec.name).name,  # Without its folder, which may move.
        view=agent_spec.view,
        options=as_stored(agent_spec.filled_in(entrant.game)),
        checksum=checksum_of_agent(agent_spec),
        games=entrant.checkpoints[-1],
        seeds=_most(plays),
        told=agent_spec.told,
        knowledge=agent_spec.knowledge(entrant.game),
        origin=agent_spec.origin,
        given=sorted(agent_spec.options),
        plays=plays,
        grid=as_stored({key: values[0] for key, values in listed.grid.items()}),
        family=listed.name if listed.grid else None,
        twin=entrant.twin,
        precision=entrant.precision,
    )


def as_stored(options: dict[str, Any]) -> dict[str, Any]:
    stored: dict[str, Any] = json.loads(json.dumps(options, default=_plain))
    return stored


def _plain(value: object) -> str:
    """A plug-in's default that JSON cannot hold, without the address that a repr may show."""
    return str(getattr(value, "__qualname__", None) or repr(value).split(" at 0x")[0])


def _how_to_repeat(plan: Plan) -> tuple[str, str | None]:
    """A command, and the study file that it needs if flags cannot say it all."""
    settings = _given_settings(plan)
    # Named, the usual agents would get other numbers of seeds.
    agents = [entrant.listed for entrant in plan.entrants] if plan.study.agents else []
    if any(a.label != a.spec or a.games or a.seeds or a.options for a in agents):
        lines = _toml(settings)
        for agent in agents:
            lines += ["", "[[agents]]", *_toml(_table_of(agent))]
        return "menace-gym compare study.toml", "\n".join(lines) + "\n"

    words = ["menace-gym", "compare"]
    for key, given in ({"agents": [agent.label for agent in agents]} | settings).items():
        for value in given if isinstance(given, list) else [given]:
            words += [FLAGS.get(key, f"--{key}"), spell(value)]
    return shlex.join(words), None


def _given_settings(plan: Plan) -> dict[str, Any]:
    """The keys of a study file, but for the agents."""
    study = plan.study
    settings: dict[str, Any] = {
        "game": [given if isinstance(given, str) else get_game(given).name for given in study.game],
        "opponents": list(dict.fromkeys(matchup.opponent.label for matchup in plan.matchups)),
    }
    settings |= {key: getattr(study, key) for key in (*SHAPING, "target", "seeds", "precision")}
    if all(evaluator_class(game).exact for game in plan.games):
        del settings["sample"]
    if study.score_against:
        settings["score_against"] = [scorer.label for scorer in plan.matchups[0].scorers]
    return {key: value for key, value in settings.items() if value is not None}


def _table_of(agent: StudyAgent) -> dict[str, Any]:
    # TOML has no word for None, but a spec has.
    unset = "".join(f",{key}=none" for key, value in agent.options.items() if value is None)
    table = {"spec": agent.name + unset, "label": agent.label}
    rest = {"games": agent.games, "seeds": agent.seeds}
    rest |= {f"options.{key}": value for key, value in agent.options.items()}
    return table | {key: value for key, value in rest.items() if value is not None}


def _toml(table: dict[str, Any]) -> list[str]:
    return [
        f"{key} = {json.dumps(value, ensure_ascii=False, default=_plain)}"
        for key, value in table.items()
    ]


@cache
def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for package in PACKAGES.split():
        with suppress(PackageNotFoundError):
            versions[package] = version(package)
    return versions
