import numpy as np
import pytest

from menace_agents.search.network import DRAW_WEIGHT, VALUE_WEIGHT, Network
from menace_gym import get_game
from menace_gym.opponents.policies import uniform

QUARTO = get_game("quarto")


@pytest.fixture
def network():
    rng = np.random.default_rng(0)
    network = Network(QUARTO, 8, rng)
    network.weights += rng.normal(0, 0.05, len(network.weights)).astype(np.float32)
    return network


@pytest.fixture
def positions():
    return QUARTO.puzzles().positions[::40]


def test_the_gradient_matches_finite_differences(network, positions):
    rng = np.random.default_rng(1)
    policies = uniform(QUARTO.careful(positions)).astype(np.float32)
    outcomes = rng.random((len(positions), 2), np.float32)

    def cross_entropy(target, chance):
        return -(target * np.log(chance) + (1 - target) * np.log(1 - chance)).sum()

    def loss():
        batch = network.predict(positions)
        values, draws = batch.heads.T.astype(float)
        return (
            -(policies * np.log(batch.priors.astype(float) + 1e-30)).sum()
            + VALUE_WEIGHT * cross_entropy((1 + outcomes[:, 0]) / 2, (1 + values) / 2)
            + DRAW_WEIGHT * cross_entropy(outcomes[:, 1], draws)
        )

    gradients = network.layers(network.gradient(positions, policies, outcomes))
    for layer, gradient in zip(network.layers(network.weights), gradients, strict=True):
        length, start, losses = np.linalg.norm(gradient), layer.copy(), []
        for step in (1e-3, -1e-3):
            layer[...] = start + step * gradient / length
            losses.append(loss())
        layer[...] = start
        assert (losses[0] - losses[1]) / 2e-3 == pytest.approx(length, rel=0.03)


def test_symmetric_positions_get_symmetric_answers(network, positions):
    which = np.random.default_rng(2).integers(len(QUARTO.symmetries), size=len(positions))
    shown = QUARTO.symmetries.show(which, positions, QUARTO.legal(positions))
    plain, turned = network.predict(positions), network.predict(shown.positions)
    assert turned.heads == pytest.approx(plain.heads, abs=1e-5)
    expected = np.take_along_axis(plain.priors, shown.actions, axis=1)
    assert turned.priors == pytest.approx(expected, abs=1e-5)
