import gymnasium
import numpy as np
import pytest

from menace_agents import make
from menace_gym import InputError, make_env


@pytest.mark.parametrize(
    ("spec", "game", "message"),
    [
        ("menase", "tictactoe", "Did you mean 'menace'"),
        ("q,epsilom=1", "tictactoe", "Did you mean 'epsilon'"),
        ("ppo,learning_rat=1", "tictactoe", "Did you mean 'learning_rate'"),
        ("q,epsilon=2", "tictactoe", "epsilon=2"),
        ("q,step=nan", "tictactoe", "step=nan"),
        ("menace,beads=4/0", "tictactoe", "beads=4/0"),
        ("menace,beads=8,4,2,1", "tictactoe", "with / between"),
        ("menace,view=canon", "tictactoe", "Did you mean 'canonical'"),
        ("nowhere.py:Mine", "tictactoe", "no file .*nowhere.py"),
        ("swift", "quarto", "cannot play Quarto"),
        ("genetic", "quarto", "cannot play Quarto"),
        ("hebbian", "tictactoe", "cannot play tic-tac-toe"),
    ],
)
def test_a_bad_spec_names_its_fault(spec, game, message):
    with pytest.raises(InputError, match=message):
        make(spec, game)


@pytest.mark.parametrize("spec", ["menace", "q", "ntuple", "genetic", "backprop", "swift"])
def test_learning_goes_on_after_being_interrupted_in_the_middle_of_a_game(spec):
    class Interrupted(gymnasium.Wrapper):
        def step(self, action):
            step = super().step(action)
            if np.count_nonzero(step[0]) > 2:
                raise KeyboardInterrupt
            return step

    agent = make(spec)
    for _ in range(8):
        with pytest.raises(KeyboardInterrupt):
            agent.learn(Interrupted(make_env()), 1)
    counted = gymnasium.wrappers.RecordEpisodeStatistics(make_env())
    agent.learn(counted, 5)
    assert counted.episode_count == 5


def test_plug_ins_in_two_folders_each_import_their_own_helper(tmp_path):
    text = (
        "import random, their_helper\n"
        "class Mine:\n"
        "    def __init__(self, *spaces, seed): self.found = their_helper.OWNER, random.__name__\n"
        "    learn = policy = random.choice\n"
    )
    for owner in ("ann", "bob"):
        (tmp_path / owner).mkdir()
        (tmp_path / owner / "agent.py").write_text(text)
        (tmp_path / owner / "their_helper.py").write_text(f"OWNER = {owner!r}")
        (tmp_path / owner / "random.py").write_text("")
    for owner in ("ann", "bob", "ann"):
        assert make(f"{tmp_path / owner}/agent.py").found == (owner, "random")
