"""The courts that a net divides."""

from counterplay.courts.model import Court
from counterplay.courts.sports.builder import CourtBuilder, across, along, band

#: For the sports whose peak speeds we have no measure of: generous, given how short their runs are.
_SMALL_COURT_SPEED = 8.0


def tennis(name: str) -> Court:
    court, singles, service = CourtBuilder(23.77, 10.97, 0.05, from_the_end=True), 8.23 / 2, 6.4
    x, y, inset = court.x, court.y, court.inset
    court.boundary("baseline", "doubles_sideline", inset)
    _singles_lines(court, singles)
    _cross_line(court, "service", service, singles, inset)
    court.landmark("{end}_t", service, alias="{end}_service_centre")
    court.landmark("{end}_centre_mark", x, alias="{end}_baseline_centre")
    court.line("centre_service_line", along(-service, service, 0))
    _net(court, y + 0.914, 1.07, 0.914)
    court.landmark("singles_stick_top_{side}", 0, singles + 0.914, 1.07)
    court.zone("{end}_forecourt", band(0, service, y))
    court.zone("{end}_midcourt", band(service, x, y))
    court.zone("{end}_backcourt", band(x, x + 6.4, y + 3.66))
    return court.court(name, "tennis", ((56, 98, 156), (86, 134, 92)), top_speed=10)


def badminton(name: str) -> Court:
    court = CourtBuilder(13.4, 6.1, 0.04, from_the_end=True)
    x, y, inset = court.x, court.y, court.inset
    short, long = 1.98, x - 0.76
    court.boundary("baseline", "doubles_sideline", inset)
    _singles_lines(court, 5.18 / 2)
    _cross_line(court, "short_service", short, y, -inset)
    _cross_line(court, "long_service", long, y, inset)
    _centre_lines(court, short)
    _net(court, y, 1.55, 1.524)
    court.zone("{end}_front_court", band(0, short, y))
    court.zone("{end}_midcourt", band(short, (short + x) / 2, y))
    court.zone("{end}_rear_court", band((short + x) / 2, x, y))
    return court.court(name, "badminton", ((44, 140, 104), (34, 96, 80)), top_speed=_SMALL_COURT_SPEED)


def pickleball(name: str) -> Court:
    court, kitchen = CourtBuilder(13.41, 6.1, 0.05, from_the_end=True), 2.13
    court.boundary("baseline", "sideline", court.inset)
    _cross_line(court, "kitchen", kitchen, court.y, court.inset)
    _centre_lines(court, kitchen)
    _net(court, court.y + 0.305, 0.914, 0.864)
    court.zone("{end}_kitchen", band(0, kitchen, court.y), (104, 164, 204))
    court.zone("{end}_{side}_service_court", band(kitchen, court.x, court.y, 0))
    return court.court(name, "pickleball", ((48, 92, 156), (78, 128, 96)), top_speed=_SMALL_COURT_SPEED)


def table_tennis(name: str) -> Court:
    table = CourtBuilder(2.74, 1.525, 0.02, from_the_end=True)
    table.boundary("end_line", "sideline", table.inset)
    table.landmark("{end}_centre_mark", table.x)
    table.line("centre_line", along(-table.x, table.x, 0), width=0.003)
    _net(table, table.y + 0.1525, 0.1525, 0.1525)
    table.zone("{end}_{side}_half_court", band(0, table.x, table.y, 0))
    colours = (34, 76, 146), (150, 66, 62)
    return table.court(name, "table-tennis", colours, top_speed=_SMALL_COURT_SPEED, floor=-0.76)


def volleyball(name: str) -> Court:
    court, height = CourtBuilder(18, 9, 0.05), 2.24 if name.endswith("women") else 2.43
    court.boundary("end_line", "sideline", court.inset)
    _cross_line(court, "attack", 3, court.y, court.inset)
    court.landmark("centre_line_{side}", 0, court.y)
    court.line("centre_line", across(0, court.y))
    court.landmark("net_top_{side}", 0, court.y, height)
    court.landmark("net_top_centre", 0, 0, height)
    court.landmark("antenna_top_{side}", 0, court.y, height + 0.8)
    court.fixture("net", [(0, -court.y - 0.5, height), (0, court.y + 0.5, height)])
    court.zone("{end}_front_zone", band(0, 3, court.y), (214, 112, 62))
    court.zone("{end}_back_zone", band(3, court.x, court.y))
    return court.court(name, "volleyball", ((232, 142, 84), (40, 132, 140)), top_speed=_SMALL_COURT_SPEED)


def _singles_lines(court: CourtBuilder, y: float) -> None:
    court.landmark("{end}_{side}_singles_corner", court.x, y)
    court.line("{side}_singles_sideline", along(-court.x, court.x, y - court.inset))


def _cross_line(court: CourtBuilder, name: str, x: float, y: float, inset: float) -> None:
    court.landmark("{end}_" + name + "_{side}", x, y)
    court.line("{end}_" + name + "_line", across(x - inset, y))


def _centre_lines(court: CourtBuilder, start: float) -> None:
    court.landmark("{end}_t", start)
    court.landmark("{end}_centre_mark", court.x, alias="{end}_baseline_centre")
    court.line("{end}_centre_line", along(start, court.x, 0))


def _net(court: CourtBuilder, y: float, height: float, middle: float) -> None:
    court.landmark("net_top_{side}", 0, y, height, alias="post_top_{side}")
    court.landmark("net_top_centre", 0, 0, middle)
    court.landmark("post_foot_{side}", 0, y)
    court.fixture("net", [(0, -y, 0), (0, -y, height), (0, 0, middle), (0, y, height), (0, y, 0)])
