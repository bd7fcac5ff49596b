import numpy as np
import pytest
import torch

from menace_agents.networks.algebra import padded, tanh, zeros
from menace_agents.networks.compiling import entry
from menace_agents.networks.lanes import LANES, load, store
from menace_agents.networks.memory import SLOT_BITS, group_by_position, make_batch, rows_of
from menace_agents.networks.network import (
    end_of,
    initialise_orthogonally,
    initialise_uniformly,
    linear_layers,
    make_network,
)
from menace_gym import get_game

GAME = get_game("tictactoe")


@entry
def apply_tanh(row):
    for start in range(0, len(row), LANES):
        store(row, start, tanh(load(row, start)))


@entry
def count_groups(batch, keys, rows):
    return group_by_position(batch, keys, rows)


def test_tanh_is_as_accurate_as_single_precision_allows():
    sizes = np.concatenate([np.geomspace(1e-30, 1e30, 3200), np.linspace(0, 10, 64_000)])
    given = np.concatenate([sizes, -sizes]).astype(np.float32)
    found = given.copy()
    apply_tanh(found)
    np.testing.assert_allclose(found, np.tanh(given.astype(float)), rtol=5e-7)


def test_tanh_does_not_hide_nan():
    row = np.full(LANES, np.nan, np.float32)
    apply_tanh(row)
    assert np.isnan(row).all()


def test_zeros_start_on_a_cache_line():
    assert all(zeros(3, padded(size)).ctypes.data % 64 == 0 for size in range(1, 200))


def test_groups_hold_every_move_once_and_one_position_each_even_if_slots_are_shared():
    rng, batch = np.random.default_rng(0), make_batch(100)
    slots = rng.integers(5, size=50, dtype=np.uint64) << np.uint64(64 - SLOT_BITS)
    for keys, most in (slots, 5), (slots + rng.integers(3, size=50, dtype=np.uint64), 100):
        rows = rng.integers(50, size=100, dtype=np.uint32)
        groups = [rows_of(batch, group) for group in range(count_groups(batch, keys, rows))]
        assert all(len(set(keys[group])) == 1 for group in groups)
        assert sorted(np.concatenate(groups)) == sorted(rows)
        assert len(groups) <= most


def test_orthogonal_weights_have_torchs_gains_and_lean_no_way():
    network, firsts = make_network(GAME, (40, 40), 9, relu=False), []
    for seed in range(40):
        weights = zeros(end_of(network))
        initialise_orthogonally(network, weights, 0.01, np.random.default_rng(seed))
        firsts.append(linear_layers(network, weights)[0][0].diagonal())
    for (matrix, bias), gain in zip(
        linear_layers(network, weights), (2**0.5, 2**0.5, 0.01), strict=True
    ):
        theirs = torch.nn.init.orthogonal_(torch.empty(matrix.shape), gain)
        np.testing.assert_allclose(
            np.linalg.svdvals(matrix), np.linalg.svdvals(theirs.numpy()), rtol=1e-5
        )
        assert not bias.any()
    # A QR decomposition whose signs are not put right has a mostly negative diagonal.
    assert np.mean(np.array(firsts) > 0) == pytest.approx(0.5, abs=0.05)


def test_uniform_weights_are_spread_as_torchs_are():
    network = make_network(GAME, (300, 200), 9, relu=True)
    weights = zeros(end_of(network))
    initialise_uniformly(network, weights, np.random.default_rng(0))
    torch.manual_seed(0)
    for matrix, bias in linear_layers(network, weights)[:2]:
        layer = torch.nn.Linear(*matrix.shape[::-1])
        for ours, theirs in (matrix, layer.weight), (bias, layer.bias):
            assert np.abs(ours).max() == pytest.approx(theirs.abs().max().item(), rel=0.03)
            assert ours.std() == pytest.approx(theirs.std().item(), rel=0.1)
