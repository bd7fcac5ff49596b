"""What stops a user's rule from being compiled, said at their own line before any training."""

import re
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
from numba.core.errors import NumbaError, UnsupportedBytecodeError

from menace_agents.tabular.agent import TableAgent
from menace_agents.tabular.compiling import methods_of, record_of, version_of
from menace_agents.tabular.table import Trajectory, first_rows
from menace_gym import Game, InputError

AS_PYTHON = "To run it as plain Python, which is far slower, put `compiled = False` in the class."
_passed: set[tuple[object, ...]] = set()


def check_compiles(rule: Any, game: Game) -> None:
    version = version_of(type(rule))
    form = version, record_of(rule, version).dtype
    if form in _passed:
        return
    agent, mask = TableAgent(rule, game, seed=0), game.legal(game.start[None])[0]
    try:
        # An error in running it may come of the made-up game, and is left for a real one to show.
        with suppress(InputError, ArithmeticError):
            agent.policy(game.start[None], mask[None])
        with suppress(InputError, ArithmeticError):
            agent.update(game.start, None, -1.0, game.start, mask, done=True)
    except (NumbaError, UnsupportedBytecodeError, KeyError) as error:
        why = _reason(error, methods_of(version).files)
        raise InputError(f"numba cannot compile it{why}. {AS_PYTHON}") from None
    _check_whole_numbers(agent, game)
    _passed.add(form)


def _reason(error: Exception, files: frozenset[str]) -> str:
    """numba's message has a layer for each call. The last is the one that failed."""
    if isinstance(error, KeyError):
        return f": self.{error.args[0]} is no number, text or array that it has from the start"
    text = re.sub(r"\x1b\[\d+m|(?<=\w)_[0-9a-f]{12}\b", "", str(error))
    places = re.findall(r'File "(.+?)", line (\d+)|at (\S+) \((\d+)\)', text)
    names = {Path(file).name for file in files}
    own = [(Path(a or c).name, b or d) for a, b, c, d in places if Path(a or c).name in names]
    place = " ({}, line {})".format(*own[0]) if own else ""
    innermost = re.split(r"Failed in nopython mode pipeline.*\n", text)[-1].strip()
    reason = re.sub(r"Function\(<(?:built-in )?\w+ '?(\w+).*?>\)", r"\1", innermost.splitlines()[0])
    reason = reason.replace(" found for signature:", " for those arguments")
    return f"{place}: {reason[:160].rstrip('.: ')}"


def _check_whole_numbers(agent: TableAgent, game: Game) -> None:
    """Compiled code would cut a fraction down to fit, so the methods are first tried as Python."""
    rule, table, mask = deepcopy(agent.settings), agent.table, game.legal(game.start[None])
    rows, actions = table.add(game.start[None], mask), mask.argmax(axis=1)
    for reward in (1.0, 0.0, -1.0):
        with suppress(Exception), np.errstate(all="ignore"):
            rule.weights(table.rows.values[0].copy(), mask[0])
            game_played = Trajectory(rows, actions, np.array([reward]), agent.update_rng)
            rule.update(first_rows(table.rows, 1), game_played)
    for name in agent.selves.dtype.names:
        was_whole = agent.selves.dtype[name].base.kind in "biu"
        if was_whole and np.asarray(getattr(rule, name)).dtype.kind == "f":
            raise InputError(
                f"self.{name} begins as a whole number, and compiled code would keep it one. "
                "Begin it as a float, such as 0.0."
            )
