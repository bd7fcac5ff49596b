"""What a visitor hands in: a machine's file, or typed settings."""

import json
import re
import zipfile
from collections.abc import Mapping
from dataclasses import fields
from io import BytesIO
from typing import Any, Literal, get_args, get_origin

import numpy as np

from menace_agents import Learner
from menace_agents.core.saving import FORMAT, HEADER, unpack
from menace_agents.tabular.menace import MAX_BEADS
from menace_agents.tabular.menace_variants import Menace
from menace_gym import Game, InputError
from menace_gym.inputs.specs import typed

MAX_UPLOAD, MAX_UNPACKED, MAX_HEADER = 2_000_000, 32_000_000, 20_000
MAX_SIZES = {
    "net_arch": 1024,
    "width": 128,
    "n_quantiles": 64,
    "population": 200,
    "epochs": 5000,
    "n_envs": 16,
    "n_steps": 4096,
    "batch_size": 1024,
    "buffer_size": 100_000,
    "n_epochs": 100,
    "gradient_steps": 32,
    "n_critic_updates": 30,
    "cg_max_steps": 30,
    "planning": 500,
    "simulations": 1000,
    "self_play_simulations": 200,
    "reuse": 16,
}
"""The options by which one file could take the server's memory or time. Lists are added up."""
MAX_NAME = 40
THOUSANDS = r"(?<![\d,.])[1-9]\d{0,2}(,\d{3})+(?![\d,]*\d)"
MENACES_OPTIONS = {option.name: option for option in fields(Menace)}
LABELS = {"beads": "Starting beads", "empty": "Empty box"}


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
    if key := next((key for key, size in sizes.items() if size > MAX_SIZES[key]), None):
        raise InputError(
            f"That machine is too large to upload: its {key} is over {MAX_SIZES[key]:,}. To play "
            "it, name its file when you start the server."
        )
    return unpack(content, "That file", seed, MAX_UNPACKED, game=games[game])


def machines_name(text: str) -> str:
    name = " ".join(text.split())
    if len(name) > MAX_NAME or not name.replace("\u200d", "").isprintable():  # It joins emoji.
        raise InputError(f"A name is at most {MAX_NAME} letters, digits and signs.")
    return name


def label(option: str) -> str:
    """What the form calls one of MENACE's options."""
    return LABELS.get(option, option.capitalize())


def choices(option: str) -> tuple[str, ...]:
    """There are none for a number."""
    kind = MENACES_OPTIONS[option].type
    return get_args(kind) if get_origin(kind) is Literal else ()


def setting(game: Game, option: str, text: str) -> Any:
    """One of MENACE's, as people type it. A wrong one is refused in the form's own words."""
    text = text.replace("−", "-").strip()
    value = _beads(text) if option == "beads" else typed(re.sub(THOUSANDS, _joined, text))
    try:
        Menace.check(game, {option: value})
    except InputError:
        message = f"{label(option)} must be {_allowed(option)}, not “{text[:40]}”."
        raise InputError(message) from None
    return value


def _beads(text: str) -> Any:
    """A comma parts a list, unless it can hardly be anything but a mark of thousands.

    >>> [_beads(text) for text in ("1,500", "100,000", "200,100", "4, 3 2/1", "400,300,200")]
    [1500, 100000, [200, 100], [4, 3, 2, 1], [400, 300, 200]]
    """

    def read(number: re.Match[str]) -> str:
        is_list = re.fullmatch(r"[1-9]\d\d(,[1-9]\d\d)+", number[0])
        return number[0] if is_list else _joined(number)

    return typed("/".join(re.findall(r"[^\s,;/]+", re.sub(THOUSANDS, read, text))))


def _joined(number: re.Match[str]) -> str:
    return number[0].replace(",", "")


def _allowed(option: str) -> str:
    if option == "beads":
        return f"whole numbers from 1 to {MAX_BEADS:,}, such as 4 or 8,4,2,1"
    if choices(option):
        return " or ".join(choices(option))
    limits = MENACES_OPTIONS[option].metadata
    if "gt" in limits:
        return f"a number above {limits['gt']:,} and at most {limits['le']:,}"
    return f"a number from {limits['ge']:,} to {limits['le']:,}"
