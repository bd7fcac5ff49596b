"""Release 0.1 saved the agents in swift-v1, and moves.npz holds the moves that it gave them."""

from pathlib import Path

import numpy as np
import pytest

from menace_agents import load, save
from menace_gym import evaluate, make_env
from menace_gym.opponents.policies import uniform

FIXTURES = Path(__file__).parents[2] / "fixtures"


@pytest.mark.parametrize("name", ["untrained", "unsure", "negated", "practised"])
def test_an_old_agent_plays_as_it_did_even_when_saved_again(name, tmp_path):
    expected = np.load(FIXTURES / "swift-v1/moves.npz")
    positions, agent = expected["positions"], load(FIXTURES / f"swift-v1/{name}.agent")
    save(agent, tmp_path / "again.agent")
    for each in agent, load(tmp_path / "again.agent"):
        assert np.allclose(each.policy(positions, positions == 0), uniform(expected[name]))


def test_an_old_agent_keeps_its_evidence_when_it_learns_again():
    agent = load(FIXTURES / "swift-v1/practised.agent")
    agent.learn(make_env(opponent="perfect", seat="second"), 1)
    assert evaluate(agent.greedy, opponent="perfect", seat="second").loss == 0


def test_a_file_with_todays_arrays_keeps_the_score_that_it_had_when_saved():
    agent = load(FIXTURES / "swift-v2/four-games.agent")
    assert evaluate(agent.policy).score == pytest.approx(23 / 24)
