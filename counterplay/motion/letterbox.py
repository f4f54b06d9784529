"""The black bars of a letterboxed or pillarboxed clip."""

from weakref import WeakKeyDictionary

import numpy as np

from counterplay.core.arrays import Array, Boxes, Mask
from counterplay.core.pictures import grey
from counterplay.io.scene_files import CLIP
from counterplay.io.video import read_clip
from counterplay.scene.folder import Scene

#: Grey levels: the brightest that passes for black, and how far compression lifts a bar above its level.
_BLACK, _NOISE = 24, 6
_SAMPLES = 12
#: Lines on either side of a bar's edge that scaling and compression blur.
_BLUR = 2
#: The share of a bar's lines that a logo or a subtitle may take, and that must light up at its edge.
_LOGO, _EDGE = 0.35, 0.6

_found = WeakKeyDictionary[Scene, Boxes]()


def picture_of(scene: Scene) -> Boxes:
    """The corners of the picture between its bars. Without bars, those of the whole frame."""
    if scene not in _found:
        # Most clips show in their first frame that they have none, and need not be decoded.
        first = grey(read_clip(scene.folder / CLIP, max_frames=1).frames[0])
        _found[scene] = find_picture(scene.frames) if _black_level(first) <= _BLACK else _whole(first)
    return _found[scene]


def find_picture(frames: Array) -> Boxes:
    """A bar is evenly black throughout, and ends abruptly along a straight line. Darkness does neither."""
    samples = np.unique(np.linspace(0, len(frames) - 1, _SAMPLES).astype(int))
    brightest = np.max([grey(frames[index]) for index in samples], axis=0)
    level = _black_level(brightest)
    if level > _BLACK or brightest.max() <= level + _NOISE:
        return _whole(brightest)
    light = (brightest - level).clip(0)
    (left, right), (top, bottom) = _opposite_bars(light.T), _opposite_bars(light)
    return _whole(brightest) + np.array([left, top, -right, -bottom])


def _whole(picture: Array) -> Boxes:
    return np.array([0, 0, *picture.shape[::-1]], float)


def _black_level(picture: Array) -> float:
    """Of the darkest of its four outermost lines."""
    return min(float(np.median(line)) for line in (picture[0], picture[-1], picture[:, 0], picture[:, -1]))


def _opposite_bars(light: Array) -> tuple[int, int]:
    """How many of the first rows and of the last are bars."""
    # Bars at the sides say nothing about these.
    light = light[:, (light > _NOISE).mean(axis=0) >= _LOGO * (light > _NOISE).mean(axis=0).max()]
    sides = light, light[::-1]
    blank = [int(np.argmax((side > _NOISE).mean(axis=1) > _LOGO)) for side in sides]
    first, last = (rows * _ends_abruptly(side, rows) for side, rows in zip(sides, blank, strict=True))
    # Where dark stands hide one bar's edge, its twin shows where that is.
    return first or last * (blank[0] >= last - _BLUR), last or first * (blank[1] >= first - _BLUR)


def _ends_abruptly(light: Array, rows: int) -> bool:
    if not _BLUR <= rows < len(light) - 5 * _BLUR:
        return False
    outside, inside, further = light[max(rows - _BLUR - 1, 0)], light[rows + _BLUR], light[rows + 5 * _BLUR]
    lights_up: Mask = (outside <= _NOISE) & (inside > _NOISE)
    return bool(lights_up.mean() > _EDGE and np.median(inside) > max(_BLACK, 0.5 * np.median(further)))
