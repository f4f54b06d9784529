"""From the timestamps that a file has to a constant frame rate."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeVar

import numpy as np

from counterplay.core.errors import CounterplayError

Frame = TypeVar("Frame")

STANDARD_RATES = (
    *(Fraction(rate) for rate in (10, 12, 15, 20, 24, 25, 30, 48, 50, 60, 90, 100, 120, 240)),
    *(Fraction(rate * 1000, 1001) for rate in (15, 24, 30, 48, 60, 120, 240)),
)


@dataclass(frozen=True)
class TimingConfig:
    """Spreads and slacks are shares of a frame's length or of a rate."""

    most_drift_frames: float = 0.4  # of timestamps from a constant rate
    most_late_frames: int = 3  # at a trimmed video's end
    most_lost_frames: int = 8  # before those
    least_steady_frames: int = 10
    wide_spread: float = 0.4  # of the gaps that count as usual
    wide_slack: float = 0.03  # from their rate to a standard one
    narrow_spread: float = 0.1
    narrow_slack: float = 0.005


_CONFIG = TimingConfig()


def exact_rate(fps: float | Fraction) -> Fraction:
    """A rate as people type it, where 29.97 and its kin are short for 30000/1001."""
    if not 0.001 <= fps < 10_000:
        raise CounterplayError(f"`fps=` is {fps}. Give a rate above 0 and below 10,000, in frames a second.")
    broadcast = Fraction(round(fps) * 1000, 1001)
    is_broadcast = abs(float(fps - broadcast)) < 0.005 and fps > 20
    return broadcast if is_broadcast else Fraction(fps).limit_denominator(1001)


def constant_rate(times: Sequence[Fraction], declared: Sequence[Fraction], tick: Fraction) -> Fraction | None:
    """The rate that explains `times`, which are rounded to `tick` seconds; None if the rate varies.

    Declared rates are tried first, because a short clip's timestamps fit both 30 and 29.97.
    """
    seconds = np.array([float(time - times[0]) for time in times])
    # Matroska stores a frame's length in nanoseconds, which turns 60000/1001 into 19001/317.
    candidates = [_standard_near(rate, 1e-4) or rate for rate in declared]
    if len(times) < 2:
        return candidates[0] if candidates else None
    measured = (len(times) - 1) / (times[-1] - times[0])
    candidates += [*sorted(STANDARD_RATES, key=lambda rate: abs(rate - measured))]
    candidates += [measured.limit_denominator(1001)]
    for rate in candidates:
        drift = np.ptp(seconds - np.arange(len(seconds)) / float(rate))
        if drift <= min(1.01 * max(float(tick), 0.001), _CONFIG.most_drift_frames / rate):
            return rate
    return None


def late_frames(
    times: Sequence[Fraction], declared: Sequence[Fraction], tick: Fraction
) -> dict[Fraction, Fraction]:
    """Earlier times for the last frames of an otherwise steady video, to close the gaps between them.

    Trimming without re-encoding loses a few frames just before the last. Filling in for them would end the
    clip with a freeze, and give it more frames than the file has.
    """
    for count in range(_CONFIG.most_late_frames + 1):
        steady = times[: len(times) - count]
        if len(steady) >= _CONFIG.least_steady_frames and (rate := constant_rate(steady, declared, tick)):
            late = times[len(steady) :]
            closed = {time: steady[-1] + (index + 1) / rate for index, time in enumerate(late)}
            longest = _CONFIG.most_lost_frames / rate
            return closed if all(0 <= time - closed[time] <= longest for time in late) else {}
    return {}


def typical_rate(times: Sequence[Fraction]) -> Fraction:
    """A constant rate for frames that come unevenly: the one at which most of them come."""
    seconds = np.array(times, dtype=float)
    gaps = np.diff(seconds)
    middle = np.quantile(gaps, 0.5, method="lower")

    def rate_within(spread: float) -> Fraction:
        # A line through all the usual gaps, since any single one carries the timestamps' rounding and jitter.
        elapsed = np.cumsum([0, *gaps[np.abs(gaps - middle) <= spread * middle]])
        return Fraction(1 / np.polyfit(np.arange(len(elapsed)), elapsed, 1)[0])

    # Where recordings at 25 and 30 were joined, only the narrow look finds either.
    wide, narrow = rate_within(_CONFIG.wide_spread), rate_within(_CONFIG.narrow_spread)
    standard = _standard_near(wide, _CONFIG.wide_slack) or _standard_near(narrow, _CONFIG.narrow_slack)
    return standard or Fraction(min(max(round(wide), 1), 240))


def nearest_start(times: Sequence[Fraction], start: Fraction, rate: Fraction) -> Fraction:
    """Move `start` onto a frame, so that rounded timestamps cannot tip samples from one frame to the next."""
    nearest = min(times, key=lambda time: abs(time - start), default=start)
    return nearest if abs(nearest - start) < 1 / rate else start


def resample(
    timed: Iterable[tuple[Fraction, Frame]], start: Fraction, fps: Fraction, source_rate: Fraction
) -> Iterator[Frame]:
    """The frame on show at `start`, `start + 1 / fps`, and so on until the last frame ends."""
    # A frame that is due within half a step counts as on show, which absorbs jitter.
    moment = start + 1 / (2 * max(fps, source_rate))
    upcoming = iter(timed)
    current = next(upcoming, None)
    while current is not None:
        time, frame = current
        current = next(upcoming, None)
        end = time + 1 / source_rate if current is None else current[0]
        while moment < end:
            yield frame
            moment += 1 / fps


def _standard_near(rate: Fraction, tolerance: float) -> Fraction | None:
    nearest = min(STANDARD_RATES, key=lambda standard: abs(standard - rate))
    return nearest if abs(nearest / rate - 1) <= tolerance else None
