"""The pictures that the page shows: the clip's frames, and a preview's as they are rendered."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from counterplay.core.arrays import Image
from counterplay.core.errors import PlayError
from counterplay.core.pictures import shrunk
from counterplay.io.outputs import scratch_folder
from counterplay.io.pictures import encode_jpeg
from counterplay.plays.play import Play
from counterplay.scene.folder import Scene
from counterplay.workflows.render_session import RenderSession

_LONGEST_SIDE, _QUALITY = 1920, 88
#: The most frames that are rendered for one request, so that an edit never waits for a whole preview.
_AT_A_TIME = 6


def jpeg(picture: Image) -> bytes:
    return encode_jpeg(shrunk(picture, _LONGEST_SIDE), _QUALITY, full_colour=False)


class FrameSource:
    """Single pictures rather than a video, so that scrubbing is exact and a preview plays as it is made."""

    def __init__(self, scene: Scene) -> None:
        self._scene, self._renderer = scene, RenderSession(scene)
        self._worker = ThreadPoolExecutor(1, "counterplay-editor")
        self._closing = ExitStack()
        self._folder = self._closing.enter_context(scratch_folder())
        self._play: Play | None = None
        self._coming: Iterator[Image] = iter(())
        self.made = 0

    def prepare(self, players: list[int]) -> None:
        """In the background. Whatever fails there fails again, in words, when a preview needs it."""
        self._worker.submit(self._renderer.prepare, players)

    def real(self, frames: range) -> list[bytes]:
        return [jpeg(self._scene.frames[frame]) for frame in frames]

    def what_if(self, play: Play, frames: range) -> list[bytes]:
        """Those of these frames that are made, after carrying on a little from the last call."""
        if play != self._play:
            self._coming, self.made = iter(self._renderer.frames(play)), 0
        self._play = None  # until these are made, since a renderer that has failed cannot carry on
        for _ in range(min(frames.stop - self.made, _AT_A_TIME)):
            if (picture := next(self._coming, None)) is None:
                raise PlayError("The preview ended before the clip does. Try it again.")
            (self._folder / f"{self.made}.jpg").write_bytes(jpeg(picture))
            self.made += 1
        self._play = play
        return [(self._folder / f"{frame}.jpg").read_bytes() for frame in frames if frame < self.made]

    def render(self, play: Play, video: Path) -> None:
        self._play = None  # one rendering at a time
        self._renderer.render(play, video)

    def close(self) -> None:
        """Waits for the work in hand, so that nothing reads the scene afterwards."""
        self._worker.shutdown(cancel_futures=True)
        self._coming = iter(())
        self._closing.close()
