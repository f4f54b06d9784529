"""Marks on a frame: tags, a pixel grid, paths and captions."""

from functools import cache

import cv2
import numpy as np
from PIL import Image as Pillow
from PIL import ImageDraw

from counterplay.core.arrays import Array, Boxes, Image
from counterplay.core.boxes import intersections, share_inside
from counterplay.core.pictures import size_of
from counterplay.overlays.fonts import font_for, legible

Colour = tuple[int, int, int]
#: A box with its label and colour.
Mark = tuple[Boxes, str, Colour]

WHITE: Colour = (255, 255, 255)
INK: Colour = (20, 22, 28)
GREY: Colour = (150, 150, 150)
WHAT_IF: Colour = (255, 214, 10)
#: Bits of sub-pixel precision in OpenCV's drawing calls.
_SHIFT = 3
_POINTS = 13
#: Where a label may go, and how many such steps it takes rather than hide a whole player.
_STEPS, _HIDING = np.array([(aside, -up) for up in range(6) for aside in (0, -1, 1)]), 6
_NO_BOXES = np.zeros((0, 4))


def unit(picture: Image) -> float:
    """The width of a thin line at this picture's size."""
    return max(1.0, max(size_of(picture)) / 1000)


def draw_label(
    picture: Image,
    text: str,
    at: Array,
    colour: Colour,
    *,
    align: tuple[float, float] = (0.5, 1),
    points: int = _POINTS,
) -> None:
    """A tag with the point `align` (fractions of its size) at `at`, nudged into the picture."""
    tag = _tag(text, colour, round(points * unit(picture)))[: picture.shape[0], : picture.shape[1]]
    room = np.subtract(size_of(picture), size_of(tag))
    left, top = np.clip(at - np.multiply(align, size_of(tag)), 0, room).astype(int)
    picture[top : top + tag.shape[0], left : left + tag.shape[1]] = tag


def draw_box(picture: Image, box: Boxes, colour: Colour, *, weight: int = 1) -> None:
    left, top, right, bottom = box.round().astype(int).tolist()
    cv2.rectangle(picture, (left, top), (right, bottom), colour, round(weight * unit(picture)))


def draw_marks(picture: Image, marks: list[Mark], *, weight: int = 1, clear: Boxes = _NO_BOXES) -> None:
    """Boxes with labels above, `weight` times as bold as usual.

    In a crowd, or before what must stay `clear`, a label gives way, and has a line down to its box.
    """
    boxes, placed = np.reshape([box for box, _, _ in marks], (-1, 4)), np.zeros((len(marks), 2))
    line = weight * unit(picture)
    pixels, spacing = round(_POINTS * line), line * np.array([16, 18])
    sizes = np.reshape([size_of(_tag(text, colour, pixels)) for _, text, colour in marks], (-1, 2))
    for index, (box, _, colour) in enumerate(marks):
        draw_box(picture, box, colour, weight=weight)
        spot, size = np.array([(box[0] + box[2]) / 2, max(box[1], spacing[1])]), sizes[index]
        spots = spot + spacing * _STEPS
        covers = np.hstack([spots - size * [0.5, 1], spots + size * [0.5, 0]])
        is_taken = (
            (np.abs(spots[:, None] - placed[:index]) <= (size + sizes[:index]) / 2).all(axis=2).any(axis=1)
        )
        is_taken |= intersections(clear, covers[:, None]).any(axis=1)
        hidden = share_inside(boxes, covers[:, None]).sum(axis=1)
        costs = np.abs(_STEPS).sum(axis=1) + _HIDING * hidden + 100 * (is_taken | (spots[:, 1] < spacing[1]))
        placed[index] = spots[costs.argmin()]
        cv2.line(picture, *np.rint([spot, placed[index]]).astype(int).tolist(), colour, round(line))
    for (_, text, colour), spot in zip(marks, placed, strict=True):
        draw_label(picture, text, spot, colour, points=_POINTS * weight)


def draw_path(picture: Image, points: Array, colour: Colour, *, dashed: bool = False) -> None:
    """A line with an arrowhead at its end."""
    points = np.clip(points[np.isfinite(points).all(axis=1)], -1e4, 1e4)
    along = np.append(0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum())
    step = 3 * unit(picture)
    if along[-1] < 4 * step:
        return
    even = np.column_stack([np.interp(np.arange(0, along[-1], step), along, axis) for axis in points.T])
    strokes = [even[index : index + 3] for index in range(0, len(even), 4)] if dashed else [even]
    back = (even[-4] - even[-1]) * 1.1
    aside = 0.5 * back[::-1] * [1, -1]
    strokes.append(even[-1] + np.array([back + aside, [0, 0], back - aside]))
    lines = [np.rint(stroke * 2**_SHIFT).astype(np.int32) for stroke in strokes]
    if not dashed:  # each corner of a thick line is slow to draw, and most are none to the eye
        lines[0] = cv2.approxPolyDP(lines[0], 0.25 * 2**_SHIFT, closed=False)
    width = round(unit(picture) * (1 if dashed else 2))
    for ink, extra in ((INK, 1), (colour, 0)):
        cv2.polylines(picture, lines, False, ink, width + extra, cv2.LINE_AA, _SHIFT)


def draw_dot(picture: Image, point: Array, colour: Colour) -> None:
    centre = np.clip(point, -1e4, 1e4).round().astype(int).tolist()
    for ink, radius in ((INK, 5), (colour, 4)):
        cv2.circle(picture, centre, round(radius * unit(picture)), ink, cv2.FILLED, cv2.LINE_AA)


def draw_token(picture: Image, text: str, point: Array, colour: Colour, ring: Colour | None = None) -> None:
    """A disc with a shirt number on it. Longer words stretch it."""
    token = _token(text, colour, ring, round(8 * unit(picture) * np.clip(picture.shape[1] / 800, 0.75, 1)))
    corner = np.rint(np.clip(point, -1e4, 1e4) - np.divide(size_of(token), 2)).astype(int)
    (left, top), (right, bottom) = np.clip([corner, corner + size_of(token)], 0, size_of(picture))
    if left < right and top < bottom:
        part = token[top - corner[1] : bottom - corner[1], left - corner[0] : right - corner[0]]
        under = picture[top:bottom, left:right]
        under[:] = under + part[..., 3:] / 255 * (part[..., :3].astype(int) - under)


def draw_grid(picture: Image) -> None:
    width, height = size_of(picture)
    spacing = next((step for step in (25, 50, 100, 200) if max(width, height) / step <= 18), 500)
    lines, thickness = picture.copy(), round(unit(picture))
    for offset in range(thickness):
        lines[:, offset::spacing] = lines[offset::spacing] = 255 if picture.mean() < 160 else 0
    cv2.addWeighted(picture, 0.72, lines, 0.28, 0, dst=picture)
    for x in range(spacing, width - spacing // 4, spacing):
        draw_label(picture, str(x), np.array([x, 0]), INK, align=(0.5, 0), points=10)
    for y in range(spacing, height - spacing // 4, spacing):
        draw_label(picture, str(y), np.array([0, y]), INK, align=(0, 0.5), points=10)


@cache
def _tag(text: str, colour: Colour, pixels: int) -> Image:
    font = font_for(text := legible(text), pixels)
    tag = Pillow.new("RGB", (round(font.getlength(text) + 0.6 * pixels), round(1.3 * pixels)), colour)
    ink = INK if sum(colour) > 380 else WHITE
    ImageDraw.Draw(tag).text((tag.width / 2, tag.height / 2), text, ink, font, anchor="mm")
    return np.asarray(tag)


@cache
def _token(text: str, colour: Colour, ring: Colour | None, radius: int) -> Image:
    """RGBA. It is drawn four times as large, for smooth edges."""
    middle = 4 * (radius + 4)
    font = font_for(text, radius * (5.6 if len(text) < 3 else 4.6))
    stretch = 4 * round(max(font.getlength(text) / 2 - 2.6 * radius, 0) / 4) if len(text) > 2 else 0
    token = Pillow.new("RGBA", (2 * (middle + stretch), 2 * middle))
    pen = ImageDraw.Draw(token)
    discs = [(INK, 4), (ring, 3)] if ring else []
    for fill, extra in [*discs, (INK, 1), (colour, 0)]:
        reach = 4 * (radius + extra)
        near, far = middle - reach, middle + reach
        pen.rounded_rectangle([near, near, far + 2 * stretch, far], reach, fill)
    pen.text((middle + stretch, middle), text, INK, font, anchor="mm", stroke_width=1)
    return np.asarray(token.reduce(4))
