"""Basketball courts."""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from counterplay.courts.model import WHITE, Court
from counterplay.courts.sports.builder import CourtBuilder, across, along, arc, arc_facing_centre, band

_WOOD, _DARKER_WOOD, _PAINT, _RIM = (222, 178, 122), (206, 156, 100), (38, 72, 128), (240, 104, 32)


@dataclass(frozen=True, kw_only=True)
class _BasketballRules:
    """The NBA's, unless given. The first three are distances from the baseline."""

    backboard: float = 1.219
    basket: float = 1.6
    free_throw: float = 5.791
    size: tuple[float, float] = (28.651, 15.24)
    lane_width: float = 4.877
    #: From the basket's centre: the arc, and the straight parts.
    three_point: tuple[float, float] = (7.239, 6.706)
    circle: float = 1.829
    no_charge: float = 1.244
    rim_height: float = 3.048
    rim_diameter: float = 0.457
    board_size: tuple[float, float] = (1.829, 1.067)
    board_bottom: float = 2.896


_RULES = {
    "nba": _BasketballRules(),
    "ncaa": _BasketballRules(lane_width=3.658, three_point=(6.75, 6.601)),
    "fiba": _BasketballRules(
        backboard=1.2,
        basket=1.575,
        free_throw=5.8,
        size=(28, 15),
        lane_width=4.9,
        three_point=(6.75, 6.6),
        circle=1.8,
        no_charge=1.275,
        rim_height=3.05,
        rim_diameter=0.45,
        board_size=(1.8, 1.05),
        board_bottom=2.9,
    ),
}


def basketball(name: str) -> Court:
    rules = _RULES[name]
    floor = CourtBuilder(*rules.size, 0.05)
    floor.boundary("baseline", "sideline", -floor.inset)
    floor.landmark("half_court_{side}", 0, floor.y, alias="halfway_{side}")
    floor.landmark("centre_circle_{side}", 0, rules.circle)
    floor.landmark("centre_circle_{end}", rules.circle)
    floor.line("half_court_line", across(0, floor.y))
    floor.line("centre_circle", arc(0, 0, rules.circle - floor.inset))
    _lane(floor, rules)
    _three_point_line(floor, rules)
    _basket(floor, rules)
    return floor.court(name, "basketball", (_WOOD, _PAINT), top_speed=9.5)


def _lane(floor: CourtBuilder, rules: _BasketballRules) -> None:
    line, y, inset = floor.x - rules.free_throw, rules.lane_width / 2, floor.inset
    floor.landmark("{end}_lane_{side}_baseline", floor.x, y)
    floor.landmark("{end}_{side}_elbow", line, y)
    floor.landmark("{end}_free_throw", line, alias="{end}_nail")
    floor.landmark("{end}_free_throw_circle_top", line + inset - rules.circle, alias="{end}_top_of_the_key")
    floor.line("{end}_free_throw_line", across(line + inset, y - inset))
    floor.line("{end}_lane_{side}_side", along(line + inset, floor.x, y - inset))
    floor.line("{end}_free_throw_circle", arc_facing_centre(line + inset, rules.circle - inset, 0))
    floor.line("{end}_no_charge_arc", arc_facing_centre(floor.x - rules.basket, rules.no_charge, 0))
    floor.zone("{end}_paint", band(line, floor.x, y), _PAINT)


def _three_point_line(floor: CourtBuilder, rules: _BasketballRules) -> None:
    (radius, y), basket, inset = rules.three_point, floor.x - rules.basket, floor.inset
    depth = sqrt(radius**2 - y**2)
    bend, top = basket - depth, basket - radius
    floor.landmark("{end}_three_{side}_baseline", floor.x, y)
    floor.landmark("{end}_three_{side}_break", bend, y)
    floor.landmark("{end}_three_top", top, alias="{end}_top_of_the_arc")
    painted = arc_facing_centre(basket, radius - inset, sqrt((radius - inset) ** 2 - (y - inset) ** 2))
    floor.line("{end}_three_point_arc", painted)
    floor.line("{end}_three_point_{side}_straight", along(painted[0, 0], floor.x, y - inset))
    inside = np.vstack([across(floor.x, y), arc_facing_centre(basket, radius, depth)])
    floor.zone("{end}_midrange", inside, _DARKER_WOOD)
    floor.zone("{end}_{side}_corner_three", band(bend, floor.x, floor.y, y))
    floor.zone("{end}_{side}_wing", band(top - 1.5, bend, floor.y, rules.lane_width / 2))
    floor.zone("{end}_top", band(top - 1.5, bend, rules.lane_width / 2))
    floor.zone("midcourt", band(1.5 - top, top - 1.5, floor.y))


def _basket(floor: CourtBuilder, rules: _BasketballRules) -> None:
    basket, board, y = floor.x - rules.basket, floor.x - rules.backboard, rules.board_size[0] / 2
    bottom, top = rules.board_bottom, rules.board_bottom + rules.board_size[1]
    floor.landmark("{end}_rim", basket, 0, rules.rim_height, alias="{end}_basket")
    floor.landmark("{end}_backboard_{side}_bottom", board, y, bottom)
    floor.landmark("{end}_backboard_{side}_top", board, y, top)
    outline, rim = band(-y, y, top, bottom)[[0, 1, 2, 3, 0]], arc(basket, 0, rules.rim_diameter / 2)
    floor.fixture("{end}_backboard", [(board, *corner) for corner in outline], WHITE)
    floor.fixture("{end}_rim", [(*place, rules.rim_height) for place in rim], _RIM)
