import json
import sqlite3
from pathlib import Path

import pandas as pd
import pytest

from menace_bench import compare, comparison, load, redraw
from menace_bench.storage import folder
from menace_gym import InputError

EXAMPLE = Path(__file__).parents[3] / "examples/monte_carlo.py"
SMALL = {"agents": ["menace"], "opponents": ["random"], "games": 20, "seeds": 2, "jobs": 1}


@pytest.fixture
def undrawn(monkeypatch):
    monkeypatch.setattr(comparison, "write_report", lambda *_: None)


def contents(out):
    return {
        path: path.read_bytes()
        for path in out.rglob("*")
        if path.is_file() and path.name != ".lock"
    }


def test_what_compare_writes_and_users_text_stays_text(tmp_path):
    label = '=1+1<script>alert("$x^$")</script>'
    results = compare(**SMALL | {"agents": ["q", {"spec": "menace", "label": label}]}, out=tmp_path)
    curves, summary = (pd.read_csv(tmp_path / name) for name in ("curves.csv", "summary.csv"))
    assert " ".join(curves.columns) == (
        "agent opponent seat seed games won drawn lost win draw loss regret "
        "greedy_win greedy_draw greedy_loss greedy_regret worst_loss"
    )
    assert " ".join(summary.columns[:9]) == (
        "agent opponent seat seeds games reached "
        "games_to_target games_to_target_low games_to_target_high"
    )
    assert set(summary["agent"]) == {"q", f"'{label}"}
    record = json.loads((tmp_path / "run.json").read_text())
    assert (record["version"], record["agents"][1]["options"]["beads"]) == (1, [4, 3, 2, 1])
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<script" not in report
    assert report.count('src="data:image') == report.count("src=") == len(results.figures) == 5
    assert load(tmp_path).curves.equals(results.curves)

    (tmp_path / "report.html").unlink()
    redraw(tmp_path)
    assert (tmp_path / "report.html").read_text(encoding="utf-8") == report


def test_adding_agents_and_seeds_runs_only_what_is_new(tmp_path, undrawn):
    first = compare(**SMALL, out=tmp_path)
    more = SMALL | {"agents": ["q", "menace"], "seeds": 3}
    grown = compare(**more, out=tmp_path)
    assert len(grown.runs.merge(first.runs)) == 2  # Down to the seconds that they took.
    assert grown.curves.equals(compare(**more).curves)


@pytest.mark.parametrize(
    "change",
    [
        {"games": 30},
        {"seat": "second"},
        {"seeds": 1},
        {"agents": ["q"]},
        {"opponents": ["careful"]},
        {"agents": [{"spec": "menace,win=5", "label": "menace"}]},
    ],
)
def test_another_run_is_never_overwritten(tmp_path, undrawn, change):
    compare(**SMALL, out=tmp_path)
    before = contents(tmp_path)
    with pytest.raises(InputError, match="holds another run"):
        compare(**SMALL | change, out=tmp_path)
    assert contents(tmp_path) == before


def test_a_changed_plug_in_is_not_mixed_with_its_old_results(tmp_path, undrawn):
    source = tmp_path / "mine.py"
    source.write_text(EXAMPLE.read_text())
    study = SMALL | {"agents": [f"{source}:MonteCarlo"], "out": tmp_path / "out"}
    compare(**study)
    source.write_text(EXAMPLE.read_text().replace("0.8", "0.7"))
    with pytest.raises(InputError, match="has changed since"):
        compare(**study)


def test_a_folder_in_use_or_with_strange_files_is_refused(tmp_path):
    with folder.locked(tmp_path), pytest.raises(InputError, match="in use"):
        compare(**SMALL, out=tmp_path)
    (tmp_path / "curves.csv").write_text("somebody's work")
    with pytest.raises(InputError, match=r"already holds curves\.csv"):
        compare(**SMALL, out=tmp_path)


def test_after_a_full_disk_the_same_command_goes_on(tmp_path, undrawn, monkeypatch):
    study, connect = SMALL | {"seeds": 120}, sqlite3.connect

    def cramped(path):
        database = connect(path)
        database.execute("PRAGMA max_page_count = 70")
        return database

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", cramped)
        with pytest.raises(InputError, match="disk is full"):
            compare(**study, out=tmp_path)
    assert 0 < len(folder.journal_of(tmp_path).read()) < 120
    assert compare(**study, out=tmp_path).curves.equals(compare(**study).curves)


@pytest.mark.parametrize("name", ["curves.csv", "run.json"])
def test_a_damaged_folder_is_named_as_such(tmp_path, undrawn, name):
    compare(**SMALL, out=tmp_path)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-400])
    with pytest.raises(InputError, match="damaged"):
        load(tmp_path)


@pytest.mark.usefixtures("undrawn")
def test_only_our_own_drafts_are_cleared_away(tmp_path):
    for name in (".123.draft.curves.csv", ".notes.draft.txt"):
        (tmp_path / name).write_text("half")
    compare(**SMALL, out=tmp_path)
    assert [path.name for path in tmp_path.glob(".*draft*")] == [".notes.draft.txt"]


@pytest.mark.usefixtures("undrawn")
def test_a_folder_that_spans_an_upgrade_names_both_versions(tmp_path):
    now = compare(**SMALL, out=tmp_path).record.packages["numpy"]
    record = tmp_path / "run.json"
    record.write_text(record.read_text().replace(f'"numpy": "{now}"', '"numpy": "1.0"'))
    for seeds in (3, 4):
        packages = compare(**SMALL | {"seeds": seeds}, out=tmp_path).record.packages
        assert packages["numpy"] == f"1.0 and {now}"


def test_the_study_file_that_repeats_a_run_keeps_its_options(tmp_path):
    agents = [{"spec": "q", "label": "q", "options": {"step": 0.01}}]
    record = compare(**SMALL | {"agents": agents}).record
    (tmp_path / "study.toml").write_text(record.study_file)
    assert compare(tmp_path / "study.toml", jobs=1).record.agents == record.agents
