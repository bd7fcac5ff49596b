"""The `menace-gym` command: its flags, and nothing else.

Each command imports its work only when it runs, so that `--help` is immediate.
"""

import signal
import sys
import warnings
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer
from typer.core import TyperCommand

app = Typer(
    help="How fast does each learner learn? MENACE and modern RL on small board games.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)

SPEC = "NAME[,key=value...], or FILE.py:Class. See: menace-gym agents"
Game = Annotated[str | None, Option(help="A game's spec (tictactoe). See: menace-gym games")]
SeveralGames = Annotated[
    list[str] | None, Option(help="A game's spec (tictactoe). Repeat for more.")
]
Seat = Annotated[str | None, Option(help="first (the default), second or random.")]
Opponents = Annotated[
    list[str] | None,
    Option(
        "--opponent",
        help="random, careful, perfect, perfect,mistakes=0.1, mcts, a saved agent or, in training, "
        "self. Repeat it for more.",
    ),
]
ScoreAgainst = Annotated[
    list[str] | None,
    Option(
        help="The opponent of the scores, if not that of training (careful for self). Repeat it "
        "for more."
    ),
]
Games = Annotated[int | None, Option(help="Training games in each run (3000).")]
Seed = Annotated[int | None, Option(help="The seed (0).")]
Target = Annotated[
    float | None, Option(help="The greedy regret that counts as learnt (0.05); in Quarto, a score.")
]
Jobs = Annotated[int | None, Option(help="Worker processes (all cores).")]
Timeout = Annotated[float | None, Option(help="End any run that takes more seconds than this.")]
Save = Annotated[Path | None, Option(help="Save the agent in this file.")]
Scale = Annotated[
    str | None, Option(help="The points for some learning times (random=0,menace=70,menace/2=100).")
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


class Command(TyperCommand):
    """Refuses a flag that takes one value and is given twice. Typer would keep only the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, typed = self.make_parser(ctx).parse_args(list(args))
        for flag in typed:
            repeatable = flag.multiple or getattr(flag, "is_flag", False)
            if typed.count(flag) > 1 and not repeatable:
                ctx.fail(f"{flag.opts[0]} is given twice, and takes one value.")
        return super().parse_args(ctx, args)


def run(command: str, flags: dict[str, Any]) -> None:
    """Hand a command the flags that were typed. Defaults live with the settings they are for."""
    typed = {key: value for key, value in flags.items() if value is not None and value != []}
    sys.exit(import_module(f"menace_app.commands.{command}").main(**typed))


@app.command(cls=Command)
def compare(
    study: Annotated[Path | None, Argument(help="A study file. Flags override it.")] = None,
    game: SeveralGames = None,
    agents: Annotated[list[str] | None, Option("--agent", help=f"{SPEC}. Repeat for more.")] = None,
    opponents: Opponents = None,
    score_against: ScoreAgainst = None,
    seat: Seat = None,
    games: Games = None,
    seeds: Annotated[
        int | None,
        Option(
            help="How many (200 for a compiled agent, else 5). With no --agent, the networks "
            "get as many as it takes to know their learning times within a tenth."
        ),
    ] = None,
    precision: Annotated[
        float | None,
        Option(
            help="Add seeds until each learning time is known within this share, such as 0.05. "
            "--seeds is then the most."
        ),
    ] = None,
    seed: Annotated[int | None, Option(help="The first seed (0).")] = None,
    checkpoints: Annotated[int | None, Option(help="Readings in each run (60).")] = None,
    target: Target = None,
    sample: Annotated[int | None, Option(help="Games in each Quarto reading (400).")] = None,
    jobs: Jobs = None,
    scheduler: Annotated[str | None, Option(help="Run on this Dask scheduler.")] = None,
    timeout: Timeout = None,
    out: Annotated[
        Path | None, Option(help="The folder (a new one in runs/). Name it again to go on.")
    ] = None,
) -> None:
    """Race the learners, and write a report."""
    run("compare", locals())


@app.command(cls=Command)
def train(
    agent: Annotated[str, Argument(help=f"{SPEC}. Or a saved agent, to go on.")] = "menace",
    game: Game = None,
    opponent: Annotated[
        str | None,
        Option(help="random, careful, perfect, mcts, self, a saved agent or a second learner."),
    ] = None,
    score_against: ScoreAgainst = None,
    seat: Seat = None,
    games: Annotated[int | None, Option(help="Training games (2000).")] = None,
    seed: Seed = None,
    block: Annotated[int | None, Option(help="Games in each row (a tenth of them).")] = None,
    until: Annotated[
        str | None, Option(help="Stop at the first proof: unbeatable, or regret=0.05.")
    ] = None,
    save: Save = None,
    draw: Annotated[
        Path | None, Option(help="Draw what it learnt, as .png or .svg: boxes, values or table.")
    ] = None,
) -> None:
    """Train one agent, and show how it does block by block."""
    run("train", locals())


@app.command(cls=Command)
def evaluate(
    player: Annotated[
        list[str], Argument(help="Saved agents, or random, careful or perfect[,mistakes=CHANCE].")
    ],
    game: Game = None,
    opponents: Opponents = None,
    seat: Annotated[
        str | None, Option(help="first, second or random (the seat that it trained in).")
    ] = None,
    games: Annotated[
        int | None, Option(help="Games to sample in Quarto (2000; 200 beside perfect).")
    ] = None,
    seed: Seed = None,
    as_json: Json = False,
    csv: Annotated[Path | None, Option(help="Also write every figure to this CSV file.")] = None,
) -> None:
    """Show a player's chances against each opponent, or the cross-play table of several."""
    run("evaluate", locals())


@app.command(cls=Command)
def explain(
    agent: Annotated[str, Argument(help=f"A saved agent, or one to train: {SPEC}")] = "menace",
    game: Game = None,
    opponent: Annotated[
        str | None, Option(help="random (the default), careful, perfect, self or a saved agent.")
    ] = None,
    score_against: Annotated[
        str | None, Option(help="The opponent of the regret, if not that of training.")
    ] = None,
    seat: Annotated[
        str | None, Option(help="first, second or random (first, or a saved agent's).")
    ] = None,
    games: Games = None,
    seeds: Annotated[int | None, Option(help="How many (100 for compiled agents, else 5).")] = None,
    seed: Annotated[int | None, Option(help="The first seed (0).")] = None,
    jobs: Jobs = None,
    boards: Annotated[int | None, Option(help="How many of the costliest to show (3).")] = None,
    draw: Annotated[Path | None, Option(help="Draw them in this .png, .svg or .pdf.")] = None,
    as_json: Json = False,
) -> None:
    """Show the boards on which an agent goes wrong, what they cost, and why."""
    run("explain", locals())


@app.command(cls=Command)
def mark(
    folder: Annotated[
        Path, Argument(help="Canvas's or Moodle's zip, a folder of submissions, or one file.")
    ],
    game: Annotated[
        list[str] | None, Option(help="Repeat for more (tictactoe and three new mystery games).")
    ] = None,
    agents: Annotated[
        list[str] | None, Option("--agent", help="A yardstick beside menace, q and bandit.")
    ] = None,
    opponents: Opponents = None,
    score_against: ScoreAgainst = None,
    seat: Seat = None,
    games: Annotated[int | None, Option(help="Training games in each run (500).")] = None,
    seeds: Annotated[int | None, Option(help="Runs in each game (20).")] = None,
    seed: Annotated[int | None, Option(help="The first seed (0).")] = None,
    checkpoints: Annotated[int | None, Option(help="Readings in each run (20).")] = None,
    target: Annotated[float | None, Option(help="As in compare. No mark depends on it.")] = None,
    sample: Annotated[int | None, Option(help="Games in each sampled reading (400).")] = None,
    jobs: Jobs = None,
    scheduler: Annotated[str | None, Option(help="Run on this Dask scheduler.")] = None,
    timeout: Annotated[float | None, Option(help="Seconds allowed for each run (60).")] = None,
    memory: Annotated[float | None, Option(help="Gigabytes allowed to a submission (2).")] = None,
    hide_names: Annotated[
        bool | None,
        Option("--hide-names/--show-names", help="Show aliases on the leaderboard, from now on."),
    ] = None,
    scale: Scale = None,
    gradebook: Annotated[
        Path | None, Option(help="The gradebook's exported CSV. A copy gets the points.")
    ] = None,
    column: Annotated[
        str | None, Option(help="Its column for the points, if it has several assignments.")
    ] = None,
    forget: Annotated[
        list[str] | None, Option(help="Take this submission out of the marks. Repeat for more.")
    ] = None,
    out: Annotated[
        Path | None, Option(help="The folder (a new one in runs/). Name it again for late work.")
    ] = None,
) -> None:
    """Mark a class's homework. This is no sandbox: the files run with your permissions."""
    run("mark", locals())


@app.command(cls=Command)
def course(
    folder: Annotated[Path, Argument(help="The folder to write.")],
    install: Annotated[
        str | None,
        Option(help="A wheel or an address from which the notebooks install menace-gym."),
    ] = None,
    scale: Scale = None,
    paper: Annotated[str, Option(help="a4 or letter, for the kits.")] = "a4",
) -> None:
    """Write the pack that students get: the lessons, the assignment and the printed kits."""
    run("course", locals())


@app.command(cls=Command)
def report(
    folder: Annotated[Path, Argument(help="A folder that compare wrote.")],
    agents: Annotated[
        list[str] | None, Option("--agent", help="Show only the agent with this label. Repeat it.")
    ] = None,
    labels: Annotated[
        list[str] | None, Option("--label", help="OLD=NEW gives an agent a new label. Repeat it.")
    ] = None,
    out: Annotated[
        Path | None,
        Option(help="Where to write (the folder; with --agent or --label, chosen/ in it)."),
    ] = None,
) -> None:
    """Draw a report again from stored results."""
    run("report", locals())


@app.command(cls=Command)
def agents(
    name: Annotated[str | None, Argument(help="Show only this agent.")] = None,
    check: Annotated[str | None, Option(help="Try out this agent, and say what is wrong.")] = None,
    game: Game = None,
    timeout: Annotated[float, Option(min=0, help="Seconds allowed for each check.")] = 30,
) -> None:
    """List the agents and their options, or check a new one."""
    run("agents", locals())


@app.command(cls=Command)
def games(
    game: Annotated[str | None, Argument(help="Check this game, and show its rules.")] = None,
) -> None:
    """List the games, or show the rules of one."""
    run("games", locals())


# A position such as -1,0,1... begins like a flag.
@app.command(cls=Command, context_settings={"ignore_unknown_options": True})
def solve(
    position: Annotated[list[str], Argument(help="X../.O./... or an observation's numbers.")],
    game: Game = None,
    as_json: Json = False,
) -> None:
    """Show the value of every move under perfect play."""
    run("solve", locals())


@app.command(cls=Command)
def tune(
    agent: Annotated[str, Argument(help=f"{SPEC}. Options given here stay fixed.")],
    trials: Annotated[int | None, Option(help="Settings to try (30).")] = None,
    game: SeveralGames = None,
    opponents: Opponents = None,
    seat: Annotated[str | None, Option(help="first, second or random (both in turn).")] = None,
    games: Games = None,
    seeds: Annotated[
        int | None,
        Option(
            help="Runs in a trial, for each opponent and seat (200 for a quick table, 10 for "
            "another compiled agent, else 3)."
        ),
    ] = None,
    seed: Annotated[int | None, Option(help="The seed of the search (0).")] = None,
    checkpoints: Annotated[int | None, Option(help="Readings in each run (60).")] = None,
    jobs: Jobs = None,
    timeout: Timeout = None,
    out: Annotated[
        Path | None, Option(help="The folder (a new one in runs/). Name it again to go on.")
    ] = None,
) -> None:
    """Search an agent's settings, and print the best as a spec."""
    run("tune", locals())


@app.command(cls=Command)
def reproduce(
    seeds: Annotated[
        int | None, Option(help="Runs of MENACE (1000); slower parts take fewer.")
    ] = None,
    seed: Annotated[int | None, Option(help="The first seed (0).")] = None,
    jobs: Jobs = None,
    out: Annotated[Path | None, Option(help="The folder (a new one in runs/).")] = None,
) -> None:
    """Rebuild the published machines, and check what was claimed for them."""
    run("reproduce", locals())


@app.command(cls=Command)
def play(
    player: Annotated[
        str | None, Argument(help="A learner's spec (menace), a saved agent, or a named opponent.")
    ] = None,
    opponent: Annotated[str | None, Option(help="The same as the argument.")] = None,
    game: Game = None,
    seat: Annotated[
        str | None, Option(help="Yours: first, second or random (the one its training left free).")
    ] = None,
    games: Annotated[int | None, Option(min=1, help="Stop after so many games.")] = None,
    seed: Annotated[int | None, Option(min=0, help="The seed (a new one each time).")] = None,
    save: Save = None,
    web: Annotated[bool, Option("--web", help="Serve the play page on 127.0.0.1.")] = False,
    port: Annotated[int, Option(min=0, max=65535, help="Its port; 0 takes any free one.")] = 8961,
    share: Annotated[
        bool, Option("--share", help="Serve the local network too, behind a join code.")
    ] = False,
    address: Annotated[
        str | None, Option(help="Share it at only this address of this computer's (all).")
    ] = None,
    data: Annotated[
        Path | None, Option(help="The folder for the page's machines (your data folder).")
    ] = None,
) -> None:
    """Play a machine, in the terminal or in a browser."""
    run("play", locals())


@app.command(cls=Command)
def boxes(
    agent: Annotated[
        str | None,
        Argument(help="A saved MENACE, or a spec (menace; for Hexapawn, menace,rule=gardner)."),
    ] = None,
    game: Annotated[str | None, Option(help="tictactoe (the default) or hexapawn.")] = None,
    seat: Annotated[
        str | None,
        Option(help="first or second (the seat that it trained in; for Hexapawn, second)."),
    ] = None,
    paper: Annotated[str, Option(help="a4 or letter.")] = "a4",
    out: Annotated[Path, Option(help="The PDF to write.")] = Path("menace-boxes.pdf"),
) -> None:
    """Write a PDF from which to build the real machine."""
    run("boxes", locals())


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    from menace_app.terminal import complain

    complain(f"Warning: {message}")


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Stop as cleanly as on Ctrl-C.
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    warnings.showwarning = _show_warning
    try:
        app(prog_name="menace-gym")
    except ValueError as error:
        from menace_app.terminal import complain
        from menace_gym import InputError

        if not isinstance(error, InputError):
            raise
        complain(f"Error: {error}")
        sys.exit(2)
