"""Counterfactual sports video: track a clip, script a play, and see what would have happened."""

import lazy_loader

from counterplay.notebook.startup import connect_to_notebooks

# Each name in __init__.pyi is imported on first use, so that `counterplay --help` answers at once.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

connect_to_notebooks()
