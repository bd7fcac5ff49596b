"""The generated data that ships with the game: plain arrays, with a format version."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from menace_gym.errors import InputError

FOLDER = Path(__file__).parent
VERSION = 1


def save(name: str, arrays: dict[str, Any], folder: Path = FOLDER) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(folder / f"{name}.npz", version=VERSION, **arrays)


def load(name: str, folder: Path = FOLDER) -> dict[str, NDArray[Any]]:
    path = folder / f"{name}.npz"
    with np.load(path, allow_pickle=False) as file:
        arrays = dict(file)
    if (version := arrays.pop("version", None)) != VERSION:
        raise InputError(f"{path} has format version {version}, but version {VERSION} is needed.")
    return arrays
