"""How the packaged networks are made. It is not installed: run its modules from a clone."""
