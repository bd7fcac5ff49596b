from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from menace_agents import StepAgent
from menace_bench import compare, train
from menace_bench.storage.record import FailureRecord
from menace_gym import get_game
from menace_gym.evaluation.fixed_order import best_fixed_order


def test_the_summary_agrees_with_the_curves():
    results = compare(agents=["menace", "q"], opponents=["random"], games=800, seeds=21, jobs=1)
    runs = [run for _, run in results.curves.query("agent == 'q'").groupby("seed")]
    summary = results.summary.set_index("agent")
    touches = sorted(min([*run.query("greedy_regret <= 0.05")["games"], np.inf]) for run in runs)
    assert summary.loc["q", "games_to_target"] == touches[10] == results.estimate("q", "random")[0]
    assert summary.loc["q", "reached"] == np.isfinite(results.times["q", "random"]).mean()
    assert pd.isna(summary.loc["menace", "games_to_target"])
    random_regret = 191 / 192 - (737 / 1260 - 121 / 420)
    for measure, column in (("learning_time", "greedy_regret"), ("given_away", "regret")):
        area = np.mean([np.trapezoid(run[column], run["games"]) for run in runs])
        assert summary.loc["q", measure] == pytest.approx(area / random_regret)
    areas = [np.trapezoid(run["greedy_regret"], run["games"]) / random_regret for run in runs]
    assert results.runs.query("agent == 'q'")["learning_time"].tolist() == pytest.approx(areas)
    assert summary.loc["q", "initial_mean_regret"] == pytest.approx(
        runs[0]["greedy_regret"].iloc[0]
    )
    pair = results.pairs.set_index("agent").loc["q"]
    assert pair["ratio"] == pytest.approx(np.mean(areas) / summary.loc["menace", "learning_time"])


def test_runs_of_different_lengths_are_compared_over_the_shorter(invent):
    results = invent({"short": {"learns_at": 5000, "games": 50}, "long": {"learns_at": 30}})
    assert results.summary["agent"].tolist() == ["long", "short"]
    results = invent({"short": {"learns_at": 5000, "games": 50}, "long": {"learns_at": 300}})
    assert results.summary["learning_time"].tolist() == pytest.approx([50, 300], rel=0.03)
    assert results.summary["shared_learning_time"].tolist() == [50, 50]
    assert results.pairs["ratio"].tolist() == [1, 1]
    assert results.pairs["probability_less_time"].tolist() == [0.5, 0.5]


@pytest.mark.parametrize(
    ("agent", "note"),
    [
        ({"learns_at": 1, "note": "asked the solver"}, "asked the solver"),
        ({"learns_at": 1, "unplayed": 501}, "left most of its games unplayed"),
    ],
)
def test_an_unranked_agent_comes_last_with_its_reason(invent, agent, note):
    summary = invent({"odd": agent, "honest": {"learns_at": 500, "unplayed": 3}}).summary
    rows = summary[["agent", "ranked", "note"]].to_numpy().tolist()
    assert rows == [["honest", True, ""], ["odd", False, note]]


def test_a_head_start_is_caught_unless_it_is_declared_and_a_lucky_order_is_not():
    trained = train("q", opponent="careful", games=20_000).learner.policy

    class Lucky(StepAgent):
        """The corners and the centre first: an order that does well against every opponent."""

        def policy(self, observations, masks):
            return np.eye(9)[(masks * np.array([8, 4, 7, 3, 9, 2, 6, 1, 5])).argmax(axis=1)]

        def update(self, *step):
            pass

    class Primed(Lucky):
        def policy(self, observations, masks):
            return trained(observations, masks)

    class Declared(Primed):
        knowledge = "head start"

    opponents = ["random", "careful", "perfect"]
    results = compare(
        agents=[Lucky, Primed, Declared], opponents=opponents, games=1, seeds=1, jobs=1
    )
    notes = results.summary.set_index(["agent", "opponent"])["note"]
    assert "far better than any untrained agent" in notes["Primed", "careful"]
    assert set(notes["Declared"]) == {""}
    assert not notes["Lucky"].str.contains("far better").any()
    assert notes["Lucky", "random"].startswith("did not learn")


def test_where_an_order_nearly_solves_the_game_starting_as_it_is_no_head_start():
    game = get_game("mystery,rules=105")
    order = best_fixed_order(game, "careful")
    assert order.left < 0.05

    class Lucky(StepAgent):
        def policy(self, observations, masks):
            return np.eye(9)[(masks * (9 - np.argsort(order.actions))).argmax(axis=1)]

        def update(self, *step):
            pass

    study = {"opponents": ["careful"], "games": 1, "seeds": 1, "jobs": 1}
    assert "far better" not in compare(agents=[Lucky], game=game.name, **study).summary["note"][0]


@pytest.mark.parametrize(
    ("agent", "ranked"),
    [
        ({"start": 0.6, "learns_at": 5000}, False),
        ({"start": 0.0, "learns_at": 5000}, False),
        ({"start": 0.6, "learns_at": 900}, True),
        ({"start": 1.0, "learns_at": 5000, "view": "raw"}, True),
        ({"start": 0.94, "learns_at": 5000, "view": "canonical"}, True),
        ({"start": 0.94, "learns_at": 5000, "view": "raw"}, False),
        ({"start": 0.6, "learns_at": 5000, "knowledge": "rules"}, True),
    ],
)
def test_an_agent_that_owes_its_figure_to_its_start_did_not_learn(invent, agent, ranked):
    results = invent({"odd": agent, "q": {"learns_at": 800}})
    row = results.summary.set_index("agent").loc["odd"]
    assert (row["ranked"], row["note"].startswith("did not learn")) == (ranked, not ranked)
    assert row["initial_mean_regret"] == pytest.approx(agent["start"])
    if not ranked:
        assert set(results.pairs["verdict"]) == {"undecided"}
        assert results.pairs["note"].str.startswith("odd did not learn").all()


def test_a_start_that_only_seems_good_in_a_small_sample_unranks_nobody():
    study = {"game": "quarto", "opponents": ["random"], "seat": "second", "checkpoints": 2}
    results = compare(agents=["q"], games=5, sample=60, seeds=6, jobs=1, **study)
    (entry,) = results.entries
    assert entry.regrets()[:, 0].mean() < 0.9 * entry.random_regret
    assert results.summary["ranked"].all()


def test_a_check_is_judged_only_beside_its_twin_and_changes_no_verdict_on_rivals(invent):
    rivals = {
        "ppo-compiled": {"learns_at": 100, "seeds": 60, "spread": 0.5},
        "q": {"learns_at": 120, "seeds": 60, "spread": 0.5},
    }
    check = {"learns_at": 400, "seeds": 3, "twin": "ppo-compiled"}
    results = invent(rivals | {"ppo": check})
    pairs = results.pairs.set_index(["agent", "rival"])
    assert pairs.loc[("ppo", "ppo-compiled"), ["verdict", "test"]].tolist() == ["slower", "rank"]
    assert pairs.loc[("ppo", "q"), ["verdict", "test"]].tolist() == ["undecided", "none"]
    alone = invent(rivals).pairs.set_index(["agent", "rival"])
    assert pairs.loc[alone.index, "ratio_low"].equals(alone["ratio_low"])
    row = results.summary.set_index("agent").loc["ppo"]
    assert (row["ranked"], row["check_of"]) == (False, "ppo-compiled")


def test_an_agent_that_declares_a_head_start_or_simulates_stands_in_its_own_group(invent):
    agents = {"reflex": {"learns_at": 0, "knowledge": "head start"}, "plain": {"learns_at": 90}}
    results = invent(agents | {"planner": {"learns_at": 0, "simulated": 70}})
    groups = {told: [s.label for s in group] for told, group in results.rankings[0].groups.items()}
    assert groups == {"moves": ["plain"], "head start": ["reflex"], "rules": ["planner"]}


def test_a_failed_agent_has_a_row_and_its_survivors_are_not_ranked(invent):
    failures = [
        FailureRecord("broken", "random", [0, 1], "It hung.", "g4520"),
        FailureRecord("shaky", "random", [19], "It hung.", "g4520"),
    ]
    agents = {"broken": {"learns_at": 1, "seeds": 2}, "shaky": {"learns_at": 1}}
    summary = invent(agents, failures=failures).summary
    assert summary[["agent", "seeds", "ranked", "note"]].to_numpy().tolist() == [
        ["shaky", 19, False, "failed in 1 of 20 runs: It hung"],
        ["broken", 0, False, "failed in every run: It hung"],
    ]


def test_a_grid_has_its_options_as_columns():
    grid = {"spec": "q", "grid": {"step": [0.1, 0.9]}}
    summary = compare(agents=[grid], opponents=["random"], games=5, seeds=1, jobs=1).summary
    assert dict(zip(summary["agent"], summary["step"], strict=True)) == {
        "q,step=0.1": 0.1,
        "q,step=0.9": 0.9,
    }


def test_games_are_ranked_apart_and_together_where_there_is_something_to_learn(invent):
    agents = {"table": {"learns_at": [1, 10, 800]}, "network": {"learns_at": [1, 100, 200]}}
    agents["narrow"] = {"learns_at": 2, "plays": {"g70": 20}}
    results = invent(agents, sizes=(9, 70, 5000), nothing_in=[9])
    summary = results.summary.query("agent != 'narrow'")
    assert summary.query("ranked")["agent"].tolist() == ["table", "network", "network", "table"]
    assert summary.query("game == 'g9'")["learning_time"].isna().all()
    assert summary.query("game == 'g9'")["note"].str.contains("nothing to learn").all()
    overall = results.overall
    assert overall["agent"].tolist() == ["network", "table", "narrow"]
    assert overall["learning_time"][:2].tolist() == pytest.approx([150, 405], rel=0.03)
    assert overall["note"][2] == "is ranked in only 1 of the 2 games"
    assert results.estimate("table", "random", "g70").value == 10


def test_a_folder_whose_opponent_is_gone_has_first_touches_and_no_ranking(invent):
    results = invent({"q": {"learns_at": 10}})
    opponents = [replace(results.record.opponents[0], references={})]
    row = replace(results, record=replace(results.record, opponents=opponents)).summary.iloc[0]
    assert (row["games_to_target"], row["ranked"]) == (10, False)
    assert pd.isna(row["learning_time"])
