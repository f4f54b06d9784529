"""From trajectories to a generator's inputs."""

from counterplay.motion.problems import Problem
from counterplay.motion.resolve import script
from counterplay.plays.play import Play

__all__ = ["Play", "Problem", "script"]
