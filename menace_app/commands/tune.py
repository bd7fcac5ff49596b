"""`tune` in a terminal."""

from typing import Any

from menace_app.terminal import progress_bar, say, show_table
from menace_bench import tuning


def main(agent: str, trials: int = tuning.TRIALS, **flags: Any) -> None:
    with progress_bar() as bar:
        row = bar.add_task("Trials", total=trials + tuning.FINALISTS + 2)

        def watch(trial: tuning.Trial) -> None:
            bar.advance(row)
            say(f"{trial.cost:10,.1f}  {trial.spec}  {trial.cause}".rstrip())

        tuned = tuning.tune(agent, trials, watch, **flags)
    say("\nThe leaders and the defaults, on fresh seeds. Less learning time is better. Of those")
    say("within one standard error of the best, the cheapest to run is chosen.")
    rows = [(each.spec, f"{each.cost:,.1f}", f"{each.seconds:.2g}") for each in tuned.final]
    show_table(["Spec", "Learning time", "Seconds a run"], rows)
    if "out" in flags:
        say(f"\nTrials: {flags['out'] / 'trials.csv'}")
    say(f"\nThe choice, to paste after --agent:\n{tuned.spec}", "bold")
