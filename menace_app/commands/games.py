"""`games`: the list of games, or the rules of one."""

import inspect

from menace_app.terminal import say, show_table
from menace_gym import Game, check_game, get_game
from menace_gym.core.options import chosen_options, default_options
from menace_gym.evaluation.fixed_order import best_fixed_order
from menace_gym.evaluation.scoring import VERDICTS
from menace_gym.games import registry
from menace_gym.inputs import specs

MAX_ORDERED = 64
"""With more actions than this, there are too many orders for a search to say much."""


def main(game: str | None = None) -> None:
    if game:
        _show(get_game(game))
        return
    rows = [_row(name) for name in registry.names()]
    show_table(["Game, with its options", "Rules"], rows, words=2)
    say("\nFor one game's rules and size: menace-gym games mystery,rules=7")
    say("For your own: menace-gym games my_game.py")


def _row(name: str) -> tuple[str, str]:
    if game := registry.GAMES.get(name):
        options = {key: specs.spell(value) for key, value in chosen_options(game).items()}
        return specs.join(name, options), _summary(type(game))
    if family := registry.FAMILIES.get(name):
        return specs.join(name, dict.fromkeys(default_options(family), "...")), _summary(family)
    return name, "Installed by another package."


def _summary(kind: type[Game]) -> str:
    first_paragraph = (inspect.getdoc(kind) or "").partition("\n\n")[0]
    return " ".join(first_paragraph.replace("`", "").split())


def _show(game: Game) -> None:
    if game.checksum:
        check_game(game)
    say(f"{game.title} ({game.name})", "bold")
    say(f"\n{game.description}\n\n{game.text(game.start)}\n")
    say(f"Actions: {game.n_actions:,}. Symmetries: {len(game.symmetries):,}.")
    if game.positions is None:
        say("It has too many positions to list, so it is scored on a sample of games.")
        if not game.solvable:
            say("It has no solver, and so no perfect player. For strong play, use mcts.")
        return
    values = game.solve(game.start)[game.legal(game.start[None])[0]]
    say(f"Positions with a move due: {game.positions:,}.")
    say(f"With perfect play the first player {VERDICTS[int(values.max())]}.")
    if game.n_actions <= MAX_ORDERED:
        _show_fixed_orders(game)


def _show_fixed_orders(game: Game) -> None:
    say(
        "\nA fixed order of actions plays the first that is legal, and never looks at the board. "
        "In the first seat, the best one found leaves this share of random play's regret:"
    )
    for opponent in ("random", "careful"):
        order = best_fixed_order(game, opponent)
        listed = " ".join(map(str, order.actions))
        say(f"  against {opponent}: {order.left:.2f}, with the order {listed}")
