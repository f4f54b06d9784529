"""A generator that tells what it is asked, and that waits or dies where it is told to."""

import hashlib
import os
import signal
import time
from pathlib import Path

import numpy as np

from counterplay.simulate.baselines import Cutout


class Journal:
    """A folder through which a trial and its generators, in whatever process, talk."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)

    def note(self, event):
        with (self.folder / "events").open("a") as file:
            file.write(f"{event} {os.getpid()}\n")

    def pids(self, event):
        """The process behind each time that it happened."""
        events = self.folder / "events"
        lines = events.read_text().splitlines() if events.exists() else []
        return [int(line.split()[1]) for line in lines if line.split()[0] == str(event)]

    def begun(self, clip):
        return self.pids(seed_of(clip))

    def order(self, what, clip):
        """A file whose presence makes the generator `wait`, `die` or `raise` on that clip."""
        return self.folder / f"{what}-{seed_of(clip)}"


def seed_of(clip):
    return int(hashlib.sha256(clip.encode()).hexdigest()[:12], 16)


class Witness(Cutout):
    """`cutout`, with a grain that depends on the seed."""

    def __init__(self, journal):
        self.journal, self.settings = Journal(journal), {}

    def prepare(self, prompts):
        self.journal.note("loaded")

    def generate(self, request):
        def told(what):
            return (self.journal.folder / f"{what}-{request.seed}").exists()

        self.journal.note(request.seed)
        if told("die"):
            os.kill(os.getpid(), signal.SIGKILL)
        if told("raise"):
            raise RuntimeError("out of memory")
        while told("wait"):
            time.sleep(0.05)
        grain = np.random.default_rng(request.seed).integers(
            4, size=request.first_frame.shape, dtype=np.uint8
        )
        return (frame ^ grain for frame in super().generate(request))
