from menace_bench import tune
from menace_bench.config.study import MAX_SEED, MAX_SEEDS
from menace_bench.tuning import FIRST_SEED


def test_tuning_finds_a_better_spec_on_seeds_of_its_own():
    tuned = tune("menace,beads=4/3/2/1", trials=12, jobs=1, games=2000)
    costs = {trial.spec: trial.cost for trial in tuned.final}
    assert tuned.spec.startswith("menace,beads=4/3/2/1,win=")
    assert costs[tuned.spec] < costs["menace,beads=4/3/2/1"]
    assert FIRST_SEED > MAX_SEED + MAX_SEEDS
