"""Soccer pitches: IFAB's Law 1, and the drawn match's."""

from math import sqrt

from counterplay.core.errors import CourtError
from counterplay.courts.model import WHITE, Court
from counterplay.courts.sports.builder import CourtBuilder, across, along, arc, arc_facing_centre, band

_GRASS = (72, 138, 66), (54, 110, 54)
_TOP_SPEED = 10.5
_RADIUS, _PENALTY_MARK = 9.15, 11.0


def soccer(name: str, length: float = 105, width: float = 68) -> Court:
    if not (59 <= length <= 150 and 43 <= width <= min(length, 100)):
        raise CourtError(
            f"{name} is no pitch with the markings of Law 1, which fit from 59x43 to 150x100. "
            "Give its length and then its width, in metres, as in soccer:100x64."
        )
    pitch = CourtBuilder(length, width, 0.12)
    x, y, inset = pitch.x, pitch.y, pitch.inset
    _outline(pitch, _RADIUS, inset)
    _area(pitch, "goal_area", 5.5, 18.32, inset)
    _area(pitch, "penalty", 16.5, 40.32, inset)
    _penalty_arc(pitch, x - _PENALTY_MARK, _RADIUS, x - 16.5, inset)
    pitch.landmark("{end}_penalty_mark", x - _PENALTY_MARK, alias="{end}_penalty_spot")
    pitch.line("{side}_{end}_corner_arc", arc(x, y, 1 - inset, 180, 270))
    pitch.goal(x, 7.32, 2.44, 2, WHITE)
    _thirds(pitch)
    court = pitch.court(name, "soccer", _GRASS, top_speed=_TOP_SPEED)
    # Point files of one penalty area often leave out which it is.
    for landmark in court.landmarks:
        if landmark.startswith(("right_penalty", "right_goal_area")) or landmark.endswith("right_corner"):
            court.aliases[landmark.replace("right_", "")] = landmark
    return court


def drawn(name: str) -> Court:
    """Its figures are to the middle of its lines."""
    pitch = CourtBuilder(56, 25, 0.12)
    _outline(pitch, 4.5, 0)
    _area(pitch, "penalty", 11, 16, 0)
    _penalty_arc(pitch, pitch.x - 8.5, 4.5, pitch.x - 11, 0)
    pitch.landmark("{end}_goal", pitch.x)
    _thirds(pitch)
    return pitch.court(name, "soccer", _GRASS, top_speed=_TOP_SPEED)


def _outline(pitch: CourtBuilder, radius: float, inset: float) -> None:
    pitch.boundary("goal_line", "touchline", inset)
    pitch.landmark("halfway_{side}", 0, pitch.y)
    pitch.landmark("centre_circle_{side}", 0, radius)
    pitch.landmark("centre_circle_{end}", radius)
    pitch.line("halfway_line", across(0, pitch.y - inset))
    pitch.line("centre_circle", arc(0, 0, radius - inset))


def _area(pitch: CourtBuilder, name: str, depth: float, width: float, inset: float) -> None:
    area, front, y = "{end}_" + name, pitch.x - depth, width / 2
    pitch.landmark(area + "_{side}_goal_line", pitch.x, y)
    pitch.landmark(area + "_{side}_front", front, y)
    area = area.removesuffix("_area") + "_area"
    pitch.line(area + "_front", across(front + inset, y - inset))
    pitch.line(area + "_{side}_side", along(front + inset, pitch.x - inset, y - inset))
    pitch.zone(area, band(front, pitch.x, y))


def _penalty_arc(pitch: CourtBuilder, x: float, radius: float, front: float, inset: float) -> None:
    pitch.landmark("{end}_penalty_arc_{side}", front, sqrt(radius**2 - (x - front) ** 2))
    pitch.landmark("{end}_penalty_arc_top", x - radius)
    pitch.line("{end}_penalty_arc", arc_facing_centre(x, radius - inset, x - front - inset))


def _thirds(pitch: CourtBuilder) -> None:
    pitch.zone("{end}_third", band(pitch.x / 3, pitch.x, pitch.y))
    pitch.zone("middle_third", band(-pitch.x / 3, pitch.x / 3, pitch.y))
