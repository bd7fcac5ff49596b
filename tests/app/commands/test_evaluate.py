import json
from pathlib import Path

import pandas as pd
import pytest

EXAMPLES = Path(__file__).parents[3] / "examples"


def test_cross_play_gives_the_exact_table_also_as_csv(run):
    status, out, _ = run("evaluate random careful perfect,mistakes=1 --csv table.csv")
    assert status == 0
    assert f"{737 / 1260 - 121 / 420:+.4f}" in out
    table = pd.read_csv("table.csv").set_index(["player", "opponent"])
    assert len(table) == 3 * 4
    assert table.win["careful", "careful"] == pytest.approx(1177 / 3780)
    assert table.loss["perfect,mistakes=1", "perfect"] == pytest.approx(2645 / 3402)


def test_saved_agents_keep_their_seats_and_their_names_stay_text(run):
    run("train --games 10 --seat second --save =1+1")
    out = run("evaluate random =1+1 --opponent careful --json --csv table.csv").out
    assert [(each["player"], each["seat"]) for each in json.loads(out)] == [
        ("random", "first"),
        ("=1+1", "second"),
    ]
    table = pd.read_csv("table.csv")
    assert table.player.tolist() == ["random", "'=1+1", "'=1+1"]
    assert table.playing.tolist() == ["as it is", "as it is", "greedy"]


def test_an_agent_in_a_file_is_told_to_train_first(run):
    Path("agent.py").write_text((EXAMPLES / "monte_carlo.py").read_text())
    status, _, err = run("evaluate agent.py:MonteCarlo")
    assert status == 2
    assert "learnt nothing yet" in err
    assert "menace-gym train agent.py:MonteCarlo" in err
    assert "learnt nothing" not in run("evaluate missing.py:Agent").err
