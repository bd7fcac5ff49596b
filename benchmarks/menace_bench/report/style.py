"""The one look of all figures: large type, and colours that are safe for colour-blind readers."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from io import BytesIO
from itertools import count
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator

INK, FAINT = "#1c2430", "#6b7480"
COLOURS = {
    "menace": "#D55E00",
    "q": "#0072B2",
    "swift": "#009E73",
    "ppo": "#CC79A7",
    "dqn": "#E69F00",
    "a2c": "#56B4E9",
    "ntuple": "#332288",
    "hebbian": "#999933",
    "pegasus": "#882255",
    "genetic": "#117733",
    "backprop": "#44AA99",
}
SPARE = ("#222222", "#AA4499", "#44AA99", "#999933", "#888888", "#882255", "#332288", "#117733")
MARKERS = "osD^vPX*<>h"
ENDINGS = {"win": "#0072B2", "draw": "#c9ced6", "loss": "#D55E00"}

SETTINGS: Any = {
    "font.size": 12,
    "axes.titlesize": 13,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": FAINT,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8eaee",
    "legend.frameon": False,
    "text.color": INK,
    "text.parse_math": False,  # A $ in an agent's name is a dollar sign.
    "svg.hashsalt": "menace-gym",
}


def styled() -> AbstractContextManager[None]:
    return matplotlib.rc_context(SETTINGS)


def looks(agents: Iterable[tuple[str, str]]) -> dict[str, dict[str, Any]]:
    """A colour and a marker for each `(label, name)`. A built-in agent always has its own."""
    pairs = sorted(agents, key=lambda pair: pair[0] != pair[1])
    owners = {name: label for label, name in reversed(pairs) if name in COLOURS}
    free = [colour for colour in SPARE if colour not in {COLOURS[name] for name in owners}]
    found, turn = {}, count()
    for label, name in pairs:
        if owners.get(name) == label:
            colour, marker = COLOURS[name], MARKERS[list(COLOURS).index(name)]
        else:
            place = next(turn)
            colour, marker = free[place % len(free)], MARKERS[-1 - place % len(MARKERS)]
        found[label] = {"color": colour, "marker": marker}
    return found


def short(label: str, width: int = 34) -> str:
    """A long name with its middle left out, since variants differ at the end."""
    half = width // 2
    return label if len(label) <= width else f"{label[: half - 1]}…{label[-half:]}"


def games_axis(axes: Axes, last: float, label: str = "Training games") -> None:
    """A logarithmic axis that still has room for 0."""
    axes.set_xscale("symlog", linthresh=1, linscale=0.3)
    axes.set_xticks([0, *(10**power for power in range(len(str(int(last)))))])
    axes.set(xlim=(0, last), xlabel=label)
    axes.xaxis.set_major_formatter(FuncFormatter(_compact))
    axes.xaxis.set_minor_locator(NullLocator())


def _compact(number: float, _: object) -> str:
    if number >= 1e6:
        return f"{number / 1e6:g}M"
    return f"{number / 1e3:g}k" if number >= 1e4 else f"{number:,.0f}"


def rendered(figure: Figure, kind: str) -> bytes:
    """A figure as "png" or "svg", with no date in it."""
    content = BytesIO()
    with styled():
        metadata = {"Date": None} if kind == "svg" else None
        figure.savefig(content, format=kind, dpi=150, metadata=metadata)
    figure.set_layout_engine("none")  # It is laid out now, and doing that again is slow.
    return content.getvalue()
