"""From frames to labelled tracks: the tracker's stages, in order.

1. `scanning` finds the playing surface, and runs a detector on it in key frames.
2. `scenery` gives the camera's motion and the graphics, with which the detections are filtered.
3. `association` matches detections into tracklets and links those into tracks.
4. `identity` gives each track a role and a team. With the teams' colours known, overlapping players are
   told apart, and stages 3 and 4 run again.
5. Swaps between team-mates are undone, and each track gets a smooth box in every frame.

Before these, `input_shot` chooses the shot. After them, `matting` paints the players out, and `ball` finds
the ball in the finished scene.
"""

from functools import partial
from itertools import compress

import numpy as np

from counterplay.core.arrays import Array
from counterplay.core.boxes import feet
from counterplay.core.camera import Camera
from counterplay.core.tracks import Role, Tracks
from counterplay.io.video import Clip
from counterplay.scene.folder import Person
from counterplay.trackers.analysis import Analysis
from counterplay.trackers.association.linking import join_tracklets
from counterplay.trackers.association.matching import describe_sightings, link_detections
from counterplay.trackers.association.occlusion import with_hidden_ends, with_legs_under_graphics
from counterplay.trackers.association.overlaps import resolve_overlaps
from counterplay.trackers.association.seeds import Seeds
from counterplay.trackers.association.smoothing import fill_and_smooth
from counterplay.trackers.detectors import Detections, Detector
from counterplay.trackers.identity.id_swaps import with_swaps_undone
from counterplay.trackers.identity.kits import kit_distances, team_kits
from counterplay.trackers.identity.roles import (
    assign_roles,
    doubtful_players,
    fit_ground,
    ground_of_those_in_play,
    sits_out,
)
from counterplay.trackers.scanning.filtering import filter_detections
from counterplay.trackers.scanning.key_frames import Effort, Scan, scan
from counterplay.trackers.scenery.camera_motion import estimate_camera
from counterplay.trackers.scenery.graphics import find_graphics
from counterplay.trackers.scenery.surface import Surface, find_surface
from counterplay.trackers.tracklet import Tracklet


def analyse(
    clip: Clip, detector: Detector, seeds: Seeds | None = None, effort: Effort = Effort.CAREFUL
) -> Analysis | None:
    """Find and follow the people in one shot. None if nobody plays. Whoever has a seed is a player."""
    return follow_people(clip, scan(clip, detector, effort), seeds)


def follow_people(clip: Clip, scanned: Scan, seeds: Seeds | None = None) -> Analysis | None:
    """Stages 2 to 5, which need no detector."""
    fps, surface, detections = float(clip.fps), scanned.surface, scanned.detections
    stride = float(np.median(np.diff(list(detections)))) if len(detections) > 1 else 1.0
    camera = estimate_camera(clip.frames, {key: found.boxes for key, found in detections.items()})
    graphics = find_graphics(clip.frames, camera, surface)
    detections, views = filter_detections(detections, clip, camera, surface, graphics)

    associate = partial(_associate, clip, camera, surface, stride, seeds)
    tracks, people, onlookers = associate(detections)
    teams = [(track, person.team) for track, person in zip(tracks, people, strict=True)]
    if resolved := resolve_overlaps(views, teams + [(track, None) for track in onlookers]):
        tracks, people, onlookers = associate(*resolved)
    if not any(person.role == "player" for person in people):
        return None

    tracks = with_swaps_undone(tracks, [person.team for person in people], clip.frames, views, fps)
    participants = list(zip(tracks, people, strict=True))
    ground = fit_ground([track for track, person in participants if person.role == "player"], camera)

    def smooth(track: Tracklet, number: int, role: Role) -> Tracks:
        whole = with_legs_under_graphics(track, ground, graphics)
        return fill_and_smooth(whole, camera, fps, stride).replace(id=number, role=role)

    numbered = dict(enumerate(sorted(participants, key=lambda each: _reading_order(*each)), start=1))
    smoothed = Tracks.concatenate(
        smooth(track, number, Role[person.role.upper()]) for number, (track, person) in numbered.items()
    )
    return Analysis(
        tracks=with_hidden_ends(smoothed, clip.frames, camera, fps),
        people={number: person for number, (_, person) in numbered.items()},
        ground=ground,
        surface=surface,
        graphics=graphics,
        onlookers=_as_onlookers(onlookers, camera, fps, stride),
        doubtful=doubtful_players({n: track for n, (track, who) in numbered.items() if who.team is not None}),
    )


def analyse_given(clip: Clip, own: Tracks) -> Analysis:
    """Take the user's players and referees as they are, and work out the rest. An id keeps one role."""
    fps, people = float(clip.fps), own[own.role != Role.BALL].sorted()
    players = people.players
    present = [people.at(frame) for frame in range(len(clip))]
    boxes = {frame: rows.pixels(clip.size) for frame, rows in enumerate(present)}
    surface = find_surface(clip.frames)
    camera = estimate_camera(clip.frames, boxes)
    graphics = find_graphics(clip.frames, camera, surface)

    given = {frame: Detections(box, np.ones(len(box))) for frame, box in boxes.items()}
    sightings, ids = describe_sightings(clip.frames, given), np.concatenate([rows.id for rows in present])
    tracks = [sightings[ids == player] for player in players.ids]
    kits = np.array([track.kit for track in tracks])
    teams = kit_distances(kits, team_kits(kits, np.array([len(track) for track in tracks]))).argmin(axis=1)

    # Whoever moves and has no box, a referee for one, must stay in the background.
    stride = max(1, round(fps / 8))
    keys = {frame: given[frame] for frame in sorted({*range(0, len(clip), stride), len(clip) - 1})}
    filtered, _ = filter_detections(keys, clip, camera, surface, graphics)
    unboxed = {key: found[found.scores < 1] for key, found in filtered.items()}
    others = join_tracklets(link_detections(clip.frames, unboxed), camera, fps, stride)
    roles = {number: Person(role="referee") for number in people.ids}
    for player, team in zip(players.ids, teams, strict=True):
        roles[player] = Person(role="player", team=int(team))
    onlookers = _as_onlookers(others, camera, fps, stride)
    return Analysis(people, roles, fit_ground(tracks, camera), surface, graphics, onlookers)


def _associate(
    clip: Clip,
    camera: Camera,
    surface: Surface,
    stride: float,
    seeds: Seeds | None,
    found: dict[int, Detections],
    teams: Array | None = None,
) -> tuple[list[Tracklet], list[Person], list[Tracklet]]:
    """Stages 3 and 4: the tracks of those who take part, their roles, and the tracks of onlookers."""
    if seeds:
        found, teams = seeds.insert(found, teams, clip.size)
    is_seated = partial(sits_out, camera=camera, surface=surface, fps=float(clip.fps))
    tracklets = link_detections(clip.frames, found, teams)
    tracks = join_tracklets(tracklets, camera, float(clip.fps), stride, is_seated)
    if seeds:  # a seed that leads to nobody is no track
        tracks = [track for track in tracks if len(track) > 1 or not seeds.start(track, clip.size)]
    if (ground := ground_of_those_in_play(tracks, camera, surface)) is None:
        return [], [], []
    known = np.array([seeds is not None and seeds.start(track, clip.size) for track in tracks])
    roles, moves = assign_roles(tracks, ground, surface, known)
    onlookers = [track for track, role in compress(zip(tracks, roles, strict=True), moves) if not role]
    return list(compress(tracks, roles)), list(filter(None, roles)), onlookers


def _as_onlookers(tracks: list[Tracklet], camera: Camera, fps: float, stride: float) -> Tracks:
    return Tracks.concatenate(
        fill_and_smooth(track, camera, fps, stride).replace(id=-number, role=Role.REFEREE)
        for number, track in enumerate(tracks, start=1)
    )


def _reading_order(track: Tracklet, person: Person) -> tuple[bool, int, float]:
    """Players before referees, team by team, from left to right."""
    return person.role != "player", 2 if person.team is None else person.team, feet(track.boxes[0])[0]
