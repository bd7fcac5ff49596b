import json
from typing import ClassVar

import numpy as np
import pytest

from menace_agents import TableRule
from menace_agents.tabular.menace_variants import Menace
from menace_bench import tune
from menace_bench.config.study import MAX_SEED, MAX_SEEDS
from menace_bench.storage.trials import Trial
from menace_bench.tuning import FIRST_SEED, Search, choose
from menace_gym import InputError
from menace_gym.inputs.specs import split

SMALL = {"trials": 12, "jobs": 1, "games": 300, "seeds": 10, "checkpoints": 10}


def untimed(trials):
    return [(each.spec, each.cost, each.by_run) for each in trials]


def test_tuning_finds_a_better_spec_on_seeds_of_its_own():
    tuned = tune("menace,beads=1000", **SMALL)
    costs = {trial.spec: trial.cost for trial in tuned.final}
    assert tuned.spec.startswith("menace,beads=1000,win=")
    assert costs[tuned.spec] < costs["menace,beads=1000"]
    assert FIRST_SEED > MAX_SEED + MAX_SEEDS


def test_the_cost_is_learning_time():
    at_random = "menace,view=raw,win=0,draw=0,loss=0"
    assert tune(at_random, **SMALL | {"trials": 1}).trials[0].cost == pytest.approx(300)


def test_an_interrupted_search_keeps_its_trials_and_goes_on(tmp_path):
    seen = []

    def stop_at_five(trial):
        seen.append(trial)
        if len(seen) == 5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tune("q", watch=stop_at_five, out=tmp_path, **SMALL)
    assert (tmp_path / "trials.csv").read_text().count("\nsearch,") == 5
    resumed = tune("q", out=tmp_path, **SMALL)
    assert resumed.trials[:5] == seen
    assert untimed(resumed.trials) == untimed(tune("q", **SMALL).trials)
    stored = (tmp_path / "search.json").read_bytes()
    (tmp_path / "search.json").write_bytes(stored[: stored.index(seen[4].spec.encode()) + 99])
    mended = tune("q", out=tmp_path, **SMALL).trials
    assert mended[:4] == seen[:4]
    assert untimed(mended) == untimed(resumed.trials)
    with pytest.raises(InputError, match="other settings"):
        tune("q", out=tmp_path, **SMALL | {"games": 301})


def test_of_settings_that_cannot_be_told_apart_the_cheapest_is_chosen():
    def trial(name, by_run, seconds):
        return Trial(name, np.exp(np.mean(by_run)), "", by_run, seconds)

    best, alike = trial("best", (1.0, 2.0, 3.0), 10), trial("alike", (1.5, 1.6, 3.2), 5)
    worse, same_price = trial("worse", (1.5, 2.6, 3.5), 1), trial("same", (1.5, 1.6, 3.2), 9)
    assert choose([best, alike, worse]) is alike
    assert choose([same_price, best, worse]) is best


def test_of_settings_as_good_overall_the_best_worst_case_comes_before_the_cheapest():
    def trial(name, easy, hard, seconds):
        runs = np.log([easy, easy, hard, hard])
        return Trial(name, np.exp(runs.mean()), "", tuple(runs), seconds, None, tuple(runs[2:]))

    lopsided = trial("lopsided", 100, 1900, seconds=1)
    even, even_and_cheap = trial("even", 198, 1000, 10), trial("cheap", 198, 1010, 5)
    evenly_bad = trial("bad", 900, 900, 1)
    assert choose([lopsided, even, evenly_bad]) is even
    assert choose([lopsided, even, even_and_cheap, evenly_bad]) is even_and_cheap


def test_a_choice_at_the_edge_of_a_range_is_tried_beyond_it(monkeypatch):
    def best_at_twelve(search, spec, stage, workers):
        return Trial(spec, 100 + abs(int(split(spec)[1].get("win", 3)) - 12))

    monkeypatch.setattr(Search, "_try", best_at_twelve)
    monkeypatch.setattr(Menace, "tuning", {"win": (1, 3, "log")})
    tuned = tune("menace", **SMALL)
    assert tuned.spec == "menace,win=12"
    assert "menace,win=24" in [trial.spec for trial in tuned.final]
    assert tuned.at_an_edge == []


class Counting(TableRule):
    reward: int = 2
    start = 5.0
    compiled = False
    tuning: ClassVar = {"reward": (1, 2)}

    def weights(self, row, mask):
        return row

    def update(self, table, game):
        table.values[game.rows, game.actions] += self.reward * (game.rewards[-1] > 0)


def test_a_plug_in_is_never_tried_outside_its_range_but_its_edge_is_named():
    small = {"games": 20, "seeds": 1, "checkpoints": 2, "opponents": ["random"], "seat": "first"}
    tuned = tune(f"{__file__}:Counting", trials=1, jobs=1, **small)
    assert tuned.at_an_edge == ["reward"]
    assert len(tuned.final) == 1


def test_a_stored_search_keeps_its_trials_when_a_release_changes_a_default(tmp_path):
    few = SMALL | {"trials": 2, "seeds": 2}
    cost = tune("menace,win=5,draw=0,loss=-2", out=tmp_path, **few).trials[0].cost
    stored = json.loads((tmp_path / "search.json").read_text())
    for plan in stored["settings"]["plans"]:
        plan["agent"][0][2]["fade"] = 0.5
    (tmp_path / "search.json").write_text(json.dumps(stored))
    tune("menace,win=5,draw=0,loss=-2", out=tmp_path, **few)
    trials = json.loads((tmp_path / "search.json").read_text())["rounds"]["search"]
    assert trials["menace,win=5,draw=0,loss=-2,fade=0.5"]["cost"] == cost
    assert "menace,win=5,draw=0,loss=-2" in trials
    with pytest.raises(InputError, match="other settings"):
        tune("menace,win=6,draw=0,loss=-2", out=tmp_path, **few)
