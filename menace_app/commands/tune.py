"""`tune` in a terminal."""

from typing import Any

from menace_app.terminal import is_interruption, progress_bar, say, show_table, stopped
from menace_bench import tuning
from menace_bench.storage.folder import fresh_folder
from menace_bench.storage.trials import TRIALS, Trial


def main(agent: str, trials: int = tuning.TRIALS, **flags: Any) -> int:
    """Search, and give the exit status."""
    search = tuning.Search(agent, trials, **flags)
    out = search.study.out or fresh_folder("tune")
    with progress_bar() as bar:
        row = bar.add_task("Trials", total=trials + tuning.FINALISTS + 2)

        def watch(trial: Trial) -> None:
            bar.advance(row)
            say(f"{trial.cost:10,.1f}  {trial.spec}  {trial.cause}".rstrip())

        try:
            tuned = search.run(watch, out)
        except BaseException as error:
            if not is_interruption(error):
                raise
            return stopped(out)
    say("\nThe leaders and the defaults, on fresh seeds. Less learning time is better. Of those")
    say("as good as the best, the choice has the best worst case, or as good a one for less.")
    rows = [(each.spec, f"{each.cost:,.1f}", f"{each.seconds:.2g}") for each in tuned.final]
    show_table(["Spec", "Learning time", "Seconds a run"], rows)
    for key in tuned.at_an_edge:
        say(f"The choice of {key} is at the edge of its range, which may be too narrow.", "yellow")
    say(f"\nTrials: {out / TRIALS}")
    say(f"\nThe choice, to paste after --agent:\n{tuned.spec}", "bold")
    return 0
