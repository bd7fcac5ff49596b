"""What users stored opens whole. The fixtures are never written again: a new version adds more."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import menace_agents
from menace_bench import compare, load, redraw, tune
from menace_gym import InputError, evaluate

FIXTURES = Path(__file__).parent / "fixtures"
SCORES = json.loads((FIXTURES / "agents-v1/scores.json").read_text())


@pytest.mark.parametrize("name", SCORES)
def test_a_saved_agent_plays_as_it_did(name):
    agent = menace_agents.load(FIXTURES / "agents-v1" / name)
    found = evaluate(agent.policy, agent.game, seat=agent.seat, games=1)
    measure = found.score if found.exact else found.blunder_rate
    assert measure == pytest.approx(SCORES[name], abs=1e-5)


def test_a_saved_ppo_goes_on_with_the_options_that_its_release_left_to_sb3():
    model = menace_agents.load(FIXTURES / "agents-v1/tictactoe-ppo.agent").model
    assert (model.vf_coef, model.max_grad_norm) == (0.5, 0.5)


def test_a_saved_agent_of_a_users_game_plays_as_it_did():
    game = FIXTURES / "own-game-v1/heaps.py"
    agent = menace_agents.load(game.with_suffix(".agent"), game=game)
    found = evaluate(agent.policy, game), evaluate(agent.greedy, game)
    assert [each.win for each in found] == pytest.approx([0.8471, 1], abs=1e-4)


def test_a_run_folder_is_read_redrawn_and_added_to_from_its_study_file(tmp_path):
    out = shutil.copytree(FIXTURES / "run-v1", tmp_path / "run")
    stored, summary = load(out), pd.read_csv(out / "summary.csv")
    redraw(out)
    pd.testing.assert_frame_equal(pd.read_csv(out / "summary.csv")[summary.columns], summary)
    grown = compare(FIXTURES / "study-v1.toml", out=out, seeds=3, jobs=1)
    pd.testing.assert_frame_equal(
        grown.curves.query("seed < 2").reset_index(drop=True), stored.curves
    )
    old = pd.read_csv(FIXTURES / "run-v1/curves.csv")
    pd.testing.assert_frame_equal(stored.curves[old.columns], old)


def test_a_run_folder_of_two_games_is_read_from_its_journal_and_added_to(tmp_path, no_report):
    out = shutil.copytree(FIXTURES / "run-v2", tmp_path / "run")
    old, stored = pd.read_csv(out / "curves.csv"), load(out).curves
    pd.testing.assert_frame_equal(stored[old.columns], old)
    study = {"game": ["hexapawn", "tictactoe"], "agents": ["menace"], "opponents": ["random"]}
    grown = compare(**study, games=20, checkpoints=3, seeds=3, jobs=1, out=out).curves
    pd.testing.assert_frame_equal(grown.query("seed < 2").reset_index(drop=True), stored)


def test_a_run_folder_with_a_plug_in_and_two_scores_is_read_and_added_to(
    tmp_path, monkeypatch, no_report, kept_worker
):
    monkeypatch.chdir(shutil.copytree(FIXTURES / "run-v3", tmp_path / "project"))
    stored = load("run")
    pd.testing.assert_frame_equal(stored.curves, pd.read_csv("run/curves.csv"))
    grown = compare("study.toml", seeds=3, jobs=1)
    assert (len(grown.runs), len(grown.runs.merge(stored.runs))) == (12, 8)


@pytest.mark.parametrize("fixture", ["search-v1", "search-v2"])
def test_a_stored_search_goes_on(tmp_path, fixture):
    out = shutil.copytree(FIXTURES / fixture, tmp_path / "search")
    first = pd.read_csv(out / "trials.csv").iloc[0]
    tuned = tune("menace", 3, games=20, checkpoints=3, seeds=2, jobs=1, out=out)
    assert (tuned.trials[0].cost, tuned.trials[0].seconds) == pytest.approx(
        (first["cost"], first["seconds"])
    )
    assert len(tuned.trials) == 3


def test_a_stored_search_that_todays_code_would_not_repeat_takes_no_more_trials(tmp_path):
    out = shutil.copytree(FIXTURES / "search-v1", tmp_path / "search")
    stored = json.loads((out / "search.json").read_text())
    stored["rounds"]["search"]["menace"][1] += 1
    (out / "search.json").write_text(json.dumps(stored))
    with pytest.raises(InputError, match="another cost"):
        tune("menace", 3, games=20, checkpoints=3, seeds=2, jobs=1, out=out)
