"""What a visitor hands in: a machine's file, or typed settings."""

import json
import re
import zipfile
from collections.abc import Mapping
from io import BytesIO
from typing import Any

import numpy as np

from menace_agents import Learner
from menace_agents.core.saving import FORMAT, HEADER, unpack
from menace_agents.tabular.menace import MAX_BEADS
from menace_gym import Game, InputError
from menace_gym.inputs.specs import typed

MAX_UPLOAD, MAX_UNPACKED, MAX_HEADER = 2_000_000, 32_000_000, 20_000
MAX_SIZES = {
    **{"net_arch": 1024, "width": 128, "n_quantiles": 64, "population": 200, "epochs": 5000},
    **{"n_envs": 16, "n_steps": 4096, "batch_size": 1024, "buffer_size": 100_000},
    **{"n_epochs": 30, "n_critic_updates": 30, "cg_max_steps": 30, "planning": 200},
    **{"simulations": 1000, "self_play_simulations": 200, "reuse": 16},
}
"""The options by which one file could take the server's memory or time. Lists are added up."""


def uploaded(content: bytes, games: Mapping[str, Game], seed: int) -> Learner:
    """The agent in a file. Its header is checked before anything is built from it."""
    try:
        with zipfile.ZipFile(BytesIO(content)) as archive, archive.open(HEADER) as member:
            header = json.loads(member.read(MAX_HEADER))
        ours, game = header["format"] == FORMAT, str(header["game"])
        sizes = {k: float(np.sum(v)) for k, v in header["options"].items() if k in MAX_SIZES}
    except Exception:  # zipfile, zlib and json each have errors of their own.
        ours = False
    if not ours:
        raise InputError(
            "That file is damaged, or is not a machine. Choose one that came from Download, or "
            "from menace-gym train --save."
        )
    if game not in games:
        raise InputError(
            f"That machine plays {game[:80]}, which is not on this page. To add a game, start the "
            "server with --game."
        )
    for key in (key for key, size in sizes.items() if size > MAX_SIZES[key]):
        raise InputError(
            f"That machine is too large to upload: its {key} is over {MAX_SIZES[key]:,}. To play "
            "it, name its file when you start the server."
        )
    return unpack(content, "That file", seed, MAX_UNPACKED, game=games[game])


def setting(name: str, text: str) -> Any:
    """A setting of MENACE's, as people type it. A comma parts a list, or else thousands.

    >>> [setting("beads", text) for text in ("1,500", "4, 3 2/1", "400,300,200")]
    [1500, [4, 3, 2, 1], [400, 300, 200]]
    >>> setting("loss", " −1,000 ")
    -1000
    """

    def joined(number: re.Match[str]) -> str:
        digits = number[0].replace(",", "")
        return digits if int(digits) <= MAX_BEADS else number[0]

    text = re.sub(r"(?<![\d,.])[1-9]\d{0,2}(,\d{3})+(?![\d,]*\d)", joined, text.replace("−", "-"))
    return typed("/".join(re.findall(r"[^\s,;/]+", text)) if name == "beads" else text.strip())
