"""Do the intervals and verdicts keep their promises? python benchmarks/studies/resampling.py

It draws studies, with replacement, from the learning times of real runs. Those runs were made after
the method was fixed, on seeds that nothing else uses. `--fresh` makes them again, in three minutes.
"""

import sys
from collections.abc import Mapping
from itertools import combinations
from pathlib import Path

import numpy as np

from menace_bench import compare
from menace_bench.analysis.learning_time import mean_time
from menace_bench.analysis.pairs import compare_all
from menace_bench.analysis.statistics import is_vague
from menace_bench.config.line_up import FIRST_SEEDS
from menace_bench.precision import next_step
from menace_gym.arrays import Floats

SAMPLE = Path(__file__).parents[2] / "tests/bench/analysis/learning_times.npz"
Q = "discount=0.82,start=0.0054,epsilon=0.047"
ACTOR_CRITIC = "net_arch=128,gamma=1,vf_coef=0.5,max_grad_norm=0.5"
TABLES = {
    "menace": "menace",
    "menace-tuned": "menace-tuned,win=4,draw=-3,loss=-19",
    "menace,empty=resign": "menace,empty=resign",
    "q,step=0.01": f"q,step=0.01,{Q}",
    "q,step=0.1": f"q,step=0.1,{Q}",
    "bandit": "bandit,step=0.05,epsilon=0.1",
}
NETWORKS = {
    "a2c-compiled": f"a2c-compiled,{ACTOR_CRITIC},learning_rate=0.003,n_steps=32,"
    "gae_lambda=0.48,ent_coef=0.1",
    "ppo-compiled": f"ppo-compiled,{ACTOR_CRITIC},learning_rate=0.002,n_steps=256,batch_size=64,"
    "n_epochs=10,gae_lambda=0.53,ent_coef=0.027,clip_range=0.24",
}
"""By label. The settings are spelt out, so that the sample does not move with the defaults."""
STUDIES = 2000
rng = np.random.default_rng(0)


def make_sample() -> None:
    agents = [{"label": label, "spec": spec, "seeds": 1000} for label, spec in TABLES.items()]
    agents += [{"label": label, "spec": spec, "seeds": 300} for label, spec in NETWORKS.items()]
    times = {
        f"{entry.agent.label} against {entry.opponent.label}": entry.learning_times().astype("f4")
        for entry in compare(agents=agents, seed=1_000_000).entries
    }
    np.savez_compressed(SAMPLE, allow_pickle=False, **times)


def covers(study: Floats, times: Floats) -> bool:
    _, low, high = mean_time(study)
    return bool(low <= times.mean() <= high)


def to_precision(times: Floats, precision: float) -> Floats:
    study, seeds = rng.choice(times, 2000), FIRST_SEEDS
    while seeds < len(study) and is_vague(study[:seeds], precision):
        seeds = next_step(seeds)
    return study[:seeds]


def ratio_is_covered(ours: Floats, theirs: Floats, seeds: int) -> bool:
    pair = compare_all({0: (rng.choice(ours, seeds), rng.choice(theirs, seeds))})[0]
    return bool(pair.ratio.low <= ours.mean() / theirs.mean() <= pair.ratio.high)


def share_found(ours: Floats, theirs: Floats, seeds: tuple[int, int], *verdicts: str) -> float:
    """Each study has only this pair, which is when a false difference is likeliest."""
    studies = ((rng.choice(ours, seeds[0]), rng.choice(theirs, seeds[1])) for _ in range(STUDIES))
    return float(np.mean([compare_all({0: study})[0].verdict in verdicts for study in studies]))


def show(what: str, shares: Mapping[str, float], worst: str) -> None:
    name = sorted(shares, key=shares.__getitem__)[0 if worst == "least" else -1]
    mean = np.mean([*shares.values()])
    print(f"{what}: mean {mean:.1%}, {worst} {shares[name]:.1%} ({name})", flush=True)


def main() -> None:
    if "--fresh" in sys.argv:
        make_sample()
    runs = {name: times.astype(float) for name, times in np.load(SAMPLE).items()}
    for seeds in (5, 30, 200):
        shares = {
            name: float(np.mean([covers(rng.choice(times, seeds), times) for _ in range(STUDIES)]))
            for name, times in runs.items()
        }
        show(f"A mean is covered at {seeds} seeds", shares, "least")
    shares = {
        name: float(np.mean([covers(to_precision(times, 0.09), times) for _ in range(STUDIES)]))
        for name, times in runs.items()
    }
    show("A mean is covered at a precision of 0.09", shares, "least")
    shares = {
        f"{a}, {b}": float(
            np.mean([ratio_is_covered(runs[a], runs[b], 200) for _ in range(STUDIES)])
        )
        for a, b in combinations(runs, 2)
        if a.split()[-1] == b.split()[-1]
    }
    show("A ratio is covered at 200 seeds", shares, "least")
    for sizes in ((5, 5), (3, 60), (20, 20), (30, 30), (30, 200), (200, 200)):
        shares = {
            name: share_found(times, times, sizes, "faster", "slower")
            for name, times in runs.items()
        }
        show("An agent differs from itself at {} and {} seeds".format(*sizes), shares, "most")
    for quick, slow, seeds in (("q,step=0.01", "q,step=0.1", 100), ("menace-tuned", "menace", 5)):
        ours, theirs = runs[f"{quick} against random"], runs[f"{slow} against random"]
        found = share_found(ours, theirs, (seeds, seeds), "faster")
        print(f"{quick} is found faster than {slow} at {seeds} seeds: {found:.1%}")


if __name__ == "__main__":
    main()
