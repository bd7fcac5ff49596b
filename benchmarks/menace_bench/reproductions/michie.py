"""MENACE as Michie built it: the classroom runs, his tournament, resigning, and who taught it."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from menace_agents import Learner, make
from menace_agents.tabular.menace_variants import MICHIES
from menace_bench.report.style import COLOURS, INK
from menace_bench.report.wording import share
from menace_bench.reproductions.claims import Claim, Grid, Section, over_seeds, share_of_seeds
from menace_bench.reproductions.counts import CLASSROOM, MICHIE
from menace_bench.running.counting import Counts
from menace_bench.running.loop import run_training
from menace_bench.running.readings import read
from menace_gym import get_game
from menace_gym.arrays import Floats
from menace_gym.evaluation.evaluator import COLUMNS
from menace_gym.opponents.players import OPPONENTS, get_player
from menace_gym.pictures import new_figure

GAME = get_game("tictactoe")
COLOUR = COLOURS["menace"]
WON, LOST, CENTRE = 0, 2, 4
TOURNAMENT, RECALLED, LONG = 220, 500, 3000

BLOCKS = [
    ("random", WON, 0, 200, 0.64, ""),
    ("random", WON, 1800, 2000, 0.88, ""),
    ("random", WON, 0, 1000, 0.69, ", the lowest of five more runs"),
    ("random", WON, 0, 1000, 0.82, ", the highest of those"),
    ("random", WON, 1000, 2000, 0.80, ", the lowest of five more runs"),
    ("random", WON, 1000, 2000, 0.87, ", the highest of those"),
    ("careful", LOST, 0, 300, 0.19, ""),
    ("careful", LOST, 2700, 3000, 0.0, ""),
    ("careful", WON, 0, 300, 0.05, ""),
    ("careful", WON, 2700, 3000, 0.44, ""),
]
"""The classroom script's figures: opponent, ending, after which game, up to which, and share."""


def trained(
    spec: str, opponent: str, seeds: range, stops: Iterable[int], look: Callable[[Learner], Any]
) -> tuple[Floats, Floats]:
    """For each seed: the games won, drawn and lost by each stop, and a look at the end."""
    points, counts, seen = sorted(stops), list[Counts](), []
    for seed in seeds:
        learner = make(spec, GAME, seed)
        run_training(
            learner, get_player(GAME, opponent), "first", points[-1], points, counts.append
        )
        seen.append(look(learner))
    return np.array(counts, dtype=float).reshape(len(seeds), len(points), 3), np.array(seen)


def first_box(learner: Learner) -> Any:
    return learner.agent.table.values(GAME.start[None], GAME.legal(GAME.start[None]))[0]


def reading(learner: Learner, opponent: str) -> list[float]:
    return list(read(learner, get_player(GAME, opponent), "first").values())


def classroom(seeds: range) -> Section:
    stops = sorted({edge for block in BLOCKS for edge in block[2:4]})
    runs = {name: trained("menace", name, seeds, stops, first_box) for name in OPPONENTS[:2]}
    claims = []
    for opponent, ending, after, last, published, which in BLOCKS:
        totals = runs[opponent][0][:, :, ending]
        shares = (totals[:, stops.index(last)] - totals[:, stops.index(after)]) / (last - after)
        outcomes = "Wins" if ending == WON else "Losses"
        words = f"{outcomes} against {opponent}, games {after + 1}-{last}{which}"
        claims.append(Claim(CLASSROOM, words, published, over_seeds(shares)))
    _, beads = runs["careful"]
    centre = over_seeds(beads[:, CENTRE] / beads.sum(axis=1))
    words = "Centre beads in the first box, against careful"
    claims.append(Claim(CLASSROOM, words, 0.95, centre, "We read “almost all” as 95%."))
    text = "A published classroom script reports single runs. Each is placed among ours."
    return Section("The classroom runs", text, claims, figures={"classroom": _placed(claims)})


def tournament(seeds: range) -> Section:
    claims, totals, rows = [], {}, []
    person = "Michie's opponent was himself. Ours is for greedy play, proved by worst_loss = 0."
    for name in OPPONENTS:
        stops = [*range(TOURNAMENT + 1), RECALLED]
        counts, readings = trained("menace", name, seeds, stops, lambda m: reading(m, "random"))
        totals[name] = counts[:, : TOURNAMENT + 1] @ MICHIES
        unbeatable = share_of_seeds(readings[:, COLUMNS.index("worst_loss")] == 0)
        ending = over_seeds(totals[name][:, -1])
        plotted = "His plot is of one tournament against a person."
        total = f"Running total after {TOURNAMENT} games against {name}"
        flawless = f"Flawless after {RECALLED} games against {name}"
        claims.append(Claim(MICHIE, total, None, ending, plotted, "count"))
        claims.append(Claim(MICHIE, flawless, 1.0, unbeatable, person, comparable=False))
        losses = readings[:, COLUMNS.index("loss")].mean()
        rows.append([name, share(unbeatable.value), share(losses)])
    headings = [
        "Trained against",
        "Seeds unbeatable when greedy",
        "Bead draws still lose to random",
    ]
    return Section(
        "Michie's tournament",
        "Michie plotted the running total of beads: +3 for a win, +1 for a draw and −1 for a loss. "
        f"He later recalled flawless play after about {RECALLED} games.",
        claims,
        [Grid(f"After {RECALLED} games", headings, rows)],
        {"tournament": _running_totals(totals)},
    )


def resigning(seeds: range) -> Section:
    claims = []
    for name in OPPONENTS:
        _, beads = trained("menace,empty=resign", name, seeds, [LONG], first_box)
        died = share_of_seeds(~beads.any(axis=1))
        words = f"A resigning MENACE dies within {LONG} games against {name}"
        claims.append(Claim(MICHIE, words, None, died, "Its first box ran empty."))
    text = "If an empty box resigns, a machine whose first box runs empty never plays again."
    return Section("How often MENACE dies", text, claims)


def crossed(seeds: range) -> Section:
    rows = []
    for teacher in OPPONENTS:
        _, seen = trained(
            "menace", teacher, seeds, [LONG], lambda m: [reading(m, o) for o in OPPONENTS]
        )
        rows.append([teacher, *(" / ".join(map(share, mean[:3])) for mean in seen.mean(axis=0))])
    caption = (
        f"Exact win / draw / loss after {LONG:,} games, drawing beads; mean of {len(seeds)} seeds"
    )
    headings = ["Trained against", *(f"Played against {name}" for name in OPPONENTS)]
    text = "MENACE learns its teacher: it knows only the positions that its opponent brought about."
    return Section("Trained against, played against", text, grids=[Grid(caption, headings, rows)])


def _placed(claims: list[Claim]) -> Figure:
    figure = new_figure(figsize=(11, 0.4 * len(claims) + 1.2), layout="constrained")
    axes, places = figure.subplots(), range(len(claims))
    lows, highs = [100 * c.low for c in claims], [100 * c.high for c in claims]
    axes.hlines(places, lows, highs, COLOUR, lw=9, alpha=0.4, label="95% of our seeds")
    medians = [100 * c.ours for c in claims]
    axes.plot(medians, places, "|", color=COLOUR, ms=14, mew=2, label="our median")
    axes.plot([100 * (c.published or 0) for c in claims], places, "D", color=INK, label="published")
    axes.set_yticks(places, [claim.claim for claim in claims], size=10.5)
    axes.set(xlim=(-2, 102), ylim=(len(claims) - 0.5, -0.5), xlabel="Per cent")
    figure.legend(loc="outside upper right", ncols=3)
    return figure


def _running_totals(totals: dict[str, Floats]) -> Figure:
    figure = new_figure(figsize=(11, 3.8), layout="constrained")
    panels = figure.subplots(1, len(totals), sharey=True)
    for axes, (name, runs) in zip(panels, totals.items(), strict=True):
        low, high = np.quantile(runs, [0.025, 0.975], axis=0)
        axes.fill_between(
            range(len(low)), low, high, color=COLOUR, alpha=0.2, lw=0, label="95% of seeds"
        )
        axes.plot(runs[0], color=COLOUR, lw=2, label="the first seed")
        axes.axhline(0, color=INK, lw=1)
        axes.set(title=f"Against {name}", xlabel="Games", xlim=(0, TOURNAMENT))
    panels[0].set_ylabel("Running total of beads")
    panels[-1].legend(loc="upper left")
    return figure
