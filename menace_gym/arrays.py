"""Names for the kinds of array that pass between the modules."""

import numpy as np
from numpy.typing import NDArray

Position = NDArray[np.int8]
"""One observation, shape (d,): the game as the player to move sees it."""

Positions = NDArray[np.int8]
"""A batch of observations, shape (n, d)."""

Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
