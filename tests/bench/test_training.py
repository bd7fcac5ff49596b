import pytest

from menace_bench import train
from menace_gym import InputError, evaluate


@pytest.mark.parametrize(
    ("until", "field", "limit"), [("unbeatable", "worst_loss", 0), ("regret=0.05", "regret", 0.05)]
)
def test_until_stops_at_the_first_proof(until, field, limit):
    run = train("q", games=20_000, until=until)
    earlier = train("q", games=run.proved_at - 1)
    assert (
        getattr(evaluate(run.learner.greedy), field)
        <= limit
        < getattr(evaluate(earlier.learner.greedy), field)
    )
    assert run.blocks[-1].last == run.proved_at


def test_two_learners_both_learn():
    curious = "q,step=0.5,discount=0.86,start=0.71,epsilon=0.097,half_life=3000"
    run = train(curious, opponent="pegasus", games=1500)
    assert evaluate(run.learner.greedy).loss < 0.1
    assert (
        evaluate(run.other_learner.greedy, seat="second").loss
        < evaluate("random", seat="second").loss - 0.2
    )
    with pytest.raises(InputError, match="own training loop"):
        train("menace", opponent="ppo")
