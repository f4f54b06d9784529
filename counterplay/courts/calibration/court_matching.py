"""Which court some points in metres were taken from."""

import logging

import numpy as np

from counterplay.core.arrays import Array
from counterplay.core.errors import CourtError
from counterplay.courts.catalogue import COURTS, court_named
from counterplay.courts.model import Court

_RINKS = ["nhl", "iihf"]
_RULE_BOOKS = {"basketball": ["nba", "fiba", "ncaa"], "hockey": _RINKS, "ice_hockey": _RINKS}
#: How far a pitch's markings lie from its goal line, and from its long axis.
_DEPTHS, _HALF_WIDTHS = (0, 5.5, 11, 16.5), (0, 3.66, 9.16, 20.16)
_ENOUGH = 0.75

log = logging.getLogger(__name__)


def court_under(places: Array, name: str | None, origin: str) -> Court:
    """The court on whose markings these (n, 2) places lie. `name` may be a court's, a sport's or None."""
    key = name and name.strip().lower().replace("-", "_").replace(" ", "_")
    named = [known for known in COURTS if known != "drawn"] if name is None else [name]
    courts = [court_named(name) for name in _RULE_BOOKS.get(key or "", named)]
    if key == "soccer":
        courts += _pitches_that_fit(places)
    # Of two pitches whose lines both run through the points, the likelier has landmarks there.
    shares = [(_share_on(court, places), _share_on(court, places, lines=False)) for court in courts]
    best = [court for court, share in zip(courts, shares, strict=True) if share == max(shares)]
    if max(shares)[0] < _ENOUGH:
        if name is None or key == "soccer":
            raise CourtError(
                f"{origin}: the points' metres do not show which {'pitch' if name else 'court'} they are of. "
                "Give `court=NAME`, and for soccer its size, as in `court='soccer:100x64'`. "
                "The origin must be a corner."
            )
        cure = "Check the court, and that the origin is its corner."
        log.warning("%s: many points lie off the markings of %s. %s", origin, best[0].name, cure)
    elif len({court.sport for court in best}) > 1:
        raise CourtError(f"{origin} fits {' and '.join(c.name for c in best)} alike. Give `court=NAME`.")
    elif len(courts) > 1:
        notice = "The points fit %s, of %g x %g m. If it is another, give `court=`."
        log.info(notice, best[0].name, best[0].length, best[0].width)
    return best[0]


def _pitches_that_fit(places: Array) -> list[Court]:
    """Legal sizes at which the furthest points would be on markings, the most usual first."""
    x, y = places.max(axis=0)
    lengths = {105, *(x + depth for depth in _DEPTHS), 2 * x, 2 * (x - 9.15)}
    widths = {68, y, *(2 * (y - half) for half in (*_HALF_WIDTHS, 9.15))}
    sizes = [(a, b) for a in lengths for b in widths if 90 <= a <= 120 and 45 <= b <= 90 and a > b]
    sizes.sort(key=lambda size: abs(size[0] - 105) + abs(size[1] - 68))
    return [court_named(f"soccer:{length:g}x{width:g}") for length, width in sizes]


def _share_on(court: Court, places: Array, *, lines: bool = True) -> float:
    spots = [np.array([spot[:2], spot[:2]]) for spot in court.landmarks.values()]
    pieces = [*court.lines.values(), *spots] if lines else spots
    starts = np.concatenate([line[:-1] for line in pieces])
    runs = np.concatenate([np.diff(line, axis=0) for line in pieces])
    offsets = places[:, None] - starts
    along = np.clip((offsets * runs).sum(axis=-1) / np.maximum((runs**2).sum(axis=-1), 1e-12), 0, 1)
    distances = np.linalg.norm(offsets - along[..., None] * runs, axis=-1).min(axis=1)
    return float(np.mean(distances <= court.line_width))
