"""`agents` in a terminal: the catalogue, and the check of a new agent."""

import inspect
from dataclasses import MISSING

from menace_agents.core import registry
from menace_agents.core.settings import spell
from menace_agents.core.spec import options_of
from menace_app.terminal import complain, say, show_table
from menace_bench.checkup import check_agent
from menace_gym import InputError, get_game

FOOTNOTE = """\
A spec is NAME[,key=value...], with / between the items of a list: menace,beads=8/4/2/1
Every agent also takes view=raw, canonical or augmented.
ppo, dqn, a2c, qrdqn and trpo pass any other option on to Stable-Baselines3.
Your own class needs no registration: --agent my_agent.py:MyAgent"""


def main(timeout: float, name: str = "", check: str | None = None, game: str = "tictactoe") -> int:
    return _list(name) if check is None else _check(check, game, timeout)


def _list(only: str) -> int:
    for name in [only] if only else registry.names():
        try:
            kind = registry.find(name)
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
        view = "view", getattr(kind, "view", "raw"), "How it sees the board."
        show_table(["Option", "Default", "Meaning"], [*rows, view], words=3)
        say()
    say(FOOTNOTE)
    return 0


def _check(spec: str, game: str, timeout: float) -> int:
    """Show the findings, and give the exit status."""
    problems = 0
    for name, problem, fatal in check_agent(spec, get_game(game), timeout):
        verdict = "ok" if not problem else "FAILED" if fatal else "WARNING"
        say(f"{verdict:8}{name}" + (f": {problem}" if problem else ""), "red" if problem else None)
        problems += bool(problem)
    say(f"\n{spec} " + ("has something to mend." if problems else "is ready to compare."), "bold")
    return 1 if problems else 0
