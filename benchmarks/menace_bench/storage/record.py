"""`run.json`: what was run, with every default filled in."""

import json
import platform
import shlex
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from menace_agents.core.settings import spell
from menace_bench.config.plan import Entrant, Plan
from menace_gym import InputError
from menace_gym.evaluation.scoring import evaluator_class, get_evaluator
from menace_gym.files import read_bytes, replacing

FORMAT, VERSION = "menace-gym run", 1
PACKAGES = "menace-gym gymnasium numpy numba scipy pandas stable-baselines3 torch"
SHAPING = ("game", "seat", "games", "seed", "checkpoints", "target", "sample")
"""The settings that all the results in one folder must share."""


@dataclass(frozen=True)
class AgentRecord:
    label: str
    name: str
    view: str
    options: dict[str, Any]
    checksum: str | None
    games: int
    seeds: int
    told: str


@dataclass(frozen=True)
class OpponentRecord:
    label: str
    checksum: str | None
    target: float
    best_score: float | None
    note: str | None = None


@dataclass(frozen=True)
class FailureRecord:
    agent: str
    opponent: str
    seeds: list[int]
    cause: str


@dataclass(frozen=True)
class Record:
    settings: dict[str, Any]
    agents: list[AgentRecord]
    opponents: list[OpponentRecord]
    command: str
    study_file: str | None
    """The study file that the command needs, when flags cannot say it all."""
    packages: dict[str, str]
    finished: bool = False
    failures: list[FailureRecord] = field(default_factory=list)

    def after(self, earlier: "Record") -> "Record":
        """The record of a run that keeps an earlier one's results, and so its versions too."""
        packages = dict(self.packages)
        for package, versions in earlier.packages.items():
            both = [*versions.split(" and "), *filter(None, [packages.get(package)])]
            packages[package] = " and ".join(dict.fromkeys(both))
        return replace(self, packages=packages)

    def write(self, path: Path) -> None:
        content = {"format": FORMAT, "version": VERSION, **asdict(self)}
        with replacing(path) as draft:
            draft.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")


def read_record(path: Path) -> Record:
    try:
        content = json.loads(read_bytes(path))
        if content["format"] == FORMAT and content["version"] != VERSION:
            raise InputError(
                f"{path} has format version {content['version']!r}, and this menace-gym reads "
                f"version {VERSION}. A newer menace-gym may open it."
            )
        record = TypeAdapter(Record).validate_python(content)
        for key in SHAPING:
            record.settings[key]
    except (
        json.JSONDecodeError,
        UnicodeDecodeError,
        KeyError,
        TypeError,
        ValidationError,
    ) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).splitlines()[0]
        raise InputError(f"{path} is damaged, or not from menace-gym: {cause}.") from None
    return record


def record_of(plan: Plan) -> Record:
    study, game = plan.study, plan.game
    settings = {key: getattr(study, key) for key in (*SHAPING, "seeds", "timeout")}
    opponents = [
        OpponentRecord(
            *(opponent_spec.label, opponent_spec.checksum(), plan.target(opponent_spec)),
            get_evaluator(opponent_spec.player(game), study.seat, "canonical").best_score,
            opponent_spec.note(game, study.seat),
        )
        for opponent_spec in plan.opponents
    ]
    if evaluator_class(game).exact:
        settings["target"] = opponents[0].target
    agents = [
        AgentRecord(
            label=entrant.label,
            name=_name(entrant),
            view=entrant.agent_spec.view,
            options=json.loads(json.dumps(entrant.agent_spec.filled_in(game), default=_plain)),
            checksum=entrant.agent_spec.checksum(),
            games=entrant.checkpoints[-1],
            seeds=len(entrant.seeds),
            told=entrant.agent_spec.told,
        )
        for entrant in plan.entrants
    ]
    return Record(settings, agents, opponents, *_how_to_repeat(plan), _versions())


def _name(entrant: Entrant) -> str:
    """The agent's name without its folder, which may move."""
    return Path(entrant.agent_spec.name).name


def _plain(value: object) -> str:
    """A plug-in's default that JSON cannot hold, without the address that a repr may show."""
    return str(getattr(value, "__qualname__", None) or repr(value).split(" at 0x")[0])


def _how_to_repeat(plan: Plan) -> tuple[str, str | None]:
    study, entries = plan.study, [entrant.entry for entrant in plan.entrants]
    keys = [
        key
        for key in (*SHAPING, "seeds")
        if key != "sample" or not evaluator_class(plan.game).exact
    ]
    settings = {key: getattr(study, key) for key in keys if getattr(study, key) is not None}
    if all(e.label == e.spec and not (e.games or e.seeds or e.options) for e in entries):
        flags = [("agent", entry.label) for entry in entries]
        flags += [
            *(("opponent", opponent_spec.label) for opponent_spec in plan.opponents),
            *settings.items(),
        ]
        words = [word for key, value in flags for word in (f"--{key}", spell(value))]
        return shlex.join(["menace-gym", "compare", *words]), None

    def lines(table: dict[str, Any]) -> list[str]:
        return [
            f"{key} = {json.dumps(value, ensure_ascii=False, default=_plain)}"
            for key, value in table.items()
        ]

    text = lines(settings | {"opponents": study.opponents})
    for entrant, entry in zip(plan.entrants, entries, strict=True):
        # TOML has no word for None, but a spec has.
        unset = "".join(f",{key}=none" for key, value in entry.options.items() if value is None)
        spec = entry.spec + unset if isinstance(entry.spec, str) else entry.spec
        table = {"spec": spec, "label": entry.label, "seeds": len(entrant.seeds)}
        table |= {"games": entry.games} if entry.games else {}
        table |= {f"options.{k}": v for k, v in entry.options.items() if v is not None}
        text += ["", "[[agents]]", *lines(table)]
    return "menace-gym compare study.toml", "\n".join(text) + "\n"


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for package in PACKAGES.split():
        with suppress(PackageNotFoundError):
            versions[package] = version(package)
    return versions
