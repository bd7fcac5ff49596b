"""Programs written against a release keep working. Its fixtures are never written again."""

import inspect
import json
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
from typer.main import get_command

from menace_agents import make
from menace_app.cli import app
from menace_app.web import create_app
from menace_bench import compare, tune
from menace_gym import make_env

RELEASE = Path(__file__).parent / "fixtures/examples-v0.1"
INTERFACE = json.loads((RELEASE / "interface.json").read_text())


@pytest.mark.parametrize("page", sorted(RELEASE.glob("*.md")), ids=lambda page: page.stem)
def test_its_documented_examples_run_and_its_exercises_are_solved(
    page, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text(encoding="utf-8"), {"__name__": "example"}
    # A comparison that is only shown, and not checked, makes the same calls with fewer games.
    text = re.sub(r"(results = compare\([^)]*games=)\d+", r"\g<1>20", text)
    for example in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(compile(example, str(page), "exec"), names)
    assert capsys.readouterr().out.count("Right!") == len(re.findall(r"^check\(", text, re.M))


@pytest.mark.parametrize("name", INTERFACE["names"])
def test_its_names_take_the_same_arguments_in_the_same_order(name):
    module, _, path = name.partition(":")
    found = import_module(module)
    for part in path.split("."):
        found = getattr(found, part)
    if arguments := INTERFACE["names"][name]:
        assert list(inspect.signature(found).parameters)[: len(arguments)] == arguments


def test_its_commands_flags_and_routes_remain():
    commands = get_command(app).commands
    for name, flags in INTERFACE["commands"].items():
        assert set(flags) <= {flag for each in commands[name].params for flag in each.opts}
    assert set(INTERFACE["routes"]) <= {rule.rule for rule in create_app().url_map.iter_rules()}


@pytest.mark.parametrize("agent", INTERFACE["options"])
def test_its_agents_take_their_options(agent):
    game = "quarto" if agent == "hebbian" else "tictactoe"
    assert make(agent, game, **INTERFACE["options"][agent]).name == agent


def test_its_tables_keep_their_columns():
    results = compare(agents=["menace", "q"], games=2, seeds=2, jobs=1)
    for table, columns in INTERFACE["columns"].items():
        assert set(columns) <= set(getattr(results, table))


def test_a_plug_in_may_use_our_newer_names_for_its_own_ends():
    class Mine:
        knowledge, learns = {}, 0

        def __init__(self, observation_space, action_space, seed): ...
        def learn(self, env, games): ...
        def policy(self, observations, masks): ...
        def self_play(self): ...

    agent = make(Mine)
    agent.learn(make_env(), 1)
    assert (agent.seat, agent.recipe.knowledge(agent.game)) == ("first", "moves")


def test_an_installed_agent_keeps_a_name_that_is_now_ours(tmp_path):
    (tmp_path / "mine-1.dist-info").mkdir()
    (tmp_path / "mine-1.dist-info/METADATA").write_text("Name: mine\nVersion: 1\n")
    points = "[menace_gym.agents]\nsarsa = fractions:Fraction\nq = fractions:Fraction\n"
    (tmp_path / "mine-1.dist-info/entry_points.txt").write_text(points)
    script = "from menace_agents.core.registry import find; print(find('sarsa'), find('q'))"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, cwd=tmp_path)
    assert re.search(b"Fraction.*QLearning", done.stdout)


def test_a_trial_has_three_parts_and_a_target_is_still_taken():
    with pytest.warns(UserWarning, match="target has no effect"):
        [(spec, cost, cause)] = tune("q", 1, games=5, seeds=1, target=0.1, jobs=1).trials
    assert (spec, cost > 0, cause) == ("q", True, "")
