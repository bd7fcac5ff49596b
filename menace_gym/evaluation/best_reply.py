"""How to play against a policy that you know, in a listed game."""

import sys

from menace_gym import events
from menace_gym.errors import one_of
from menace_gym.evaluation.exact import exact_evaluator
from menace_gym.evaluation.mdp import ENDINGS
from menace_gym.evaluation.sweeps import WORST, sweep
from menace_gym.game import Game
from menace_gym.games.registry import get_game
from menace_gym.opponents.players import SEAT_NAMES, get_player
from menace_gym.opponents.policies import Policy


def how_to_beat(policy: Policy, game: str | Game = "tictactoe", seat: str = "first") -> list[int]:
    """The moves of both sides in a game that a policy loses; none if it is unbeatable.

    The opponent plays for the best chance of winning, and the policy makes the likeliest of its
    moves that lead to a loss. A forfeit ends the list with the illegal move, or `n_actions`.
    """
    return BestReply(policy, get_game(game), seat).winning_line()


class BestReply:
    """The opponent who knows a policy, which sits in `seat`, and plays to beat it."""

    def __init__(self, policy: Policy, game: Game, seat: str) -> None:
        sys.audit(events.SOLVE)
        evaluator = exact_evaluator(get_player(game, "random"), one_of("seat", seat, SEAT_NAMES))
        self._mdp = evaluator.mdp
        self._answers = get_player(game, policy).probabilities(evaluator.observations)
        self._danger = sweep(self._mdp, self._answers)[:, WORST]
        self.chance = min(float(self._danger[self._mdp.starts[0]]), 1.0)
        """Of beating it, from the start."""

    def winning_line(self) -> list[int]:
        """The moves of both sides in a game that the policy loses, as `how_to_beat` gives them."""
        mdp, answers, danger = self._mdp, self._answers, self._danger
        node, moves = mdp.starts[0], []
        while node >= ENDINGS and danger[node]:
            chances = answers[mdp.shown[0, node]] if mdp.mine[node] else 1
            threats = chances * danger[mdp.targets[node, :-1]]
            moves.append(int(threats.argmax()) if threats.any() else len(threats))
            node = mdp.targets[node, moves[-1]]
        return moves
