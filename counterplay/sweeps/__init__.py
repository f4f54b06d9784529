"""One play, varied over a grid."""

from counterplay.sweeps.sweeping import Sweep, sweep_play
from counterplay.sweeps.trials import Trial

__all__ = ["Sweep", "Trial", "sweep_play"]
