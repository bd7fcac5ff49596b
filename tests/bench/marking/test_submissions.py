import io
import zipfile

import pytest

from menace_bench.marking import submissions
from menace_bench.marking.submissions import Submission, find_submissions
from menace_gym import InputError


def archive(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as zipped:
        for name, text in files.items():
            zipped.writestr(name, text)
    return content.getvalue()


def test_a_platforms_export_is_sorted_into_submissions_and_other_files(folder_of):
    handed_in = ["Lee, Ann.ipynb", "Zoë 1.py", "essay.pdf", "Ó Sé_77/agent.py"]
    clutter = [".DS_Store", "__MACOSX/x.py", "runs/mark-1/markbook.json", "out/x", "index.html"]
    folder = folder_of(dict.fromkeys(handed_in + clutter, ""))
    found, others = find_submissions(folder, folder / "out")
    assert [each.name for each in found] == [name.partition("/")[0] for name in handed_in]
    assert others == ["index.html"]


def test_an_archive_cannot_write_outside_its_folder(folder_of):
    names = ["hw/a.py", "../b.py", "/c.py", "hw\\..\\..\\d.py", "__MACOSX/._a.py"]
    folder = folder_of({"a.zip": archive(dict.fromkeys(names, "x"))})
    assert Submission(folder / "a.zip").files() == {"hw/a.py": b"x", "c.py": b"x"}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.zip", b"not one", "cannot be read"),
        ("a.zip", archive({"a.py": "x" * 101}), "over the limit"),
        ("a.pdf", b"", "no .py or .ipynb"),
    ],
    ids=["damaged", "large", "document"],
)
def test_what_cannot_be_marked_says_why(folder_of, monkeypatch, name, content, message):
    monkeypatch.setattr(submissions, "MAX_BYTES", 100)
    with pytest.raises(InputError, match=message):
        Submission(folder_of({name: content}) / name).files()


def test_the_checksum_follows_every_file_but_clutter(folder_of):
    submission = Submission(folder_of({"a/a.py": "1", "a/b.py": "2"}) / "a")
    before = submission.checksum()
    folder_of({"a/__pycache__/a.pyc": "3"})
    assert submission.checksum() == before
    folder_of({"a/b.py": "4"})
    assert submission.checksum() != before
