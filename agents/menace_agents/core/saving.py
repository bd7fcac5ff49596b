"""Saved agents: a zip of plain arrays and one JSON header. Nothing in it is ever run."""

import json
import zipfile
from contextlib import suppress
from dataclasses import replace
from io import BytesIO
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import Any
from warnings import warn

import numpy as np
from numpy.lib.format import read_array

from menace_agents.core.abilities import declared_by
from menace_agents.core.agent import Arrays, Configurable
from menace_agents.core.learner import Learner
from menace_agents.core.registry import BUILT_IN, find
from menace_agents.core.snapshot import Snapshot, take_snapshot
from menace_agents.core.spec import AgentSpec, prepare
from menace_gym import Game, InputError, get_game
from menace_gym.errors import MissingExtraError, one_of
from menace_gym.games.registry import RESERVED, known_game
from menace_gym.inputs.files import check_writable, read_bytes, replacing
from menace_gym.listing import is_listed
from menace_gym.opponents.players import SEATS

FORMAT, VERSION = "menace-gym agent", 1
HEADER = "agent.json"
MAX_BYTES = 2**30
"""Of all the arrays together, once unpacked."""
LEFT_TO_SB3: dict[str, dict[str, Any]] = {
    "ppo": {"vf_coef": 0.5, "max_grad_norm": 0.5, "normalize_advantage": True},
    "a2c": {"vf_coef": 0.5, "max_grad_norm": 0.5, "normalize_advantage": False},
    "dqn": {"gradient_steps": 1, "tau": 1.0, "max_grad_norm": 10.0},
    "qrdqn": {"gradient_steps": 1, "tau": 1.0, "max_grad_norm": None},
}
"""Before version 0.3, these options had SB3's own defaults, and were not stored."""


class OtherAgentError(InputError):
    """A sound file, with another agent in it than the one that is wanted, or for another game."""


def check_saveable(agent_spec: AgentSpec, game: Game) -> None:
    """An agent of ours, or a table learner, is saved in any game."""
    if not is_listed(game) and not issubclass(agent_spec.kind, Configurable):
        raise InputError(
            f"{agent_spec.name} cannot be saved: a saved agent holds no code, so a plug-in is "
            f"saved as a table of its policy, and {game.title} has too many positions for one."
        )


def check_destination(path: Path) -> dict[str, Any] | None:
    """Refuse a place that cannot be written, or a file that holds anything but a saved agent.

    Gives the header of the agent that is there, if one is.
    """
    check_writable(path)
    path = path.expanduser()
    if not path.is_file() or not path.stat().st_size:
        return None
    with suppress(zipfile.BadZipFile, KeyError, ValueError), zipfile.ZipFile(path) as archive:
        return dict(json.loads(archive.read(_members(archive)[HEADER])))
    raise InputError(f"{path} exists, and is not a saved agent. Choose another name.")


def save(agent: Learner, path: str | PathLike[str], *, made_by: str | None = None) -> None:
    """Store an agent from `make` or `load`. A plug-in is stored as a table of its policy.

    `made_by` is kept in the file, so that a command can recognise its own earlier output.
    """
    if not isinstance(agent, Learner):
        raise InputError(f"save takes an agent from make or load, not {type(agent).__name__}.")
    content = pack(agent, made_by)
    with replacing(Path(path), or_beside=True) as draft:
        draft.write_bytes(content)


def pack(agent: Learner, made_by: str | None = None) -> bytes:
    """The content of an agent's file."""
    check_saveable(agent.agent_spec, agent.game)
    if agent.agent_spec.built_in:
        name, options = agent.name, agent.agent_spec.filled_in(agent.game)
        arrays = agent.agent.arrays()
    else:
        name, (options, arrays) = "snapshot", take_snapshot(agent)
    header = {"format": FORMAT, "version": VERSION, "agent": name, "game": agent.game.name}
    header |= {"view": agent.view, "seat": agent.seat, "seed": agent.seed, "options": options}
    if agent.game.name not in RESERVED:
        header["game_checksum"] = agent.game.checksum or ""
    if made_by:
        header["made_by"] = made_by
    content = BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr(HEADER, json.dumps(header, indent=2))
        for key, array in arrays.items():
            with file.open(f"{key}.npy", "w") as member:
                np.save(member, array, allow_pickle=False)
    return content.getvalue()


def load(
    path: str | PathLike[str], seed: int | None = None, game: str | Game | None = None
) -> Learner:
    """A saved agent. Its rng starts from `seed`, or else from the seed that it was made with.

    An agent for a user's own game needs that `game`, as a saved file never causes an import.
    """
    return unpack(read_bytes(Path(path), MAX_BYTES), str(path), seed, game=game)


def unpack(
    content: bytes,
    name: str,
    seed: int | None = None,
    limit: int = MAX_BYTES,
    only: str | None = None,
    game: str | Game | None = None,
) -> Learner:
    """`load`, from a file's content. It may unpack to `limit` bytes, and hold `only` that agent."""
    given = None if game is None else get_game(game)
    try:
        with zipfile.ZipFile(BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > limit:
                raise InputError(f"it unpacks to more than {limit:,} bytes")
            members = _members(archive)
            if HEADER not in members:
                raise InputError(f"it holds no {HEADER}. If it is a zip of saved agents, unzip it")
            header = json.loads(archive.read(members[HEADER]))
            if only and header["agent"] != only:
                raise OtherAgentError(f"{name} holds {header['agent']!r}, and not {only}.")
            learner = _fresh(header, seed, given, name)
            arrays = {
                key.removesuffix(".npy"): read_array(archive.open(member), allow_pickle=False)
                for key, member in members.items()
                if key.endswith(".npy")
            }
        _restore(learner, arrays, header.get("game_checksum"), name)
    except (MissingExtraError, OtherAgentError):
        raise
    except Exception as error:  # zipfile, zlib, json and numpy each have errors of their own.
        cause = str(error).strip('."') or type(error).__name__
        raise InputError(f"{name} is damaged or not a saved agent: {cause}.") from error
    return learner


def _restore(learner: Learner, arrays: Arrays, checksum: str | None, file: str) -> None:
    """If its game has been edited since, what it learnt may not even fit."""
    if checksum in (None, learner.game.checksum or ""):
        learner.agent.restore(arrays)
        return
    edited = f"{file} was trained on other rules than {learner.game.title} has now"
    try:
        learner.agent.restore(arrays)
    except InputError as error:
        raise OtherAgentError(f"{edited}, and does not fit them. Train it again.") from error
    warn(f"{edited}.", stacklevel=4)


def _members(archive: zipfile.ZipFile) -> dict[str, str]:
    """By their own names. Zipping a folder again adds its name, and on a Mac hidden files."""
    named = {PurePosixPath(member).name: member for member in archive.namelist()}
    return {name: member for name, member in named.items() if not name.startswith(".")}


def _game_of(header: dict[str, Any], given: Game | None, file: str) -> Game:
    """The game that a header names. A user's game may have the name of a built-in one."""
    spec, checksum = header["game"], header.get("game_checksum")
    if given and given.name == spec and (given.checksum or not checksum):
        return given
    game = known_game(spec, checksum)
    if given and game is not given:
        ours = game and not game.checksum
        plays = game.title if game and ours else f"the user's game {spec}"
        raise OtherAgentError(f"{file} plays {plays}, not {given.title if ours else given.name}.")
    if not game:
        raise OtherAgentError(
            f"{file} plays the user's game {spec}, and a saved agent never loads code. "
            'Say where the game is: --game my_game.py, or load(path, game="my_game.py").'
        )
    return game


def _fresh(header: dict[str, Any], seed: int | None, given: Game | None, file: str) -> Learner:
    if header["format"] != FORMAT:
        raise InputError(f"its format is {header['format']!r}")
    if header["version"] != VERSION:
        raise InputError(
            f"it has format version {header['version']!r}, and this menace-gym reads version "
            f"{VERSION}; a newer menace-gym may open it"
        )
    game, name = _game_of(header, given, file), header["agent"]
    # Only our own classes: any other name would import code of the file's choosing.
    if name != "snapshot" and name not in BUILT_IN:
        raise InputError(f"it names {name!r}, which is not a built-in agent")
    kind = Snapshot if name == "snapshot" else find(name)
    if any(header["options"].get(key) for key in declared_by(kind).file_options):
        raise InputError("it refers to another file")
    spec = kind if name == "snapshot" else name
    options = LEFT_TO_SB3.get(name, {}) | header["options"] | {"view": header["view"]}
    agent_spec = replace(prepare(spec, game, options), name=name)
    learner = Learner(agent_spec, game, header["seed"] if seed is None else seed)
    learner.seat = one_of("seat", header["seat"], SEATS)
    return learner
