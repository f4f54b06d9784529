"""The composite generator: who is drawn anew when, and each frame's layers in order."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from counterplay.core.arrays import Array, Image, Mask
from counterplay.core.errors import SceneError
from counterplay.core.ground_paths import Course
from counterplay.core.parallel import in_parallel
from counterplay.core.tracks import Tracks
from counterplay.motion.changes import changed_frames
from counterplay.scene.folder import Scene
from counterplay.scene.mattes import Window
from counterplay.simulate.base import Request
from counterplay.simulate.composite.ball import Ball
from counterplay.simulate.composite.ball_erasing import WithoutBall
from counterplay.simulate.composite.disocclusion import ClearedFrame
from counterplay.simulate.composite.motion_matching import MotionQuery, match_motion
from counterplay.simulate.composite.painting import Figure, paint_body, paint_shadow
from counterplay.simulate.composite.source_clip import SourceClip, bodies_in
from counterplay.simulate.composite.sprite_cache import SpriteCache
from counterplay.simulate.composite.sprite_quality import fit_sprites
from counterplay.simulate.composite.sprites import UNFIT, Sprite

#: For this long after leaving the real path, a player may carry on as filmed.
_FAMILIAR_SECONDS = 0.6
_SHADOWS_SAMPLED = 16

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class CastingConfig:
    """Which footage a moved player is drawn from. Lengths are in body heights."""

    pace_percentile: float = 75  # of the new run's speeds, which counts as its pace
    top_pace: float = 2.0  # the most that is asked of the footage
    clear_share: float = 0.35  # of the pace, less `clear_slack`, at which a view of the player will do
    clear_slack: float = 0.1  # so that any view will do for a walk
    enough_seconds: float = 0.4  # of such views, below which team-mates lend theirs
    lender_share: float = 0.5  # of the pace, at which a team-mate's views count
    lenders: int = 2  # the most team-mates who lend
    sunlit: float = 0.12  # how far aside shadows must fall to be the sun's


_CASTING = CastingConfig()


class Composite:
    """Moves players by cutting them out of the real clip. Everything else keeps its pixels.

    What it has cut is kept for further plays on the same scene.
    """

    needs = frozenset({"tracks", "copies", "ball", "scene"})

    def __init__(self) -> None:
        self._kept: _SceneCache | None = None

    def prepare(self, scene: Scene, players: Iterable[int], ball: Tracks) -> None:
        """Cut ahead of time what moving these players, and the real `ball` with them, will need."""
        players = list(players)
        cache = self._cache_for(scene)
        cache.sprites.prepare(players)
        if len(ball):
            clip, sprites = cache.without(ball)
            sprites.prepare(players)
            clip.prepare()

    def generate(self, request: Request) -> Iterator[Image]:
        if request.scene is None:
            raise ValueError("composite needs the request's scene, since it draws on the real clip")
        renderer = _Renderer(self._cache_for(request.scene), request)
        return in_parallel(renderer.picture, range(request.scene.frame_count))

    def _cache_for(self, scene: Scene) -> "_SceneCache":
        cache = self._kept
        if cache is None or cache.clip.scene is not scene:
            cache = self._kept = _SceneCache(scene)
        return cache


class _SceneCache:
    """All that does not depend on the play."""

    def __init__(self, scene: Scene) -> None:
        self.clip = SourceClip(scene)
        self.sprites = SpriteCache(self.clip)
        self._retouched: tuple[WithoutBall, SpriteCache] | None = None

    def without(self, ball: Tracks) -> tuple[WithoutBall, SpriteCache]:
        kept = self._retouched
        if kept is None or kept[0].ball.fingerprint() != ball.fingerprint():
            clip = WithoutBall(self.clip.scene, ball)
            kept = self._retouched = clip, SpriteCache(clip, self.sprites)
        return kept


class _Renderer:
    def __init__(self, cache: _SceneCache, request: Request) -> None:
        script, self._copies, self._filmed = request.tracks, request.copies, cache.clip
        self._scene = scene = cache.clip.scene
        self._ball, self._sprites = None, cache.sprites
        if request.ball:
            # Sprites are cut from frames without the ball, or its carrier would bring a second one.
            clip, self._sprites = cache.without(request.ball.real)
            self._ball = Ball(clip, request.ball)
        self._away = changed_frames(scene, script) if request.changes is None else request.changes
        moved = [player for player, away in self._away.items() if away[script.of(player).frame].any()]
        self._sprites.prepare({self._copies.get(player, player) for player in moved})
        self._figures: dict[int, list[Figure]] = defaultdict(list)
        for player, away in self._away.items():
            track = script.of(player)
            frames = track.frame[away[track.frame]]
            for stretch in np.split(frames, np.flatnonzero(np.diff(frames) > 1) + 1) if len(frames) else []:
                for frame, figure in zip(stretch, self._figures_for(player, track, stretch), strict=True):
                    self._figures[frame].append(figure)

    def picture(self, frame: int) -> Image:
        scene = self._scene
        clip = self._ball.footage if self._ball and self._ball.is_changed(frame) else self._filmed
        ball = self._ball.figure(frame) if self._ball else None
        gone = [player for player, away in self._away.items() if away[frame] and player not in self._copies]
        figures = sorted(self._figures[frame] + ([ball] if ball else []), key=lambda figure: figure.foot[1])
        if not gone and not figures and clip is self._filmed:
            return scene.frames[frame].copy()
        layers = clip.layers(frame)
        cleared = ClearedFrame(self._sprites, frame, layers, gone)
        picture, staying = cleared.picture, cleared.staying

        def in_front(people: list[int], place: Window) -> Mask:
            covered = bodies_in(layers.matte, people, scene.graphics, place)
            for person in cleared.mended.keys() & people:
                covered |= cleared.mended[person][place]
            return covered

        for figure in figures:
            paint_shadow(picture, figure, partial(bodies_in, layers.matte, staying.ids, scene.graphics))
        for figure in figures:
            nearer = staying.id[staying.pixels(scene.size)[:, 3] > figure.foot[1]].tolist()
            lifted = self._ball.lifted(frame, ball) if self._ball and figure is ball else figure
            paint_body(picture, lifted, partial(in_front, nearer))
        return picture

    def _figures_for(self, player: int, track: Tracks, frames: Array) -> list[Figure]:
        """A figure for each of some consecutive frames."""
        scene = self._scene
        course = Course.of(track, scene.ground, scene.fps)
        points = scene.ground.project(frames, course.place(frames))
        heights = np.maximum(course.stature * scene.ground.body_height(frames, points), 1)
        original = self._copies.get(player, player)
        beside = frames[[0, -1]] + [-1, 1]
        joins = [frame if original == player and frame in track.frame else -1 for frame in beside]
        familiar = range(joins[0], joins[0] + round(_FAMILIAR_SECONDS * scene.fps)) if joins[0] >= 0 else ()
        own = self._sprites.of(original, also=[*familiar, joins[1]])
        filmed = {sprite.frame: sprite for sprite in own}
        query = MotionQuery(original, course.velocity(frames), heights, *map(filmed.get, joins))

        sprites = self._enough(query, fit_sprites(own, familiar if query.before else ()))
        matches = match_motion(query, sprites, scene.fps)
        if lenders := sorted({match.sprite.player for match in matches} - {original}):
            text = "Player %d is never in clear view at such a pace, and so is partly drawn as team-mate %s."
            log.warning(text, player, " and ".join(map(str, lenders)))
        sunlit = _shadows_fall_aside(list(sprites))
        return [
            Figure(match.sprite, point, height, match.mirrored, match.mirrored and not sunlit)
            for match, point, height in zip(matches, points, heights, strict=True)
        ]

    def _enough(self, query: MotionQuery, sprites: dict[Sprite, float]) -> dict[Sprite, float]:
        """The player's own; and team-mates' too, only if those would leave a statue, or pieces."""
        wanted = np.linalg.norm(query.velocities, axis=1)
        pace = min(float(np.percentile(wanted, _CASTING.pace_percentile)), _CASTING.top_pace)
        people = self._scene.manifest.people
        # A goalkeeper's kit is their own, so they neither lend nor borrow.
        teams = {player: team for player, team in self._scene.teams.items() if not people[player].goalkeeper}
        team = teams.get(query.player)
        speeds = [np.linalg.norm(sprite.velocity) for sprite, flaw in sprites.items() if flaw < UNFIT]
        clear_views = sum(speed >= _CASTING.clear_share * pace - _CASTING.clear_slack for speed in speeds)
        if clear_views < _CASTING.enough_seconds * self._scene.fps and team is not None:
            mates = [mate for mate in teams if teams[mate] == team and mate != query.player]
            mates.sort(key=lambda mate: -self._sprites.frames_in_the_open(mate, _CASTING.lender_share * pace))
            self._sprites.prepare(mates[: _CASTING.lenders])
            for mate in mates[: _CASTING.lenders]:
                sprites |= fit_sprites(self._sprites.of(mate))
        if not sprites:
            raise SceneError(
                f"Player {query.player} cannot be told from the ground in any frame, and so cannot be moved."
            )
        return sprites


def _shadows_fall_aside(sprites: list[Sprite]) -> bool:
    weights, offsets = 1e-9, 0.0
    for sprite in sprites[:: len(sprites) // _SHADOWS_SAMPLED + 1]:
        columns = sprite.shadow.shade.sum(axis=0).sum(axis=1)
        aside = np.arange(len(columns)) + sprite.shadow.corner[0] - sprite.anchor[0]
        weights += columns.sum()
        offsets += columns @ aside / sprite.height
    return abs(offsets / weights) > _CASTING.sunlit
