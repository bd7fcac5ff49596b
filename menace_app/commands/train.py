"""`train` in a terminal: one run, told as a class would follow it."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from rich.text import Text

import menace_agents
from menace_agents import Learner
from menace_agents.core.learner import has_values
from menace_agents.core.saving import check_destination, check_saveable
from menace_agents.core.value_plots import draw_values
from menace_agents.tabular.bead_plots import bead_count, draw_boxes
from menace_agents.tabular.matchboxes import PLACES, Box, boxes, has_boxes
from menace_app.commands.evaluate import score_rows, show_scores
from menace_app.terminal import console, failed, say
from menace_bench.running.opponents import SELF
from menace_bench.training import Block, Training
from menace_gym import InputError
from menace_gym.errors import one_of
from menace_gym.evaluation.scoring import evaluator_class
from menace_gym.inputs.files import check_writable, replacing
from menace_gym.opponents.players import OPPONENTS, get_player, names_opponent

BAR = 40
SHADES = (("#", "blue"), ("=", "white"), (".", "red"))


def main(agent: str, save: Path | None = None, draw: Path | None = None, **flags: Any) -> int:
    """Train, tell, and give the exit status."""
    opponent = flags.get("opponent", "random")
    blamed = (
        agent if opponent == SELF or names_opponent(opponent) else f"{agent} against {opponent}"
    )
    if save and draw and save.absolute() == draw.absolute():
        raise InputError(f"--save and --draw both name {save}.")
    try:
        training = Training(agent, **flags)
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        return failed(blamed, error)
    learner = training.learner
    if save:
        check_saveable(learner.agent_spec, learner.game)
        check_destination(save)
    if draw:
        _check_drawable(learner, draw)
    try:
        _introduce(agent, training)
        training.run(_show_block)
        _conclude(agent, training)
    except (Exception, SystemExit) as error:
        return failed(blamed, error)
    if save:
        menace_agents.save(learner, save)
        say(f"Saved in {save}")
    if draw:
        first = [box for box in boxes(learner) if box.move <= 2][:48] if has_boxes(learner) else []
        figure = draw_boxes(first, "Beads in the early boxes") if first else _figure(learner)
        with replacing(draw) as draft:
            figure.savefig(draft, dpi=150)
        say(f"Drawn in {draw}")
    return 0


def _figure(learner: Learner) -> Figure:
    return draw_values(learner) if has_values(learner) else learner.agent.figure()


def _check_drawable(learner: Learner, path: Path) -> None:
    if not (has_boxes(learner) or has_values(learner) or hasattr(learner.agent, "figure")):
        raise InputError(f"{learner.name} has nothing to draw for {learner.game.title}.")
    one_of("picture format", path.suffix.lower(), (".png", ".svg", ".pdf"))
    check_writable(path)


def _introduce(agent: str, training: Training) -> None:
    s, also = training.settings, ", which learns too" if training.other_learner else ""
    alone = training.opponent is None or training.learner.agent_spec.self_play
    against = "itself" if alone else training.opponent_label
    say(f"{agent} learns {training.game.title} against {against}{also}.", "bold")
    say(f"Seat: {f'both, and {s.seat} for its score' if alone else s.seat}. Seed: {s.seed}.")
    if training.note:
        say(training.note, "yellow")
    if has_boxes(training.learner):
        needed = Counter(box.move for box in boxes(training.learner, "random" if alone else s.seat))
        say(f"Boxes needed: {' + '.join(map(str, needed.values()))} = {needed.total():,}")
    say(f"\n{'games':>19}     win    draw    loss  # win  = draw  . loss", "bold")


def _show_block(block: Block) -> None:
    shares = np.array(block[2:]) / sum(block[2:])
    widths = np.diff(np.r_[0, shares.cumsum() * BAR].round().astype(int))
    numbers = f"{f'{block.first:,}-{block.last:,}':>19}" + "".join(f"{s:8.1%}" for s in shares)
    bars = ((shade * n, colour) for (shade, colour), n in zip(SHADES, widths, strict=True))
    console.print(Text.assemble(numbers, "  ", *bars), soft_wrap=True)


def _conclude(agent: str, training: Training) -> None:
    s, other_learner = training.settings, training.other_learner
    if s.until or training.unplayed:
        say()
    if training.proved_at is not None:
        say(f"Proved after {training.proved_at:,} games: {s.until}, for greedy play.", "bold")
    elif s.until:
        say(f"Not proved within {s.games:,} games: {s.until}.", "bold")
    if training.unplayed:
        say(f"It returned with {training.unplayed:,} games unplayed; its last policy played those.")
    if training.audit.simulated:
        say(f"\nMoves simulated besides its games: {training.audit.simulated:,}")
    if training.audit.note and not training.learner.agent_spec.built_in:
        say(f"\nA comparison would not rank this run: it {training.audit.note}.", "yellow")
    met = {training.opponent_label: training.opponent} if training.opponent else {}
    sides = [(agent, training.learner, s.seat, met | {training.scorer_label: training.scorer})]
    if other_learner:
        first = {agent: get_player(training.game, training.learner.policy)}
        sides.append((s.opponent, other_learner, other_learner.seat, first))
    for name, learner, seat, opponents in sides:
        if facts := _facts(learner):
            say(f"\nWhat {name} learnt" + f", seat {seat}" * bool(other_learner), "bold")
            say("\n".join(facts))
        exact = evaluator_class(learner.game).exact
        if other_learner and exact:
            opponents |= {name: get_player(learner.game, name) for name in OPPONENTS}
        kind = "exact" if exact else "sampled"
        say(f"\nFinal {kind} score of {name}, seat {seat}", "bold")
        show_scores(score_rows(learner, learner.game, opponents, seat, seed=s.seed))


def _facts(learner: Learner) -> list[str]:
    if has_boxes(learner):
        every = boxes(learner)
        opened = f"Boxes opened: {sum(box.opened > 0 for box in every):,} of {len(every):,}"
        return [opened, *(_first_beads(box) for box in every if box.move == 1)]
    facts = learner.agent.facts() if learner.agent_spec.built_in else {}
    return [f"{name}: {value}" for name, value in facts.items()]


def _first_beads(box: Box) -> str:
    """By kind of square in tic-tac-toe, and by colour in a game whose pieces move."""
    if box.game.name != "tictactoe":
        held = (
            f"{box.colour(a).name} {bead_count(box.beads[a])}"
            for a in box.colours.nonzero()[0].tolist()
        )
        return f"Beads in box {box.number}: {', '.join(held)}"
    places = np.array(PLACES)
    counts = [
        f"{place} {bead_count(box.beads[places == place].sum())}"
        for place in dict.fromkeys(places[box.colours])
    ]
    after = "".join(f" after X on square {square}" for square in np.flatnonzero(box.board))
    return f"Beads in the first box{after}: {', '.join(counts)}"
