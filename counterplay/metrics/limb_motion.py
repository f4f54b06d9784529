"""Whether players move their limbs as real ones do.

A pose has changed where no rigid picture of the player, however slid and stretched, matches them a moment
earlier or later. Limbs get further the longer one waits, whereas noise, flicker and shuffled frames differ as
much at once as they ever will. So only change that grows with the wait is counted.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from counterplay.core.arrays import Array, Boxes, Mask, Size
from counterplay.core.boxes import areas, at_border, heights, intersections, widths
from counterplay.core.camera import Camera
from counterplay.core.pictures import boxes_mask, largest_channel, rescaling, size_of, translation
from counterplay.core.tracks import Tracks
from counterplay.trackers.scenery.camera_motion import estimate_camera


@dataclass(frozen=True)
class LimbMotionConfig:
    #: The long wait is three short ones: about half a running step.
    short_wait_s: float = 1 / 15
    #: From a moment. What looks the same at half of these times, camera motion aside, is ground.
    ground_times_s: tuple[float, ...] = (-0.8, -0.4, -0.2, 0.2, 0.4, 0.8)
    #: How far a tracker's box may be off, in a view.
    jitter_px: int = 6
    #: The least difference that counts, out of 255.
    visible_levels: int = 14
    smallest_player_px: int = 20
    most_overlap: float = 0.15
    fewest_moments: int = 10
    most_moments: int = 300
    #: In squared body heights. Real players who move less than this give no standard to compare with.
    still: float = 2e-3
    pixels_per_sample: float = 1.5  # of the frame, when a view is sampled
    most_oversampling: int = 6
    blur_px: float = 0.7
    fitting_steps: int = 6
    damping: tuple[float, float, float] = (1e4, 1e4, 10)  # of a step's two slopes and its shift


CONFIG = LimbMotionConfig()
#: Every player is seen at one height, in a square view. Pixels.
_HEIGHT, _SIDE = 48, 72
_SAMPLING = {"flags": cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, "borderMode": cv2.BORDER_REPLICATE}


def limb_motion(frames: Array, tracks: Tracks, fps: float) -> float | None:
    """How much poses change steadily over a fifth of a second, as an area in squared body heights.

    None if too few players are in clear view. It depends on the play, so compare it by `limb_likeness`.
    """
    if not len(frames):
        return None
    size, wait = size_of(frames[0]), max(1, round(CONFIG.short_wait_s * fps))
    waits = wait * np.array([-1, 1, -3, 3])
    clear = _in_clear_view(tracks, len(frames), size)
    moments = [
        (player, frame) for player, frame in clear if all((player, other) in clear for other in frame + waits)
    ]
    if len(moments) < CONFIG.fewest_moments:
        return None
    people = {frame: tracks.at(frame).pixels(size) for frame in range(len(frames))}
    views = _PoseViews(frames, fps, estimate_camera(frames, people))
    changes = []
    for index in np.linspace(0, len(moments) - 1, min(len(moments), CONFIG.most_moments), dtype=int):
        player, frame = moments[index]
        pose = views.pose(frame, clear[player, frame])
        changes.append([views.change(pose, other, clear[player, other]) for other in frame + waits])
    short, long = np.mean(changes, axis=0).reshape(2, 2).mean(axis=1)
    # The growth, times its share of the whole, so that a chance difference of two large changes is small.
    return float((long - short) ** 2 / long) if long > short else 0.0


def limb_likeness(real: float | None, generated: float | None) -> float | None:
    """From 0 to 1: the smaller of two clips' `limb_motion` over the larger. None if the real one has none."""
    if real is None or real < CONFIG.still:
        return None
    return min(real, generated) / max(real, generated) if generated else 0.0


def _in_clear_view(tracks: Tracks, frame_count: int, size: Size) -> dict[tuple[int, int], Boxes]:
    """Pixel boxes by id and frame, of players who are whole, large enough and apart from the others."""
    clear = {}
    for frame in range(frame_count):
        present = tracks.at(frame)
        players = present.players
        boxes = players.pixels(size)
        overlap = intersections(boxes[:, None], present.pixels(size)).sum(axis=1) - areas(boxes)
        usable = (overlap < CONFIG.most_overlap * areas(boxes)) & (
            heights(boxes) >= CONFIG.smallest_player_px
        )
        for row in np.flatnonzero(usable & ~at_border(boxes, size)):
            clear[int(players.id[row]), frame] = boxes[row]
    # In an order that does not depend on the ids, since only some moments are sampled.
    return dict(sorted(clear.items(), key=lambda item: (item[0][1], *item[1])))


@dataclass(frozen=True)
class _Pose:
    view: Array
    #: The part of the box that is not ground.
    body: Mask
    aspect: float


@dataclass(frozen=True)
class _PoseViews:
    frames: Array
    fps: float
    camera: Camera

    def pose(self, frame: int, box: Boxes) -> _Pose:
        framing, aspect = _framing(box), float(widths(box) / heights(box))
        view = self._view(frame, framing)
        others = {frame + round(seconds * self.fps) for seconds in CONFIG.ground_times_s} - {frame}
        grounds = [
            self._view(other, self.camera.between(frame, other) @ framing)
            for other in others
            if 0 <= other < len(self.frames)
        ]
        votes = sum(_differs(view, _relit(ground, view, np.s_[::4, ::4])) for ground in grounds)
        inside = boxes_mask(_SIDE / 2 + _HEIGHT / 2 * np.array([[-aspect, -1, aspect, 1]]), (_SIDE, _SIDE))
        return _Pose(view, inside & (votes > len(grounds) / 2), aspect)

    def change(self, pose: _Pose, frame: int, box: Boxes) -> float:
        """The area of the pose that the player in this box does not match, in squared body heights."""
        if not pose.body.any():
            return 0.0
        other = self._view(frame, _framing(box))
        # A wider box may hold a longer stride, or the same picture stretched.
        stretches = {1.0, round(float(widths(box) / heights(box)) / pose.aspect, 1) or 1.0}
        fits = (_relit(_fitted(other, pose, stretch), pose.view, pose.body) for stretch in stretches)
        return min(np.count_nonzero(_differs(pose.view, fit) & pose.body) for fit in fits) / _HEIGHT**2

    def _view(self, frame: int, framing: Array) -> Array:
        # Sampled finely and then shrunk, so that a large player does not alias.
        oversampling = np.ceil(framing[1, 1] / framing[2, 2] / CONFIG.pixels_per_sample)
        fine = (_SIDE * int(np.clip(oversampling, 1, CONFIG.most_oversampling)),) * 2
        finer = framing @ rescaling(fine, (_SIDE, _SIDE))
        view = cv2.warpPerspective(self.frames[frame], finer, fine, **_SAMPLING)
        view = cv2.resize(view, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
        return cv2.GaussianBlur(view.astype(np.float32), (0, 0), CONFIG.blur_px)


def _framing(box: Boxes) -> Array:
    """From a view's pixels to the frame's."""
    scale = heights(box) / _HEIGHT
    return translation(*(box[:2] + box[2:] - scale * _SIDE) / 2) @ np.diag([scale, scale, 1])


def _relit(other: Array, view: Array, where: Mask | tuple[slice, slice]) -> Array:
    return other + np.median((view[where] - other[where]).reshape(-1, 3), axis=0)


def _differs(view: Array, other: Array) -> Mask:
    """Where a shift of one pixel would not explain the difference."""
    kernel = np.ones((3, 3), np.uint8)
    beyond = np.maximum(view - cv2.dilate(other, kernel), cv2.erode(other, kernel) - view)
    return largest_channel(beyond) > CONFIG.visible_levels


def _fitted(other: Array, pose: _Pose, stretch: float) -> Array:
    """`other` under the affine map that lays it best on the pose: a search, then Gauss-Newton."""
    centring = translation(-_SIDE / 2, -_SIDE / 2)
    warp = (np.linalg.inv(centring) @ np.diag([stretch, 1, 1]) @ centring)[:2]
    left, top, width, height = cv2.boundingRect(pose.body.view(np.uint8))
    place = np.s_[top : top + height, left : left + width]
    warp = warp @ translation(-CONFIG.jitter_px, -CONFIG.jitter_px)
    around = (width + 2 * CONFIG.jitter_px, height + 2 * CONFIG.jitter_px)
    searched = cv2.warpAffine(other, warp @ translation(left, top), around, **_SAMPLING)
    costs = cv2.matchTemplate(searched, pose.view[place], cv2.TM_SQDIFF, mask=pose.body[place].view(np.uint8))
    warp = warp @ translation(*cv2.minMaxLoc(costs)[2])

    rows, columns = np.nonzero(pose.body)
    points = np.column_stack([columns, rows, np.ones(len(rows))]) @ centring.T
    slopes = [cv2.Sobel(pose.view, -1, x, y, scale=1 / 8)[pose.body] for x, y in ((1, 0), (0, 1))]
    jacobian = np.dstack([slope[..., None] * points[:, None] for slope in slopes]).reshape(-1, 6)
    damping = np.diag(CONFIG.damping * 2)
    for _ in range(CONFIG.fitting_steps):
        errors = (pose.view - cv2.warpAffine(other, warp, (_SIDE, _SIDE), **_SAMPLING))[rows, columns]
        errors = (errors - errors.mean(axis=0)).ravel()
        # Limbs that have moved must not drag the trunk out of place.
        weighted = jacobian.T / (1 + (errors / CONFIG.visible_levels) ** 2)
        step = np.linalg.solve(weighted @ jacobian + damping, weighted @ errors).reshape(2, 3)
        warp = warp + warp[:, :2] @ step @ centring
    return cv2.warpAffine(other, warp, (_SIDE, _SIDE), **_SAMPLING)
