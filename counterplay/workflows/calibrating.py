"""Calibrating the camera of a scene or a picture."""

import logging
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from counterplay.core.arguments import checked
from counterplay.core.arrays import Array, Image
from counterplay.core.errors import CourtError, PictureTooLargeError, SceneError, VideoError
from counterplay.core.pictures import shrunk, size_of
from counterplay.core.showing import Shown
from counterplay.courts.calibration.cameras import Calibration
from counterplay.courts.calibration.painted_lines import Paint, line_spots
from counterplay.courts.calibration.point_files import PointFile, given_points, read_points
from counterplay.courts.calibration.points import Points
from counterplay.courts.calibration.refining import follow_shot, line_errors, refine_picture
from counterplay.courts.calibration.validation import PointFit, fit_points
from counterplay.courts.catalogue import court_named
from counterplay.courts.finding import find_court, guess_court
from counterplay.courts.storage import kept_calibration, kept_path
from counterplay.io.outputs import locked
from counterplay.io.pictures import read_picture
from counterplay.io.scene_files import BACKGROUND, CLIP
from counterplay.io.text import read_text
from counterplay.io.video.decoding import VideoFile
from counterplay.overlays import drawing
from counterplay.scene.folder import Scene
from counterplay.workflows.calibration_files import CalibrationFiles

#: The lines are read in at most this many frames; the picture's motion carries the camera between them.
_MOST_FRAMES = 120
_OVERLAY_SIDE = 1920
#: Below this share of the lines in view lying on paint, the user is asked to look.
_DOUBTFUL = 0.3
#: The share of the frames that may be below that.
_DOUBTFUL_FRAMES = 0.05
#: Of two doubtful calibrations, the earlier is the better if this much more of its lines lies on paint.
_CLEARLY_MORE = 0.05
_LINE_COLOUR = (0, 240, 255)

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Calibrated(Shown):
    """A calibration and its errors. The figures are of `frame`, in which the points were marked.

    Example:
        `calibrate("scene", "points.yaml").error_m`
    """

    calibration: Calibration = field(repr=False)
    frame: int
    rms_px: float
    """From the marks to where the camera puts them. The points that were `left_out` do not count."""
    error_m: float
    """The same on the ground: the median. `worst_error_m` is the largest."""
    worst_error_m: float
    point_errors_px: dict[str, float] = field(repr=False)
    left_out: list[str]
    refined: bool
    """Whether the painted lines improved on the points."""
    lines_px: float | None
    """The median distance from a drawn line to paint near it. None if there is none, or a `doubt`."""
    doubt: str | None
    """In words, where the drawn lines miss the paint. None if they lie on it."""
    overlay: Image = field(repr=False)
    """The court drawn over the picture, or over a scene's first, middle and last frames."""
    written: list[Path]
    replaced: Path | None
    """Where the calibration that this one replaced is kept."""
    rejected: bool = False
    """Whether it is doubtful, and a better calibration stays in use. Only its overlay is then written."""

    @property
    def focal_px(self) -> float:
        """The focal length in pixels."""
        return float(self.calibration.focals[self.frame])

    @property
    def camera_centre(self) -> list[float]:
        """Where the camera is: x, y and z in the court's metres."""
        return self.calibration.centres[self.frame].tolist()


@checked
def calibrate(
    source: Scene | str | Path,
    points: Mapping[str, Any] | str | Path | None = None,
    *,
    court: str | None = None,
    at: float | None = None,
    distortion: bool = False,
    output: str | Path | None = None,
    force: bool = False,
) -> Calibrated:
    """Fit the camera of a scene or a picture to a court's marked landmarks, and to its painted lines.

    Args:
        source: A scene, which keeps the calibration and its overlay, or a picture's file.
        points: A file of landmarks, or their names with pixels. Without it a net sport's court is looked for.
        court: A name for `court_named`. By default the file's.
        at: When the points were marked, in seconds. By default the file's `at`, or 0.
        distortion: Also fit three radial terms and the principal point. It needs 8 points.
        output: A PNG file or a folder for the overlay. A picture's camera is written only beside this.
        force: Let a fit whose lines miss the paint replace a better one.

    Returns:
        The calibration, with its errors.

    Example:
        ```python
        calibration = calibrate("scene", "points.yaml").calibration
        ```
    """
    marks = _point_file(points)
    scene = source if isinstance(source, Scene) else Scene(source) if Path(source).is_dir() else None
    path = scene.folder if scene else Path(str(source))
    if files := CalibrationFiles.of(scene, output, None if scene else path, points):
        files.check()
    if at and not scene:
        raise CourtError(f"`at=` chooses a frame of a scene, and {path} is not one. Leave `at=` out.")
    if at is None and marks:
        at = marks.content.at
    frame = scene.frame_at(at or 0) if scene else 0
    pictures, paints = _read_scene(scene, frame) if scene else _read_picture(path)
    marked = marks.points(court, size_of(pictures[frame])) if marks else _found(pictures[frame], court, path)
    fit = fit_points(marked, free_lens=distortion)

    cameras, refined = _refined(fit, frame, paints, scene)
    distances, shares = line_errors(cameras, paints)
    if doubt := _doubt(np.array(list(paints)), shares, scene):
        cameras = replace(cameras, doubt=doubt)
        notice = "%s Look at the overlay, and check the points and that the court is %s."
        log.warning(notice, doubt, cameras.court.name)
    overlay = _overlay(pictures.items(), cameras, {frame: fit.points}, scene)

    written, replaced, rejected = [], None, False
    if files:
        with locked(scene.folder) if scene else nullcontext():
            if scene:
                scene.check_is_current(tracks=False)
            files.check()
            if rejected := bool(doubt) and not force and _is_better(files.present(), cameras, paints):
                written = [files.write_doubtful(overlay)]
                log.warning("The calibration that was there fits the paint better, and stays.")
            else:
                written, replaced = [files.shown, files.camera], files.write(cameras, overlay)
    pixels, metres = fit.points.errors(cameras, frame), fit.points.ground_errors(cameras, frame)
    return Calibrated(
        calibration=cameras,
        frame=frame,
        rms_px=fit.points.rms(cameras, frame),
        error_m=float(np.nanmedian(metres)),
        worst_error_m=float(np.nanmax(metres)),
        point_errors_px=dict(zip(fit.points.names.tolist(), pixels.tolist(), strict=True)),
        left_out=fit.left_out,
        refined=refined,
        lines_px=float(np.nanmedian(distances)) if np.isfinite(distances).any() and not doubt else None,
        doubt=doubt,
        overlay=overlay,
        written=written,
        replaced=replaced,
        rejected=rejected,
    )


@checked
def undo_calibration(scene: Scene | str | Path) -> Calibration:
    """Go back to the calibration that the scene's present one replaced.

    Args:
        scene: A scene, or its folder.

    Returns:
        The calibration that is now in use.

    Example:
        ```python
        undo_calibration("scene")
        ```
    """
    scene = scene if isinstance(scene, Scene) else Scene(scene)
    with locked(scene.folder):
        present = CalibrationFiles.in_scene(scene).present()
        if present is None or present.earlier is None:
            raise CourtError(f"{scene.folder} has no earlier calibration to go back to.")
        return restore_calibration(scene, present.earlier)


def restore_calibration(scene: Scene, digest: str) -> Calibration:
    """Use one of those that the scene keeps."""
    with locked(scene.folder):
        scene.check_is_current(tracks=False)
        if (cameras := kept_calibration(scene, digest)) is None:
            raise CourtError(f"{scene.folder} no longer has its earlier calibration. Calibrate it again.")
        overlay = _overlay(_frames(scene, CLIP, _shown_frames(scene)), cameras, {}, scene)
        CalibrationFiles.in_scene(scene).write_text(read_text(kept_path(scene.folder, digest)), overlay)
    return cameras


def _refined(
    fit: PointFit, frame: int, paints: Mapping[int, Paint], scene: Scene | None
) -> tuple[Calibration, bool]:
    """A camera for each frame, and whether the painted lines improved on the points."""
    if scene and len(paints) > 1:
        return follow_shot(fit.camera, fit.points, frame, scene.ground.camera, paints)
    camera = refine_picture(fit.camera, fit.points, paints[frame])
    return camera.of_frames(np.zeros(scene.frame_count if scene else 1, int)), camera is not fit.camera


def _is_better(old: Calibration | None, new: Calibration, paints: Mapping[int, Paint]) -> bool:
    """Measured on this footage, since an old file may be of another picture or may record no doubt."""
    if old is None or (old.size, len(old)) != (new.size, len(new)):
        return False
    own, others = (line_errors(cameras, paints)[1] for cameras in (old, new))
    return not _is_doubtful(own) or bool(own.mean() > others.mean() + _CLEARLY_MORE)


def _point_file(points: Mapping[str, Any] | str | Path | None) -> PointFile | None:
    if isinstance(points, Mapping):
        return given_points(dict(points), "The points")
    return None if points is None else read_points(Path(points))


def _read_picture(path: Path) -> tuple[dict[int, Image], dict[int, Paint]]:
    if not path.exists():
        raise CourtError(f"{path} does not exist. Give a scene's folder or a picture.")
    try:
        picture = read_picture(path)
    except PictureTooLargeError as error:
        raise CourtError(str(error)) from error
    except VideoError as error:
        raise CourtError(
            f"{path} cannot be read as a picture. If it is a video, make a scene of it first: "
            f"`track_clip({str(path)!r}, output=SCENE)`"
        ) from error
    return {0: picture}, {0: Paint(picture)}


def _read_scene(scene: Scene, frame: int) -> tuple[dict[int, Image], dict[int, Paint]]:
    """The frames to show, and the lines without the players. A fixed camera needs those only once."""
    count, motion = scene.frame_count, scene.ground.camera.to_reference
    spread = np.linspace(0, count - 1, _MOST_FRAMES).round().astype(int).tolist()
    read = {frame} if np.allclose(motion, motion[0]) else {frame, *spread}
    paints = {i: Paint(picture, scene.graphics) for i, picture in _frames(scene, BACKGROUND, read)}
    return dict(_frames(scene, CLIP, {*_shown_frames(scene), frame})), paints


def _shown_frames(scene: Scene) -> set[int]:
    return {0, scene.frame_count // 2, scene.frame_count - 1}


def _frames(scene: Scene, name: str, wanted: set[int]) -> Iterable[tuple[int, Image]]:
    """Streamed, since a long clip of large frames takes gigabytes."""
    video, index = VideoFile(scene.folder / name), -1
    for index, (_, frame) in enumerate(islice(video.frames(), max(wanted) + 1)):
        if index in wanted:
            yield index, video.display.picture(frame)[: scene.size[1], : scene.size[0]]
    if index < max(wanted):
        raise SceneError(f"{scene.folder / name} is cut short. Make the scene again with `track_clip()`.")


def _found(picture: Image, name: str | None, path: Path) -> Points:
    try:
        court = guess_court(picture) if name is None else court_named(name)
        marks = {landmark: pixel.tolist() for landmark, pixel in find_court(picture, court).items()}
    except CourtError as error:
        raise CourtError(f"{path}: {error}") from error
    return given_points({"points": marks}, f"The court found in {path}").points(court.name, size_of(picture))


def _is_doubtful(shares: Array) -> bool:
    return bool((shares < _DOUBTFUL).mean() > _DOUBTFUL_FRAMES)


def _doubt(frames: Array, shares: Array, scene: Scene | None) -> str | None:
    if not _is_doubtful(shares):
        return None
    missed = frames[shares < _DOUBTFUL]
    when = ""
    if scene and len(frames) > 1:
        when = f" between {missed.min() / scene.fps:.1f} and {missed.max() / scene.fps:.1f} s"
    return f"Few of the drawn lines lie on painted ones{when}."


def _overlay(
    pictures: Iterable[tuple[int, Image]], cameras: Calibration, marks: dict[int, Points], scene: Scene | None
) -> Image:
    return np.vstack([_panel(picture, cameras, at, marks.get(at), scene) for at, picture in pictures])


def _panel(
    picture: Image, cameras: Calibration, frame: int, points: Points | None, scene: Scene | None
) -> Image:
    """Dashed lines, so that the paint shows between the dashes."""
    panel = shrunk(picture, _OVERLAY_SIDE).copy()
    scale, thin = panel.shape[1] / picture.shape[1], round(0.7 * drawing.unit(panel))
    world, _, lines = line_spots(cameras.court)
    pixels = cameras.project(frame, world) * scale - 0.5
    near = (np.abs(pixels) < 2 * _OVERLAY_SIDE).all(axis=1)
    joined = np.flatnonzero(near[:-1] & near[1:] & (np.diff(lines) == 0))
    run = np.linalg.norm(pixels[joined + 1] - pixels[joined], axis=1).cumsum() / drawing.unit(panel)
    dashes = joined[run % 24 < 15]
    strokes = np.rint(np.stack([pixels[dashes], pixels[dashes + 1]], axis=1) * 16).astype(np.int32)
    cv2.polylines(panel, list(strokes), False, _LINE_COLOUR, thin, cv2.LINE_AA, 4)
    if points:
        for name, pixel in zip(points.names, points.pixels * scale, strict=True):
            centre, radius = np.rint((pixel - 0.5) * 16).astype(int).tolist(), round(64 * drawing.unit(panel))
            cv2.circle(panel, centre, radius, drawing.WHAT_IF, thin, cv2.LINE_AA, 4)
            drawing.draw_label(panel, name, pixel - [0, 8 * drawing.unit(panel)], drawing.WHAT_IF, points=9)
    caption = f"{cameras.court.name}, {frame / scene.fps:.2f} s" if scene else cameras.court.name
    drawing.draw_label(panel, caption, np.array([0, len(panel)]), drawing.INK, align=(0, 1))
    return panel
