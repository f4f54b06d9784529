"""The frames of kloppy's `to_df()`, which do not say what coordinate system or orientation they are in."""

from dataclasses import replace

import numpy as np
import pandas as pd

from counterplay.io.tables.headings import Column, plain
from counterplay.recordings.axes import Axes, seems_centred
from counterplay.recordings.providers import USUAL_PITCH
from counterplay.recordings.roles import BALL
from counterplay.recordings.sheet import Sheet

#: Players do not stray further from the pitch, as a fraction of it, nor from its centre, in metres.
_LARGEST_FRACTION, _MOST_METRES = 1.5, 150
#: Metres that the usual player cannot move from one frame to the next.
_LEAP = 5


def is_kloppys(sheet: Sheet) -> bool:
    return bool(_column(sheet, "periodid") or _column(sheet, "frameid"))


def axes_of(sheet: Sheet, samples: pd.DataFrame, given: Axes, plain_axes: Axes) -> Axes:
    """kloppy's own system shows in its fractions, and the providers' usual one in its negative values."""
    places = samples.loc[samples.role != BALL, ["x", "y"]].to_numpy()
    reach = np.quantile(np.abs(places), 0.95) if len(places) else 0
    size, state = plain_axes.size or USUAL_PITCH, _column(sheet, "ballstate")
    if given.units in (None, "fraction") and given.origin != "centre" and reach < _LARGEST_FRACTION:
        axes = Axes("fraction", "corner", "down", size=size)
    elif state and (given.origin == "centre" or (not given.origin and seems_centred(places))):
        axes = Axes("centimetres" if reach > _MOST_METRES else "metres", "centre", "up", size=size)
    elif state and not (given.units and given.y):
        raise sheet.table.error(
            "kloppy's data frame does not say what its coordinates mean, and these are not its default. "
            "Give the data set itself, or its `units=` and `y=`."
        )
    else:
        return given.over(plain_axes)
    # Only Metrica's CSV has no ball state and names all its players so. See `providers` for its fault.
    if not given.y and samples.player[samples.role != BALL].str.fullmatch(r"(home|away)_\d+").all():
        if not state:
            raise sheet.table.error(
                "without its ball_state column, nothing tells Metrica's data, in which kloppy turns y "
                "upwards, from other providers'. Give `y='up'` for Metrica's CSV files, and else `y='down'`."
            )
        if (sheet.text(state) == "").all():
            axes = replace(axes, y="up" if axes.y == "down" else "down")
    return given.over(axes)


def one_way_round(sheet: Sheet, samples: pd.DataFrame, axes: Axes) -> pd.DataFrame:
    """Undo the half turn that kloppy can give the pitch whenever the other team wins the ball."""
    if not (owner := _column(sheet, "ballowningteamid")) or axes.size is None or samples.empty:
        return samples
    centred = axes.in_metres(samples[["x", "y"]].to_numpy()) - np.divide(axes.size, 2)
    before = pd.DataFrame(centred).groupby([samples.period.to_numpy(), samples.player.to_numpy()]).shift()
    moves = {sign: np.linalg.norm(centred - sign * before.to_numpy(), axis=1) for sign in (1, -1)}
    usual = pd.DataFrame(moves, samples.index).groupby(level=0).median()
    owners = sheet.text(owner).reindex(usual.index)
    turns = (owners != owners.shift()) & (usual[1] > _LEAP) & (usual[-1] < usual[1] / 3)
    is_turned = (turns.cumsum() % 2 == 1).reindex(samples.index).to_numpy()
    x, y = (2 * axes.centre() - samples[["x", "y"]].to_numpy()).T
    return samples.assign(x=samples.x.mask(is_turned, x), y=samples.y.mask(is_turned, y))


def _column(sheet: Sheet, name: str) -> Column | None:
    headings = enumerate(sheet.header.cells)
    return next((Column(place, heading) for place, heading in headings if plain(heading) == name), None)
