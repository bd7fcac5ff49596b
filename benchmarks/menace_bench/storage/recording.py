"""A plan's record: its defaults, the fixed players' regrets, and how to repeat it."""

import json
import platform
import shlex
from contextlib import suppress
from functools import cache, lru_cache
from importlib.metadata import PackageNotFoundError, version
from itertools import chain
from pathlib import Path
from typing import Any

from menace_bench.config.plan import Entrant, Matchup, Plan
from menace_bench.running.readings import columns
from menace_bench.storage.record import SHAPING, AgentRecord, GameRecord, OpponentRecord, Record
from menace_gym import Game, InputError, get_game
from menace_gym.evaluation.scoring import evaluator_class, get_evaluator
from menace_gym.inputs.specs import spell
from menace_gym.opponents.players import OPPONENTS, Player, get_player

PACKAGES = "menace-gym gymnasium numpy numba scipy pandas stable-baselines3 torch"
QUICK_SAMPLE, SLOW_SAMPLE = 20_000, 100
"""Games for a fixed player's score in a large game, without and with search on either side."""


def record_of(plan: Plan) -> Record:
    study, names = plan.study, [game.name for game in plan.games]
    settings = {"game": names if names[1:] else names[0]}
    settings |= {key: getattr(study, key) for key in (*SHAPING, "target", "seeds", "timeout")}
    games = [*map(game_record, plan.games)]
    opponents = [opponent_record(matchup, study.seat) for matchup in plan.matchups]
    if all(game.exact for game in games):
        settings["target"] = opponents[0].target  # type: ignore[assignment]
    agents = [*map(_agent_record, plan.entrants)]
    return Record(settings, games, agents, opponents, *_how_to_repeat(plan), _versions())


def game_record(game: Game) -> GameRecord:
    exact, puzzles = evaluator_class(game).exact, game.puzzles()
    return GameRecord(
        *(game.name, game.title, game.checksum, exact),
        game.positions,
        *(len(puzzles.positions) if puzzles else 0, list(columns(game))),
    )


def opponent_record(matchup: Matchup, seat: str) -> OpponentRecord:
    game, opponent, scorer = matchup.game, matchup.opponent, matchup.scorer
    player = scorer.player(game)
    best = get_evaluator(player, seat, "canonical").best_score
    ceiling = best if best is not None else 0.0 if player.name == "perfect" else 1.0
    checksums = dict.fromkeys(filter(None, [opponent.checksum(), scorer.checksum()]))
    return OpponentRecord(
        *(opponent.label, " ".join(checksums) or None, matchup.target, best),
        *(opponent.note(game, seat), game.name, scorer.label, ceiling),
        {name: max(ceiling - score, 0.0) for name, score in _fixed_scores(player, seat).items()},
    )


@lru_cache(maxsize=64)
def _fixed_scores(opponent: Player, seat: str) -> dict[str, float]:
    evaluator, scores = get_evaluator(opponent, seat, "canonical"), {}
    for name in OPPONENTS:
        quick = {name, opponent.name} <= {"random", "careful"}
        games = QUICK_SAMPLE if quick else SLOW_SAMPLE * (20 if name == "random" else 1)
        with suppress(InputError):  # A large game may have no perfect player.
            scores[name] = evaluator.evaluate(get_player(opponent.game, name), games, 0).score
    return scores


def _agent_record(entrant: Entrant) -> AgentRecord:
    agent_spec, entry = entrant.agent_spec, entrant.entry
    plays = {game.name: len(seeds) for game, seeds in entrant.seeds.items()}
    return AgentRecord(
        label=entrant.label,
        name=Path(agent_spec.name).name,  # Without its folder, which may move.
        view=agent_spec.view,
        options=as_stored(agent_spec.filled_in(entrant.game)),
        checksum=agent_spec.checksum(),
        games=entrant.checkpoints[-1],
        seeds=max(plays.values()),
        told=agent_spec.told,
        knowledge=agent_spec.knowledge(entrant.game),
        origin=agent_spec.origin,
        given=sorted(agent_spec.options),
        plays=plays,
        grid=as_stored({key: values[0] for key, values in entry.grid.items()}),
        family=entry.name if entry.grid else None,
    )


def as_stored(options: dict[str, Any]) -> dict[str, Any]:
    stored: dict[str, Any] = json.loads(json.dumps(options, default=_plain))
    return stored


def _plain(value: object) -> str:
    """A plug-in's default that JSON cannot hold, without the address that a repr may show."""
    return str(getattr(value, "__qualname__", None) or repr(value).split(" at 0x")[0])


def _how_to_repeat(plan: Plan) -> tuple[str, str | None]:
    study, entries = plan.study, [entrant.entry for entrant in plan.entrants]
    games = [given if isinstance(given, str) else get_game(given).name for given in study.game]
    opponents = list(dict.fromkeys(matchup.opponent.label for matchup in plan.matchups))
    exact = all(evaluator_class(game).exact for game in plan.games)
    keys = [key for key in (*SHAPING, "target", "seeds") if key != "sample" or not exact]
    settings = {key: getattr(study, key) for key in keys if getattr(study, key) is not None}
    settings |= {"score_against": plan.matchups[0].scorer.label} if study.score_against else {}
    if all(e.label == e.spec and not (e.games or e.seeds or e.options) for e in entries):
        flags = [*(("agent", entry.label) for entry in entries), *(("game", g) for g in games)]
        flags += [*(("opponent", label) for label in opponents), *settings.items()]
        pairs = ((f"--{key.replace('_', '-')}", spell(value)) for key, value in flags)
        return shlex.join(["menace-gym", "compare", *chain(*pairs)]), None

    def lines(table: dict[str, Any]) -> list[str]:
        return [
            f"{key} = {json.dumps(value, ensure_ascii=False, default=_plain)}"
            for key, value in table.items()
        ]

    text = lines({"game": games, **settings, "opponents": opponents})
    for entry in entries:
        # TOML has no word for None, but a spec has.
        unset = "".join(f",{key}=none" for key, value in entry.options.items() if value is None)
        table: dict[str, Any] = {"spec": entry.name + unset, "label": entry.label}
        table |= {key: getattr(entry, key) for key in ("games", "seeds") if getattr(entry, key)}
        table |= {f"options.{k}": v for k, v in entry.options.items() if v is not None}
        text += ["", "[[agents]]", *lines(table)]
    return "menace-gym compare study.toml", "\n".join(text) + "\n"


@cache
def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for package in PACKAGES.split():
        with suppress(PackageNotFoundError):
            versions[package] = version(package)
    return versions
