"""Small operations on pictures, masks and homographies."""

from functools import partial

import cv2
import numpy as np

from counterplay.core.arrays import Array, Boxes, Image, Mask, Size
from counterplay.core.boxes import window

#: Sizes from which the quicker method is taken: the side of a kernel, and the pixels of a mask.
_LARGEST_DISC, _LARGE_MASK = 9, 40_000


def size_of(picture: Array) -> Size:
    return picture.shape[1], picture.shape[0]


def resized(picture: Array, size: Size) -> Array:
    """The picture at another size, without aliasing when it shrinks."""
    # OpenCV's area filter is fast only when it halves, and bilinear is sound for the rest.
    while picture.shape[1] >= 2 * size[0] and picture.shape[0] >= 2 * size[1]:
        picture = cv2.resize(picture, (picture.shape[1] // 2, picture.shape[0] // 2))
    return picture if size_of(picture) == size else cv2.resize(picture, size)


def scaled_size(size: Size, scale: float) -> Size:
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def shrunk(picture: Array, longest: int) -> Array:
    """The picture with its longer side at most `longest` pixels."""
    size = size_of(picture)
    return resized(picture, scaled_size(size, min(1, longest / max(size))))


def zoomed(picture: Array, scale: float, shift: Array, size: Size, method: int = cv2.INTER_LINEAR) -> Array:
    """A picture of `size` in which the point p lies at `scale * p + shift`. Black where there was none."""
    if scale < 0.55:  # by halves, against aliasing
        return cv2.resize(zoomed(picture, 2 * scale, 2 * shift, (2 * size[0], 2 * size[1]), method), size)
    matrix = np.column_stack([scale * np.eye(2), shift + (scale - 1) / 2])
    return cv2.warpAffine(picture, matrix, size, flags=method)


def grey(image: Image) -> Array:
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)


def largest_channel(picture: Array) -> Array:
    first, second, third = cv2.split(picture)
    return cv2.max(cv2.max(first, second), third)


def roughness(picture: Image) -> Array:
    """How far each pixel's neighbours differ, in the channel where they differ most."""
    return largest_channel(cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)))


def _morphed(operation: int, mask: Mask, radius: float) -> Mask:
    side = 2 * round(radius) + 1
    shape = cv2.MORPH_ELLIPSE if side <= _LARGEST_DISC else cv2.MORPH_RECT  # large discs are slow
    kernel = cv2.getStructuringElement(shape, (side, side))
    return cv2.morphologyEx(np.ascontiguousarray(mask).view(np.uint8), operation, kernel).view(bool)


dilated = partial(_morphed, cv2.MORPH_DILATE)
eroded = partial(_morphed, cv2.MORPH_ERODE)
opened = partial(_morphed, cv2.MORPH_OPEN)
closed = partial(_morphed, cv2.MORPH_CLOSE)


def regions(mask: Mask) -> tuple[Array, Array]:
    """A label for each connected region, and each label's left, top, width, height and area."""
    marks = np.ascontiguousarray(mask).view(np.uint8)
    if marks.size < _LARGE_MASK:
        return cv2.connectedComponentsWithStats(marks)[1:3]
    # OpenCV's statistics visit every pixel. Gathered from the runs in each row, they take a fifth as long.
    count, labels = cv2.connectedComponents(marks)
    height, width = marks.shape
    padded = cv2.copyMakeBorder(marks, 0, 0, 1, 1, cv2.BORDER_CONSTANT, value=0).ravel() > 0
    edges = np.flatnonzero(padded[1:] != padded[:-1])
    (rows, starts), lengths = np.divmod(edges[::2], width + 2), edges[1::2] - edges[::2]
    owners = labels[rows, starts]
    sides = np.tile([width, height, 0, 0], (count, 1))
    sides[0] = 0, 0, width, height
    for side, values in enumerate((starts, rows, starts + lengths, rows + 1)):
        (np.minimum if side < 2 else np.maximum).at(sides[:, side], owners, values)
    areas = np.bincount(owners, lengths, count)
    areas[0] = marks.size - lengths.sum()
    return labels, np.column_stack([sides[:, :2], sides[:, 2:] - sides[:, :2], areas]).astype(np.int32)


def large_regions(mask: Mask, area: float) -> Mask:
    """The regions of more than `area` pixels."""
    count, labels = cv2.connectedComponents(np.ascontiguousarray(mask).view(np.uint8))
    return (np.bincount(labels[mask], minlength=count) > area).take(labels)


def joined_to(mask: Mask, seeds: Mask) -> Mask:
    """The regions of `mask` that touch `seeds`."""
    if not seeds.any():
        return np.zeros_like(mask)
    count, labels = cv2.connectedComponents(np.ascontiguousarray(mask).view(np.uint8))
    touched = np.zeros(count, bool)
    touched[labels[seeds & mask]] = True
    return touched.take(labels)


def polygon_mask(corners: Array, size: Size) -> Mask:
    canvas = np.zeros(size[::-1], np.uint8)
    return cv2.fillPoly(canvas, [np.rint(corners).astype(np.int32)], 1).view(bool)


def blended(under: Image, over: Image, alpha: Array) -> Image:
    weight = alpha.astype(np.float32)
    return cv2.blendLinear(over, under, weight, 1 - weight)


def projected(homography: Array, points: Array) -> Array:
    """Points (..., 2) through homographies (..., 3, 3)."""
    moved = (homography[..., :2] @ points[..., None])[..., 0] + homography[..., 2]
    return moved[..., :2] / moved[..., 2:]


def reprojected(picture: Array, homography: Array, size: Size) -> Array:
    """The picture through a homography, with its edges carried outwards."""
    return cv2.warpPerspective(picture, homography, size, borderMode=cv2.BORDER_REPLICATE)


def rescaling(source: Size, target: Size) -> Array:
    """The homography from the pixels of a picture to those of its resized copy."""
    x, y = target[0] / source[0], target[1] / source[1]
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])


def translation(x: float, y: float) -> Array:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], float)


def filled(mask: Mask) -> Mask:
    """The mask with its enclosed holes filled."""
    canvas = np.ascontiguousarray(mask).view(np.uint8).copy()
    contours, _ = cv2.findContours(canvas, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.drawContours(canvas, contours, -1, 1, cv2.FILLED).view(bool)


def boxes_mask(boxes: Boxes, size: Size) -> Mask:
    mask = np.zeros(size[::-1], bool)
    for box in boxes:
        mask[window(box, size)] = True
    return mask


def pixels_of(mask: Mask) -> tuple[Array, Array]:
    """Rows and columns, as `np.nonzero` gives them but several times faster."""
    return np.divmod(np.flatnonzero(mask), mask.shape[1])


def bounds(mask: Mask) -> Boxes:
    """The smallest box that holds the mask."""
    left, top, width, height = cv2.boundingRect(np.ascontiguousarray(mask).view(np.uint8))
    return np.array([left, top, left + width, top + height], float)


def softened(mask: Mask, radius: float) -> Array:
    """The mask as weights from 0 to 1, fading over `radius` pixels either side of its edge."""
    side = 2 * round(radius) + 1
    return cv2.blur(mask.astype(np.float32), (side, side))


def spread(values: Array, weights: Array) -> Array:
    """Values (H, W, 3) with those of low weight replaced by ever wider averages of the others."""
    width, height = size_of(values)
    if weights.min() > 0.99 or max(width, height) < 3:
        return values
    half = ((width + 1) // 2, (height + 1) // 2)
    coarse_weights = cv2.pyrDown(weights, dstsize=half)
    coarse = cv2.pyrDown(values * weights[..., None], dstsize=half) / (coarse_weights[..., None] + 1e-6)
    wider = cv2.pyrUp(spread(coarse, np.minimum(4 * coarse_weights, 1)), dstsize=(width, height))
    return cv2.blendLinear(values, wider, weights, 1 - weights)
