"""Saying in one line what went wrong in an agent, and where in its author's own code."""

import sysconfig
import traceback
from pathlib import Path

from menace_gym import InputError

Frames = list[tuple[str, int]]
"""The file and line of each call, the innermost last."""

LIBRARIES = {"site-packages", "dist-packages"}
OURS = {"menace_gym", "menace_agents", "menace_bench", "menace_app"}


def cause_of(error: BaseException) -> str:
    """An error in one line, with the last place in it that is the author's own."""
    kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
    return f"{kind}{str(error)[:600]}{place_in(frames_of(error))}"


def frames_of(error: BaseException) -> Frames:
    """Where it was raised, and then where the error was that it reports."""
    frames = [(f.f_code.co_filename, line) for f, line in traceback.walk_tb(error.__traceback__)]
    return frames + (frames_of(error.__cause__) if error.__cause__ else [])


def own_frames(frames: Frames) -> Frames:
    """Those that are not in Python itself, in a library, or in our code."""
    return [
        (file, line)
        for file, line in frames
        if not (LIBRARIES | OURS) & set(Path(file).parts)
        and not Path(file).is_relative_to(sysconfig.get_path("stdlib"))
        and not file.startswith("<frozen")
        and not file.endswith(".pyx")
    ]


def place_in(frames: Frames) -> str:
    """
    >>> place_in([("class/mine.py", 7), (traceback.__file__, 100)])
    ' (mine.py, line 7)'
    """
    own = own_frames(frames)
    return f" ({Path(own[-1][0]).name}, line {own[-1][1]})" if own else ""
