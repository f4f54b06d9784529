"""Cutting a stream of frames into clips that hold no cut."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice

from counterplay.core.arrays import Array, Image
from counterplay.io.video.clip import stack_frames
from counterplay.trackers.scenery.shots import find_shots

#: How many frames on either side `find_shots` weighs a cut against.
_CONTEXT = 5
#: Frames. A break that was found at another rate, and lies this near to a cut, is that cut.
_NEAR = 2


def cut(
    read_from: Callable[[int], Iterator[Image]], first: int, length: int, breaks: Sequence[int] = ()
) -> Iterator[tuple[int, Array]]:
    """Runs of `length` frames, shorter where a shot ends, each with the number of its first frame.

    A run also ends before each of the frames in `breaks`, which rise. The runs cover the video from `first`.
    Starting at any of them gives the same runs after it.
    """
    before = min(first, _CONTEXT)
    stream, kept = read_from(first - before), list[Image]()
    while True:
        wanted = before + length + _CONTEXT
        frames = chain(kept, islice(stream, wanted - len(kept)))
        if (head := next(frames, None)) is None:
            return
        window = stack_frames(chain([head], frames), wanted)
        if len(window) <= before:
            return
        cuts = [shot.start for shot in find_shots(window)[1:]]
        ahead = (frame - first + before for frame in breaks[bisect_right(breaks, first) :])
        apart = (place for place in ahead if all(abs(place - each) > _NEAR for each in cuts))
        ends = (*cuts, *islice(apart, 1), before + length, len(window))
        stop = min(place for place in ends if place > before)
        yield first, window[before:stop]
        first += stop - before
        before = min(first, _CONTEXT)
        kept = [frame.copy() for frame in window[stop - before :]]
        del window
