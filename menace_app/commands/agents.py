"""`agents` in a terminal: the catalogue, and the check of a new agent."""

import inspect
from dataclasses import MISSING

from menace_agents.core import registry
from menace_agents.core.abilities import declared_by
from menace_agents.core.lookup import respelt
from menace_agents.core.spec import options_of
from menace_app.terminal import complain, say, show_table
from menace_bench.checkup import check_agent
from menace_gym import InputError, get_game
from menace_gym.inputs.specs import spell

FOOTNOTE = """\
A spec is NAME[,key=value...], with / between the items of a list: menace,beads=8/4/2/1
Every agent also takes view=raw, canonical or augmented.
ppo, dqn, a2c, qrdqn and trpo pass any other option on to Stable-Baselines3.
Your own class needs no registration: --agent my_agent.py:MyAgent"""
SHOWN = {
    "ok": ("ok", None),
    "note": ("NOTE", "yellow"),
    "warning": ("WARNING", "red"),
    "failed": ("FAILED", "red"),
    "error": ("FAILED", "red"),
}


def main(timeout: float, name: str = "", check: str | None = None, game: str = "tictactoe") -> int:
    return _list(respelt(name)) if check is None else _check(check, game, timeout)


def _list(only: str) -> int:
    for name in [only] if only else registry.names():
        try:
            kind: type = registry.find(name)
        except InputError as error:
            if only:
                raise
            complain(f"{name} is installed but broken: {error}\n")
            continue
        summary = inspect.cleandoc(kind.__doc__ or "").partition("\n")[0]
        say(f"{name}: {summary}", "bold")
        rows = [
            (key, "required" if o.default is MISSING else spell(o.default), o.description)
            for key, o in options_of(kind).items()
        ]
        view = "view", declared_by(kind).view, "How it sees the board."
        show_table(["Option", "Default", "Meaning"], [*rows, view], words=3)
        say()
    say(FOOTNOTE)
    return 0


def _check(spec: str, game: str, timeout: float) -> int:
    """Show the findings, and give the exit status."""
    verdicts, paragraphs = set(), []
    for name, (verdict, text, details) in check_agent(spec, get_game(game), timeout):
        word, style = SHOWN[verdict]
        say(f"{word:8}{name}" + (f": {text}" if text else ""), style)
        verdicts.add(verdict)
        paragraphs.append(details)
    for paragraph in filter(None, paragraphs):
        say(f"\n{paragraph}")
    if verdicts - {"ok", "note"}:
        say(f"\n{spec} has something to mend.", "bold")
        return 1
    sound = "runs, but was not seen to learn." if "note" in verdicts else "is ready to compare."
    say(f"\n{spec} {sound}", "bold")
    return 0
