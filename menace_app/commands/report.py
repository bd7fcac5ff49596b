"""`report`: draw a stored run again."""

from collections.abc import Sequence
from pathlib import Path

from menace_app.ranking import show_ending, show_rankings
from menace_bench.comparison import redraw
from menace_bench.results import whole
from menace_gym import InputError


def main(
    folder: Path, agents: Sequence[str] = (), labels: Sequence[str] = (), out: Path | None = None
) -> None:
    known = [agent.label for agent in whole(folder.expanduser()).record.agents] if labels else []
    results = redraw(folder, agents, dict(_old_and_new(text, known) for text in labels), out)
    show_rankings(results)
    show_ending(results)


def _old_and_new(text: str, known: Sequence[str]) -> tuple[str, str]:
    """Either label may itself hold an equals sign, so the old one is the longest that is known.

    >>> _old_and_new("q,step=0.1=Q, ε=0.1", ["q", "q,step=0.1"])
    ('q,step=0.1', 'Q, ε=0.1')
    """
    matches = [label for label in known if text.lower().startswith(f"{label}=".lower())]
    if not matches:
        raise InputError(f"--label takes OLD=NEW, where OLD is one of: {'; '.join(known)}.")
    old = max(matches, key=len)
    return old, text[len(old) + 1 :].strip()
