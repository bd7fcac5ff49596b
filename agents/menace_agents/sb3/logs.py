"""A model's progress, written for TensorBoard."""

from importlib.util import find_spec
from pathlib import Path
from tempfile import mkdtemp

from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.logger import TensorBoardOutputFormat

from menace_gym import InputError

LOG_INTERVAL = 100
"""Games between two points of a curve."""


class TensorBoardLog:
    """Writes the mean return, and what `train` recorded. With no `parent` it writes nothing."""

    def __init__(self, model: BaseAlgorithm, parent: str, name: str) -> None:
        self.model, self.parent, self.name = model, parent, name
        self._folder = ""
        self._games = 0

    def prepare(self) -> None:
        """Make the run's folder. Its name is unique, as parallel runs may have the same seed."""
        if not self.parent or self._folder:
            return
        if not find_spec("tensorboard"):
            raise InputError("tensorboard_log needs TensorBoard: pip install tensorboard")
        parent = Path(self.parent).expanduser()
        try:
            parent.mkdir(parents=True, exist_ok=True)
            self._folder = mkdtemp(prefix=f"{self.name}-", dir=parent.absolute())
        except OSError as error:
            raise InputError(f"Cannot write tensorboard_log={parent}: {error.strerror}.") from error

    def add_game(self, total_reward: float) -> None:
        if not self._folder:
            return
        logger = self.model.logger
        logger.record_mean("rollout/ep_rew_mean", total_reward)
        self._games += 1
        if self._games % LOG_INTERVAL == 0:
            if not logger.output_formats:
                logger.output_formats.append(TensorBoardOutputFormat(self._folder))
            logger.record("time/episodes", self._games)
            logger.dump(self.model.num_timesteps)

    def close(self) -> None:
        """Between calls of `learn` no file is open, so the agent can be copied."""
        self.model.logger.close()
        self.model.logger.output_formats.clear()
