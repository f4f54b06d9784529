"""What runs in each of Ray's worker processes."""

import gc
import logging
import os
import pickle
import sys
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from counterplay.cluster.jobs import Job
from counterplay.core.errors import ClusterError
from counterplay.core.secrets import MaskedStream, masked
from counterplay.io.user_folders import cache_folder

STAGES = 3


@dataclass(frozen=True)
class DriverEnvironment:
    """What a worker takes over from the driver, so that paths and imports mean the same to both."""

    folder: Path
    cache: Path
    #: New with this run, so a machine that has it shares the driver's disk.
    shared: Path
    imports: list[str]

    @classmethod
    def here(cls, shared: Path) -> "DriverEnvironment":
        return cls(Path.cwd(), cache_folder().absolute(), shared, list(sys.path))

    def enter(self) -> None:
        for path, cure in (
            (self.folder, "Run the command in a folder"),
            (self.shared, "Set COUNTERPLAY_CACHE to a folder"),
        ):
            if not path.is_dir():
                raise ClusterError(f"A worker cannot see {path}. {cure} that all the machines share.")
        os.chdir(self.folder)
        os.environ["COUNTERPLAY_CACHE"] = str(self.cache)
        sys.path += [entry for entry in self.imports if entry not in sys.path]


class _Warnings(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._messages: deque[str] = deque()

    def emit(self, record: logging.LogRecord) -> None:
        self._messages.append(record.getMessage())

    def taken(self) -> list[str]:
        assert self.lock
        with self.lock:
            return [self._messages.popleft() for _ in range(len(self._messages))]


class RayWorker:
    """Ray calls `run` from as many threads as there are stages, which is how the stages overlap."""

    def __init__(self) -> None:
        self._job: Job[Any, Any] = Job()
        self._reader, self._worker, self._writer = (ThreadPoolExecutor(1) for _ in range(STAGES))
        self._warnings = _Warnings()
        logging.getLogger("counterplay").addHandler(self._warnings)
        # Ray keeps what a generator prints in its logs.
        sys.stdout, sys.stderr = MaskedStream(sys.stdout, masked), MaskedStream(sys.stderr, masked)

    def begin(self, environment: DriverEnvironment, job: bytes) -> None:
        self._job = Job()
        gc.collect()  # the last job's models make room for this one's
        environment.enter()
        self._worker.submit(self._load, job).result()
        self._warnings.taken()  # the driver gave these when it loaded its own copy

    def run(self, item: Any) -> tuple[Any, list[str]]:
        """The outcome, and the warnings since the last one."""
        job = self._job
        for thread, stage in ((self._reader, job.read), (self._worker, job.work), (self._writer, job.write)):
            item = thread.submit(job.run_stage, stage, item).result()
        return item, self._warnings.taken()

    def _load(self, job: bytes) -> None:
        self._job = pickle.loads(job)
        self._job.load()
