"""What the tests share with `benchmarks/cluster.py`."""

import ipaddress
import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from counterplay.drawn import DrawnMatch
from counterplay.io.boxes import write_boxes
from counterplay.io.digests import digest_of
from counterplay.io.video import write_video
from counterplay.results import Store
from tests.support import plugins, witness

CLIPS = [f"{number:02}" for number in range(6)]
COMMAND = (sys.executable, "-m", "counterplay")
_LONGEST_WAIT = 600


def write_split(folder, frames):
    """A different drawn match for each clip, and the generator that the trials use."""
    home = folder / "data" / "T7" / "soccer"
    for part in ("clips", "backgrounds", "bboxes"):
        (home / part).mkdir(parents=True)
    for seed, clip in enumerate(CLIPS):
        match = DrawnMatch(seed, size=(416, 240), fps=10, frames=frames)
        write_video(home / "clips" / f"{clip}.mp4", match.frames(), 10)
        write_video(home / "backgrounds" / f"{clip}.mp4", map(match.background, range(frames)), 10)
        write_boxes(home / "bboxes" / f"{clip}.txt", match.tracks.players)
    plugins.install(witness.Witness, folder / "plugins")


class Trial:
    """Runs of the command that share one output folder, cache and store, and share none with other trials."""

    def __init__(self, folder, name, command=COMMAND, detector="counterplay"):
        self.folder = folder / name
        self.journal = witness.Journal(self.folder / "journal")
        #: Every process that a run was seen to start, and every address of their sockets.
        self.processes, self.addresses = set(), set()
        self._command = [*command, "bench", "t7", folder / "data", "--detector", detector, "--json"]
        self._command += ["--generator", "witness", "--set", "journal=journal", "-o", "videos"]
        imports = os.pathsep.join(map(str, [Path(__file__).parents[2], folder / "plugins"]))
        self._environment = {
            "PYTHONPATH": imports,
            "COUNTERPLAY_CACHE": "cache",
            "COUNTERPLAY_STORE": "runs.db",
        }

    def start(self, *flags):
        with (self.folder / "stdout").open("w") as out, (self.folder / "stderr").open("w") as err:
            environment = os.environ | self._environment
            self.driver = subprocess.Popen(
                [*self._command, *flags], cwd=self.folder, env=environment, stdout=out, stderr=err
            )

    def run(self, *flags):
        self.start(*flags)
        self.wait_until(lambda: self.driver.poll() is not None)
        if self.driver.returncode:
            raise RuntimeError((self.folder / "stderr").read_text())
        return json.loads((self.folder / "stdout").read_text())

    def wait_until(self, condition):
        deadline = time.monotonic() + _LONGEST_WAIT
        while True:
            has_ended = self.driver.poll() is not None
            self._look()
            if condition():
                return
            if has_ended or time.monotonic() > deadline:
                self.driver.kill()
                raise RuntimeError("It never happened.\n" + (self.folder / "stderr").read_text())
            time.sleep(1)

    def interrupt(self):
        """Kills a worker in the middle of one clip and, once that is made, the driver in that of another.

        Returns the clips that were finished by then.
        """
        first, second = CLIPS[1], CLIPS[-1]
        for clip in (first, second):
            self.journal.order("wait", clip).touch()
        self.start("--workers", "2")
        self.wait_until(lambda: self.journal.begun(first))
        (worker := psutil.Process(self.journal.begun(first)[0])).kill()
        self.wait_until(lambda: not _is_alive(worker))
        self.journal.order("wait", first).unlink()
        self.wait_until(lambda: first in self.videos() and self.journal.begun(second))
        self.driver.kill()
        self.driver.wait()
        self.orphans()
        self.journal.order("wait", second).unlink()
        return list(self.videos())

    def orphans(self):
        """The processes that are still there when they have had a minute to notice."""
        deadline = time.monotonic() + 60
        while (alive := list(filter(_is_alive, self.processes))) and time.monotonic() < deadline:
            time.sleep(0.25)
        return alive

    def videos(self):
        return {
            path.parent.name: digest_of(path) for path in sorted(self.folder.glob("videos/*/generated.mp4"))
        }

    def stored(self):
        store = Store(self.folder / "runs.db")
        return [store.get(listing.id) for listing in store.list()]

    def beyond_loopback(self):
        addresses = map(ipaddress.ip_address, self.addresses)
        return [each for each in addresses if not (getattr(each, "ipv4_mapped", None) or each).is_loopback]

    def _look(self):
        with suppress(psutil.Error):
            family = psutil.Process(self.driver.pid).children(recursive=True)
            self.processes.update(family)
            for process in family:
                for socket in process.net_connections():
                    self.addresses.update(end.ip for end in (socket.laddr, socket.raddr) if end)


def _is_alive(process):
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
