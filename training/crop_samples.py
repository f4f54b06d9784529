"""What the crop network is shown: a person on their own ground or another's, often among pasted others."""

from collections import defaultdict
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator, default_rng

from counterplay.core.arrays import Array, Boxes, Image
from counterplay.core.boxes import clipped, feet, heights, middles
from counterplay.core.pictures import blended, size_of, zoomed
from counterplay.trackers.matting.crop_network import CROP_SIZE, JOINTS, box_mark, crop_placement
from training import augment
from training.augment import log_uniform
from training.cutouts import Cutout
from training.labels import LabelledFrame
from training.teachers import MIRRORED_JOINTS

_BATCH, _FRAMES_WITH_PAIRS = 32, 4
_SHARES = {"drawn": 0.5, "hockey": 1.3}
#: How far a tracker's box is off on each side, in its height.
_BOX_ERROR = np.array([0.045, 0.03, 0.045, 0.035])
#: The most that it cuts off, as a share of the width or the height.
_CUT_OFF = np.array([0.35, 0.16, -0.35, -0.13])


@dataclass(frozen=True)
class CropSample:
    picture: Image
    mark: Array
    alpha: Array
    #: (17, 3): x, y and a weight.
    joints: Array
    cutout: Cutout


class CropSampler:
    def __init__(self, cutouts: list[Cutout], frames: list[LabelledFrame]) -> None:
        shares = np.array([_SHARES.get(each.group, 1) * (1 + (each.joints is not None)) for each in cutouts])
        self._cutouts, self._shares, self._frames = cutouts, shares / shares.sum(), frames
        views, self._alone, pairs = defaultdict(list), defaultdict(list), defaultdict(list)
        for cutout in cutouts:
            views[cutout.sighting].append(cutout)
            if cutout.is_alone:
                self._alone[cutout.match].append(cutout)
        for (frame, _), both in views.items():
            pairs[frame] += both if len(both) == 2 else []
        self._pairs = [each for each in pairs.values() if len(each) > 2]
        self._anyone = [each for found in self._alone.values() for each in found if each.group != "drawn"]

    def batch(self, rng: Generator) -> list[CropSample]:
        """Two views each of some people who shared a frame, and then anybody."""
        paired = [
            each
            for row in rng.choice(len(self._pairs), _FRAMES_WITH_PAIRS, False)
            for each in self._pairs[row]
        ]
        others = rng.choice(len(self._cutouts), _BATCH - len(paired), p=self._shares)
        batch_seed = rng.integers(2**31)
        # A frame's people are dyed and lit alike, so that team-mates stay hard to tell apart.
        return [
            self._sample(each, rng, default_rng([batch_seed, each.sighting[0]]))
            for each in (*paired, *(self._cutouts[row] for row in others))
        ]

    def _sample(self, cutout: Cutout, rng: Generator, of_frame: Generator) -> CropSample:
        assert cutout.alpha is not None
        light = default_rng(of_frame.integers(2**31))
        colours = augment.with_other_kit(cutout, of_frame) if of_frame.random() < 0.35 else cutout.picture
        given = cutout.box + heights(cutout.box) * _BOX_ERROR * rng.standard_normal(4) * rng.uniform(0.2, 1.3)
        if rng.random() < 0.5:  # a detector's box often leaves out a stretched arm or leg, or the head
            given += np.tile(cutout.box[2:] - cutout.box[:2], 2) * _CUT_OFF * rng.random(4) ** 2
        given = clipped(np.hstack([given[:2], np.maximum(given[2:], given[:2] + 3)]), size_of(colours))
        scale, shift = crop_placement(given)
        layers = zoomed(np.dstack([colours, cutout.alpha]), scale, shift, CROP_SIZE)
        person, alpha = layers[..., :3].copy(), layers[..., 3] / np.float32(255)
        box, given = (each * scale + np.tile(shift, 2) for each in (cutout.box, given))

        picture = self._ground(rng) if cutout.is_alone and rng.random() < 0.4 else person.copy()
        if rng.random() < 0.2:
            picture = augment.with_other_ground(picture, rng)
        if rng.random() < 0.25:
            picture = augment.with_markings(picture, rng, np.zeros_like(alpha))
        for _ in range(rng.choice(3, p=[0.6, 0.3, 0.1])):
            self._paste_other(picture, cutout, box, -1, rng)
        picture = blended(picture, person, alpha)
        if rng.random() < 0.3:
            alpha *= 1 - self._paste_other(picture, cutout, box, 1, rng)
        if rng.random() < 0.07:  # a score graphic, or the picture's edge
            edge = round(rng.uniform(0.75, 0.95) * box[3])
            picture[edge:], alpha[edge:] = rng.integers(0, 200, 3) * rng.integers(2), 0
        if rng.random() < 0.35:  # seen from further off
            small = (
                np.multiply(CROP_SIZE, min(1, log_uniform(rng, 22, 70) / heights(box))).astype(int).tolist()
            )
            picture = cv2.resize(
                augment.degraded(cv2.resize(picture, small, interpolation=cv2.INTER_AREA), rng), CROP_SIZE
            )
        else:
            picture = augment.degraded(picture, rng)
        picture = augment.relit(augment.relit(picture, light), rng, 0.25)

        joints = np.zeros((len(JOINTS), 3)) if cutout.joints is None else cutout.joints.copy()
        joints[:, :2] = joints[:, :2] * scale + shift
        if rng.random() < 0.5:
            joints = joints[MIRRORED_JOINTS] * [-1, 1, 1] + [CROP_SIZE[0], 0, 0]
            return CropSample(picture[:, ::-1], box_mark(given)[:, ::-1], alpha[:, ::-1], joints, cutout)
        return CropSample(picture, box_mark(given), alpha, joints, cutout)

    def _ground(self, rng: Generator) -> Image:
        """Any part of any frame, mostly near the players' heads, where boards and crowd are."""
        frame = self._frames[rng.integers(len(self._frames))]
        size, people = np.array(size_of(frame.picture)), frame.boxes[frame.is_person]
        scale, aim = log_uniform(rng, 1, 2.2), rng.uniform(0, 1, 2) * size
        if len(people) and rng.random() < 0.6:
            aim[1] = middles(people)[:, 1].min()
        shift = np.clip(np.divide(CROP_SIZE, 2) - aim * scale, CROP_SIZE - size * scale, 0)
        return zoomed(frame.picture, scale, shift, CROP_SIZE)

    def _paste_other(self, picture: Image, cutout: Cutout, box: Boxes, nearer: int, rng: Generator) -> Array:
        pool = self._alone[cutout.match] if self._alone[cutout.match] and rng.random() < 0.7 else self._anyone
        other, height = pool[rng.integers(len(pool))], float(heights(box))
        step = [rng.choice([-1, 1]) * rng.uniform(0.12, 0.5), nearer * rng.uniform(0, 0.4)]
        foot = feet(box) + height * np.array(step)
        return augment.paste(picture, other, other.picture, foot, height * rng.uniform(0.88, 1.14), rng)[1]
