import numpy as np

from menace_agents import StepAgent
from menace_bench import compare, train
from menace_bench.analysis.learning_time import learning_time
from menace_bench.config.planning import spaced


def flickering(best=None, lucky=()):
    """A plug-in that plays at random, but as `best` after the `lucky` numbers of games."""

    class Flicker(StepAgent):
        games = 0

        def policy(self, observations, masks):
            if self.games in lucky:
                return best(observations, masks)
            return masks / masks.sum(axis=1, keepdims=True)

        def update(self, *step):
            self.games += step[-1]

    return Flicker


def test_a_learner_that_knows_nothing_for_300_games_and_then_plays_best_has_300():
    assert learning_time([0, 299.5, 300.5, 3000], [0.7, 0.7, 0, 0], 0.7) == 300


def test_a_run_can_be_ended_between_two_readings():
    # The regret falls from 1 to 0.5 in the first 50 games.
    assert learning_time([0, 100, 200], [[1, 0, 1]], 1, until=50).tolist() == [37.5]


def test_a_player_that_stays_random_gets_the_length_of_the_run():
    summary = compare(agents=[flickering()], games=70, seeds=1, checkpoints=5, jobs=1).summary
    assert summary["learning_time"].tolist() == [70, 70]
    assert summary["given_away"].tolist() == [70, 70]


def test_the_number_of_checkpoints_hardly_matters():
    studies = (
        compare(agents=["menace", "q"], seeds=40, checkpoints=n, jobs=1) for n in (30, 60, 240)
    )
    times = np.array(
        [each.summary.sort_values(["agent", "opponent"])["learning_time"] for each in studies]
    )
    assert (times.max(axis=0) < 1.1 * times.min(axis=0)).all()


def test_a_player_that_is_best_at_one_reading_in_ten_ranks_below_a_steady_learner():
    best = train("q", opponent="random", games=20_000).learner.policy
    agents = [flickering(best, lucky=spaced(600, 30)[9::10]), "q"]
    results = compare(
        agents=agents, opponents=["random"], games=600, seeds=1, checkpoints=30, jobs=1
    )
    summary = results.summary
    assert summary["agent"].tolist() == ["q", "Flicker"]
    assert summary["ranked"].all()
    assert summary["games_to_target"].idxmin() == 1  # The first touch would have crowned it.
