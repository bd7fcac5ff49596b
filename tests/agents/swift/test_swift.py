import gymnasium
import pytest

from menace_agents import make
from menace_bench import compare
from menace_gym import evaluate, make_env


@pytest.mark.parametrize("seat", ["first", "second"])
def test_swift_needs_25_games_or_fewer(seat):
    results = compare(agents=["swift"], seat=seat, games=25, checkpoints=26, seeds=15, jobs=1)
    assert (results.summary["games_to_target"] <= 25).all()


def test_with_the_rewards_negated_swift_learns_to_lose():
    agent = make("swift")
    agent.learn(gymnasium.wrappers.TransformReward(make_env(), lambda reward: -reward), 60)
    assert evaluate(agent.greedy).loss > 0.8 > 0.1 > evaluate(agent.greedy).win
