"""`tune` in a terminal."""

from pathlib import Path
from typing import Any

import pandas as pd

from menace_app.terminal import progress_bar, say, show_table
from menace_bench import tuning
from menace_bench.storage.csv_files import write_table
from menace_gym import InputError
from menace_gym.files import check_writable


def main(agent: str, trials: int = tuning.TRIALS, out: Path | None = None, **flags: Any) -> None:
    table = out / "trials.csv" if out else None
    if table:
        check_writable(table)
        if table.exists():
            raise InputError(f"{out} already holds a search. Choose another --out.")
    with progress_bar() as bar:
        row = bar.add_task("Trials", total=trials + tuning.FINALISTS + 1)

        def watch(trial: tuning.Trial) -> None:
            bar.advance(row)
            say(f"{trial.cost:10,.0f}  {trial.spec}  {trial.cause}".rstrip())

        tuned = tuning.tune(agent, trials, watch, **flags)
    say("\nThe leaders and the defaults, on fresh seeds. Cost is about the games to the target.")
    show_table(["Spec", "Cost"], [(trial.spec, f"{trial.cost:,.0f}") for trial in tuned.final])
    if table:
        rounds = {"search": tuned.trials, "final": tuned.final}
        rows = [(stage, *trial) for stage, tried in rounds.items() for trial in tried]
        write_table(pd.DataFrame(rows, columns=["round", "agent", "cost", "cause"]), table)
        say(f"\nTrials: {table}")
    say(f"\nThe best, to paste after --agent:\n{tuned.spec}", "bold")
