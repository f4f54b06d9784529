"""Ice hockey rinks."""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from counterplay.core.errors import CourtError
from counterplay.courts.model import Court
from counterplay.courts.sports.builder import CourtBuilder, across, arc, arc_facing_centre, band

_ICE, _STANDS, _BOARDS = (240, 246, 250), (44, 56, 78), (232, 190, 60)
_RED, _BLUE, _CREASE = (200, 40, 52), (30, 84, 170), (170, 210, 238)
_BLUE_LINE, _WIDE_LINE = 22.86, 0.3


@dataclass(frozen=True)
class _RinkRules:
    corner_radius: float
    #: From the end boards.
    goal_line: float
    #: From the end boards, and from the long axis.
    end_spot: tuple[float, float]
    #: From the blue line.
    neutral_spot: float
    circle: float
    goal: tuple[float, float]


def nhl(name: str) -> Court:
    return _rink(name, 60.96, 25.908, _RinkRules(8.534, 3.353, (9.449, 6.706), 1.524, 4.572, (1.829, 1.219)))


def iihf(name: str, length: float = 60, width: float = 30) -> Court:
    if not (56 <= length <= 61 and 25 <= width <= 31):
        raise CourtError(f"{name} is no rink: they run from 56x25 to 61x31 metres, as in iihf:60x26.")
    return _rink(name, length, width, _RinkRules(8.5, 4, (10, 7), 1.5, 4.5, (1.83, 1.22)))


def _rink(name: str, length: float, width: float, rules: _RinkRules) -> Court:
    ice, radius = CourtBuilder(length, width, 0.05), rules.corner_radius
    x, y = ice.x, ice.y
    # A blue line is measured to the edge that faces the centre, since it belongs to the end zone.
    goal_line, blue = x - rules.goal_line, x - _BLUE_LINE
    goal_line_end = y - radius + sqrt(radius**2 - (radius - rules.goal_line) ** 2)
    for line, at, end, colour, paint in (
        ("centre_line", 0, y, _RED, _WIDE_LINE),
        ("{end}_blue_line", blue + _WIDE_LINE / 2, y, _BLUE, _WIDE_LINE),
        ("{end}_goal_line", goal_line, goal_line_end, _RED, 0),
    ):
        ice.line(line, across(at, end), colour, paint)
        ice.landmark(line + "_{side}", at, end)
    spot = x - rules.end_spot[0], rules.end_spot[1]
    ice.landmark("{end}_{side}_faceoff_spot", *spot, alias="{end}_{side}_dot")
    neutral = blue - rules.neutral_spot, spot[1]
    ice.landmark("{end}_{side}_neutral_spot", *neutral, alias="{end}_{side}_neutral_dot")
    ice.landmark("centre_circle_{side}", 0, rules.circle)
    ice.line("centre_circle", arc(0, 0, rules.circle - ice.inset), _BLUE)
    ice.line("{end}_{side}_faceoff_circle", arc(*spot, rules.circle - ice.inset), _RED)
    ice.goal(goal_line, *rules.goal, 1.02, _RED)

    corner = arc(x - radius, y - radius, radius, 90, 0)
    end_boards = np.vstack([corner, corner[::-1] * [1, -1]])
    ice.line("boards", np.vstack([end_boards, -end_boards, end_boards[:1]]), _BOARDS, 0.2)
    crease = np.vstack([across(goal_line, 1.22), arc_facing_centre(goal_line, 1.83, sqrt(1.83**2 - 1.22**2))])
    ice.line("{end}_crease", crease[[*range(1, len(crease)), 0]], _RED)
    ice.zone("{end}_crease", crease, _CREASE)
    ice.zone("{end}_slot", band(spot[0] - rules.circle, goal_line, spot[1] - rules.circle))
    ice.zone("{end}_end_zone", np.vstack([across(blue, y), end_boards]))
    ice.zone("neutral_zone", band(-blue, blue, y))
    return ice.court(name, "hockey", (_ICE, _STANDS), top_speed=11.5, corner_radius=radius)
