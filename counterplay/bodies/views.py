"""A person's best frames, each with the fitted mesh laid over them, and what those show of each texel."""

from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np

from counterplay.bodies import skeleton
from counterplay.bodies.drawing import COLOUR_BLUR, light_axes, through
from counterplay.bodies.fitting import Fit
from counterplay.bodies.footage import Footage
from counterplay.bodies.mesh import Mesh, at_texels
from counterplay.bodies.outfit import ARMS, TRUNK
from counterplay.bodies.rasteriser import FAR, depth_map
from counterplay.core.arrays import Array, Mask
from counterplay.core.parallel import in_parallel
from counterplay.core.pictures import largest_channel, zoomed
from counterplay.courts.perspective import pixels_per_metre, seen_by


@dataclass(frozen=True)
class ViewConfig:
    size: tuple[int, int] = (112, 144)
    pixels_per_metre: float = 60
    foot: tuple[float, float] = (56, 128)
    count: int = 10
    sectors: int = 6  # of heading, each of which offers its best frames
    seconds_apart: float = 0.25
    smearing_speed: float = 5  # m/s over the screen
    snapping_steps: int = 3
    snapping_reach: float = 7  # pixels over which the outline's misfit is spread
    matte_margin: float = 0.25  # of its own pixels
    padding: float = 0.012  # metres of cloth that the mesh is given here
    usual_blur: float = 0.7  # of footage, in its own pixels


VIEWS = ViewConfig()


@dataclass(frozen=True, eq=False)
class Samples:
    """What one view shows of each texel, in arrays shaped like the texture."""

    colours: Array
    #: From 0 to 1: how squarely and surely the texel is seen.
    weights: Array
    #: The same, but less where the trunk hardly stands out from the ground. Views are judged by it.
    boldness: Array
    #: Its normal, in the `light_axes`.
    bearings: Array
    #: (rows, 3): the ground behind each row.
    grounds: Array


class View:
    """One frame, with the person at a standard size. The camera takes a body of the usual size into it."""

    def __init__(self, footage: Footage, person: int, fit: Fit, row: int, mesh: Mesh, clarity: float) -> None:
        self.person, self.frame, self.pose, self._mesh = person, int(fit.frames[row]), fit.poses[row], mesh
        self.frame_camera = footage.perspective.cameras(fit.frames[[row]], fit.places[[row]])[0]
        self.frame_camera[:, :3] *= fit.scale
        self.zoom = VIEWS.pixels_per_metre / float(pixels_per_metre(self.frame_camera))
        shift, self.camera = VIEWS.foot - self.zoom * self.frame_camera[:2, 3], self.frame_camera.copy()
        self.camera[:2] *= self.zoom
        self.camera[:2, 3] = VIEWS.foot
        self.picture, self.plate = (
            zoomed(video[self.frame], self.zoom, shift, VIEWS.size, cv2.INTER_CUBIC).astype(np.float32)
            for video in (footage.frames, footage.background)
        )
        self.matte = footage.matte(self.frame)
        self.body: Mask = (
            zoomed(255 * self.matte.body(person).view(np.uint8), self.zoom, shift, VIEWS.size) > 127
        )
        self.transforms = skeleton.bone_transforms(self.pose)
        self.points = mesh.points(through(self.camera, self.transforms))
        self._depths = depth_map(self.points, VIEWS.size)
        self._drawn = drawn = self._depths < FAR
        overlap = (drawn & self.body).sum() / max((drawn | self.body).sum(), 1)
        #: From 0 to 1: how well the mesh fits, and how clear and large the person is.
        self.quality = float(overlap**4 * clarity / max(self.zoom, 1))

    def spare(self) -> Array:
        """For each vertex on the mesh's outline, the metres out to the filmed one. Else NaN."""
        at = np.ascontiguousarray(self.points[None, :, :2]) - 0.5
        drawn, filmed = (cv2.remap(each, at, None, cv2.INTER_LINEAR)[0] for each in self._distances)
        # A matte reaches a little beyond its person.
        spare = (drawn - filmed - VIEWS.matte_margin * self.zoom) / VIEWS.pixels_per_metre
        return np.where((drawn > -1.2) & (np.abs(drawn - filmed) < 7), spare, np.nan)

    @cached_property
    def _distances(self) -> tuple[Array, Array]:
        return _signed_distance(self._drawn), _signed_distance(self.body)

    def ends(self) -> tuple[Array, Array]:
        """(n, 4) colours and weights of hair and of shoes, which the matte finds better than the fit."""
        colours, sureness, _ = self._unmixed
        columns, rows = np.moveaxis(_grid(), -1, 0)
        head = seen_by(self.camera, self.pose[[skeleton.HEAD]])[0]
        over_head = self.body & (np.abs(columns - head[0]) < 0.12 * VIEWS.pixels_per_metre)
        crown = over_head & (rows < rows[over_head].min(initial=len(rows)) + 0.09 * VIEWS.pixels_per_metre)
        # The lowest pixels of each column near the floor are a shoe's.
        reach = round(0.09 * VIEWS.pixels_per_metre)
        is_lowest = np.cumsum(self.body[::-1], axis=0)[::-1] <= reach
        shoes = self.body & is_lowest & (rows > rows[self.body].max(initial=0) - 2 * reach)
        return np.column_stack([colours[crown], sureness[crown]]), np.column_stack(
            [colours[shoes], sureness[shoes]]
        )

    def samples(self) -> Samples:
        normals = self._mesh.normals(light_axes(self.camera) @ self.transforms)
        snapped = self.points[:, :2] + self._snapping()
        texels = at_texels(np.hstack([self.points, normals, snapped]))
        drawn_at, filmed_at = (
            np.ascontiguousarray(each) - 0.5 for each in (texels[..., :2], texels[..., 6:])
        )
        nearest = cv2.erode(self._depths, np.ones((3, 3), np.uint8))
        is_seen = texels[..., 2] < cv2.remap(nearest, drawn_at, None, cv2.INTER_NEAREST) + 0.09
        colours, thin, wide = (cv2.remap(each, filmed_at, None, cv2.INTER_LINEAR) for each in self._unmixed)
        # An arm before the trunk may be anywhere, so it counts for little.
        before_trunk = cv2.remap(self._trunk(), drawn_at, None, cv2.INTER_NEAREST) * ARMS[:, None]
        squareness = is_seen * np.maximum(texels[..., 5], 0) ** 2 * (1 - 0.9 * before_trunk)
        grounds = cv2.remap(self.plate, filmed_at[:, ::12].copy(), None, cv2.INTER_NEAREST).mean(axis=1)
        weights = squareness * np.where(TRUNK[:, None], wide, thin)
        return Samples(colours, weights, squareness * thin, texels[..., 3:6], grounds)

    @cached_property
    def _unmixed(self) -> tuple[Array, Array, Array]:
        """The picture without the ground that blur mixed in, and its sureness on limbs and on the trunk."""
        blur, body = VIEWS.usual_blur * self.zoom, self.body.astype(np.float32)
        sharp, soft = (cv2.GaussianBlur(body, (0, 0), sigma) for sigma in (blur, COLOUR_BLUR * blur))
        difference = self.picture - self.plate
        light = cv2.cvtColor(difference, cv2.COLOR_RGB2GRAY)[..., None]
        own = light / sharp.clip(0.7)[..., None] + (difference - light) / soft.clip(0.7)[..., None]
        # Across a limb, the pixel that is least like the ground has least of it.
        contrast, reach = largest_channel(np.abs(difference)), 2 * round(1.5 * self.zoom) + 1
        purity = (contrast + 4) / (cv2.dilate(contrast, np.ones((1, reach), np.uint8)) + 4)
        sureness = body * sharp**3 * (contrast / 30).clip(0.15, 1) * purity**2
        # Inside the trunk there is no ground, and a shirt is as pure as the bolder number beside it.
        return self.plate + own, sureness, np.maximum(sureness, self._distances[1] < -reach / 2)

    def _snapping(self) -> Array:
        """A smooth step for each vertex that lays the mesh's outline on the filmed one."""
        drawn, wanted = self._distances
        slope = cv2.merge([cv2.Sobel(wanted, -1, x, y, scale=1 / 8) for x, y in ((1, 0), (0, 1))])
        grid, reach = _grid(), 2 * round(VIEWS.snapping_reach) + 1
        near, steps = (np.abs(drawn) < 3).astype(np.float32), np.zeros_like(grid)
        total = cv2.stackBlur(near, (reach, reach))[..., None] + 0.08
        for _ in range(VIEWS.snapping_steps):
            there, way = (
                cv2.remap(each, grid + steps, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
                for each in (wanted, slope)
            )
            steps += (
                cv2.stackBlur(way * (near * (drawn - there).clip(-4, 4))[..., None], (reach, reach)) / total
            )
        steps = cv2.remap(
            steps, np.ascontiguousarray(self.points[None, :, :2]) - 0.5, None, cv2.INTER_LINEAR
        )[0]
        # The trunk may only shift and lean, or its number would be bent.
        on_trunk = _on_trunk()
        rows = np.vander(self.points[on_trunk, 1], 2)
        steps[on_trunk] = rows @ np.linalg.lstsq(rows, steps[on_trunk])[0]
        return steps

    def _trunk(self) -> Array:
        hull = cv2.convexHull(self.points[_on_trunk(), :2].round().astype(np.int32))
        return cv2.fillConvexPoly(np.zeros(VIEWS.size[::-1], np.float32), hull, 1)


def best_views(footage: Footage, person: int, fit: Fit) -> list[View]:
    """The clearest frames from all sides, best first."""
    tracked = np.isin(fit.frames, footage.tracks.of(person).frame)
    zooms = pixels_per_metre(footage.perspective.cameras(fit.frames, fit.places))
    # Whoever crosses the picture fast is smeared.
    pixels = footage.perspective.project(fit.frames, fit.places)
    speeds = np.linalg.norm(np.diff(pixels, axis=0, append=pixels[-1:]), axis=1) * footage.fps / zooms
    clarity = np.nan_to_num(np.sqrt(fit.trust + 1e-6) / (1 + (speeds / VIEWS.smearing_speed) ** 2))
    merits = np.where(tracked, clarity**2 * np.nan_to_num(zooms), 0)
    sectors = np.floor(skeleton.heading_of(fit.poses) / (2 * np.pi) * VIEWS.sectors) % VIEWS.sectors
    rows: list[int] = []
    while len(rows) < VIEWS.count and merits.max() > 0:
        rows.append(row := int(merits.argmax()))
        merits[sectors == sectors[row]] *= 0.8
        merits[np.abs(fit.frames - fit.frames[row]) < VIEWS.seconds_apart * footage.fps] *= 0.3
        merits[row] = 0
    mesh = Mesh.padded(VIEWS.padding)
    return sorted(
        in_parallel(lambda row: View(footage, person, fit, row, mesh, clarity[row]), rows),
        key=lambda view: -view.quality,
    )


def _on_trunk() -> Mask:
    return skeleton.asset("mesh")["weights"][:, :2].sum(axis=1) > 0.6


def _signed_distance(mask: Mask) -> Array:
    outside, inside = (cv2.distanceTransform(each.view(np.uint8), cv2.DIST_L2, 3) for each in (~mask, mask))
    return np.minimum(outside, 99) - np.minimum(inside, 99)


@cache
def _grid() -> Array:
    return np.stack(np.meshgrid(*map(np.arange, VIEWS.size)), axis=-1).astype(np.float32)
