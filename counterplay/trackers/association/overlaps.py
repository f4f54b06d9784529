"""Telling overlapping players apart by their kits.

Where people overlap, a detector merges, drops and invents boxes, differently in every frame. Patches of
a team's colour stay where its players are, so they take the detector's place there.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter

from counterplay.core.arrays import Array, Boxes
from counterplay.core.boxes import (
    at_border,
    feet,
    heights,
    iou,
    middles,
    share_inside,
    standing_at,
    widths,
    window,
)
from counterplay.core.parallel import in_parallel
from counterplay.core.pictures import boxes_mask, regions, size_of
from counterplay.trackers.association.matching import covered_shares
from counterplay.trackers.detectors import Detections
from counterplay.trackers.identity.histograms import LEVELS, colour_bins
from counterplay.trackers.scanning.filtering import KeyFrameView
from counterplay.trackers.tracklet import CLEAR, Tracklet

#: Shirt and shorts in a box: half their width in body heights, and their top and bottom.
_HALF_WIDTH, _TOP, _BOTTOM = 0.13, 0.17, 0.6


@dataclass(frozen=True)
class OverlapConfig:
    """Responses are shares of a whole kit's, and overlaps shares of a box."""

    fewest_players: int = 3  # in each team
    fewest_examples: int = 8  # of each team
    least_full_response: float = 0.3
    least_reliability: float = 0.77
    least_response: float = 0.5  # that counts as a player
    possible_score: float = 0.4
    likely_score: float = 0.55
    trusted_score: float = 0.65
    backing_overlap: float = 0.65  # of a patch with the detections
    teamless_overlap: float = 0.75  # of a patch with a referee
    trusted_overlap: float = 0.25  # the most, of a detection with the others
    partial_stature: float = 0.8  # of the expected height


CONFIG = OverlapConfig()


class _Teams:
    def __init__(self, examples: list[tuple[KeyFrameView, Boxes, int]]) -> None:
        counts = np.zeros((3, LEVELS**3))  # the two kits, and all else that moves
        for view, box, side in examples:
            place = window(box, size_of(view.picture))
            picture, moving = view.picture[place], view.moving[place]
            dressed = boxes_mask(_kit_box(box)[None], size_of(view.picture))[place]
            rows = np.linspace(0, 1, len(picture))[:, None]
            for light in (0.55, 0.75, 1):  # players in a crowd shade each other
                cells = colour_bins(picture * light)
                counts[side] += np.bincount(cells[moving & dressed], minlength=LEVELS**3)
                counts[2] += np.bincount(cells[moving & ((rows < 0.12) | (rows > 0.68))], minlength=LEVELS**3)
        counts = gaussian_filter(counts.reshape(3, *[LEVELS] * 3), (0, 0.7, 0.7, 0.7)).reshape(3, -1)
        shares = counts / (counts.sum(axis=1, keepdims=True) + 1)
        #: (2, colours): the chance that a moving pixel of each colour is that team's kit.
        self.chances = (shares[:2] / (shares.sum(axis=0) + 1e-4)).astype(np.float32)

        responses: tuple[list[float], ...] = ([], [])
        for view, box, side in examples:
            place = window(box, size_of(view.picture))
            if side < 2:
                evidence = self.chances[side][colour_bins(view.picture[place])] * view.moving[place]
                responses[side].append(_response(evidence, heights(box)).max())
        boxes = np.array([box for _, box, _ in examples])
        #: For each team, how strongly a player in the open responds.
        self.full_response = np.array([np.median(values or [0]) for values in responses])
        self.aspect = float(np.median(widths(boxes) / heights(boxes)))


def resolve_overlaps(
    views: Mapping[int, KeyFrameView], participants: list[tuple[Tracklet, int | None]]
) -> tuple[dict[int, Detections], Array] | None:
    """Detections for a second pass, each with its team or -1, from a first pass's tracks and teams.

    None unless there are two teams whose colours tell them from each other and from all else.
    """
    known = dict(views)
    examples = [
        (known[frame], box * known[frame].scale, 2 if team is None else team)
        for track, team in participants
        for frame, box, clarity in zip(track.frames.tolist(), track.boxes, track.clarity, strict=True)
        if clarity > CLEAR and frame in known
    ]
    examples = [(view, box, side) for view, box, side in examples if _is_whole(box, view)]
    smaller_team = min(sum(team == side for _, team in participants) for side in (0, 1))
    fewest = min(sum(side == team for *_, side in examples) for team in (0, 1))
    if smaller_team < CONFIG.fewest_players or fewest < CONFIG.fewest_examples:
        return None
    teams = _Teams(examples[:: len(examples) // 300 + 1])
    is_faint = teams.full_response.min() < CONFIG.least_full_response
    if is_faint or _reliability(examples, teams) < CONFIG.least_reliability:
        return None
    teamless = Tracklet.concatenate([track if team is None else track[:0] for track, team in participants])
    results = in_parallel(lambda key: _resolved(views[key], teams, teamless[teamless.frames == key]), views)
    found, sides = zip(*results, strict=True)
    return dict(zip(views, found, strict=True)), np.concatenate(sides)


def _is_whole(box: Boxes, view: KeyFrameView) -> bool:
    return not at_border(box, size_of(view.picture)) and bool(min(widths(box), heights(box)) > 3)


def _reliability(examples: list[tuple[KeyFrameView, Boxes, int]], teams: _Teams) -> float:
    """How often a player in the open gives just one patch, of their own team; for the worse team."""
    right: tuple[list[bool], ...] = ([], [])
    for view, box, side in examples[:: len(examples) // 120 + 1]:
        if side < 2:
            alone = replace(view, found=Detections(box[None], np.ones(1)))
            right[side].append(_kit_patches(alone, teams)[1].tolist() == [side])
    return float(min(np.mean(values or [False]) for values in right))


def _resolved(view: KeyFrameView, teams: _Teams, others: Tracklet) -> tuple[Detections, Array]:
    """The detections, with those that overlap replaced by one for each patch of kit."""
    found, teamless = view.found, others.boxes * view.scale
    patches, sides = _kit_patches(view, teams)
    # Socks in a team's colour would put the rest of the body where the detector saw nobody.
    people = boxes_mask(found.boxes[found.scores > CONFIG.possible_score], size_of(view.picture))
    places = [people[window(box, size_of(people))] for box in patches.boxes]
    backed = np.array([place.sum() > CONFIG.backing_overlap * place.size for place in places], bool)
    centres = middles(_kit_box(patches.boxes))
    holds = np.all((centres > found.boxes[:, None, :2]) & (centres < found.boxes[:, None, 2:]), axis=2)
    # A box on only a part of someone, as of a blurred runner, is completed by their patch.
    expected = feet(found.boxes) @ view.height_plane[:2] + view.height_plane[2]
    is_partial = heights(found.boxes) < CONFIG.partial_stature * expected
    is_partial &= ~at_border(found.boxes, size_of(people))
    likely = found.scores > CONFIG.likely_score
    backed |= holds[likely & is_partial].any(axis=0) & ~holds[likely & ~is_partial].any(axis=0)
    # A referee's shirt may have a team's colour, and is no player for that.
    on_teamless = share_inside(_kit_box(patches.boxes)[:, None], teamless) > CONFIG.teamless_overlap
    backed &= ~on_teamless.any(axis=1)
    patches, sides, holds = patches[backed], sides[backed], holds[:, backed]
    is_sure = found.scores > CONFIG.trusted_score
    is_clear = covered_shares(found.boxes, is_sure) < CONFIG.trusted_overlap
    trusted = is_sure & is_clear & (holds.sum(axis=1) <= 1) & ~is_partial
    is_teamless = (iou(found.boxes[:, None], teamless) > 0.9).any(axis=1)
    holds[is_teamless] = False
    kept = trusted | ~holds.any(axis=1)
    added = holds.any(axis=0) & ~holds[trusted].any(axis=0)
    result = Detections.concatenate([found[kept], patches[added]])
    teams_of_kept = holds[kept] @ (sides + 1) - 1
    return replace(result, boxes=result.boxes / view.scale), np.append(teams_of_kept, sides[added])


def _kit_box(boxes: Boxes) -> Boxes:
    x, top, height = feet(boxes)[..., 0], boxes[..., 1], heights(boxes)
    half = _HALF_WIDTH * height
    return np.stack([x - half, top + _TOP * height, x + half, top + _BOTTOM * height], axis=-1)


def _response(evidence: Array, height: Array | float) -> Array:
    across, down = 0.07 * float(height), 0.12 * float(height)
    return cv2.GaussianBlur(evidence, (0, 0), sigmaX=across, sigmaY=down, borderType=cv2.BORDER_CONSTANT)


def _kit_patches(view: KeyFrameView, teams: _Teams) -> tuple[Detections, Array]:
    """Take the strongest patch of a team's colour, rub it out, and go on until only scraps are left."""
    slope_x, slope_y, offset = view.height_plane
    drop = 1 - (_TOP + _BOTTOM) / 2
    boxes, shown, sides = [], [], []
    groups, bounds = regions(boxes_mask(view.found.boxes, size_of(view.picture)))
    for group, (left, top, width, height, _) in enumerate(bounds[1:], start=1):
        place = np.s_[top : top + height, left : left + width]
        # Someone who stands apart within a group's bounds must not be found twice.
        theirs = view.moving[place] & ((groups[place] == group) | (groups[place] == 0))

        def height_at(x: float, y: float) -> float:
            return max((slope_x * x + slope_y * y + offset) / (1 - min(slope_y * drop, 0.8)), 4)

        cells, typical = colour_bins(view.picture[place]), height_at(left + width / 2, top + height / 2)
        evidence = teams.chances[:, cells] * theirs
        for _ in range(24):
            peaks = [cv2.minMaxLoc(_response(layer, typical))[1::2] for layer in evidence]
            side = int(np.argmax(np.divide([peak[0] for peak in peaks], teams.full_response)))
            strength, (x, y) = peaks[side][0] / teams.full_response[side], peaks[side][1]
            if strength < CONFIG.least_response:
                break
            tall = height_at(left + x, top + y)
            reach = tall * np.array([-0.19, -0.29, 0.19, 0.29])
            kit = window(np.array([x, y, x, y]) + reach, (width, height))
            # White shorts are no evidence for a team in white.
            evidence[1 - side][kit][evidence[side][kit] > 0.1] = 0
            evidence[side][kit] = 0
            foot = np.array([left + x + 0.5, top + y + 0.5 + drop * tall])
            boxes.append(standing_at(foot, np.array(teams.aspect * tall), np.array(tall)))
            shown.append(strength)
            sides.append(side)
    scores = np.interp(shown, [CONFIG.least_response, 0.9], [0.65, 0.97])
    return Detections(np.reshape(boxes, (-1, 4)), scores), np.array(sides, int)
