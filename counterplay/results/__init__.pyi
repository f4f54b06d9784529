from .importing import read_runs as read_runs
from .runs import ClipResult as ClipResult
from .runs import Run as Run
from .store import Store as Store
