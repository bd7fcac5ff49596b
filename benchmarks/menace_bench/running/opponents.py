"""An opponent as the user names it: `random`, `careful`, `perfect`, or a saved agent's file."""

import hashlib
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from menace_agents.core.lookup import seat_note
from menace_agents.core.saving import unpack
from menace_gym import Game, InputError
from menace_gym.errors import unknown
from menace_gym.files import read_bytes
from menace_gym.opponents.players import OPPONENTS, OTHER_SEAT, Player, PolicyPlayer, get_player


@dataclass(frozen=True)
class OpponentSpec:
    label: str
    content: bytes | None = field(default=None, repr=False)
    """A saved agent's file, which travels to the workers with each task."""

    def player(self, game: Game) -> Player:
        return get_player(game, self.label) if self.content is None else _saved(self, game)[0]

    def note(self, game: Game, seat: str) -> str | None:
        """A warning, if facing a player in `seat` puts a saved agent where it did not train."""
        trained = "random" if self.content is None else _saved(self, game)[1]
        note = seat_note(self.label, trained, OTHER_SEAT[seat])
        return note and f"{note} To meet it at its best, use --seat {OTHER_SEAT[trained]}."

    def checksum(self) -> str | None:
        return None if self.content is None else hashlib.sha256(self.content).hexdigest()


def find_opponent(text: str, game: Game, folder: Path = Path()) -> OpponentSpec:
    if text in OPPONENTS:
        return OpponentSpec(text)
    path = folder / Path(text).expanduser()
    if not path.is_file():
        raise InputError(f"{unknown('opponent', text, OPPONENTS)} Or give a saved agent's file.")
    opponent_spec = OpponentSpec(text, read_bytes(path))
    opponent_spec.player(game)
    return opponent_spec


@lru_cache(maxsize=8)
def _saved(opponent_spec: OpponentSpec, game: Game) -> tuple[Player, str]:
    """The player, and the seat in which it trained."""
    learner = unpack(opponent_spec.content or b"", opponent_spec.label)
    if learner.game is not game:
        raise InputError(f"{opponent_spec.label} plays {learner.game.title}, not {game.title}.")
    return PolicyPlayer(game, learner.policy, fixed=True), learner.seat
