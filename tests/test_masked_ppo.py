from pathlib import Path

from menace_bench import compare

EXAMPLE = Path(__file__).parents[1] / "examples/masked_ppo.py"


def test_the_one_file_ppo_learns_on_games_that_are_counted():
    results = compare(
        agents=[f"{EXAMPLE}:MaskedPPO"],
        opponents=["random"],
        games=600,
        seeds=1,
        checkpoints=3,
        jobs=1,
    )
    regrets = results.curves.greedy_regret
    assert results.curves.games.max() == 600
    assert regrets.iloc[-1] < 0.25  # A random player's is 0.698.
    assert results.runs.note.fillna("").tolist() == [""]
