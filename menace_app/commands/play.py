"""`play`: choosing the machine, and playing it in a terminal."""

import re
import shlex
from itertools import count, islice
from pathlib import Path
from typing import Any

import numpy as np

import menace_agents
from menace_agents import Learner
from menace_agents.core.lookup import find_player, is_saved, is_saved_in, respelt, seat_note
from menace_agents.core.saving import check_destination, check_saveable
from menace_agents.tabular.bead_plots import bead_count
from menace_app.session import PlaySession, Thought
from menace_app.sides import as_seen
from menace_app.terminal import failed, say
from menace_gym import Game, InputError, get_game
from menace_gym.arrays import Position
from menace_gym.errors import need_extra, one_of
from menace_gym.games.checking import check_presentation
from menace_gym.opponents.players import OTHER_SEAT, SEAT_NAMES, SEATS

STOP = ("q", "quit", "exit")


def main(
    web: bool,
    port: int,
    player: str | None = None,
    opponent: str | None = None,
    game: str | Game | None = None,
    seat: str | None = None,
    games: int | None = None,
    seed: int | None = None,
    save: Path | None = None,
    **serving: Any,
) -> int:
    """Play, and give the exit status. `seat` is the person's. `serving` is for the page."""
    if not web and (misplaced := [flag for flag, value in serving.items() if value]):
        raise InputError(f"--{misplaced[0]} is for the play page, so it needs --web.")
    if player and opponent and respelt(player) != respelt(opponent):
        raise InputError(f"You can play {player} or {opponent}, not both.")
    rng, name = np.random.default_rng(seed), respelt(player or opponent or "menace")
    machine = find_player(name, game, int(rng.integers(2**31)))
    learner = machine if isinstance(machine, Learner) else None
    game = learner.game if learner else get_game(game or "tictactoe")
    if game.checksum:  # A user's game, of which play needs more than training does.
        check_presentation(game)
    own_seat = learner.seat if learner else "second"
    if seat:
        own_seat = OTHER_SEAT[one_of("seat", seat, SEATS)]
    if learner and is_saved(name) and (note := seat_note(name, learner.seat, own_seat)):
        say(note, "yellow")
    if web:
        need_extra("web", "--web")
        if save or games:
            raise InputError(
                "--save and --games are for the terminal. The page has a download button."
            )
        from menace_app.web import serve

        guest = machine if player or opponent else None
        has_seat = seat or not learner or is_saved(name)  # Or else the game's usual one is taken.
        serve(port, game, guest, own_seat if has_seat else None, seed, **serving)
        return 0
    if save:
        if not learner:
            raise InputError(f"{name} learns nothing, so there is nothing to save.")
        _check_save(learner, name, save)

    session = PlaySession(machine, game, rng)
    say(f"You play {game.title} against {name}. Type q to stop.", "bold")
    if learner and not session.learns:
        say(f"{name} runs its own training loop, so it will not learn from these games.")
    try:
        for number in islice(count(1), games):
            if number > 1 and not games and not _again():
                break
            _one_game(session, int(rng.choice(SEATS[own_seat])))
            if save and learner:
                menace_agents.save(learner, save)
    except (EOFError, KeyboardInterrupt):
        say()
    except (Exception, SystemExit) as error:
        return failed(name, error)
    if save and learner:
        session.leave()
        menace_agents.save(learner, save)
        say(f"Saved in {save}")
    return 0


def _check_save(learner: Learner, name: str, path: Path) -> None:
    """Games played by hand cannot be run again, so one machine never replaces another."""
    check_saveable(learner.agent_spec, learner.game)
    if check_destination(path) is not None and not is_saved_in(name, path):
        raise InputError(
            f"{path} already holds an agent. Choose another name, or go on teaching that one: "
            f"menace-gym play {shlex.quote(str(path))} --save {shlex.quote(str(path))}"
        )


def _one_game(session: PlaySession, machine_seat: int) -> None:
    game, seat = session.game, 1 - machine_seat
    say(f"\nNew game. You move {SEAT_NAMES[seat]}.", "bold")
    thoughts = session.begin(machine_seat)
    while True:
        for thought in thoughts:
            _tell(game, thought)
        say(f"\n{game.text(session.match.seen_by(seat), seat)}\n")
        if session.match.over:
            break
        thoughts = session.play(_ask_move(game, session.match.position, session.legal))
    say(session.outcome(), "bold")
    for number, change in session.reinforcement().items():
        say(f"Box {number}: {change}.")


def _tell(game: Game, thought: Thought) -> None:
    def named(action: int) -> str:
        if not game.legal(thought.position[None])[0, action]:
            return game.action_name(action)
        return as_seen(game, thought.position, action, machines=True).name

    if thought.opened:
        box, squares, drawn = thought.opened
        say(f"MENACE opens box {box.number}:")
        for colour in np.flatnonzero(box.colours).tolist():
            beads, name = bead_count(box.beads[colour]), box.colour(colour).name
            say(f"  {beads:>6} {name:6} for {named(squares[colour])}")
        if drawn is None:
            say("The box is empty.")
        else:
            say(f"The bead drawn is {box.colour(drawn).name}.")
    if thought.action is not None:
        say(f"The machine chooses {named(thought.action)}.")


def _ask_move(game: Game, position: Position, legal: list[int]) -> int:
    """A move is typed as its number, its name, or the squares that it goes from and to."""
    moves = {str(game.action_label(action)[1]): action for action in legal}
    noun = game.action_label(legal[0])[0]
    if noun == "move":  # Its number alone says nothing.
        for number, action in moves.items():
            say(f"  {number:>3}  {game.move_name(position, action)}")
    by_name = {game.move_name(position, action).lower(): action for action in legal}
    by_squares = {"{} {}".format(*game.action_squares(position, each)): each for each in legal}
    while True:
        typed = _read(f"Choose a {noun} ({' '.join(moves)}): ")
        squares = " ".join(re.findall(r"\d+", typed))
        chosen = (by_name | moves).get(typed, by_squares.get(squares))
        if chosen is not None:
            return chosen
        say(f"{typed[:20]!r} is not one of those. Type a number from the list, or q to stop.")


def _again() -> bool:
    while (typed := _read("Play again? (Y/n): ")) not in ("", "y", "yes", "n", "no"):
        say("Type y or n.")
    return not typed.startswith("n")


def _read(prompt: str) -> str:
    typed = input(prompt).strip().lower()
    if typed in STOP:
        raise EOFError
    return typed
