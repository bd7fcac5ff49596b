import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

LESSONS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))


def printed(cell):
    return "".join(output.get("text", "") for output in cell.outputs)


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_runs_and_its_solutions_pass_its_checks(path, tmp_path):
    lesson = nbformat.read(path, as_version=4)
    text = (path.parent / "solutions" / f"{path.stem}.md").read_text(encoding="utf-8")
    solutions = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    checks = [cell for cell in lesson.cells if "check" in cell.metadata.get("tags", ())]
    # The lesson as a student gets it, and then each solution with its check once more.
    solved = [
        nbformat.v4.new_code_cell(f"{solution}\n{check.source}")
        for solution, check in zip(solutions, checks, strict=True)
    ]
    lesson.cells += solved
    NotebookClient(lesson, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()

    assert {printed(cell) for cell in checks} == {"Not tried yet: the answer is None.\n"}
    assert [printed(cell) for cell in solved] == ["Right!\n"] * len(solved)
    outputs = [output for cell in lesson.cells for output in cell.get("outputs", ())]
    assert sum("image/png" in output.get("data", {}) for output in outputs) >= 2
