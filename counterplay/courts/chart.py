"""A court from above with its landmarks and zones named, to learn the names from."""

from collections import defaultdict
from colorsys import hsv_to_rgb
from itertools import product

import cv2
import numpy as np
import PIL.Image
from PIL import ImageDraw, ImageFont

from counterplay.core.arrays import Array, Boxes, Image, Size
from counterplay.core.boxes import intersections
from counterplay.courts.model import Court
from counterplay.courts.top_view import TopView

_INK, _PAPER, _FLAT, _RAISED = (20, 22, 28), (255, 255, 255), (255, 214, 10), (110, 226, 255)
_LETTERS, _PADDING, _DOT = 19, 4, 6


def court_chart(court: Court) -> Image:
    size = (1500, 1700) if court.seen_from_the_end else (2400, round(2150 * court.width / court.length) + 300)
    view = TopView(court, size, margin=0.06 * court.length)
    panels = [_landmarks(view), *([_zones(view)] if court.zones else [])]
    return np.concatenate(panels, axis=int(court.seen_from_the_end))


def _landmarks(view: TopView) -> Image:
    # Landmarks above one another share a dot and a label.
    stacks: dict[tuple[float, ...], list[str]] = defaultdict(list)
    for name, (x, y, z) in view.court.landmarks.items():
        stacks[x, y].append(f"{name} ({z:.4g} m up)" if z else name)
    texts, dots = ["\n".join(names) for names in stacks.values()], view.pixels(list(stacks))
    return _labelled(view.picture(), view.court, "Landmarks", texts, dots)


def _zones(view: TopView) -> Image:
    picture, (shown, dots) = view.picture(), zone_map(view)
    # The golden ratio keeps the hues of zones that follow one another far apart.
    tints = 255 * np.array([hsv_to_rgb(0.618 * index % 1, 0.5, 0.95) for index in range(len(dots) + 1)])
    inside = shown > 0
    picture[inside] = 0.3 * picture[inside] + 0.7 * tints[shown[inside]]
    picture[cv2.morphologyEx(shown, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > 0] = _INK
    return _labelled(picture, view.court, "Zones", list(view.court.zones), dots)


def zone_map(view: TopView) -> tuple[Array, Array]:
    """The number, from 1, of the zone that counts at each pixel, and the pixel deepest inside each zone."""
    shown, zones = np.zeros(view.size[::-1], np.uint8), list(enumerate(view.court.zones.values(), 1))
    for number, polygon in reversed(zones):
        cv2.fillPoly(shown, [np.rint(view.pixels(polygon)).astype(np.int32)], number)
    dots = []
    for number, _ in zones:
        own = (shown == number).astype(np.uint8)
        x, y, width, height = cv2.boundingRect(own)
        depth = cv2.distanceTransform(np.pad(own[y : y + height, x : x + width], 1), cv2.DIST_L2, 3)
        deepest = np.argwhere(depth >= 0.9 * depth.max())[:, ::-1] + [x - 1, y - 1]
        dots.append(deepest[np.linalg.norm(deepest - deepest.mean(axis=0), axis=1).argmin()])
    return shown, np.array(dots, float)


def _labelled(ground: Image, court: Court, subject: str, texts: list[str], dots: Array) -> Image:
    picture = PIL.Image.fromarray(ground)
    draw, font, size = ImageDraw.Draw(picture), ImageFont.load_default(_LETTERS), picture.size
    extents = np.array([draw.multiline_textbbox((0, 0), text, font)[2:] for text in texts]) + 2 * _PADDING
    labels = label_boxes(dots, extents, size)
    for dot, box in zip(dots, labels, strict=True):
        draw.line([*dot, *np.clip(dot, box[:2], box[2:])], _INK, 2)
    for dot, box, text in zip(dots, labels, texts, strict=True):
        draw.rounded_rectangle(box.tolist(), 5, _PAPER, _INK)
        draw.multiline_text((box[0] + _PADDING, box[1] + _PADDING / 2), text, _INK, font)
        draw.ellipse([*(dot - _DOT), *(dot + _DOT)], _RAISED if " up)" in text else _FLAT, _INK, 2)
    caption = f"{subject} of {court.name}, {court.length:g} x {court.width:g} m. The camera is on this side."
    draw.text((size[0] / 2, size[1] - 12), caption, _PAPER, ImageFont.load_default(26), "md")
    return np.array(picture)


def label_boxes(dots: Array, extents: Array, size: Size) -> Boxes:
    """A box of each extent as near to its dot as it can be without covering a dot, a label or its leader."""
    taken = [np.hstack([dot - _DOT - 2, dot + _DOT + 2]) for dot in dots]
    ways = np.array([way for way in product((0, -1, 1), repeat=2) if any(way)])
    gaps = np.arange(2 * _DOT, 200, 12)[:, None, None]
    crowding = (np.linalg.norm(dots[:, None] - dots, axis=-1) < 150).sum(axis=1)
    labels = np.zeros((len(dots), 4))
    for index in np.argsort(-crowding, kind="stable"):
        dot, half = dots[index], extents[index] / 2
        middles = (dot + ways * (gaps + half)).reshape(-1, 2).clip(half + 2, size - half - 2)
        options = np.hstack([middles - half, middles + half])
        leaders = np.linspace(dot, np.clip(dot, options[:, :2], options[:, 2:]), 16, axis=1)
        covered = intersections(options[:, None] + [-3, -3, 3, 3], np.array(taken)).sum(axis=1)
        specks = np.concatenate([leaders - 1, leaders + 1], -1)
        crossed = intersections(specks[:, :, None], labels).sum(axis=(1, 2))
        lengths = np.linalg.norm(leaders[:, -1] - dot, axis=1)
        best = np.argmin(100 * covered + 20 * crossed + lengths)
        labels[index] = options[best]
        taken += [options[best], *np.hstack([leaders[best] - 1, leaders[best] + 1])]
    return labels
