"""The results of a comparison, as data frames."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from menace_bench.journal import Key
from menace_bench.readings import COUNTS, columns, gap
from menace_bench.record import Record
from menace_bench.runs import Run
from menace_bench.statistics import Estimate, chance_faster, median
from menace_gym import Game, get_game
from menace_gym.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.figure import Figure

RUN = ["agent", "opponent", "seed"]
SUMMARY = """agent opponent seat seeds games reached games_to_target games_to_target_low
games_to_target_high target final_regret final_win final_draw final_loss unbeatable
games_to_unbeatable games_lost blunder_rate met_before seconds"""
PAIRS = "agent rival opponent probability_faster low high"


@dataclass(frozen=True, repr=False)
class Results:
    record: Record
    curves: pd.DataFrame
    """A row for each agent, opponent, seed and checkpoint."""
    runs: pd.DataFrame
    """A row for each agent, opponent and seed: its `seconds`, and any `unplayed` games."""
    folder: Path | None = None

    @property
    def game(self) -> Game:
        return get_game(self.record.settings["game"])

    @cached_property
    def groups(self) -> dict[tuple[str, str], pd.DataFrame]:
        """The curves of each agent against each opponent."""
        grouped: Any = self.curves.groupby(["agent", "opponent"], sort=False)
        return dict(iter(grouped))

    @cached_property
    def times(self) -> dict[tuple[str, str], Floats]:
        """For the same pairs, each seed's games to the target. Infinity means never."""
        targets = {rival.label: rival.target for rival in self.record.opponents}
        return {
            key: first_time(curves, gap(curves, self.game.small, targets[key[1]]) <= 0)
            for key, curves in self.groups.items()
        }

    @cached_property
    def summary(self) -> pd.DataFrame:
        """The ranking against each opponent. An empty cell is a median not reached."""
        order = [rival.label for rival in self.record.opponents]
        rows = sorted(
            (self._summarise(*key) for key in self.groups),
            key=lambda row: (
                *(order.index(row["opponent"]), row["games_to_target"]),
                *(-row["reached"], row["final_loss"] - row["final_win"]),
            ),
        )
        return pd.DataFrame(rows, columns=SUMMARY.split()).replace(np.inf, np.nan)

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """The chance that a run of `agent` reaches the target before a run of `rival`.

        Both are followed only as far as the shorter was run.
        """
        lengths = {agent.label: agent.games for agent in self.record.agents}

        def race(*keys: tuple[str, str]) -> Estimate:
            end = min(lengths[agent] for agent, _ in keys)
            times = (self.times[key] for key in keys)
            return chance_faster(*(np.where(each <= end, each, np.inf) for each in times))

        rows = [
            (ours[0], theirs[0], ours[1], *race(ours, theirs))
            for ours, theirs in permutations(self.times, 2)
            if ours[1] == theirs[1]
        ]
        return pd.DataFrame(rows, columns=PAIRS.split())

    @cached_property
    def figures(self) -> dict[str, Figure]:
        from menace_bench.figures import draw_all

        return draw_all(self)

    def estimate(self, agent: str, opponent: str) -> Estimate:
        """The median games to the target."""
        return self._estimates[agent, opponent]

    @cached_property
    def _estimates(self) -> dict[tuple[str, str], Estimate]:
        return {key: median(times) for key, times in self.times.items()}

    def _summarise(self, agent: str, opponent: str) -> dict[str, Any]:
        curves, estimate = self.groups[agent, opponent], self.estimate(agent, opponent)
        games = curves["games"].max()
        last = curves[curves["games"] == games]
        final = last.mean(numeric_only=True)
        runs = self.runs[(self.runs["agent"] == agent) & (self.runs["opponent"] == opponent)]
        row = {
            "agent": agent,
            "opponent": opponent,
            "seat": self.record.settings["seat"],
            "seeds": len(last),
            "games": games,
            "reached": np.isfinite(self.times[agent, opponent]).mean(),
            "games_to_target": estimate.value,
            "games_to_target_low": estimate.low,
            "games_to_target_high": estimate.high,
            "target": next(o.target for o in self.record.opponents if o.label == opponent),
            "final_regret": last["greedy_regret"].median() if self.game.small else np.nan,
            **{f"final_{end}": final[f"greedy_{end}"] for end in ("win", "draw", "loss")},
            "games_lost": final["lost"],
            "blunder_rate": final.get("greedy_blunder_rate", np.nan),
            "met_before": final.get("met_before", np.nan),
            "seconds": runs["seconds"].median(),
        }
        if self.game.small:
            row["unbeatable"] = (last["worst_loss"] == 0).mean()
            row["games_to_unbeatable"] = np.median(first_time(curves, curves["worst_loss"] == 0))
        return row

    def fault(self) -> str | None:
        """What is wrong with tables that were read from files, if anything."""
        numbers = [(self.curves, ("seed", *COUNTS, *columns(self.game)))]
        for table, names in [*numbers, (self.runs, ("seed", "seconds", "unplayed"))]:
            for name in names:
                if name not in table or (len(table) and table[name].dtype.kind not in "if"):
                    return f"the column {name} is missing, or holds more than numbers"
            if table[RUN].isna().to_numpy().any():
                return "a row names an agent or opponent that run.json does not"
        lengths = {agent.label: agent.games for agent in self.record.agents}
        ends = self.curves[self.curves["games"] == self.curves["agent"].map(lengths)]
        whole = len(ends) == len(self.runs) and ends["greedy_loss"].notna().all()
        return None if whole else "curves.csv is cut short"

    def __repr__(self) -> str:
        return self.summary.iloc[:, :9].to_string(index=False)

    def _repr_html_(self) -> str:
        return self.summary.iloc[:, :9].to_html(index=False, na_rep="")


def first_time(curves: pd.DataFrame, condition: pd.Series[bool]) -> Floats:
    """For each seed, the first checkpoint at which a condition holds, or infinity."""
    return curves["games"].where(condition, np.inf).groupby(curves["seed"]).min().to_numpy(float)


def gather(record: Record, runs: Mapping[Key, Run], folder: Path | None = None) -> Results:
    """Results from finished runs, in the study's order whatever the order of finishing."""
    agents = {agent.label: place for place, agent in enumerate(record.agents)}
    rivals = {rival.label: place for place, rival in enumerate(record.opponents)}
    keys = sorted(runs, key=lambda key: (agents[key[0]], rivals[key[1]], key[2]))
    table = pd.DataFrame(
        [(*key, runs[key].seconds, runs[key].unplayed) for key in keys],
        columns=[*RUN, "seconds", "unplayed"],
    )
    names = [*COUNTS, *columns(get_game(record.settings["game"]))]
    numbers = np.vstack([np.empty((0, len(names))), *(runs[key].curve for key in keys)])
    owners = table.loc[table.index.repeat([len(runs[key].curve) for key in keys]), RUN]
    readings = pd.DataFrame(numbers, columns=names).astype(dict.fromkeys(COUNTS, int))
    curves = pd.concat([owners.reset_index(drop=True), readings], axis=1)
    curves.insert(2, "seat", record.settings["seat"])
    return Results(record, curves, table, folder)
