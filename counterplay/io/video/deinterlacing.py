"""Whole pictures from interlaced frames, whose alternate rows were filmed at different moments."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain, groupby

import av
from av import VideoFrame
from av.filter import Graph

Numbered = tuple[int, VideoFrame]


def deinterlaced(frames: Iterable[Numbered]) -> Iterator[Numbered]:
    """One frame for each, showing the moment of its first field. Progressive ones pass as they are."""
    for (is_interlaced, *_), run in groupby(frames, lambda numbered: _kind(numbered[1])):
        yield from (_filtered if is_interlaced else iter)(run)


def _kind(frame: VideoFrame) -> tuple[bool, int, int, str]:
    """A filter serves frames of one size and format."""
    return frame.interlaced_frame, frame.width, frame.height, frame.format.name


def _filtered(frames: Iterator[Numbered]) -> Iterator[Numbered]:
    opening, graph = next(frames), Graph()
    first = opening[1]
    source = graph.add_buffer(None, first.width, first.height, first.format, time_base=Fraction(1))
    graph.link_nodes(source, graph.add("bwdif", "mode=send_frame"), graph.add("buffersink")).configure()
    waiting: deque[int] = deque()
    for number, frame in chain([opening], frames, [(-1, None)]):  # None draws out the last frame.
        waiting.append(number)
        graph.vpush(frame)
        with suppress(av.BlockingIOError, av.EOFError):
            while whole := graph.vpull():
                yield waiting.popleft(), whole
