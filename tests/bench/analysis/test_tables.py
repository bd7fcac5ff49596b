import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from menace_bench import compare
from menace_bench.analysis.statistics import chance_faster, median
from menace_bench.report import wording
from menace_bench.storage.record import FailureRecord

times = st.lists(st.sampled_from([0.0, 1.0, 5.0, 20.0, np.inf]), min_size=2, max_size=12).map(
    np.array
)


def test_the_headline_is_the_median_first_checkpoint_on_target():
    results = compare(agents=["q", "menace"], opponents=["random"], games=800, seeds=21, jobs=1)
    curves, summary = results.curves.query("agent == 'q'"), results.summary.set_index("agent")
    times = sorted(
        min([*run.query("greedy_regret <= 0.05")["games"], np.inf])
        for _, run in curves.groupby("seed")
    )
    assert summary.loc["q", "games_to_target"] == times[10]
    assert summary.loc["q", "reached"] == np.isfinite(times).mean()
    assert pd.isna(summary.loc["menace", "games_to_target"])
    assert "q learnt fastest" in wording.answer(results, "random")
    assert "not within 800 games" in wording.answer(results, "random")


def test_no_winner_is_named_where_intervals_overlap():
    results = compare(agents=["q", "q,view=canonical"], opponents=["random"], seeds=9, jobs=1)
    assert "no clear winner" in wording.answer(results, "random")
    assert results.pairs["probability_faster"].tolist() == [0.5, 0.5]


@given(times, times)
def test_statistics_agree_with_their_definitions(ours, theirs):
    wins = np.mean([(a < b) + (a == b) / 2 for a in ours for b in theirs])
    chance, middle = chance_faster(ours, theirs), median(ours)
    assert chance.value == pytest.approx(wins)
    assert chance.low <= chance.value <= chance.high
    assert middle.low <= middle.value == np.median(ours) <= middle.high


def test_a_run_that_was_stopped_sooner_does_not_lose_to_later_arrivals():
    agents = ["q", {"spec": "q", "label": "short", "games": 20}]
    results = compare(agents=agents, opponents=["random"], seeds=5, jobs=1)
    assert results.summary["reached"].tolist() == [1, 0]
    assert results.pairs["probability_faster"].tolist() == [0.5, 0.5]
    assert "a longer run might place higher" in wording.answer(results, "random")


def test_no_winner_is_named_from_few_seeds_or_from_survivors():
    race = {"agents": ["q", "q,step=0.000001,epsilon=1"], "opponents": ["careful"], "jobs": 1}
    assert "4 seeds are too few" in wording.answer(compare(**race, seeds=4), "careful")
    results = compare(**race, seeds=9)
    assert "q learnt fastest" in wording.answer(results, "careful")
    results.record.failures.append(FailureRecord("q", "careful", [9], "It hung."))
    assert "no winner is named" in wording.answer(results, "careful")
