"""Every run starts afresh, wherever the agent keeps what it learns."""

import pickle
from pathlib import Path

import numpy as np
import pytest

from menace_bench import compare, tune
from menace_bench.running import workers
from menace_gym import InputError

STUDY = {"opponents": ["random"], "games": 1, "seeds": 3, "jobs": 1}
AGENT = """
import functools, glob, os, pathlib, pickle, shelve, shutil, sqlite3, subprocess, tempfile, time
import numpy as np
HERE = pathlib.Path(__file__).parent
{top}

class Mine:
    '''It resigns once it knows anything, so a run that starts by losing has been told something.'''
    shared = []
    tuning = {{"rate": (0.1, 1.0)}}

    def __init__(self, observation_space, action_space, seed, rate=0.5, default=[]):
        self.seed, self.default, self.knows = seed, default, bool({load})

    def learn(self, env, games):
        self.knows = True
        {save}

    def policy(self, observations, masks):
        return masks / masks.sum(axis=1, keepdims=True) * (not self.knows)
"""
TRY_TO_LOAD = """
def loaded():
    try:
        return pickle.loads((HERE / "q.pkl").read_bytes())
    except FileNotFoundError:
        return None
"""
SAVE = "(HERE / 'q.pkl').write_bytes(pickle.dumps([1]))"
MEMORIES = {
    "class": ("", "self.shared", "self.shared.append(1)"),
    "default argument": ("", "default", "self.default.append(1)"),
    "imported module": ("import kept", "kept.TABLE", "kept.TABLE.append(1)"),
    "library": ("", "hasattr(np, 'table')", "np.table = 1"),
    "cache": ("import kept", "kept.cached()", "kept.cached().append(1)"),
    "environment": ("", "os.environ.get('TABLE')", "os.environ['TABLE'] = '1'"),
    "file": ("", "os.path.exists('q.txt')", "open('q.txt', 'w').write('1')"),
    "file beside it": (TRY_TO_LOAD, "loaded()", SAVE),
    "file read at import": (TRY_TO_LOAD + "TABLE = loaded()", "TABLE", SAVE),
    "file replaced": ("", "(HERE / 'q').is_file()", "open('t', 'w').close(); os.replace('t', 'q')"),
    "numpy's text": (
        "",
        "os.path.isfile('q.txt')",
        "np.savetxt('q.txt', [1]); np.loadtxt('q.txt')",
    ),
    "shelf": (
        "SHELF = shelve.open(str(HERE / 'q'))",
        "SHELF.get('q')",
        "SHELF['q'] = 1; SHELF.close()",
    ),
    "database": (
        "DB = sqlite3.connect('q.db')",
        "DB.execute('SELECT * FROM sqlite_master').fetchall()",
        "DB.execute('CREATE TABLE q (x)'); DB.commit()",
    ),
}


@pytest.fixture
def agent(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("kept.py").write_text("import functools\nTABLE = []\ncached = functools.cache(list)\n")

    def agent(top, load, save):
        Path("mine.py").write_text(AGENT.format(top=top, load=load, save=save))
        return "mine.py"

    return agent


def assert_afresh(results, seeds=3):
    assert results.record.failures == []
    assert results.runs["note"].tolist() == [""] * seeds
    assert np.isclose(results.curves["loss"], 1).tolist() == [False, True] * seeds


@pytest.mark.parametrize("memory", MEMORIES)
def test_what_one_run_learns_does_not_reach_the_next(agent, memory, kept_worker):
    assert_afresh(compare(agents=[agent(*MEMORIES[memory])], **STUDY))


def test_nor_with_two_workers_at_once_that_read_back_what_they_wrote(agent):
    scratch = "HERE / 'scratch'"
    save = f"({scratch}).write_text(str(self.seed)); time.sleep(0.4); {SAVE}"
    save += f"; assert ({scratch}).read_text() == str(self.seed) and loaded()"
    assert_afresh(compare(agents=[agent(TRY_TO_LOAD, "loaded()", save)], **STUDY | {"jobs": 2}))
    assert not Path("q.pkl").exists()


def test_nor_where_a_process_cannot_fork(agent, monkeypatch):
    monkeypatch.setattr(workers, "CAN_FORK", False)
    study = STUDY | {"seeds": 2}
    assert_afresh(compare(agents=[agent(*MEMORIES["imported module"])], **study), seeds=2)


def test_nor_for_a_module_or_a_class_that_is_handed_over(agent, kept_worker):
    Path(agent(*MEMORIES["imported module"])).rename("hoarding.py")
    assert_afresh(compare(agents=["hoarding:Mine"], **STUDY))
    cell = {"__name__": "a_notebook", "__file__": "cell"}
    exec(AGENT.format(top="TABLE = []", load="TABLE", save="TABLE.append(1)"), cell)
    assert_afresh(compare(agents=[cell["Mine"]], **STUDY))


def test_a_checkpoint_of_the_users_is_read_by_every_run_and_left_as_it_was(agent, kept_worker):
    Path("q.pkl").write_bytes(empty := pickle.dumps([]))
    save = f"assert loaded() == []; os.rename('q.pkl', 'old'); os.remove('old'); {SAVE}"
    assert_afresh(compare(agents=[agent(TRY_TO_LOAD, "loaded()", save)], **STUDY))
    assert Path("q.pkl").read_bytes() == empty


def test_logs_and_other_output_are_written_and_cost_no_rank(agent, kept_worker):
    top = """
def write(agent):
    if not os.path.exists("log.csv"):
        pathlib.Path("log.csv").write_text("seed\\n")
    agent.log = open("log.csv", "a")  # It is never closed.
    print(agent.seed, file=agent.log)
    np.save(f"model-{agent.seed}.npy", [agent.seed])
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy2(f"model-{agent.seed}.npy", folder)
"""
    assert_afresh(compare(agents=[agent(top, "False", "write(self)")], **STUDY))
    assert Path("log.csv").read_text().split() == ["seed", "0", "1", "2"]
    assert np.load("model-2.npy") == [2]


@pytest.mark.parametrize(
    ("load", "save"),
    [
        ("os.path.exists('q')", "subprocess.run(['cp', __file__, 'q'])"),
        ("sqlite3.connect(database='q').close()", "subprocess.run(['touch', 'q'])"),
        ("[open(f).read() for f in glob.glob('q*')]", "open(f'q{self.seed}', 'w').close()"),
    ],
)
def test_what_cannot_be_undone_leaves_the_agent_unranked(agent, load, save, kept_worker):
    row = compare(agents=[agent("", load, save)], **STUDY).summary.iloc[0]
    assert not row["ranked"]
    assert "used q" in row["note"]
    assert "which changed during the comparison" in row["note"]


def test_tune_chooses_no_setting_whose_runs_would_be_unranked(agent, kept_worker):
    spec = agent("", "os.path.exists('q')", "subprocess.run(['cp', __file__, 'q'])")
    with pytest.raises(InputError, match=r"Every trial .* used q, which changed"):
        tune(spec, 1, seat="first", **STUDY)


def test_an_opponent_carries_nothing_from_run_to_run(agent, kept_worker):
    tiring = "kept.TABLE.append(1) or len(kept.TABLE) < 60"
    source = AGENT.format(top="import kept", load="False", save="pass")
    source = source.replace("not self.knows", tiring).replace("shared = []", "learns = False")
    Path("tiring.py").write_text(source)
    study = {"game": "quarto", "agents": ["q"], "opponents": ["tiring.py"], "games": 12, "jobs": 1}
    study |= {"score_against": "random", "checkpoints": 2, "sample": 10}
    third = compare(**study, seeds=3).curves.query("seed == 2").reset_index(drop=True)
    assert third.equals(compare(**study, seed=2, seeds=1).curves)
    assert third["lost"].iloc[-1] > 0  # So the opponent had not given up before it began.


def test_nor_does_a_table_rule_whose_seeds_share_a_process(kept_worker):
    assert_afresh(compare(agents=[str(Path(__file__).with_name("counting_rule.py"))], **STUDY))
