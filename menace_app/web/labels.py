"""Telling machines apart: by their settings, and by the names of their files."""

import re

from menace_agents import Learner
from menace_agents.core.spec import options_of
from menace_agents.tabular.matchboxes import is_menace
from menace_agents.tabular.menace_variants import GARDNERS
from menace_app.web.store import Entry
from menace_gym.inputs.specs import spell

MAX_FILE_NAME = 100


def unusual_settings(learner: Learner) -> str:
    """Those that are not its defaults.

    >>> from menace_agents import make
    >>> unusual_settings(make("menace,win=5,draw=1,beads=8/4"))
    'beads=8/4, win=5'
    """
    spec = learner.agent_spec
    usual = {name: option.default for name, option in options_of(spec.kind).items()}
    if is_menace(learner) and learner.settings.is_gardners:
        usual |= GARDNERS
    unusual = [
        f"{name}={spelt(value)}"
        for name, value in sorted(spec.options.items())
        if not isinstance(value, bytes) and spelt(value) != spelt(usual.get(name))
    ]
    if learner.view != spec.declared.view:
        unusual.append(f"view={learner.view}")
    return ", ".join(unusual)


def spelt(value: object) -> str:
    """As a person would type it, so that 5.0 is 5."""
    return spell(int(value) if isinstance(value, float) and value.is_integer() else value)


def file_name(entry: Entry) -> str:
    """The name that a person gave the machine, or else what it is."""
    parts = [entry.machine.partition(":")[0], entry.game, entry.seat, entry.settings]
    if entry.games is not None:
        parts.append(f"{entry.games} games")
    words = re.findall(r"\w+", entry.name) or re.findall(r"-?\w+", " ".join(filter(None, parts)))
    return f"{'_'.join(words)[:MAX_FILE_NAME]}.agent"
