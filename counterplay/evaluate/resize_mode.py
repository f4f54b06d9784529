"""How a generator made the real picture fit its own size: by cropping it, or by stretching it."""

import logging
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from counterplay.core.arrays import Array, Boxes, Image, Size
from counterplay.core.boxes import window
from counterplay.core.errors import ScoringError, VideoError
from counterplay.core.pictures import grey, resized, size_of
from counterplay.io.svi.splits import ClipSet, some_of
from counterplay.io.video import read_clip

KINDS = ("crop", "stretch")
_BENCHMARK_SIZE = (832, 480)
#: The better fit must correlate this well with the frame, and leave at most this share of the other's error.
_LEAST_LIKENESS, _MOST_ERROR = 0.5, 0.8

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class PictureFit:
    #: `same` where the two pictures have one shape, and the question does not arise.
    kind: str
    real: Size
    generated: Size

    @property
    def shown(self) -> Boxes:
        """The part of the real picture that the generated one shows, in fractions."""
        scales = np.divide(self.generated, self.real)
        half = scales / scales.max() / 2 if self.kind == "crop" else np.full(2, 0.5)
        return np.hstack([0.5 - half, 0.5 + half])

    def to_generated(self, boxes: Boxes) -> Boxes:
        corner, extent = self._placing()
        return (boxes - corner) / extent

    def to_real(self, boxes: Boxes) -> Boxes:
        corner, extent = self._placing()
        return boxes * extent + corner

    def shown_part(self, real: Image) -> Image:
        return real[window(self.shown * np.tile(self.real, 2), self.real)]

    def _placing(self) -> tuple[Array, Array]:
        return np.tile(self.shown[:2], 2), np.tile(self.shown[2:] - self.shown[:2], 2)


def find_fits(
    split: ClipSet, videos: Mapping[str, Path], asked: str | None, real_size: Size | None
) -> tuple[dict[str, PictureFit], dict[str, str]]:
    """Each readable video's fit, and why the others cannot be read. `real_size` stands in for a real clip."""
    fits: dict[str, PictureFit] = {}
    failures, undecided, contradicted = {}, {}, []
    for clip, video in videos.items():
        try:
            first = _first_frame(video)
        except VideoError as error:
            failures[clip] = str(error)
            continue
        real = _first_frame(path) if (path := split.clips[clip].video) else None
        sizes = (real_size or _BENCHMARK_SIZE) if real is None else size_of(real), size_of(first)
        shown = "same" if _same_shape(*sizes) else _better_fit(real, first)
        if asked and shown not in (None, "same", asked):
            contradicted.append(clip)
        if kind := shown if shown == "same" else asked or shown:
            fits[clip] = PictureFit(kind, *sizes)
        else:
            undecided[clip] = sizes
    if contradicted:
        other = KINDS[1 - KINDS.index(str(asked))]
        log.warning(
            "Scored as a %s, but the first frame of %s shows `fit=%r`.", asked, some_of(contradicted), other
        )
    if asked == "crop" and real_size is None and not all(split.clips[clip].video for clip in fits):
        log.warning("Without the real clips, they are taken to be 832x480. If they are not, give `size=`.")

    # One generator treats all its clips alike, so a clip whose first frame went wrong follows the others.
    votes = Counter(fit.kind for fit in fits.values() if fit.kind != "same")
    for clip, (real_size, size) in undecided.items():
        if not votes:
            source = "its first frame does not" if split.clips[clip].video else "no real clip is there to"
            raise ScoringError(
                f"{videos[clip]} is {size[0]}x{size[1]}, the reference is {real_size[0]}x{real_size[1]}, and "
                f"{source} show whether it was cropped or stretched. Give `fit=` crop or stretch."
            )
        fits[clip] = PictureFit(votes.most_common(1)[0][0], real_size, size)
    return fits, failures


def record_of(fits: Mapping[str, PictureFit]) -> dict[str, str]:
    """For a run's settings."""
    kinds = sorted({fit.kind for fit in fits.values()} - {"same"})
    return {"fit": " and ".join(kinds) or "same"} if fits else {}


def _first_frame(video: Path) -> Image:
    return read_clip(video, max_frames=1).frames[0]


def _same_shape(real: Size, generated: Size) -> bool:
    """Whether a crop would move no point by more than about a pixel."""
    return bool((PictureFit("crop", real, generated).shown[:2] * real).max() <= 1)


def _better_fit(real: Image | None, first: Image) -> str | None:
    if real is None:
        return None
    errors = {
        kind: 1 - _likeness(PictureFit(kind, size_of(real), size_of(first)).shown_part(real), first)
        for kind in KINDS
    }
    better, worse = sorted(KINDS, key=errors.__getitem__)
    is_plain = errors[better] < min(1 - _LEAST_LIKENESS, _MOST_ERROR * errors[worse])
    return better if is_plain else None


def _likeness(first: Image, second: Image) -> float:
    """The correlation of two pictures, which a change of brightness or contrast leaves alone."""
    one, other = (
        grey(picture).astype(float).ravel() for picture in (resized(first, size_of(second)), second)
    )
    return float(np.corrcoef(one, other)[0, 1]) if one.std() and other.std() else 0.0
