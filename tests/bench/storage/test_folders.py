import json
import shutil
import sqlite3
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from menace_bench import compare, comparison, load, redraw
from menace_bench.running import tasks
from menace_bench.running.tasks import Key
from menace_bench.storage import folder, journal
from menace_gym import InputError, get_game

EXAMPLE = Path(__file__).parents[3] / "examples/monte_carlo.py"
SMALL = {"agents": ["menace"], "opponents": ["random"], "games": 20, "seeds": 2, "jobs": 1}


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
        "greedy_win greedy_draw greedy_loss greedy_regret worst_loss game scored_against"
    )
    assert " ".join(summary.columns[:9]) == (
        "agent opponent seat seeds games reached "
        "games_to_target games_to_target_low games_to_target_high"
    )
    assert set(summary["agent"]) == {"q", f"'{label}"}
    record = json.loads((tmp_path / "run.json").read_text())
    assert (record["version"], record["agents"][1]["options"]["beads"]) == (3, [4, 3, 2, 1])
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<script" not in report
    assert report.count('src="data:image') == report.count("src=") == len(results.figures) == 6
    assert load(tmp_path).curves.equals(results.curves)

    (tmp_path / "report.html").unlink()
    redraw(tmp_path)
    assert (tmp_path / "report.html").read_text(encoding="utf-8") == report


def test_adding_agents_and_seeds_runs_only_what_is_new(tmp_path, no_report):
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
        {"target": 0.1},
        {"game": "hexapawn"},
        {"score_against": "careful"},
        {"agents": ["q"]},
        {"opponents": ["careful"]},
        {"agents": [{"spec": "menace,win=5", "label": "menace"}]},
    ],
)
def test_another_run_is_never_overwritten(tmp_path, no_report, change):
    compare(**SMALL, out=tmp_path)
    before = contents(tmp_path)
    with pytest.raises(InputError, match="holds another run"):
        compare(**SMALL | change, out=tmp_path)
    assert contents(tmp_path) == before


def test_a_changed_plug_in_is_not_mixed_with_its_old_results(tmp_path, no_report, kept_worker):
    source = tmp_path / "mine.py"
    source.write_text(EXAMPLE.read_text())
    study = SMALL | {"agents": [f"{source}:MonteCarlo"], "out": tmp_path / "out"}
    compare(**study)
    source.write_text(EXAMPLE.read_text().replace("0.8", "0.7"))
    with pytest.raises(InputError, match="has changed since"):
        compare(**study)


def test_a_run_is_stored_by_the_names_of_its_fields(tmp_path):
    @dataclass(frozen=True)
    class LaterRun:
        split: dict
        seconds: float
        seed: int
        curves: dict

    curves = {"random": np.arange(6.0).reshape(2, 3), "careful": np.ones((2, 3), np.float32)}
    later = LaterRun({"random": np.arange(5, dtype=np.int8)}, 1.5, 7, curves)
    key, stored = Key("tictactoe", "q", "random", 7), journal.Journal(tmp_path / "journal")
    stored.write(runs={key: later})
    run = stored.runs()[key]
    assert (run.seed, run.seconds, run.note) == (7, 1.5, "")
    np.testing.assert_equal(run.curves, curves)


def test_a_folder_in_use_or_with_strange_files_is_refused(tmp_path):
    with folder.locked(tmp_path), pytest.raises(InputError, match="in use"):
        compare(**SMALL, out=tmp_path)
    (tmp_path / "curves.csv").write_text("somebody's work")
    with pytest.raises(InputError, match=r"already holds curves\.csv"):
        compare(**SMALL, out=tmp_path)


def test_after_a_full_disk_the_same_command_goes_on(tmp_path, no_report, monkeypatch):
    study, connect = SMALL | {"seeds": 120}, sqlite3.connect

    def cramped(path, wait):
        database = connect(path)
        database.execute("PRAGMA max_page_count = 130")
        return database

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", cramped)
        with pytest.raises(InputError, match="disk is full"):
            compare(**study, out=tmp_path)
    assert 0 < len(load(tmp_path).runs) < 120
    assert compare(**study, out=tmp_path).curves.equals(compare(**study).curves)


FIVE = SMALL | {"opponents": ["careful"], "games": 100, "seeds": 5, "checkpoints": 10}


def cut(path, size):
    path.write_bytes(path.read_bytes()[:-size])


@pytest.mark.usefixtures("no_report")
@pytest.mark.parametrize("size", [1, 8, 100, 3000, 4096, 9000, 10**6])
def test_runs_lost_from_a_cut_journal_are_named_and_run_again(tmp_path, size, recwarn, monkeypatch):
    compare(**FIVE, out=tmp_path)
    curves = (tmp_path / "curves.csv").read_bytes()
    cut(tmp_path / "journal.sqlite", size)
    stored = folder.read_folder(tmp_path)
    assert len(stored.lost) == {100: 1, 10**6: 5}.get(size, len(stored.lost))
    if stored.lost:
        with pytest.raises(InputError, match="lacks menace against careful in tictactoe, seed"):
            redraw(tmp_path)
        with pytest.raises(InputError, match="has the agent menace"):
            compare(**FIVE | {"agents": ["q"]}, out=tmp_path)
    ran, run = [], tasks.run
    monkeypatch.setattr(tasks, "run", lambda task, seed: ran.append(seed) or run(task, seed))
    compare(**FIVE, out=tmp_path)
    assert any("run again: menace" in str(each.message) for each in recwarn) == bool(stored.lost)
    assert ran == [key.seed for key in stored.lost]
    assert (tmp_path / "curves.csv").read_bytes() == curves
    assert folder.read_folder(tmp_path).sound


@pytest.mark.usefixtures("no_report")
@pytest.mark.parametrize("name", ["curves.csv", "runs.csv", "run.json"])
@pytest.mark.parametrize(
    "spoil", [lambda text: "", lambda text: text.replace(",", ";"), lambda text: text[:-400]]
)
def test_every_other_file_is_rebuilt_from_the_journal(tmp_path, name, spoil):
    first, good = compare(**SMALL, out=tmp_path), (tmp_path / name).read_text()
    (tmp_path / name).write_text(spoil(good))
    assert redraw(tmp_path).summary.equals(first.summary)
    assert (tmp_path / name).read_text() == good


@pytest.mark.usefixtures("no_report")
def test_a_journal_that_passes_for_sound_can_be_written(tmp_path):
    compare(**SMALL, out=tmp_path)
    path = tmp_path / folder.JOURNAL
    whole, runs = path.read_bytes(), folder.read_folder(tmp_path).runs
    for place in [*range(60), *range(whole.index(b"CREATE TABLE") - 25, 4096, 7)]:
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x85]) + whole[place + 1 :])
        if (stored := folder.read_folder(tmp_path)).sound:
            folder.store(tmp_path, stored.record)
            assert folder.read_folder(tmp_path).runs.keys() == runs.keys()


@pytest.mark.usefixtures("no_report")
def test_a_readers_lock_is_called_a_lock(tmp_path, monkeypatch):
    compare(**SMALL, out=tmp_path)
    monkeypatch.setattr(journal, "WAIT_SECONDS", 0)
    reader = sqlite3.connect(tmp_path / "journal.sqlite")
    reader.executescript("BEGIN; SELECT * FROM results")
    with pytest.raises(InputError, match="has it locked"):
        compare(**SMALL | {"seeds": 3}, out=tmp_path)
    reader.close()
    assert len(compare(**SMALL | {"seeds": 3}, out=tmp_path).runs) == 3


@pytest.mark.usefixtures("no_report")
def test_a_given_option_is_not_taken_for_an_old_default(tmp_path):
    compare(**SMALL | {"agents": [{"spec": "q,step=0.123", "label": "q"}]}, out=tmp_path)
    with pytest.raises(InputError, match="settings of q have changed"):
        compare(**SMALL | {"agents": ["q"]}, out=tmp_path)


@pytest.mark.usefixtures("no_report")
@pytest.mark.parametrize(
    "spoil",
    [
        lambda out: cut(out / "journal.sqlite", 100),
        lambda out: (out / "journal.sqlite").unlink(),
        lambda out: cut(out / "curves.csv", 500),
    ],
)
def test_a_damaged_folder_of_the_first_format_is_mended_from_its_other_copy(tmp_path, spoil):
    whole = Path(__file__).parents[2] / "fixtures/run-v1"
    spoil(out := shutil.copytree(whole, tmp_path / "run"))
    assert redraw(out).curves.equals(load(whole).curves)
    assert folder.read_folder(out).sound


def test_the_report_is_there_before_the_slow_agents_finish(tmp_path, monkeypatch):
    reports = []
    monkeypatch.setattr(comparison, "_write_report", lambda results, *_: reports.append(results))
    compare(**SMALL | {"agents": ["ntuple", "menace", "q"]}, out=tmp_path)
    assert [(each.record.finished, set(each.runs["agent"])) for each in reports] == [
        (False, {"menace", "q"}),
        (True, {"menace", "q", "ntuple"}),
    ]


@pytest.mark.usefixtures("no_report")
def test_only_our_own_drafts_are_cleared_away(tmp_path):
    for name in (".123.draft.curves.csv", ".notes.draft.txt"):
        (tmp_path / name).write_text("half")
    compare(**SMALL, out=tmp_path)
    assert [path.name for path in tmp_path.glob(".*draft*")] == [".notes.draft.txt"]


@pytest.mark.usefixtures("no_report")
def test_a_folder_that_spans_an_upgrade_names_both_versions(tmp_path):
    now = compare(**SMALL, out=tmp_path).record.packages["numpy"]
    record = load(tmp_path).record
    folder.store(tmp_path, replace(record, packages=record.packages | {"numpy": "1.0"}))
    for seeds in (3, 4):
        packages = compare(**SMALL | {"seeds": seeds}, out=tmp_path).record.packages
        assert packages["numpy"] == f"1.0 and {now}"


@pytest.mark.usefixtures("no_report")
def test_no_seeds_are_added_to_an_agent_that_an_upgrade_has_changed(tmp_path):
    record = compare(**SMALL, out=tmp_path).record
    runs = folder.read_folder(tmp_path).runs
    as_it_was = {key: runs[key._replace(seed=1 - key.seed)] for key in runs}
    older = replace(record, packages=record.packages | {"menace-gym": "0.0.1"})
    folder.store(tmp_path, older, {k: replace(run, seed=k.seed) for k, run in as_it_was.items()})
    with pytest.raises(InputError, match="seed 1 of menace no longer gives its curve"):
        compare(**SMALL | {"seeds": 3}, out=tmp_path)
    assert len(compare(**SMALL | {"agents": ["menace", "q"]}, out=tmp_path).runs) == 4


def test_the_study_file_that_repeats_a_run_keeps_its_options(tmp_path):
    agents = [{"spec": "q", "label": "q", "options": {"step": 0.01}}]
    record = compare(**SMALL | {"agents": agents}).record
    (tmp_path / "study.toml").write_text(record.study_file)
    assert compare(tmp_path / "study.toml", jobs=1).record.agents == record.agents


def test_results_of_a_users_game_ask_for_it_and_never_give_another_of_its_name(no_report, tmp_path):
    stored = compare(**SMALL, game="hexapawn", out=tmp_path)
    assert load(tmp_path).game is get_game("hexapawn")
    theirs = replace(stored.record.games[0], checksum="of other rules")
    with pytest.raises(InputError, match="Load the game first"):
        replace(stored, record=replace(stored.record, games=[theirs])).game  # noqa: B018
