"""A user's own rule gets what a built-in table has, and a clear error where it goes wrong."""

import random

import numpy as np
import pytest

from menace_agents import TableRule, load, make, save
from menace_bench import compare, train
from menace_gym import InputError, evaluate, make_env


class DecayingBeads(TableRule):
    keep: float = 0.98

    def start(self, turn):
        return 4.0

    def weights(self, row, mask):
        return row * mask

    def update(self, table, game):
        for row, action in zip(game.rows, game.actions):  # noqa: B905
            table.values[row] *= self.keep
            table.values[row, action] += 1 + game.rewards[-1]


class InPython(DecayingBeads):
    compiled = False


def test_compiled_stepped_and_plain_python_all_learn_the_table_that_the_rule_describes():
    options = {"opponent": "careful", "seat": "random"}
    whole = train(DecayingBeads, games=60, seed=4, **options).learner
    assert (whole.view, whole.agent_spec.is_compiled(whole.game)) == ("canonical", True)
    for kind in (DecayingBeads, InPython):
        stepped = make(kind, seed=4)
        stepped.learn(make_env(**options), 60)
        for name, array in whole.arrays().items():
            assert np.array_equal(stepped.arrays()[name], array)

    once = make(DecayingBeads, keep=0.5)
    once.learn(make_env(opponent="perfect"), 1)  # It cannot win, and this seed draws.
    assert set(once.arrays()["values"][0].tolist()) == {0, 4 * 0.5, 4 * 0.5 + 1}


def test_in_self_play_too_it_learns_the_table_that_plain_python_does():
    whole, stepped = (
        train(kind, games=60, seed=4, opponent="self").learner for kind in (DecayingBeads, InPython)
    )
    assert whole.arrays()["visits"].sum() > 2 * 60
    for name, array in whole.arrays().items():
        assert np.array_equal(stepped.arrays()[name], array)


def test_it_gets_200_seeds_a_grid_and_a_file(tmp_path):
    agents = [{"spec": f"{__file__}:DecayingBeads", "grid": {"keep": [0.5, 1]}}]
    results = compare(agents=agents, opponents=["random"], games=20, checkpoints=2, jobs=1)
    assert results.summary["seeds"].tolist() == [200, 200]
    assert results.summary["learning_time"].nunique() == 2

    learner = train(DecayingBeads, games=200).learner
    save(learner, tmp_path / "beads.agent")
    assert evaluate(load(tmp_path / "beads.agent").policy).regret == pytest.approx(
        evaluate(learner.policy).regret
    )


def test_a_notebooks_rule_keeps_its_options_in_other_processes():
    class InANotebook(TableRule):
        gain: float = 0.0
        start, compiled = 1.0, False

        def weights(self, row, mask):
            return row

        def update(self, table, game):
            table.values[game.rows[0], 4] += self.gain

    small = {"opponents": ["random"], "games": 20, "checkpoints": 2, "seeds": 2, "jobs": 2}
    summary = compare(agents=[{"spec": InANotebook, "grid": {"gain": [0, 1]}}], **small).summary
    assert summary["learning_time"].nunique() == 2


class FirstOfTheBest(TableRule):
    """It breaks ties by order, but only once it has stopped exploring."""

    start = 0.0
    lost = 0

    @property
    def explores(self):
        return self.lost < 3

    def weights(self, row, mask):
        best = np.arange(len(row)) == np.argmax(np.where(mask, row, -np.inf))
        return 1.0 * (mask if self.explores else best)

    def update(self, table, game):
        self.lost += game.rewards[-1] < 0
        self.credit(table, game.rows[-1], game.actions[-1], game.rewards[-1])

    def credit(self, table, row, action, reward):
        table.values[row, action] += reward


@pytest.mark.parametrize("view", ["canonical", "raw"])
def test_readings_are_right_when_positions_never_met_are_not_played_uniformly(view):
    agent = {"spec": f"{__file__}:FirstOfTheBest", "options": {"view": view}}
    results = compare(agents=[agent], opponents=["careful"], games=40, seeds=1, jobs=1)
    learner = make(FirstOfTheBest, view=view)
    learner.learn(make_env(opponent="careful"), 40)
    assert not learner.selves[0].lost < 3
    exact = evaluate(learner.policy, opponent="careful").regret
    assert results.curves["regret"].iloc[-1] == pytest.approx(exact)


class Untyped(DecayingBeads):
    def update(self, table, game):
        table.values[0, 0] = random.SystemRandom().random()


class InAHelper(DecayingBeads):
    def update(self, table, game):
        self.helper(table)

    def helper(self, table):
        table.values[0] = np.unique_counts(table.values[0])


class KeepsADict(DecayingBeads):
    def __post_init__(self):
        self.seen = {}

    def update(self, table, game):
        self.seen[game.rows[0]] = 1


class Truncated(DecayingBeads):
    total = 0

    def update(self, table, game):
        self.total += 0.5


def line_of(method):
    return method.__code__.co_firstlineno + 1


@pytest.mark.parametrize(
    ("kind", "message"),
    [
        (Untyped, rf"test_table_rule.py, line {line_of(Untyped.update)}\): .*SystemRandom"),
        (InAHelper, rf"test_table_rule.py, line {line_of(InAHelper.helper)}\): .*unique_counts"),
        (KeepsADict, "self.seen is no number, text or array"),
        (Truncated, "self.total begins as a whole number"),
    ],
)
def test_what_cannot_be_compiled_is_said_briefly_at_the_users_line(kind, message):
    with pytest.raises(InputError, match=message) as refusal:
        make(kind)
    assert len(str(refusal.value)) < 350
    assert kind is Truncated or "compiled = False" in str(refusal.value)


class Faulty(DecayingBeads):
    fault: int = 0

    def weights(self, row, mask):
        return row[:3] if self.fault == 0 and self.games else row - (self.fault == 1) * self.games

    def update(self, table, game):
        row = game.rows[0]
        if self.fault == 2:
            table.values[row, game.actions[0]] = np.nan
        elif self.fault == 3:
            table.values[row, 9] = 1
        elif self.fault == 4:
            table.values[len(table.values)] = 1
        elif self.fault == 5:
            table.values[row][game.actions + 9] = 1


@pytest.mark.parametrize(
    ("fault", "message"),
    [(0, "one number for each"), (1, "negative"), (2, "NaN"), *((n, "range") for n in (3, 4, 5))],
)
def test_a_fault_as_it_runs_is_an_error_and_never_a_number(fault, message):
    with pytest.raises(InputError, match=message):
        train(make(Faulty, fault=fault), games=20)
    with pytest.raises(InputError, match=message):
        make(Faulty, fault=fault).learn(make_env(), 20)


class Exploring(InPython):
    """It learns action values, and never plays by them."""

    holds_values = True

    def weights(self, row, mask):
        return 1.0 * mask


@pytest.mark.parametrize("game", ["hexapawn", "quarto"])
def test_it_is_saved_with_its_greedy_play_in_a_listed_and_in_a_sampled_game(game, tmp_path):
    learner, env = make(Exploring, game), make_env(game)
    learner.learn(env, 5)
    save(learner, tmp_path / "first.agent")
    save(load(tmp_path / "first.agent"), tmp_path / "again.agent")
    again = load(tmp_path / "again.agent")
    boards = np.array([*learner.arrays()["positions"], env.reset(seed=9)[0]])
    masks = learner.game.legal(boards)
    assert again.policy(boards, masks) == pytest.approx(learner.policy(boards, masks))
    assert again.greedy(boards, masks) == pytest.approx(learner.greedy(boards, masks))
    assert not np.allclose(again.greedy(boards, masks), again.policy(boards, masks))
