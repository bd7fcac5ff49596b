"""Tic-tac-toe and Quarto as Gymnasium environments, with exact evaluation and solvers."""

from menace_gym.game import Game
from menace_gym.games.quarto import Quarto
from menace_gym.games.tictactoe import TicTacToe
from menace_gym.registry import get_game, register

__all__ = ["Game", "get_game", "register"]

register(TicTacToe())
register(Quarto())
