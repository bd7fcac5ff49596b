import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from menace_agents import load, make, save
from menace_agents.core.saving import pack, unpack
from menace_gym import InputError, evaluate, get_game, make_env
from menace_gym.inputs.specs import join, split

EXAMPLE = f"{Path(__file__).parents[3] / 'examples/monte_carlo.py'}:MonteCarlo"
SPECS = {
    "tictactoe": [
        "menace",
        "q,view=raw",
        "pegasus",
        "menace-tuned",
        "swift",
        "ntuple",
        "genetic",
        "backprop",
        "ppo",
        "dqn,gradient_steps=1",
        "a2c,mask=false",
        EXAMPLE,
    ],
    "quarto": ["menace", "q", "ntuple", "hebbian", "ppo", "dqn,gradient_steps=1", "a2c"],
}
IN_ANOTHER_PROCESS = """
import sys, pathlib, numpy, menace_agents
for path in pathlib.Path(sys.argv[1]).glob("*.agent"):
    agent, positions = menace_agents.load(path), numpy.load(path.with_suffix(".npy"))
    numpy.save(path.with_suffix(".npy"), agent.policy(positions, agent.game.legal(positions)))
"""


def edited(content, **members):
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(result, "w") as new:
        header = json.loads(old.read("agent.json")) | members.pop("header", {})
        new.writestr("agent.json", json.dumps(header))
        for name in old.namelist()[1:]:
            with new.open(name, "w") as member:
                np.save(member, members.get(name[:-4], np.load(old.open(name))))
    return result.getvalue()


@pytest.fixture(scope="module")
def content():
    agent = make("menace")
    agent.learn(make_env(), 20)
    return pack(agent)


def test_every_agent_plays_identically_in_a_new_process(tmp_path):
    expected = {}
    for name, specs in SPECS.items():
        game = get_game(name)
        positions = (
            game.tree.positions if game.small else np.vstack([game.start, game.puzzles().positions])
        )
        for number, spec in enumerate(specs):
            agent, path = make(spec, name, seed=1), tmp_path / f"{name}{number}.agent"
            agent.learn(make_env(name, seat="random"), 70)
            save(agent, path)
            assert {Path(member).suffix for member in zipfile.ZipFile(path).namelist()} == {
                ".json",
                ".npy",
            }
            np.save(path.with_suffix(".npy"), positions)
            expected[path] = agent.policy(positions, game.legal(positions))
    subprocess.run([sys.executable, "-c", IN_ANOTHER_PROCESS, tmp_path], check=True)
    for path, answers in expected.items():
        np.testing.assert_allclose(
            np.load(path.with_suffix(".npy")), answers, atol=1e-12, err_msg=path.name
        )


def test_a_loaded_agent_learns_on_and_can_be_an_opponent(content):
    agent = unpack(content, "saved")
    agent.learn(make_env(opponent=unpack(content, "saved").policy), 30)
    assert agent.games == 50
    assert 0 < evaluate("random", opponent=agent.policy).win < 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"header": {"version": 2}}, "version 2"),
        ({"header": {"agent": "this:Mine"}}, "not a built-in agent"),
        ({"header": {"agent": "backprop", "options": {"table": "other"}}}, "another file"),
        ({"header": {"options": {"win": "many"}}}, "win=many"),
        ({"values": np.array([print], dtype=object)}, "allow_pickle"),
        ({"values": np.zeros(3)}, "wrong shape"),
        ({"games": np.array(np.nan)}, "wrong shape or type"),
    ],
)
def test_an_altered_file_is_refused(content, change, message):
    with pytest.raises(InputError, match=message):
        unpack(edited(content, **change), "saved")
    assert "this" not in sys.modules


@given(st.floats(0, 0.999))
def test_a_file_cut_short_is_refused(content, share):
    with pytest.raises(InputError, match="damaged"):
        unpack(content[: int(len(content) * share)], "saved")


def test_files_that_cannot_be_read_or_written_are_named(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*absent"):
        load(tmp_path / "absent")
    with pytest.raises(InputError, match="it is a folder"):
        save(make("menace"), tmp_path)


words = st.text("abc019_./-", min_size=1, max_size=6)


@given(words, st.dictionaries(words, words, max_size=4), st.sampled_from(["", " "]))
def test_a_spec_reads_back_with_or_without_spaces(name, options, gap):
    typed = join(name, options).replace(",", f"{gap},{gap}").replace("=", f"{gap}={gap}")
    assert split(typed) == (name, options)


@pytest.mark.parametrize("folder", ["", "class/"])
def test_an_agent_zipped_again_on_a_mac_is_the_same_agent(content, folder):
    again = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(again, "w") as new:
        new.writestr(f"{folder}.DS_Store", b"\0\0\0\1Bud1")
        for name in old.namelist():
            new.writestr(f"{folder}{name}", old.read(name))
            new.writestr(f"__MACOSX/{folder}._{name}", b"\0\5\26\7Mac OS X")
    assert evaluate(unpack(again.getvalue(), "it").policy) == evaluate(unpack(content, "it").policy)
