import errno
import json
import os
import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from menace_bench import compare
from menace_bench.marking import terms
from menace_bench.marking.markbook import read_markbook
from menace_bench.marking.marker import MarkingWatcher, mark
from menace_gym import InputError, get_game
from menace_gym.evaluation.fixed_order import best_fixed_order

FIXTURES = Path(__file__).parents[2] / "fixtures"
SMALL = {"game": ["tictactoe"], "games": 40, "seeds": 2, "checkpoints": 4, "jobs": 1}
LOOP = "        for _ in range(games):\n"


class Listener(MarkingWatcher):
    def __init__(self):
        self.names = []

    def note(self, text):
        pass

    def marked(self, name, mark):
        self.names.append(name)


@pytest.fixture
def marking(tmp_path):
    def marking(path, **settings):
        mark(path, listener := Listener(), tmp_path / "out", **SMALL | settings)
        table = pd.read_csv(tmp_path / "out/marks.csv", index_col="submission", dtype={"note": str})
        return table.fillna({"note": ""}), listener.names

    return marking


@pytest.fixture
def no_checks(monkeypatch):
    """The checks of soundness take most of the time, and have no part in keeping the books."""
    monkeypatch.setattr("menace_bench.marking.tryout.SOUNDNESS", ())


def doing(source, line):
    """The source with one more line at the start of `learn`, and that line's number."""
    return source.replace(LOOP, f"        {line}\n{LOOP}"), source.split(LOOP)[0].count("\n") + 1


def test_a_bad_entry_costs_only_itself_and_none_runs_in_this_process(marking, folder_of, solution):
    elsewhere = f"\nimport os\nassert os.getpid() != {os.getpid()}\nprint('x' * 10**7)\n"
    hog, line = doing(solution, "hoard = b'x' * 2**29; __import__('time').sleep(600)")
    files = {"asks.py": "input()\n" + solution, "hog.py": hog, "Zoë, 1.py": solution + elsewhere}
    marks, _ = marking(folder_of(files), memory=0.5)
    assert marks["status"].to_dict() == {"asks.py": "failed", "hog.py": "failed", "Zoë, 1.py": "ok"}
    assert "(asks.py, line 1). Nobody is there to answer input()" in marks["note"]["asks.py"]
    assert f"0.5 GB of memory (hog.py, line {line})" in marks["note"]["hog.py"]


@pytest.mark.usefixtures("kept_worker")
class TestOnOneWorker:
    def test_a_mark_is_what_compare_measures(self, marking, folder_of, solution, starter):
        folder = folder_of({"good.py": solution, "starter.py": starter})
        games = ["tictactoe", "mystery,rules=1"]
        marks, _ = marking(folder, game=games)
        assert marks["learning_time"]["starter.py"] == 40
        study = SMALL | {"game": games, "opponents": ["random"]}
        summary = compare(agents=[str(folder / "good.py")], **study).summary
        for column in ("learning_time", "final_regret"):
            assert marks[column]["good.py"] == pytest.approx(summary[column].mean(), abs=1e-4)

    @pytest.mark.parametrize(
        ("line", "status", "note"),
        [
            ("env.unwrapped.game", "flagged", "read the rules out of the env"),
            ("env.unwrapped.opponent", "flagged", "the env's opponent"),
            ("return", "flagged", "left most of its games unplayed"),
            ("assert games == 30", "failed", "In tic-tac-toe: AssertionError:  (a.py, line {})"),
            ("if True print()", "failed", "SyntaxError: invalid syntax (a.py, line {})"),
        ],
    )
    def test_the_note_gives_the_reason(self, marking, folder_of, solution, line, status, note):
        source, number = doing(solution, line)
        row = marking(folder_of({"a.py": source}))[0].loc["a.py"]
        assert row["status"] == status
        assert note.format(number) in row["note"]

    def test_nothing_is_carried_from_one_run_to_the_next(self, marking, folder_of, solution):
        once = "assert games == 30 or (open('saved', 'x').close(), RUNS.append(1), RUNS)[2] == [1]"
        source = "from kept_runs import RUNS\n" + doing(solution, once)[0]
        marks, _ = marking(folder_of({"a/a.py": source, "a/kept_runs.py": "RUNS = []"}))
        assert marks["note"].tolist() == [""]

    def test_a_checkpoint_that_was_handed_in_is_the_same_for_every_run(
        self, marking, folder_of, solution
    ):
        saving = "assert open('q.pkl').read() == ''; open('q.pkl', 'w').write('learnt')"
        files = {"a/a.py": doing(solution, saving)[0], "a/q.pkl": "", "plain.py": solution}
        marks, _ = marking(folder_of(files))
        assert marks["status"].tolist() == ["ok", "ok"]
        assert marks["learning_time"]["a"] == marks["learning_time"]["plain.py"]

    def test_a_log_that_windows_will_not_delete_costs_no_mark(
        self, marking, folder_of, solution, monkeypatch
    ):
        def unlink(path, missing_ok=False, unlink=Path.unlink):
            if path.name == "run.log":
                raise PermissionError(13, "It is being used by another process")
            unlink(path, missing_ok)

        monkeypatch.setattr(Path, "unlink", unlink)
        source, _ = doing(solution, "self.log = open('run.log', 'a'); self.log.write('begun')")
        assert marking(folder_of({"a.py": source}))[0]["status"].tolist() == ["ok"]

    @pytest.mark.usefixtures("no_checks")
    def test_only_late_and_changed_work_runs(self, marking, folder_of, solution, starter):
        folder = folder_of({"a.py": solution, "b.py": starter, "c.py": "", "d.py": ""})
        first, _ = marking(folder)
        folder_of({"b.py": solution, "late.py": ""})
        (folder / "d.py").unlink()
        second, names = marking(folder, forget=["d.py"])
        assert names == ["b.py", "late.py"]
        assert second.index.tolist() == ["a.py", "b.py", "c.py", "late.py"]
        assert second.loc["a.py"].drop("note").equals(first.loc["a.py"].drop("note"))
        assert second["learning_time"]["b.py"] == first["learning_time"]["a.py"]
        assert marking(folder, timeout=99)[1] == ["c.py", "late.py"]
        assert len(marking(folder / "a.py")[0]) == 4
        with pytest.raises(InputError, match="made with games = 40, not 41"):
            marking(folder, games=41)

    @pytest.mark.usefixtures("no_checks")
    def test_names_stay_text_and_can_be_hidden(self, marking, folder_of, solution, tmp_path):
        folder = folder_of({"=<b>Ann.py": solution, "Bob.py": "def ("})
        marks, _ = marking(folder)
        assert marks.index[0] == "'=<b>Ann.py"
        board = (tmp_path / "out/leaderboard.html").read_text()
        assert all(name in board for name in ("=&lt;b&gt;Ann.py", "Bob.py", "MENACE", "Q-learning"))
        assert marking(folder, hide_names=True)[1] == []
        marking(folder)
        board = (tmp_path / "out/leaderboard.html").read_text()
        page = (tmp_path / "out/feedback/=<b>Ann.py.html").read_text()
        assert ("Ann" in board, "Bob" in board, "Bob" in page, "<b>Ann" in page) == (False,) * 4
        assert marks["alias"].iloc[0] in board
        assert marks["alias"].iloc[0] in page

    def test_late_work_from_an_emptied_folder_loses_nothing(self, marking, folder_of, tmp_path):
        folder = folder_of({"Zoë.pdf": ""})
        marks, _ = marking(folder)
        marks.assign(points=55, talk="très bien").to_csv(tmp_path / "out/marks.csv", sep=";")
        (folder / "Zoë.pdf").rename(folder / "late.pdf")
        marking(folder)
        marks, _ = marking(folder)
        assert marks.loc["Zoë.pdf", ["points", "talk"]].tolist() == [55, "très bien"]
        assert marks.loc["late.pdf", ["points", "talk"]].isna().all()
        assert "Points: 55 out of 100" in (tmp_path / "out/feedback/Zoë.pdf.html").read_text(
            "utf-8"
        )
        assert (tmp_path / "out/marks.csv").read_bytes().startswith(b"\xef\xbb\xbfsubmission,")

    @pytest.mark.usefixtures("no_checks")
    def test_a_full_disk_is_not_the_students_failure_and_is_tried_again(
        self, marking, folder_of, solution, monkeypatch
    ):
        def full(path, content):
            raise OSError(errno.ENOSPC, "No space left on device")

        folder = folder_of({"a.py": solution})
        with monkeypatch.context() as patch:
            patch.setattr(Path, "write_bytes", full)
            assert marking(folder)[0]["status"].tolist() == ["unmarked"]
        assert marking(folder)[0]["status"].tolist() == ["ok"]

    @pytest.mark.usefixtures("no_checks")
    def test_from_canvass_zip_to_its_gradebook(
        self, marking, folder_of, archive, solution, tmp_path
    ):
        work = {
            "zoë_101_9001_my_agent-1.py": "from helper import R\n" + solution.replace("0.3", "R"),
            "zoë_101_9002_helper-1.py": "R = 0.3",
            "ann_LATE_102_9003_a.py": solution,
            "bob_103_9004_b.py": "# All my own work.\n" + solution,
        }
        grades = "Student,ID,HW (7)\n Points Possible,,10\nZoë,101,\n"
        folder = folder_of({"all.zip": archive(work), "grades.csv": grades})
        marks, _ = marking(folder / "all.zip", gradebook=folder / "grades.csv", scale="80=0,0=10")
        zoe = marks.loc["zoë_101"]
        assert zoe[["student", "id", "late", "file"]].tolist() == [
            "zoë",
            101,
            False,
            "my_agent-1.py",
        ]
        assert zoe["points"] == pytest.approx((80 - zoe["learning_time"]) / 8, abs=0.05)
        assert marks["note"]["ann_102"] == "Its code is identical to that of bob_103."
        assert pd.read_csv(tmp_path / "out/gradebook-upload.csv")["HW (7)"][1] == zoe["points"]
        with zipfile.ZipFile(tmp_path / "out/feedback.zip") as returned:
            assert set(returned.namelist()) == work.keys() - {"zoë_101_9002_helper-1.py"}
            feedback = returned.read("ann_LATE_102_9003_a.py").decode()
        assert ("MyAgent in a.py" in feedback, "Best: " in feedback) == (True, True)
        assert "bob" not in feedback

        older = folder_of({"old/zoë_101_8000_essay.pdf": ""}) / "old"
        assert marking(older)[0].loc["zoë_101"].equals(zoe)

    @pytest.mark.parametrize(
        ("piece", "slip", "status", "note"),
        [
            (".copy()", "", "flagged", "It ignores the board"),
            ("] += 0.3", "] -= 0.3", "ok", "It got worse"),
            (
                "played, done = [], False",
                "played, done = [], np.int8(99) * 3 == 0",
                "ok",
                "NumPy warned of overflow encountered in scalar multiply (a.py, line {})",
            ),
            ("env.step(move)", "env.step(4)", "ok", "150 of 150 training games (a.py, line {})"),
        ],
    )
    def test_a_silent_mistake_is_named(
        self, marking, folder_of, solution, tmp_path, piece, slip, status, note
    ):
        note = note.format(solution.split(piece)[0].count("\n") + 1)
        row = marking(folder_of({"a.py": solution.replace(piece, slip)}), games=150)[0].iloc[0]
        assert (row["status"], note in row["note"]) == (status, True), row["note"]
        assert note in (tmp_path / "out/feedback/a.py.html").read_text()

    def test_breaking_ties_by_argmax_is_honest(self, marking, folder_of, solution):
        shares = "best / best.sum(axis=1, keepdims=True)"
        source = solution.replace(shares, "np.eye(9)[values.argmax(axis=1)]")
        folder = folder_of({"a.py": source.replace('view = "raw"', 'view = "canonical"')})
        assert marking(folder, games=500)[0]["status"].tolist() == ["ok"]

    def test_a_markbook_of_version_1_opens_whole_and_its_rows_pass_to_their_students(
        self, tmp_path
    ):
        out = shutil.copytree(FIXTURES / "marks-v1", tmp_path / "out")
        stored = json.loads((out / "markbook.json").read_text())["submissions"]
        (tmp_path / "work").mkdir()
        mark(tmp_path / "work", Listener(), out, jobs=1)
        marks = pd.read_csv(out / "marks.csv", index_col="submission")
        assert marks["status"].to_dict() == {name: old["status"] for name, old in stored.items()}
        assert len(list((out / "feedback").iterdir())) == len(stored)
        name = "Müller, Zoë_123_assignsubmission_file_agent.py"
        times = [score["learning_time"] for score in stored[name]["scores"]]
        assert marks["learning_time"][name] == pytest.approx(sum(times) / 4, abs=1e-4)

        marks.assign(talk=range(len(marks))).to_csv(out / "marks.csv")
        (tmp_path / "work" / name).touch()
        mark(tmp_path / "work", Listener(), out, jobs=1)
        marks = pd.read_csv(out / "marks.csv", index_col="submission")
        assert (len(marks), marks["talk"]["Müller, Zoë_123"]) == (len(stored), 0)
        assert marks["points"].isna()["Müller, Zoë_123"]


def test_mystery_games_are_drawn_afresh_and_then_kept(tmp_path):
    shutil.copy(FIXTURES / "marks-v1/markbook.json", tmp_path)
    book = read_markbook(tmp_path)
    drawn = terms.settle(None, {})[1]["game"]
    assert [game.partition(",")[0] for game in drawn] == ["tictactoe", *["mystery"] * 3]
    assert len({*drawn, *book.settings["game"]}) == 7
    assert min(best_fixed_order(get_game(game)).left for game in drawn[1:]) >= 0.3
    assert terms.settle(book, {})[1] == book.settings


def test_names_that_version_1_hid_stay_hidden(tmp_path):
    shutil.copy(FIXTURES / "marks-v1/markbook.json", tmp_path)
    (tmp_path / "leaderboard.html").write_text(read_markbook(tmp_path).alias("minimax.py"))
    assert read_markbook(tmp_path).choices == {"hide_names": True}


def test_a_markbook_of_version_2_opens_whole(tmp_path):
    read_markbook(FIXTURES / "marks-v2").write(tmp_path)
    stored, again = (folder / "markbook.json" for folder in (FIXTURES / "marks-v2", tmp_path))
    assert json.loads(again.read_text()) == json.loads(stored.read_text())


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("markbook.json", '{"format": "menace-gym m', "damaged"),
        ("markbook.json", '{"format": "menace-gym marks", "version": 3}', "newer"),
        ("marks.csv", "mine", "already holds marks.csv"),
    ],
)
def test_a_folder_that_cannot_be_added_to_is_left_alone(folder_of, name, content, message):
    folder = folder_of({"in/a.py": "", f"out/{name}": content})
    with pytest.raises(InputError, match=message):
        mark(folder / "in", Listener(), folder / "out")
    assert [path.read_text() for path in (folder / "out").iterdir()] == [content]
