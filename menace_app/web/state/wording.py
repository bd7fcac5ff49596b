"""What the page says about the game and the machine."""

from menace_agents.tabular.bead_plots import bead_count
from menace_agents.tabular.matchboxes import has_boxes, is_menace
from menace_app.web.labels import unusual_settings
from menace_app.web.room import Room
from menace_gym import Game
from menace_gym.games.quarto import Quarto
from menace_gym.games.quarto.notation import ATTRIBUTES
from menace_gym.inputs.specs import name_of

FIXED = {
    "random": "It plays any legal move, and learns nothing.",
    "careful": "It wins if it can, avoids losing on the next turn, and learns nothing.",
    "perfect": "It never makes a mistake, and learns nothing.",
}


def rules(game: Game) -> str:
    if not isinstance(game, Quarto):
        return game.description
    pairs = ", ".join(" or ".join(pair) for pair in ATTRIBUTES)
    return (
        "Place the piece that you were given, then choose the one that your opponent must place. "
        f"Whoever completes a line of four that share an attribute wins. The pairs are {pairs}."
    )


def lesson(room: Room) -> str | None:
    """How this MENACE learns, in a sentence."""
    if not room.learner or not is_menace(room.learner):
        return None
    settings = room.learner.settings

    def change(beads: float) -> str:
        if beads > 0 and settings.reward == "remove":
            return f"takes away {bead_count(beads)} of every other colour"
        if beads:
            return f"{'adds' if beads > 0 else 'takes away'} {bead_count(abs(beads))}"
        return "changes nothing"

    name, which = "MENACE", "each colour that it drew"
    if settings.is_gardners:
        name, which = "Gardner's machine", "the last colour that it drew"
    elif settings.fade < 1:
        which = "the last colour that it drew, and by less those before"
    return (
        f"{name} moves by drawing a coloured bead from a matchbox, and learns by changing the "
        f"beads of {which}: a win {change(settings.win)}, a draw {change(settings.draw)}, and a "
        f"loss {change(settings.loss)}."
    )


def about(room: Room, machine: str) -> str:
    learner = room.learner
    if not learner:
        return FIXED[machine] if machine in FIXED else f"It is {name_of(machine)}, with mistakes."
    spec = learner.agent_spec
    parts = [(spec.kind.__doc__ or "").strip().partition("\n")[0]]
    if is_menace(learner) and learner.settings.is_gardners:
        parts = ["Matchboxes under Martin Gardner's rule."]
    if unusual := unusual_settings(learner):
        parts.append(f"It has {unusual}.")
    if room.teachers and not room.session.learns and not room.session.likeliest:
        parts.append("It learns from training, but not from your games.")
    if room.learns and not room.can_be_kept:
        parts.append("A plug-in cannot be saved in so large a game, so this one is not kept.")
    if not has_boxes(learner):
        parts.append(f"What it is told in advance: {spec.told}")
    return " ".join(parts).strip()


def record(room: Room) -> str:
    history = room.history
    won, drawn, lost = history.record
    came = ""
    if history.earlier:
        came = f"It came with {history.earlier:,} games behind it. "
    elif history.earlier is None and history.uploaded:
        came = "It came as a file that counts no games. "
    where = f"Here, moving {room.seat}, it" if came else f"Moving {room.seat}, the machine"
    return f"{came}{where} has won {won:,}, drawn {drawn:,} and lost {lost:,}."
