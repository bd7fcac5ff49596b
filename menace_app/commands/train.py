"""`train` in a terminal: one run, told as a class would follow it."""

import shlex
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from rich.text import Text

import menace_agents
from menace_agents import Learner
from menace_agents.core.abilities import Draws, HoldsArrays
from menace_agents.core.learner import has_values
from menace_agents.core.lookup import SELF, is_saved_in, respelt
from menace_agents.core.saving import check_destination, check_saveable
from menace_agents.core.value_plots import draw_values
from menace_agents.tabular.bead_plots import bead_count, draw_boxes
from menace_agents.tabular.matchboxes import PLACES, Box, boxes, has_boxes
from menace_app.commands.evaluate import score_rows, show_scores
from menace_app.picture_files import check_picture, save_picture
from menace_app.terminal import INTERRUPTED, complain, console, failed, is_interruption, say
from menace_bench.training import Block, Training
from menace_gym import InputError
from menace_gym.evaluation.scoring import evaluator_class
from menace_gym.inputs.files import free_name
from menace_gym.opponents.players import OPPONENTS, Player, get_player, names_opponent

BAR = 40
COMMAND = "menace-gym train"
SHADES = (("#", "blue"), ("=", "white"), (".", "red"))


def main(agent: str, save: Path | None = None, draw: Path | None = None, **flags: Any) -> int:
    """Train, tell, and give the exit status."""
    agent, opponent = respelt(agent), respelt(flags.get("opponent", "random"))
    ours = opponent == SELF or names_opponent(opponent)
    blamed = agent if ours else f"{agent} against {opponent}"
    if save and draw and save.absolute() == draw.absolute():
        raise InputError(f"--save and --draw both name {save}.")
    try:
        training = Training(agent, **flags)
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        return failed(blamed, error)
    if save:
        _check_save(agent, training, save)
    if draw:
        _check_drawable(training.learner, draw)

    try:
        _introduce(agent, training)
        training.run(_show_block)
    except BaseException as error:
        if is_interruption(error):
            return _stop(agent, training, save, flags)
        return failed(blamed, error)
    if save:  # Before all else, so that nothing that goes wrong later can cost the training.
        menace_agents.save(training.learner, save, made_by=_command(agent, training))
        say(f"\nSaved in {save}")
    try:
        _conclude(agent, training)
    except (Exception, SystemExit) as error:
        return failed(blamed, error)
    if draw:
        _draw(training.learner, draw)
    return 0


def _command(agent: str, training: Training) -> str:
    """What makes two trainings the same but for their length and their seed."""
    words = ["menace-gym", "train", agent, "--game", training.game.name]
    words += ["--opponent", training.opponent_label, "--seat", training.settings.seat]
    return shlex.join(words)


def _check_save(agent: str, training: Training, path: Path) -> None:
    """Only the agent that is being trained, or this command's earlier output, is replaced."""
    check_saveable(training.learner.agent_spec, training.game)
    header = check_destination(path)
    if header is None or is_saved_in(agent, path):
        return
    if (made_by := header.get("made_by")) != _command(agent, training):
        origin = f", from: {made_by}" if made_by else ", which this command did not write"
        raise InputError(
            f"{path} already holds another agent{origin}. Choose another name, or delete it."
        )


def _stop(agent: str, training: Training, save: Path | None, flags: dict[str, Any]) -> int:
    """After Ctrl-C, keep what has been learnt, and say how to go on."""
    if not save:
        complain("Stopped.")
        return INTERRUPTED
    if check_destination(save) is not None and not is_saved_in(agent, save):
        save = free_name(save)  # That one was trained to the end.
    menace_agents.save(training.learner, save, made_by=_command(agent, training))
    complain(f"Stopped, and saved in {save}.")
    if not training.learner.agent_spec.built_in:
        complain("A plug-in is saved as its policy, which can play but cannot go on learning.")
        return INTERRUPTED
    settings = training.settings
    played = training.blocks[-1].last if training.blocks else 0
    # With its old seed, it would meet the same random numbers again.
    flags = flags | {"games": max(settings.games - played, 1), "seed": settings.seed + 1}
    words = ["menace-gym", "train", str(save), "--save", str(save)]
    for key, given in flags.items():
        for value in given if isinstance(given, list) else [given]:
            words += [f"--{key.replace('_', '-')}", str(value)]
    complain(f"To go on: {shlex.join(words)}")
    return INTERRUPTED


def _draw(learner: Learner, path: Path) -> None:
    first = [box for box in boxes(learner) if box.move <= 2][:48] if has_boxes(learner) else []
    if first:
        figure = draw_boxes(first, "Beads in the early boxes")
    else:
        figure = draw_values(learner) if has_values(learner) else learner.agent.figure()
    save_picture(figure, path, COMMAND)
    say(f"Drawn in {path}")


def _check_drawable(learner: Learner, path: Path) -> None:
    if not (has_boxes(learner) or has_values(learner) or isinstance(learner.agent, Draws)):
        raise InputError(f"{learner.name} has nothing to draw for {learner.game.title}.")
    check_picture(path, COMMAND)


def _introduce(agent: str, training: Training) -> None:
    seat, seed = training.settings.seat, training.settings.seed
    also = ", which learns too" if training.other_learner else ""
    alone = training.opponent is None or training.learner.agent_spec.self_play
    against = "itself" if alone else training.opponent_label
    say(f"{agent} learns {training.game.title} against {against}{also}.", "bold")
    say(f"Seat: {f'both, and {seat} for its score' if alone else seat}. Seed: {seed}.")
    if training.note:
        say(training.note, "yellow")
    if has_boxes(training.learner):
        needed = Counter(box.move for box in boxes(training.learner, "random" if alone else seat))
        say(f"Boxes needed: {' + '.join(map(str, needed.values()))} = {needed.total():,}")
    say(f"\n{'games':>19}     win    draw    loss  # win  = draw  . loss", "bold")


def _show_block(block: Block) -> None:
    counts = np.array([block.won, block.drawn, block.lost])
    shares = counts / counts.sum()
    widths = np.diff(np.r_[0, shares.cumsum() * BAR].round().astype(int))
    games = f"{block.first:,}-{block.last:,}"
    numbers = f"{games:>19}" + "".join(f"{share:8.1%}" for share in shares)
    bars = ((shade * n, colour) for (shade, colour), n in zip(SHADES, widths, strict=True))
    console.print(Text.assemble(numbers, "  ", *bars), soft_wrap=True)


def _conclude(agent: str, training: Training) -> None:
    settings, other_learner = training.settings, training.other_learner
    if settings.until or training.unplayed:
        say()
    if training.proved_at is not None:
        say(
            f"Proved after {training.proved_at:,} games: {settings.until}, for greedy play.", "bold"
        )
    elif settings.until:
        say(f"Not proved within {settings.games:,} games: {settings.until}.", "bold")
    if training.unplayed:
        say(f"It returned with {training.unplayed:,} games unplayed; its last policy played those.")
    if training.audit.simulated:
        say(f"\nMoves simulated besides its games: {training.audit.simulated:,}")
    if training.audit.note and not training.learner.agent_spec.built_in:
        say(f"\nA comparison would not rank this run: it {training.audit.note}.", "yellow")
    met = {training.opponent_label: training.opponent} if training.opponent else {}
    _show_side(training, agent, training.learner, settings.seat, met | training.scorers)
    if other_learner:
        first = {agent: get_player(training.game, training.learner.policy)}
        _show_side(training, training.opponent_label, other_learner, other_learner.seat, first)


def _show_side(
    training: Training, name: str, learner: Learner, seat: str, opponents: dict[str, Player]
) -> None:
    """What one learner has learnt, and its final score against each of the `opponents`."""
    if facts := _facts(learner):
        where = f", seat {seat}" if training.other_learner else ""
        say(f"\nWhat {name} learnt{where}", "bold")
        say("\n".join(facts))
    try:
        exact = evaluator_class(learner.game).exact
    except InputError as unscorable:
        say(f"\n{unscorable}")
        return
    if training.other_learner and exact:
        opponents = opponents | {each: get_player(learner.game, each) for each in OPPONENTS}
    kind = "exact" if exact else "sampled"
    say(f"\nFinal {kind} score of {name}, seat {seat}", "bold")
    show_scores(score_rows(learner, learner.game, opponents, seat, seed=training.settings.seed))


def _facts(learner: Learner) -> list[str]:
    if has_boxes(learner):
        every = boxes(learner)
        opened = f"Boxes opened: {sum(box.opened > 0 for box in every):,} of {len(every):,}"
        return [opened, *(_first_beads(box) for box in every if box.move == 1)]
    facts = learner.agent.facts() if isinstance(learner.agent, HoldsArrays) else {}
    return [f"{name}: {value}" for name, value in facts.items()]


def _first_beads(box: Box) -> str:
    """By kind of square in tic-tac-toe, and by colour in a game whose pieces move."""
    if box.game.name != "tictactoe":
        colours = np.flatnonzero(box.colours).tolist()
        held = [f"{box.colour(each).name} {bead_count(box.beads[each])}" for each in colours]
        return f"Beads in box {box.number}: {', '.join(held)}"
    places = np.array(PLACES)
    counts = [
        f"{place} {bead_count(box.beads[places == place].sum())}"
        for place in dict.fromkeys(places[box.colours])
    ]
    after = "".join(f" after X on square {square}" for square in np.flatnonzero(box.board))
    return f"Beads in the first box{after}: {', '.join(counts)}"
