"""Real clips: who is tracked, and who is left in the background. Writes contact sheets to count from.

A sheet has six frames. People left are the detector's people (over 0.7, referees aside) in nine whole frames
of the background, against those of the clip. A rim a quarter of a body height wide, where coaches,
substitutes and the front row stand, is counted apart. Its count can rise, since the detector reports more of
the bench once the players are gone.
"""

import sys

import cv2
import numpy as np

from counterplay.core.boxes import feet, heights, share_inside
from counterplay.core.pictures import shrunk, size_of
from counterplay.io.pictures import write_png
from counterplay.overlays.drawing import WHAT_IF, WHITE, draw_box, draw_label
from counterplay.trackers import load_detector
from counterplay.trackers.scenery.surface import find_surface
from tests.support.data import DETECTOR, RUNS, clip_path, tracked
from tests.support.davis import davis_cover

CLIPS = [
    "basketball_rebound",
    "basketball_nba_pan",
    "basketball_college",
    "soccer_counter_pan",
    "soccer_freekick",
    "soccer_fixed_left_mit",
    "hockey_zone_pan",
    "tennis_davis",
    "tennis_clay",
    "tennis_hard_static",
    "badminton_static",
]


def sampled(scene, count):
    """The middles of `count` equal parts of the clip."""
    return ((np.arange(count) + 0.5) * scene.frame_count / count).astype(int).tolist()


def people_on_surface(scene, frames, detector):
    """Detections over 0.7 in whole frames, referees aside: those on the surface, and those on its rim.

    The rim, a quarter of a body height wide, is where coaches, substitutes and the front row stand.
    """
    indices = sampled(scene, 9)
    surface, counts = find_surface(scene.frames[indices]), np.zeros(2, int)
    for row, index in enumerate(indices):
        picture = shrunk(frames[index], 1280)
        found = detector.detect(picture).people
        boxes = found.boxes[found.scores > 0.7] * scene.size[0] / size_of(picture)[0]
        present = scene.tracks.at(index)
        referees = present[np.isin(present.id, scene.referees)].pixels(scene.size)
        is_referee = (share_inside(boxes[:, None], referees) > 0.5).any(axis=1)
        # A box that the picture's bottom edge cuts shows no feet: the front row of spectators.
        has_feet = boxes[:, 3] < scene.size[1] - 0.05 * heights(boxes)
        depths = surface.depth(row, feet(boxes)) / scene.ground.body_height(index, feet(boxes)).clip(1)
        depths = depths[has_feet & ~is_referee]
        counts += (depths > 0.25).sum(), ((depths > 0) & (depths <= 0.25)).sum()
    return counts


def contact_sheet(scene):
    pictures = []
    for index in sampled(scene, 6):
        picture, present = (
            cv2.resize(scene.frames[index], (960, 540), interpolation=cv2.INTER_AREA),
            scene.tracks.at(index),
        )
        for person, box in zip(present.id, present.pixels((960, 540)), strict=True):
            colour = WHAT_IF if person in scene.players else WHITE
            draw_box(picture, box, colour)
            draw_label(picture, str(person), feet(box), colour, align=(0.5, 0), points=11)
        pictures.append(picture)
    return np.vstack([np.hstack(pictures[start : start + 2]) for start in (0, 2, 4)])


def main():
    detector = load_detector(DETECTOR)
    for name in sys.argv[1:] or CLIPS:
        scene = tracked(clip_path(name), detector)
        write_png(RUNS / "sheets" / f"{name}.png", contact_sheet(scene))
        line = f"{name:22} {len(scene.players)} player ids, {len(scene.referees)} referees"
        if name == "tennis_davis":
            line += ", {:.1%} of the masks removed ({:.1%} of the picture)".format(*davis_cover(scene))
        elif not name.startswith(("tennis", "badminton")):
            before, after = (
                people_on_surface(scene, frames, detector) for frames in (scene.frames, scene.background)
            )
            line += f", on the surface {before[0]} -> {after[0]} ({after[0] / before[0]:.1%})"
            line += f", on its rim {before[1]} -> {after[1]}"
        print(line, flush=True)


if __name__ == "__main__":
    main()
