"""The `composite` generator, which moves the clip's own players on any CPU."""

from counterplay.simulate.composite.generator import Composite

__all__ = ["Composite"]
