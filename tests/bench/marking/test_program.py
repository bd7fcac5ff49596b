"""Finding the agent in files and notebooks."""

import json

import pytest

from menace_bench.marking.program import find_program
from menace_gym import InputError


def agent(name, base="", uses="0"):
    return (
        f"class {name}({base}):\n  def learn(s, e, g): e.step(0)\n  def policy(s): return {uses}\n"
    )


def notebook(*cells):
    code = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "# Title"}, *code]})


@pytest.mark.parametrize(
    ("files", "found", "rivals"),
    [
        ({"a.py": agent("Q") + agent("RandomAgent")}, "Q", []),
        ({"a.py": agent("MyAgent") + agent("Other")}, "MyAgent", []),
        ({"a.py": "class Net:\n  def policy(s): pass\n" + agent("Q")}, "Q", []),
        ({"base.py": agent("Base"), "mine.py": "class Fast(base.Base): rate = 1"}, "Fast", []),
        ({"src/a.py": agent("Q"), "notes.ipynb": notebook(agent("Draft"))}, "Q", []),
        ({"a.py": agent("Q"), "plots.py": "print 'old'"}, "Q", []),
        ({"A.PY": agent("Q")}, "Q", []),
        ({"a.py": agent("One") + agent("Two")}, "Two", ["One in a.py"]),
        ({"a.py": agent("Q"), "a copy.py": agent("Q")}, "Q", ["Q in a copy.py"]),
    ],
)
def test_the_likeliest_class_is_taken_and_its_rivals_are_named(folder_of, files, found, rivals):
    program = find_program(folder_of(files))
    assert (program.agent, program.rivals, program.file.suffix) == (found, rivals, ".py")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.py": ""}, "No agent was found"),
        ({"a.py": "x = 1\ndef f(:"}, r"SyntaxError.*\(a.py, line 2\)"),
        ({"a.ipynb": "<html>"}, "a.ipynb is damaged"),
    ],
)
def test_with_no_agent_the_cause_is_given(folder_of, files, message):
    with pytest.raises(InputError, match=message):
        find_program(folder_of(files))


def test_a_notebook_gives_its_definitions_and_runs_no_experiments(folder_of):
    cells = [
        "%pip install x\n!ls\nfrom google.colab import drive\nimport functools, sys",
        "%%bash\nexit 1",
        "RATE = 1; sys.exit()\nLINES = []\nfor row in range(3):\n    LINES.append(row)",
        "@functools.cache\ndef total():\n    results = sum(LINES)\n    return results * RATE",
        "class Q:\n  def policy(s: pass",
        "%%time\n" + agent("Q", uses="total() + Q.bonus"),
        "Q.bonus = 10\ndef race(): return Q().learn(None, 5)",
        "results = 1 / 0\nfor RATE in (5, 6):\n    race()\nLINES.append(input())",
        "this is not Python",
    ]
    names = {}
    exec(find_program(folder_of({"a.ipynb": notebook(*cells)})).file.read_text(), names)
    assert names["Q"]().policy() == 13


def test_a_line_of_a_notebook_is_named_by_its_cell(folder_of):
    broken = agent("Q", uses="(1 +* 2)")
    program = find_program(folder_of({"é, 1.ipynb": notebook("x = 1", "# Mine\n" + broken)}))
    with pytest.raises(SyntaxError) as error:
        compile(program.file.read_text(), program.file.name, "exec")
    assert program.placed(str(error.value)).endswith("(é, 1.ipynb, cell 3, line 4)")
    assert program.quoted(str(error.value)) == "def policy(s): return (1 +* 2)"
