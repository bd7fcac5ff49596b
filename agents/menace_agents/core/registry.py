"""Finding an agent's class: built in, installed, or in a user's file or module."""

from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from menace_gym.errors import InputError, unknown
from menace_gym.inputs.plugins import Wanted, find_class
from menace_gym.inputs.plugins import file_of as file_of

AN_AGENT = Wanted("agent", "class with a policy method", lambda kind: hasattr(kind, "policy"))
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
    "mcts": "search.mcts:MCTS",
    "alphazero": "search.alphazero:AlphaZero",
}
RESERVED = (
    *("menace", "q", "ppo", "dqn", "a2c", "swift"),
    *("ntuple", "hebbian", "pegasus", "genetic", "backprop"),
)
"""Any other name was free in the first release, so an installed package that took it keeps it."""
for taken in entry_points(group=ENTRY_POINT_GROUP).names - set(RESERVED):
    BUILT_IN.pop(taken, None)


def names() -> list[str]:
    """The built-in agents, then those of installed packages."""
    return list(dict.fromkeys([*BUILT_IN, *sorted(entry_points(group=ENTRY_POINT_GROUP).names)]))


def find(name: str, source: bytes | None = None, again: bool = False) -> type[Any]:
    """The class for a name. `source` stands in for a plug-in's file, on a machine without it.

    A file is run once, unless it is wanted `again`.
    """
    if name in BUILT_IN:
        name = f"menace_agents.{BUILT_IN[name]}"
    elif ":" not in name and not name.endswith(".py"):
        installed = entry_points(group=ENTRY_POINT_GROUP, name=name)
        if not installed and Path(name).is_file():
            raise InputError(
                f"{name} is a file, and training starts from a fresh agent's spec. A saved agent "
                "is for evaluate, play, boxes and --opponent."
            )
        if not installed:
            raise unknown("agent", name, names())
        name = next(iter(installed)).value
    return find_class(name, AN_AGENT, source, again)
