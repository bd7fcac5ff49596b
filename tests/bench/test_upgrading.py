"""After an upgrade, a folder goes on with the settings that it stored, and with like runs only."""

import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import menace_agents
from menace_agents.core import registry, settings
from menace_bench import compare, load, recording, redraw
from menace_bench.storage import folder
from menace_gym import InputError

FIXTURES = Path(__file__).parents[1] / "fixtures"
SMALL = {"opponents": ["random"], "games": 20, "checkpoints": 3, "seeds": 2, "jobs": 1}
RELEASED = SMALL | {"agents": ["q", "a2c"], "opponents": ["random", "careful"]}
"""The study of the fixture sb3-v2, which version 0.2.0 wrote."""
pytestmark = [
    pytest.mark.usefixtures("no_report"),
    pytest.mark.filterwarnings("ignore:.*goes on with"),
]


@pytest.fixture
def change_default():
    with pytest.MonkeyPatch.context() as patch:

        def change_default(agent, option, value):
            fields = registry.find(agent).settings_class.__dataclass_fields__
            patch.setattr(fields[option], "default", value)
            settings._adapter.cache_clear()

        yield change_default
    settings._adapter.cache_clear()


@pytest.fixture
def released(tmp_path, monkeypatch):
    # An editable installation goes on giving the version that it was installed with.
    monkeypatch.setitem(recording._versions(), "menace-gym", "a later one")
    return shutil.copytree(FIXTURES / "sb3-v2", tmp_path / "run")


def interrupt(out, is_done):
    """Leave a folder as Ctrl-C would have, with only some of its runs."""
    stored = folder.read_folder(out)
    runs = {key: run for key, run in stored.runs.items() if is_done(key)}
    folder.store(out, replace(stored.record, finished=False), runs)


def test_new_seeds_get_the_stored_defaults_and_a_new_agent_gets_todays(tmp_path, change_default):
    expected = compare(**SMALL | {"seeds": 4}, agents=["q"])
    compare(**SMALL, agents=["q"], out=tmp_path)
    change_default("q", "epsilon", 0.9)
    agents = ["q", {"spec": "q", "label": "new"}]
    for seeds in (3, 4):
        with pytest.warns(UserWarning, match="q goes on with .* begun with: epsilon="):
            grown = compare(**SMALL | {"seeds": seeds}, agents=agents, out=tmp_path)
    assert grown.curves.query("agent == 'q'").equals(expected.curves)
    assert grown.record.agents[0] == expected.record.agents[0]
    assert grown.record.agents[1].options["epsilon"] == 0.9
    assert "options.epsilon = " in grown.record.study_file


@pytest.mark.parametrize("done", [[], ["menace"]])
def test_an_agent_that_had_not_begun_gets_the_stored_defaults(tmp_path, change_default, done):
    study = SMALL | {"agents": ["menace", "q"], "out": tmp_path}
    unbroken = compare(**study)
    interrupt(tmp_path, lambda key: key.agent in done)
    change_default("q", "epsilon", 0.9)
    resumed = compare(**study)
    assert resumed.curves.equals(unbroken.curves)
    assert resumed.record.agents == unbroken.record.agents


def test_an_agent_that_had_not_begun_may_still_be_changed(tmp_path, change_default):
    def study(spec):
        return SMALL | {"agents": ["menace", {"spec": spec, "label": "q"}], "out": tmp_path}

    compare(**study("q,step=0.1"))
    interrupt(tmp_path, lambda key: key.agent == "menace")
    change_default("q", "epsilon", 0.9)
    for _ in range(2):
        options = compare(**study("q,step=0.2")).record.agents[1].options
        assert (options["step"], options["epsilon"]) == (0.2, 0.9)


@pytest.mark.parametrize(
    ("fixture", "study"),
    [
        ("run-v1", {"study": FIXTURES / "study-v1.toml", "jobs": 1}),
        ("run-v2", SMALL | {"game": ["hexapawn", "tictactoe"], "agents": ["menace"]}),
    ],
)
def test_folders_of_the_older_formats_keep_their_defaults(tmp_path, change_default, fixture, study):
    out = shutil.copytree(FIXTURES / fixture, tmp_path / "run")
    expected = compare(**study | {"seeds": 3})
    change_default("menace", "draw", 7.0)
    pd.testing.assert_frame_equal(compare(**study | {"seeds": 3}, out=out).curves, expected.curves)


def test_a_released_folder_keeps_its_sb3_runs_and_their_settings(released, change_default):
    before = load(released)
    change_default("q", "epsilon", 0.9)
    change_default("a2c", "ent_coef", 0.9)
    change_default("a2c", "vf_coef", 0.9)  # The release left this one to SB3, which has 0.5.
    agents = [{"spec": "q", "seeds": 3}, {"spec": "a2c", "seeds": 2}, "menace"]
    after = compare(**RELEASED | {"agents": agents, "seeds": None}, out=released)
    assert len(after.runs.merge(before.runs)) == 8
    q, a2c, _ = (agent.options for agent in after.record.agents)
    assert (q["epsilon"], a2c["ent_coef"], a2c["vf_coef"]) == (0.047, 0.1, 0.5)


@pytest.mark.parametrize(
    ("is_done", "more"),
    [
        (None, {"seeds": 3}),
        (None, {"opponents": ["random", "careful", "perfect"]}),
        (None, {"game": ["tictactoe", "hexapawn"]}),
        (lambda key: key.seed == 0, {}),
        (lambda key: key.agent == "q" or key.opponent == "random", {}),
    ],
)
def test_it_takes_no_run_of_todays_sb3_adapter_beside_them(released, is_done, more):
    if is_done:
        interrupt(released, is_done)
    before = (released / folder.JOURNAL).read_bytes()
    with pytest.raises(InputError, match="of a2c no longer gives its curve since the upgrade"):
        compare(**RELEASED | more, out=released)
    assert (released / folder.JOURNAL).read_bytes() == before


def test_nor_once_it_is_of_todays_format(released):
    redraw(released)
    compare(**RELEASED | {"agents": ["q", "a2c", "menace"]}, out=released)
    with pytest.raises(InputError, match="of a2c no longer gives its curve"):
        compare(**RELEASED | {"agents": ["q", "a2c", "menace"], "seeds": 3}, out=released)


def test_nor_a_compiled_run_under_their_label(released):
    agents = ["q", {"spec": "a2c-compiled", "label": "a2c"}]
    with pytest.raises(InputError, match="the settings of a2c have changed"):
        compare(**RELEASED | {"agents": agents}, out=released)


def test_a_saved_agent_keeps_its_settings_too(tmp_path, change_default):
    saved = menace_agents.make("q")
    menace_agents.save(saved, tmp_path / "q.agent")
    change_default("q", "epsilon", 0.9)
    assert menace_agents.make("q").settings.epsilon == 0.9
    assert menace_agents.load(tmp_path / "q.agent").settings == saved.settings
