"""People cut out of the labelled frames, with SAM's masks and BlazePose's joints.

python -m training.cutouts --pose pose_landmark_heavy.tflite
"""

import argparse
import pickle
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, islice
from pathlib import Path

import numpy as np

from counterplay.core.arrays import Array, Boxes, Image
from counterplay.core.boxes import at_border, grown, heights, intersections, iou, share_inside, window
from counterplay.core.pictures import bounds, dilated, large_regions, size_of
from counterplay.io.video.reading import stream_frames
from counterplay.trackers.scenery.camera_motion import flowed
from training.labels import IGNORED, WORK, LabelledFrame, drawn_frames, footage_frames

_FILE = WORK / "cutouts.pickle"
#: Pixels. The teachers fail on anyone shorter.
_LEAST_HEIGHT, _LEAST_POSED_HEIGHT = 34, 55
#: The picture that is kept round a box, in its height: sides, above, below.
_CONTEXT = (0.55, 0.35, 0.35)
#: A second view of a person is taken this many frames later, when the stride has changed.
_SECOND_VIEW = 9
_MOST_FROM_A_FRAME, _MOST_PAIRS_FROM_A_FRAME = 7, 3


@dataclass
class Cutout:
    """One person with what is round them. Positions are in the pixels of `picture`."""

    picture: Image
    box: Boxes
    kind: int
    match: str
    group: str
    #: The frame, and the person in it. Two views of one person share both.
    sighting: tuple[int, int]
    #: Whether they are whole and touch nobody, so that they can be pasted elsewhere.
    is_alone: bool
    #: The boxes of those who stand in front of them.
    in_front: Boxes
    #: From 0 to 255.
    alpha: Array | None = None
    #: (17, 3): x, y and a weight.
    joints: Array | None = None


def load_cutouts() -> list[Cutout]:
    return [Cutout(**fields) for fields in pickle.loads(_FILE.read_bytes())] if _FILE.exists() else []


def _cut(frame: LabelledFrame, number: int, row: int, picture: Image, boxes: Boxes) -> tuple[Cutout, tuple]:
    box, is_other = (
        boxes[row],
        (frame.is_person | (frame.classes == IGNORED)) & (np.arange(len(boxes)) != row),
    )
    touching = boxes[is_other & (share_inside(box, boxes) > 0.03)]
    place = window(grown(box, *_CONTEXT), size_of(picture))
    corner = np.tile([place[1].start, place[0].start], 2)
    is_alone = len(touching) == 0 and not at_border(box, size_of(picture))
    in_front = touching[touching[:, 3] > box[3] - 0.02 * heights(box)] - corner
    about = int(frame.classes[row]), frame.match, frame.group, (number, row), is_alone, in_front
    return Cutout(picture[place].copy(), box - corner, *about), place


def _from_footage(rng: np.random.Generator) -> Iterator[Cutout]:
    numbered = enumerate(frame for frame in footage_frames("train") if frame.are_people_labelled)
    for path, frames in groupby(numbered, lambda each: each[1].origin and each[1].origin[0]):
        video = list(stream_frames(path)) if path and path.suffix == ".mp4" else []
        for number, frame in frames:
            rows = rng.permutation(np.flatnonzero(frame.is_person & (heights(frame.boxes) >= _LEAST_HEIGHT)))
            cutouts = (_cut(frame, number, row, frame.picture, frame.boxes)[0] for row in rows)
            # SAM cannot tell whom a box means when most of it is hidden.
            usable = (each for each in cutouts if share_inside(each.box, each.in_front).sum() < 0.3)
            chosen = list(islice(usable, _MOST_FROM_A_FRAME))
            yield from chosen
            start = frame.origin[1] if frame.origin else 0
            onwards = video[start : start + _SECOND_VIEW + 1]
            if len(onwards) > _SECOND_VIEW and chosen:
                later = flowed(np.stack(onwards), frame.boxes)[-1]
                alone = (each.sighting[1] for each in chosen if each.is_alone)
                inside = (row for row in alone if not at_border(later[row], size_of(frame.picture)))
                views = (_cut(frame, number, row, onwards[-1], later)[0] for row in inside)
                for view in islice((each for each in views if each.is_alone), _MOST_PAIRS_FROM_A_FRAME):
                    view.box = grown(view.box, 0.08, 0.04, 0.04)  # flow does not follow the limbs
                    yield view


def _from_drawn_matches() -> Iterator[Cutout]:
    for number, (frame, owners) in enumerate(drawn_frames(), start=1_000_000):
        for row in np.flatnonzero(frame.is_person):
            cutout, place = _cut(frame, number, row, frame.picture, frame.boxes)
            cutout.alpha = (owners[place] == row).astype(np.uint8) * 255
            if cutout.alpha.any():
                yield cutout


def without_specks(alpha: Array) -> Array:
    return alpha * dilated(large_regions(alpha > 100, 0.025 * (alpha > 100).sum()), 1)


def _is_sound(cutout: Cutout, sureness: float) -> bool:
    """Whether SAM's mask has the height of its box, and is the right person's."""
    assert cutout.alpha is not None
    body = cutout.alpha > 127
    extent, height = bounds(body), heights(cutout.box)
    if sureness < 0.6 or not body.any() or np.abs(extent - cutout.box)[1::2].max() > 0.13 * height:
        return False
    trunks = grown(cutout.in_front, -0.12, -0.15, -0.45)
    trunks = trunks[intersections(trunks, cutout.box) > 0]
    is_stolen = any(
        body[place].mean() > 0.3
        for place in (window(each, size_of(body)) for each in trunks)
        if body[place].size
    )
    return bool(iou(extent, cutout.box) > 0.5 and not is_stolen)


def main() -> None:
    from training.teachers import BlazePose, sam_masks

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pose", type=Path, required=True, help="BlazePose's landmark model")
    pose = BlazePose(parser.parse_args().pose)
    found, kept = list(_from_footage(np.random.default_rng(0))), list(_from_drawn_matches())
    WORK.mkdir(parents=True, exist_ok=True)
    masks = sam_masks((each.picture, each.box) for each in found)
    for done, (cutout, (alpha, sureness)) in enumerate(zip(found, masks, strict=True), start=1):
        cutout.alpha = alpha = without_specks(alpha)
        if _is_sound(cutout, sureness):
            if cutout.is_alone:
                cutout.box = bounds(alpha > 127)
                if heights(cutout.box) >= _LEAST_POSED_HEIGHT:
                    cutout.joints = pose.joints(cutout.picture, cutout.box, alpha)
            # Someone in pieces is behind a graphic, and would look wrong anywhere else.
            cutout.is_alone &= bool((alpha > 127).any(axis=1).sum() > 0.96 * heights(cutout.box))
            kept.append(cutout)
        if done % 200 == 0 or done == len(found):
            _FILE.write_bytes(pickle.dumps(list(map(vars, kept))))
            print(f"{done} of {len(found)} people looked at; {len(kept)} cut-outs", flush=True)


if __name__ == "__main__":
    main()
