import shutil
from pathlib import Path

import pandas as pd
import pytest
from scipy.stats import ttest_1samp

from menace_bench import compare, load, redraw
from menace_bench.comparison import Watcher, carry_out
from menace_bench.config.planning import make_plan
from menace_bench.report import findings, methods
from menace_gym import InputError

STUDY = {"agents": ["menace"], "games": 200, "checkpoints": 4, "precision": 0.05, "jobs": 1}


@pytest.fixture(scope="module")
def unbroken():
    return compare(**STUDY)


def known_within(times):
    return ttest_1samp(times, 0).confidence_interval().high / times.mean() - 1


def test_seeds_are_added_until_the_first_step_that_is_precise_enough(unbroken):
    steps = [*range(30, 101, 10), 120, 140, 160, 190, 220, 260, 310]
    for _, runs in unbroken.runs.groupby("opponent"):
        times = runs["learning_time"].to_numpy()
        assert len(times) == next(n for n in steps if known_within(times[:n]) <= 0.05)
    assert unbroken.summary["seeds"].nunique() == 2
    assert findings.warnings(unbroken) == []


def test_the_seeds_are_the_most_and_a_folder_goes_on_from_them(unbroken, tmp_path, no_report):
    capped = compare(**STUDY, seeds=33, out=tmp_path)
    assert capped.summary["seeds"].max() == 33
    assert (
        "ran out before the learning time of menace was known within 5%"
        in findings.warnings(capped)[0]
    )
    assert "For menace, the runs stopped short" in methods.paragraph(capped)
    assert "stopped short" not in methods.paragraph(unbroken)
    pd.testing.assert_frame_equal(compare(**STUDY, out=tmp_path).curves, unbroken.curves)
    with pytest.raises(InputError, match=r"it has precision=0\.05, and 0\.2 would take fewer"):
        compare(**STUDY | {"precision": 0.2}, out=tmp_path)


def test_an_interruption_and_more_workers_change_nothing(unbroken, tmp_path, no_report):
    class Impatient(Watcher):
        def task_done(self, task):
            if task.seeds[0] >= 40:
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        carry_out(make_plan(**STUDY, out=tmp_path), Impatient())
    compare(**STUDY | {"jobs": 2}, out=tmp_path)
    pd.testing.assert_frame_equal(load(tmp_path).curves, unbroken.curves)


def seeds_and_twins(plan):
    return {each.label: (len(each.seeds[each.game]), each.twin) for each in plan.entrants}


def test_the_usual_line_up_starts_networks_with_few_seeds_and_checks_them_with_three():
    plan = make_plan()
    expected = dict.fromkeys(["menace", "menace-tuned", "q", "bandit"], (200, ""))
    expected["swift"] = (5, "")
    for name in ("ppo", "a2c", "dqn"):
        expected |= {f"{name}-compiled": (30, ""), name: (3, f"{name}-compiled")}
    assert seeds_and_twins(plan) == expected
    assert {each.label for each in plan.entrants if not each.precision} == {
        "swift",
        "ppo",
        "a2c",
        "dqn",
    }
    assert {seeds for seeds, _ in seeds_and_twins(make_plan(seeds=50)).values()} == {3, 50}


@pytest.mark.parametrize(
    ("agents", "twin"),
    [
        (["ppo,n_epochs=3", "ppo-compiled", "ppo-compiled,n_epochs=3"], "ppo-compiled,n_epochs=3"),
        (["ppo", "a2c-compiled"], ""),
        (["ppo,learning_rate=0.0123", "ppo-compiled"], ""),
        (["ppo,view=raw", "ppo-compiled,view=canonical"], ""),
        (["ppo,target_kl=0.1", "ppo-compiled"], ""),
        (["qrdqn", "dqn-compiled"], ""),
    ],
)
def test_an_agent_is_a_check_only_beside_its_twin_with_the_same_settings(agents, twin):
    assert make_plan(agents=agents).entrants[0].twin == twin


def test_an_old_folder_goes_on_with_its_own_agents_if_none_is_named(tmp_path):
    out = shutil.copytree(Path(__file__).parents[1] / "fixtures/run-v2", tmp_path / "old")
    before = load(out)
    redraw(out)  # It is now of today's format, and must still know its agents.
    assert "Where the regret is" not in (out / "report.html").read_text(encoding="utf-8")
    study = {"game": ["hexapawn", "tictactoe"], "opponents": ["random"], "games": 20, "jobs": 1}
    with pytest.warns(UserWarning, match="goes on with its own agents: menace"):
        after = compare(**study, checkpoints=3, seeds=2, out=out)
    assert after.curves.equals(before.curves)


def test_the_ranking_is_final_before_any_check_runs():
    heard = []

    class Listener(Watcher):
        def task_done(self, task):
            heard.append(task.label)

        def rivals_done(self, results):
            heard.append(set(results().runs["agent"]))

    agents = ["a2c", "a2c-compiled"]
    plan = make_plan(agents=agents, opponents=["random"], games=2, seeds=1, jobs=1)
    carry_out(plan, Listener())
    assert heard == ["a2c-compiled", {"a2c-compiled"}, "a2c"]


def test_each_compiled_agent_has_a_task_before_any_has_a_second():
    tasks = make_plan(agents=["dqn-compiled", "swift", "q", "menace"]).tasks()
    labels = [task.label for task in tasks]
    assert labels[:4] == ["q", "menace", "dqn-compiled", "q"]
    assert labels[-1] == "dqn-compiled"
