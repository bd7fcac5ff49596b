"""Finding an agent's class: built in, installed, or in a user's file or module."""

import hashlib
import importlib
import os
import sys
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

from menace_gym import audit
from menace_gym.errors import InputError, unknown

ENTRY_POINT_GROUP = "menace_gym.agents"

BUILT_IN = {
    "menace": "tabular.menace:Menace",
    "menace-tuned": "tabular.menace:TunedMenace",
    "q": "tabular.q_learning:QLearning",
    "sarsa": "textbook.sarsa:Sarsa",
    "montecarlo": "textbook.monte_carlo:MonteCarlo",
    "afterstate": "textbook.afterstate:Afterstate",
    "dyna": "textbook.dyna:Dyna",
    "reinforce": "textbook.reinforce:Reinforce",
    "ppo": "sb3.agents:PPO",
    "dqn": "sb3.agents:DQN",
    "a2c": "sb3.agents:A2C",
    "qrdqn": "sb3.agents:QRDQN",
    "trpo": "sb3.agents:TRPO",
    "swift": "swift.agent:Swift",
    "ntuple": "ntuple.agent:NTuple",
    "hebbian": "hebbian.agent:Hebbian",
    "pegasus": "tabular.pegasus:Pegasus",
    "genetic": "evolved.genetic:Genetic",
    "backprop": "evolved.backprop:Backprop",
}


def names() -> list[str]:
    """The built-in agents, then those of installed packages."""
    return list(dict.fromkeys([*BUILT_IN, *sorted(entry_points(group=ENTRY_POINT_GROUP).names)]))


def file_of(name: str) -> Path | None:
    """The file that a name such as `my_agent.py:MyAgent` refers to."""
    place = name if name.endswith(".py") else name.rpartition(":")[0]
    return Path(place).expanduser() if place.endswith(".py") else None


def find(name: str, source: bytes | None = None, again: bool = False) -> type[Any]:
    """The class for a name. `source` stands in for a plug-in's file, on a machine without it.

    A file is run once, unless it is wanted `again`.
    """
    if name in BUILT_IN:
        name = f"menace_agents.{BUILT_IN[name]}"
    elif name.endswith(".py"):
        name += ":"
    elif ":" not in name:
        installed = entry_points(group=ENTRY_POINT_GROUP, name=name)
        if not installed and Path(name).is_file():
            raise InputError(
                f"{name} is a file, and training starts from a fresh agent's spec. A saved agent "
                "is for evaluate, play, boxes and --opponent."
            )
        if not installed:
            raise unknown("agent", name, names())
        name = next(iter(installed)).value
    place, _, attribute = name.rpartition(":")
    path = file_of(name)
    if path and source is None and not path.is_file():
        raise InputError(f"There is no file {place}.")
    try:
        module = _run(path, source or path.read_bytes(), again) if path else _import(place)
    except (Exception, SystemExit) as error:
        raise InputError(f"Cannot import {place}: {type(error).__name__}: {error}") from error
    classes = {key: value for key, value in vars(module).items() if isinstance(value, type)}
    agents = agents_in(module)
    if not attribute and len(agents) != 1:
        found = f"the agents {', '.join(agents)}" if agents else "no class with a policy method"
        raise InputError(f"{place} has {found}. Name the class: {place}:MyAgent")
    if (attribute := attribute or agents[0]) not in classes:
        raise unknown(f"class in {place}:", attribute, agents)
    return classes[attribute]


def agents_in(module: ModuleType) -> list[str]:
    """The agent classes that a module defines, less those that are only a base of another."""
    own = {
        value: key
        for key, value in vars(module).items()
        if isinstance(value, type) and value.__module__ == module.__name__
        if hasattr(value, "policy")
    }
    bases = {base for kind in own for base in kind.__mro__[1:]}
    return [key for kind, key in own.items() if kind not in bases]


def _import(module: str) -> ModuleType:
    _search_also(Path.cwd())
    with audit.importing(module):
        return importlib.import_module(module)


def _run(path: Path, source: bytes, again: bool) -> ModuleType:
    """A file as a module. It is named for its content, so an edit is never missed."""
    name = f"menace_plugin_{hashlib.sha256(source).hexdigest()[:16]}"
    with audit.importing(name):
        if again or name not in sys.modules:
            _search_also(path.resolve().parent)
            module = sys.modules[name] = ModuleType(name)
            # The processes of a plug-in's own Pool find its file through the environment.
            module.__file__ = os.environ[name] = str(path.resolve())
            try:
                exec(compile(source, module.__file__, "exec"), vars(module))
            except BaseException:
                del sys.modules[name]
                raise
    return sys.modules[name]


def _search_also(folder: Path) -> None:
    # Last, so that a student's own random.py or numpy.py hides nothing.
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
