from pathlib import Path

SMALL = "--game tictactoe --games 5 --seeds 1 --jobs 1 --out out"


def test_a_failed_entry_fails_the_command_only_if_it_is_the_one_file(run):
    Path("work").mkdir()
    Path("work/essay.pdf").touch()
    status, out, _ = run(f"mark work {SMALL}")
    assert status == 0
    assert all(text in out for text in ("no sandbox", "no .py or .ipynb", "MENACE", "Q-learning"))
    assert run(f"mark work/essay.pdf {SMALL}").status == 1


def test_a_folder_with_no_submissions_is_a_clear_error(run):
    assert run("mark nowhere")[::2] == (2, "Error: There is no file or folder nowhere.\n")
    assert "holds no submissions" in run("mark .").err
    assert not Path("runs").exists()
