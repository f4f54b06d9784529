"""Where a play has the ball: with its carriers wherever they now run, and then as it is passed and shot."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, partial
from itertools import pairwise

import numpy as np
from scipy.ndimage import gaussian_filter1d

from counterplay.core.arrays import Array, Mask
from counterplay.core.boxes import at_border, heights
from counterplay.core.curves import directions, eased, runs_of
from counterplay.core.errors import PlayError
from counterplay.core.tracks import Tracks
from counterplay.courts.perspective import BODY_HEIGHT
from counterplay.motion.ball.holders import NOBODY
from counterplay.motion.ball.possession import Possession
from counterplay.motion.changes import ChangedFrames
from counterplay.motion.field import Field
from counterplay.motion.problems import Problem
from counterplay.plays.ball_events import BallEvent
from counterplay.plays.places import Units
from counterplay.plays.play import Play
from counterplay.scene.folder import Scene

_GRAVITY = 9.81


@dataclass(frozen=True)
class BallTuning:
    pass_speed: float = 15.0  # m/s
    shot_speed: float = 26.0  # m/s
    fastest: tuple[float, float] = (45.0, 30.0)  # m/s beyond any kick, and beyond any throw
    ahead: float = 0.4  # metres from a carrier's middle to the ball
    hands: float = 1.0  # metres from the floor to the hands
    release: tuple[float, float] = (1.15, 2.2)  # metres at which a pass and a shot leave the hands
    gather: tuple[float, float] = (0.3, 0.55)  # seconds that it takes to bring the ball there
    within_reach: float = 1.6  # metres from a loose ball at which a player is the one who plays it
    aside: float = 0.25  # metres to a dribbler's right
    rim: float = 3.05  # metres
    aloft: float = 0.3  # body heights above the farthest feet, from which a shot is at a rim
    recent: float = 0.7  # seconds within which a sighting will do for the start of a pass
    smoothing: float = 0.1  # seconds over which a carrier's velocity and turns are averaged
    standing: float = 0.3  # the product of two speeds below which a carrier hardly turns the ball
    rolling: float = 0.8  # seconds in which a loose ball's speed falls to 1/e
    least_flight: float = 0.2  # seconds that any pass or shot takes
    climb: float = 0.25  # further seconds for each metre that it ends above the hands
    dribbling: float = 2.5  # m/s at which a carrier dribbles in full
    bounce: float = 0.55  # seconds between bounces
    touch: float = 0.35  # metres that a touch sends it ahead
    touch_seconds: float = 0.7  # between touches
    same: float = 0.02  # metres within which it counts as filmed


TUNING = BallTuning()


@dataclass(frozen=True)
class Kick:
    """How one of a play's passes or shots turned out."""

    #: Who plays it. None if nobody is near enough to.
    kicker: int | None
    seconds: float
    frame: int
    is_shot: bool
    #: Who it is meant for, and the metres at which it ends, even if the clip ends first.
    receiver: int | None = None
    target: tuple[float, float] | None = None


@dataclass(frozen=True, eq=False)
class BallScript:
    """Arrays for every frame, with NaN where the ball is not known."""

    real: Tracks
    #: Where it is not as filmed.
    changed: Mask
    #: The ground under it, in the field's metres and in pixels.
    places: Array
    below: Array
    centres: Array
    radii: Array
    #: The ground under the real ball, in metres.
    real_places: Array
    problems: list[Problem]
    #: Its centre in metres, and who has it. That is nobody while it flies.
    points: Array
    holders: Array
    #: Whether the sport has it in the hands; and from 0 to 1, how much it is being bounced there.
    in_hands: bool
    dribbled: Array
    sport: str | None
    #: One for each of the play's events.
    kicks: Sequence[Kick] = ()


def script_ball(
    field: Field, play: Play, scripted: Tracks, changes: ChangedFrames, real: Tracks, sport: str | None
) -> BallScript | None:
    """`real` is the ball as it was found. None if it was not, and the play does not need it."""
    scene = field.scene
    if len(real) == 0:
        if play.ball:
            raise play.error_at(("ball",), f"the ball was not found in this scene. {_cure(scene)}")
        return None
    ball = _BallPath(field, Possession.of(field, real, sport), scripted, play.teams_in(scene))
    ball.follow_carriers(changes)
    for index, event in enumerate(play.ball):
        with play.blaming("ball", index):
            ball.kick(event, play.units)
    if lost := stretches(ball.wanted & ~np.isin(np.arange(scene.frame_count), real.frame), scene.fps):
        text = f"The real ball was not found {in_words(lost)}, so it may show there. {_cure(scene)}."
        ball.problems.append(Problem("ball", None, lost[0][0], lost[-1][1], text, tuple(lost)))
    return ball.script(real, sport)


def stretches(frames: Mask, fps: float) -> list[tuple[float, float]]:
    """The times of the first and the last frame of each run of frames."""
    return [
        (round(run[0] / fps, 2), round(run[-1] / fps, 2)) for run in map(np.ndarray.tolist, runs_of(frames))
    ]


def in_words(times: list[tuple[float, float]]) -> str:
    return ", ".join(f"from {a:.2f} to {b:.2f} s" if b > a else f"at {a:.2f} s" for a, b in times)


def _cure(scene: Scene) -> str:
    return f"Point it out with `find_ball({str(scene.folder)!r}, points=[(T, X, Y)])`"


class _BallPath:
    def __init__(
        self, field: Field, real: Possession, scripted: Tracks, teams: Mapping[int, int | None]
    ) -> None:
        self._field, self._real, self._scripted, self._fps = field, real, scripted, field.scene.fps
        self._frames, self._teams = np.arange(field.scene.frame_count), teams
        self._places, self._lifts = real.places.copy(), real.lifts.copy()
        self._holders, self._kicks = real.holders.copy(), list[Kick]()
        self._run = cache(lambda player: self._whole_run(scripted.of(player)))
        #: The frames in which the play changes it, whether it was found there or not.
        self.wanted = np.zeros(len(self._frames), bool)
        self.problems: list[Problem] = []
        #: Who is seen to have it, and how much they bounce it.
        self._players, self._dribbled = real.holders.copy(), np.zeros(len(self._frames))

    def follow_carriers(self, changes: ChangedFrames) -> None:
        real = self._real
        shifts, carried = np.zeros_like(self._places), real.known & (real.holders != NOBODY)
        gone = np.zeros_like(carried)
        for player, away in changes.items():
            if (has := away & (real.holders == player)).any():
                self.wanted |= has
                shifts[has] = self._beside(player)[has] - real.places[has]
                if (missing := has & carried & np.isnan(shifts[:, 0])).any():
                    first, last = np.flatnonzero(missing)[[0, -1]]
                    words = "is removed while carrying the ball, so it rolls on alone"
                    self.problems.append(Problem.between("ball", player, first, last, self._fps, words))
                gone |= missing
        if not self.wanted.any() or not carried.any():
            return
        held = np.flatnonzero(carried & ~gone)
        self._places += self._passed_on(shifts, held)
        for start, end in pairwise([-1, *held, len(self._frames)]):
            if gone[start + 1 : end].any():
                self._roll(max(start, np.flatnonzero(real.known)[0]), end)
        for player, away in changes.items() if real.in_hands else ():
            for frames in runs_of(away & carried & ~gone & (real.holders == player)):
                self._take_over(player, frames)

    def kick(self, event: BallEvent, units: Units) -> None:
        scene = self._field.scene
        if event.t > scene.duration + 0.005:
            raise PlayError(f"{event.t:g} s is past the end. The scene lasts {scene.duration:.2f} s")
        start = min(round(event.t * self._fps), scene.frame_count - 1)
        origin, first_lift = self._found_at(start, event)
        if event.receiver is None:
            spot, last_lift = self._target(event.shoot or "", start, units)
            ends, speed = np.tile(spot, (len(self._frames), 1)), TUNING.shot_speed
        else:
            ends, speed = self._at_feet(event.receiver), TUNING.pass_speed
            last_lift = TUNING.hands * self._real.in_hands
        player = self._player_at(start, origin, event.receiver)
        keeps = player == event.receiver
        if self._real.in_hands and player != NOBODY and start > 0 and not keeps:
            origin, first_lift = self._gather(player, start, ends[start], is_shot=event.receiver is None)
        arrival = self._arrival(start, np.linalg.norm(ends - origin, axis=1), event.flight, speed, last_lift)
        if isinstance(event.shoot, str):  # uprights lean as the camera pans
            ends[:], last_lift = self._target(event.shoot, min(arrival, len(ends) - 1), units)
        end = ends[min(arrival, len(ends) - 1)]
        if np.isnan(end).any():
            raise PlayError(f"player {event.receiver} is not there when the ball arrives. Pass to another")

        seconds = (arrival - start) / self._fps
        is_put_there, pace = start == 0 and arrival == 1, np.linalg.norm(end - origin) / seconds
        # With both, it is meant to the letter, as are the deflections and tackles of a recorded play.
        is_exact = event.flight is not None and event.height is not None
        if not (is_put_there or is_exact) and (text := self._unplayable(event, start, player)):
            self.problems.append(Problem("possession", event.receiver, event.t, event.t, text))
        kicker = None if player == NOBODY else player
        self._kicks.append(Kick(kicker, seconds, start, event.receiver is None, event.receiver, tuple(end)))
        self._players[start], self._players[start + 1 :], self._dribbled[start:] = player, NOBODY, 0
        self._players[start:arrival] = player if keeps else self._players[start:arrival]
        self._holders[start:] = NOBODY if event.receiver is None else event.receiver
        if pace > TUNING.fastest[self._real.in_hands] and not is_put_there:
            text = f"The ball must fly {pace:.0f} m a second at {event.t:g} s. Give it a longer `flight`."
            self.problems.append(Problem("ball", event.receiver, event.t, round(event.t + seconds, 2), text))
        if arrival >= scene.frame_count:
            what = "shot" if event.receiver is None else "pass"
            aim = "arrives" if event.receiver is None else f"reaches player {event.receiver}"
            text = f"The clip ends before the {what} at {event.t:g} s {aim}. Play it earlier."
            self.problems.append(Problem("ball", event.receiver, event.t, round(scene.duration, 2), text))
        thrown = (self._real.in_hands or last_lift > 0) and not keeps
        rise = event.height if event.height is not None else thrown * _GRAVITY * seconds**2 / 8
        share = np.minimum((self._frames[start:] - start) / (arrival - start), 1)
        # On the grass it slows; in the air it hardly does.
        way = share if rise else share * (1.35 - 0.35 * share)
        self._places[start:] = origin + np.outer(way, end - origin)
        self._lifts[start:] = first_lift + share * (last_lift - first_lift) + 4 * rise * share * (1 - share)
        self.wanted[start + 1 :] = True
        if is_put_there:
            self._places[0], self._lifts[0], self.wanted[0] = ends[0], last_lift, True

        later = self._frames[arrival:]
        since = (later - arrival) / self._fps
        if event.receiver is None:
            self._lifts[later] = _dropped(last_lift, since)
        else:
            self._carry(event.receiver, later, ends[later], since)
            self._players[later[np.isfinite(ends[later, 0])]] = event.receiver

    def script(self, real: Tracks, sport: str | None) -> BallScript:
        below = self._field.project(self._frames, self._places)
        tall = self._field.scene.ground.body_height(self._frames, below)
        radii = np.where(tall > 1, self._real.size * tall, np.nan)
        centres = below - np.outer(radii + self._lifts / BODY_HEIGHT * tall, [0, 1])
        is_close = partial(np.isclose, rtol=0, atol=TUNING.same, equal_nan=True)
        same = np.all(is_close(self._places, self._real.places), axis=1) & is_close(
            self._lifts, self._real.lifts
        )
        return BallScript(
            real=real,
            changed=~same,
            places=self._places,
            below=below,
            centres=centres,
            radii=radii,
            real_places=self._real.places,
            problems=self.problems,
            points=np.column_stack([self._places, self._lifts + self._real.size * BODY_HEIGHT]),
            holders=self._players,
            in_hands=self._real.in_hands,
            dribbled=self._dribbled,
            sport=sport and sport.lower(),
            kicks=self._kicks,
        )

    def _player_at(self, frame: int, place: Array, receiver: int | None) -> int:
        """Who has the ball, or else is near enough to play it. In a duel, it is the receiver's team-mate."""
        gaps = {each: np.linalg.norm(self._run(each)[frame] - place) for each in self._scripted.at(frame).ids}
        able = sorted((each for each in gaps if gaps[each] < TUNING.within_reach), key=gaps.__getitem__)
        if (holder := int(self._players[frame])) != NOBODY and np.isfinite(self._run(holder)[frame, 0]):
            able.insert(0, holder)
        return min(able, key=lambda each: self._are_opponents(each, receiver), default=NOBODY)

    def _are_opponents(self, player: int, other: int | None) -> bool:
        return other is not None and {self._teams.get(player), self._teams.get(other)} == {0, 1}

    def _unplayable(self, event: BallEvent, start: int, player: int) -> str | None:
        """Why a pass or a shot is none that the team could play."""
        if self._kicks and start < (
            due := self._kicks[-1].frame + round(self._kicks[-1].seconds * self._fps)
        ):
            return f"At {event.t:g} s the ball is on its way, until {due / self._fps:.2f} s. Play it later."
        if player == NOBODY:
            return f"Nobody has the ball at {event.t:g} s, or is near enough to play it. Choose another time."
        if self._are_opponents(player, event.receiver):
            whose = (
                f"At {event.t:g} s player {player} has the ball, and player {event.receiver} is an opponent"
            )
            return f"{whose}. Choose another time or another receiver."
        return None

    def _take_over(self, player: int, frames: Array) -> None:
        """A moved player's hands are not the filmed ones, so the ball goes over to their new dribble."""
        places, lifts = self._places[frames], self._lifts[frames]
        since = (frames - frames[0]) / self._fps
        self._carry(player, frames, self._at_feet(player)[frames], since)
        until = since[::-1] if frames[-1] + 1 < len(self._frames) else np.inf
        left = 1 - eased(np.minimum(since, until) / TUNING.gather[0])
        self._places[frames] += left[:, None] * (places - self._places[frames])
        self._lifts[frames] += left * (lifts - self._lifts[frames])
        self._dribbled[frames] *= 1 - left

    def _gather(self, player: int, start: int, target: Array, *, is_shot: bool) -> tuple[Array, float]:
        """Bring the ball to the chest or over the head, and return its place and lift as it leaves."""
        caught = max((kick.frame + round(kick.seconds * self._fps) for kick in self._kicks), default=0)
        run, first = (
            self._run(player),
            max(start - round(TUNING.gather[is_shot] * self._fps), min(caught, start), 0),
        )
        frames = np.array([frame for frame in range(first, start + 1) if np.isfinite(run[frame, 0])])
        held = run[frames] + TUNING.ahead * (0.6 if is_shot else 1) * np.nan_to_num(
            directions(target - run[start])
        )
        shares = eased((frames - frames[0] + 0.5) / (start - frames[0] + 0.5))
        places = np.where(np.isnan(self._places[frames]), held, self._places[frames])
        lifts = np.nan_to_num(self._lifts[frames], nan=TUNING.hands)
        self._places[frames] = places + eased(2 * shares)[:, None] * (held - places)
        self._lifts[frames] = lifts + shares * (TUNING.release[is_shot] - lifts)
        self._dribbled[frames] *= 1 - eased(3 * shares)
        self._players[frames], self.wanted[frames] = player, True
        return held[-1], TUNING.release[is_shot]

    def _whole_run(self, track: Tracks) -> Array:
        """A player's (frames, 2) places, NaN where absent. One who leaves the picture runs on."""
        places = np.full_like(self._places, np.nan)
        if len(track):
            course, size = self._field.course(track), self._field.scene.size
            places[course.frames] = course.places
            if at_border(track.pixels(size)[-1], size):
                after = np.arange(1, len(places) - course.frames[-1]) / self._fps
                places[course.frames[-1] + 1 :] = course.places[-1] + np.outer(after, course.velocities[-1])
        return places

    def _velocities(self, run: Array) -> Array:
        steps = np.gradient(run, axis=0) if len(run) > 1 else np.zeros_like(run)
        sigma = TUNING.smoothing * self._fps
        return gaussian_filter1d(np.nan_to_num(steps), sigma, axis=0, mode="nearest") * self._fps

    def _beside(self, player: int) -> Array:
        """The ball as far from the player as it really was, and turned so that they still run after it."""
        real, new = self._whole_run(self._field.scene.tracks.of(player)), self._run(player)
        was, now = (self._velocities(run) @ [1, 1j] for run in (real, new))
        # Someone who hardly moves has no heading to speak of.
        turns = np.unwrap(np.angle(now * was.conj() + TUNING.standing))
        turns = gaussian_filter1d(turns, TUNING.smoothing * self._fps, mode="nearest")
        offsets = ((self._real.places - real) @ [1, 1j]) * np.exp(1j * turns)
        return new + np.column_stack([offsets.real, offsets.imag])

    def _passed_on(self, shifts: Array, held: Array) -> Array:
        """Shifts for all frames from the `held` ones', so that each pass joins the same two players."""
        if len(held) == 0:
            return np.zeros_like(shifts)
        holders, kept = self._real.holders, [held[0]]
        for frame in held[1:]:
            # A tackle between two who are now far apart takes time.
            jump = np.linalg.norm(shifts[frame] - shifts[kept[-1]])
            could_travel = TUNING.shot_speed * (frame - kept[-1]) / self._fps
            if holders[frame] == holders[kept[-1]] or jump <= could_travel:
                kept.append(frame)
        # A ball that comes from nobody, or goes to nobody, keeps that end of its flight.
        slack, last = max(round(self._fps), 1), len(shifts) - 1
        knots = [min(0, kept[0] - slack), *kept, max(last, kept[-1] + slack)]
        values = np.pad(shifts[kept], ((1, 1), (0, 0)))
        return np.column_stack([np.interp(self._frames, knots, axis) for axis in values.T])

    def _roll(self, start: int, end: int) -> None:
        """Straight to whoever has it next, in the frame `end`. If nobody does, it runs out."""
        frames = self._frames[start:end]
        seconds = (frames - start) / self._fps
        if end < len(self._frames):
            way = np.outer((frames - start) / (end - start), self._places[end] - self._places[start])
        else:
            step = np.nan_to_num(self._real.places[min(start + 1, end - 1)] - self._real.places[start])
            way = np.outer(TUNING.rolling * (1 - np.exp(-seconds / TUNING.rolling)), step * self._fps)
        self._places[frames] = self._places[start] + way
        self._lifts[frames] = _dropped(self._lifts[start], seconds)

    def _found_at(self, frame: int, event: BallEvent) -> tuple[Array, float]:
        known = np.flatnonzero(np.isfinite(self._places[:, 0]))
        nearest = known[np.abs(known - frame).argmin()]
        at_once = event.flight is not None and round(event.flight * self._fps) <= 1
        if abs(nearest - frame) > TUNING.recent * self._fps and not at_once:
            raise PlayError(f"the ball was not found at {event.t:g} s. {_cure(self._field.scene)}")
        return self._places[nearest].copy(), float(self._lifts[nearest])

    def _target(self, spot: tuple[float, float] | str, frame: int, units: Units) -> tuple[Array, float]:
        """The place and the lift at which the ball is seen on a spot, which a rim's is above the floor."""
        field = self._field
        if (
            self._real.in_hands
            and units == "pixels"
            and not isinstance(spot, str)
            and self._is_aloft(spot, frame)
        ):
            return self._under_rim(np.array(spot, float), frame)
        place, calibration = field.place(spot, frame, units), field.calibration
        if calibration is None or not isinstance(spot, str):
            return place, 0.0
        # Several landmarks can stand over one place, as a post's top and foot do.
        over = {name: at for name, at in calibration.court.landmarks.items() if np.array_equal(at[:2], place)}
        point = over[get_close_matches(spot.lower(), over, 1, 0)[0]] if over else place
        (x, y), (_, row) = calibration.project(frame, point), calibration.project(frame, place)
        if not row - y > 1:
            return place, 0.0
        below = np.array([x, row])
        lift = (row - y) / field.scene.ground.body_height(frame, below) - self._real.size
        return field.locate(frame, below), float(lift * BODY_HEIGHT)

    def _is_aloft(self, pixel: tuple[float, float], frame: int) -> bool:
        """Whether it is in the picture, and well above everyone's feet."""
        scene = self._field.scene
        players = scene.tracks.players
        boxes = scene.ground.camera.carry(players.pixels(scene.size), players.frame, frame)
        farthest = boxes[boxes[:, 3].argmin()]
        return 0 <= pixel[0] <= scene.size[0] and 1 < pixel[1] < farthest[3] - TUNING.aloft * heights(
            farthest
        )

    def _under_rim(self, pixel: Array, frame: int) -> tuple[Array, float]:
        """The place and the lift of a ball that is seen at this pixel at a rim's height."""
        ground, rise = self._field.scene.ground, TUNING.rim / BODY_HEIGHT
        # A body's height in the picture is linear in the row of its feet.
        drop = rise * ground.body_height(frame, pixel) / max(1 - rise * ground.height_plane_at(frame)[1], 0.2)
        return self._field.locate(
            frame, pixel + np.array([0, max(drop, 0)])
        ), TUNING.rim - self._real.size * BODY_HEIGHT

    def _at_feet(self, player: int) -> Array:
        if player not in self._scripted.ids:
            players = ", ".join(map(str, self._scripted.ids))
            raise PlayError(f"there is no player {player} in this play to pass to. The players are {players}")
        run = self._run(player)
        # One who stands has it on the camera's side, where it can be seen.
        pixels = self._field.project(self._frames, run)
        towards_us = directions(self._field.locate(self._frames, pixels + np.array([1, 0.5])) - run)
        return run + TUNING.ahead * directions(self._velocities(run) + 0.5 * towards_us)

    def _arrival(self, start: int, distances: Array, flight: float | None, speed: float, lift: float) -> int:
        """The frame in which it arrives, which may be after the last."""
        if flight is None:
            # It must be in the air for long enough to come down on a rim.
            climbing = TUNING.climb * max(lift - TUNING.hands, 0)
            needed = TUNING.least_flight + distances[start:] / speed + climbing
            reached = np.flatnonzero(needed <= np.arange(len(needed)) / self._fps)
            flight = reached[0] / self._fps if len(reached) else np.nan_to_num(needed[-1])
        return start + max(round(flight * self._fps), 1)

    def _carry(self, player: int, frames: Array, places: Array, since: Array) -> None:
        """A running player dribbles. If they are removed, it stays where they left it."""
        there = np.isfinite(places[:, 0])
        velocities = self._velocities(self._run(player))[frames]
        pace = np.minimum(np.linalg.norm(velocities, axis=1) / TUNING.dribbling, 1)
        if self._real.in_hands:
            bounce = 1 - np.abs(np.cos(since * np.pi / TUNING.bounce))
            self._lifts[frames] = TUNING.hands * (1 - pace * bounce) * there
            self._dribbled[frames] = dribbled = eased(since / TUNING.gather[0]) * eased(2 * pace)
            places = places + TUNING.aside * dribbled[:, None] * directions(velocities) @ [[0, -1], [1, 0]]
        else:
            lead = TUNING.touch * pace * np.sin(since * np.pi / TUNING.touch_seconds) ** 2
            places = places + directions(velocities) * lead[:, None]
        self._places[frames] = places[np.maximum.accumulate(np.where(there, np.arange(len(there)), 0))]


def _dropped(height: float, seconds: Array) -> Array:
    """The lifts of a ball that falls from rest, and bounces ever lower."""
    fall = np.sqrt(2 * max(height, 1e-6) / _GRAVITY)
    return height * np.abs(np.cos(np.pi / 2 * seconds / fall)) * np.exp(-np.maximum(seconds / fall - 1, 0))
