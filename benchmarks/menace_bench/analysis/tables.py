"""The results of a comparison, as data frames."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from menace_bench.analysis.statistics import Estimate, chance_faster, median
from menace_bench.running.readings import columns
from menace_bench.storage.record import Record
from menace_gym import Game, get_game
from menace_gym.arrays import Floats
from menace_gym.evaluation.scoring import evaluator_class

RUN = ["agent", "opponent", "seed"]
SUMMARY = """agent opponent seat seeds games reached games_to_target games_to_target_low
games_to_target_high target final_regret final_win final_draw final_loss unbeatable
games_to_unbeatable games_lost blunder_rate met_before seconds"""
PAIRS = "agent rival opponent probability_faster low high"


@dataclass(frozen=True, repr=False)
class Tables:
    record: Record
    curves: pd.DataFrame
    """A row for each agent, opponent, seed and checkpoint."""
    runs: pd.DataFrame
    """A row for each agent, opponent and seed: its `seconds`, and any `unplayed` games."""
    folder: Path | None = None

    @property
    def game(self) -> Game:
        return get_game(self.record.settings["game"])

    @property
    def exact(self) -> bool:
        return evaluator_class(self.game).exact

    @cached_property
    def groups(self) -> dict[tuple[str, str], pd.DataFrame]:
        """The curves of each agent against each opponent."""
        grouped: Any = self.curves.groupby(["agent", "opponent"], sort=False)
        return dict(iter(grouped))

    @cached_property
    def times(self) -> dict[tuple[str, str], Floats]:
        """For the same pairs, each seed's games to the target. Infinity means never."""
        targets = {opponent.label: opponent.target for opponent in self.record.opponents}
        return {
            key: first_time(
                curves, evaluator_class(self.game).shortfall(curves, targets[key[1]]) <= 0
            )
            for key, curves in self.groups.items()
        }

    @cached_property
    def summary(self) -> pd.DataFrame:
        """The ranking against each opponent. An empty cell is a median not reached."""
        order = [opponent.label for opponent in self.record.opponents]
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
        """The chance that a run of `agent` reaches the target before a run of `opponent`.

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
            "final_regret": last["greedy_regret"].median(),
            **{f"final_{end}": final[f"greedy_{end}"] for end in ("win", "draw", "loss")},
            "games_lost": final["lost"],
            "blunder_rate": final.get("greedy_blunder_rate", np.nan),
            "met_before": final.get("met_before", np.nan),
            "seconds": runs["seconds"].median(),
        }
        if self.exact:
            row["unbeatable"] = (last["worst_loss"] == 0).mean()
            row["games_to_unbeatable"] = np.median(first_time(curves, curves["worst_loss"] == 0))
        return row

    def fault(self) -> str | None:
        """What is wrong with tables that were read from files, if anything."""
        numbers = [(self.curves, ("seed", *columns(self.game)))]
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
