"""How to play against a policy that you know, in a small game."""

from collections.abc import Iterable

from menace_gym.arena import ENDINGS, Arena
from menace_gym.arrays import Floats
from menace_gym.errors import one_of
from menace_gym.exact import WORST, get_exam, sweep
from menace_gym.game import Game
from menace_gym.players import SEAT_NAMES, get_player
from menace_gym.policies import Policy
from menace_gym.registry import get_game


def how_to_beat(policy: Policy, game: str | Game = "tictactoe", seat: str = "first") -> list[int]:
    """The moves of both sides in a game that a policy loses; none if it is unbeatable.

    The opponent plays for the best chance of winning, and the policy makes the likeliest of its
    moves that lead to a loss. A forfeit ends the list with the illegal move, or `n_actions`.
    """
    arena, answers, danger = _examine(policy, get_game(game), seat)
    node, moves = arena.starts[0], []
    while node >= ENDINGS and danger[node]:
        chances = answers[arena.shown[0, node]] if arena.mine[node] else 1
        threats = chances * danger[arena.targets[node, :-1]]
        moves.append(int(threats.argmax()) if threats.any() else len(threats))
        node = arena.targets[node, moves[-1]]
    return moves


def winning_chances(policy: Policy, game: Game, seat: str, moves: Iterable[int]) -> Floats:
    """After these moves of both sides, the chance of beating the policy with each next move."""
    arena, _, danger = _examine(policy, game, seat)
    node = arena.starts[0]
    for move in moves:
        node = arena.targets[node, move]
    return danger[arena.targets[node, :-1]]


def _examine(policy: Policy, game: Game, seat: str) -> tuple[Arena, Floats, Floats]:
    """The arena, the policy's answers, and its chance of losing from each node at worst."""
    exam = get_exam(get_player(game, "random"), one_of("seat", seat, SEAT_NAMES))
    answers = get_player(game, policy).probabilities(exam.observations)
    return exam.arena, answers, sweep(exam.arena, answers)[:, WORST]
