"""Scored runs, the store that keeps them, and its reports."""

import lazy_loader

# Each name in __init__.pyi is imported on first use, so that scoring without a store loads no database.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
