"""Who is a player, a referee or the ball in a box table, from wherever the table or its folder says it."""

from pathlib import Path

import numpy as np

from counterplay.core.arrays import Array
from counterplay.core.tracks import Role, role_of, roles_of
from counterplay.io.boxes.sidecars import CLASS_LISTS, class_names, nearby, tracklets
from counterplay.io.boxes.tables import BoxLines
from counterplay.io.tables.numerals import to_number
from counterplay.io.tables.role_columns import TRUE, role_called, role_flagged_by


def roles_in(lines: BoxLines) -> Array:
    """From the column of labels or classes. A column such as `team` may also say `ball` or `referee`."""
    labels, rows = np.unique(lines.text("label"), return_inverse=True)
    roles = roles_of(_named(lines, labels.tolist()), lines.source.path)[rows]
    for meaning, column in lines.layout.columns.items():
        if meaning in ("name", "team") or meaning.startswith("role "):
            words, rows = np.unique(lines.text(meaning), return_inverse=True)
            if flagged := role_flagged_by(column.label):
                said = [flagged if word.lower() in TRUE else None for word in words.tolist()]
            else:
                said = list(map(role_of if meaning.startswith("role ") else role_called, words.tolist()))
            stated = np.array([role or Role.PLAYER for role in said], np.int8)[rows]
            roles = np.where(roles == Role.PLAYER, stated, roles)
    return roles


def with_game_info(lines: BoxLines, roles: Array) -> Array:
    """SoccerNet's gameinfo.ini says what each id of the ground truth is. A tracker's ids are its own."""
    source = lines.source
    if (gameinfo := nearby(source.path, ["gameinfo.ini"])) is None:
        return roles
    if not source.path.name.lower().startswith("gt") and source.path.resolve().parent.name != "gt":
        source.warn(f"{gameinfo} gives roles only to the ground truth. If this is it, name it gt.txt.")
        return roles
    # Its "other" people, such as medics, are like referees: on the pitch, and not in the game.
    kinds = {track: "referee" if kind == "other" else kind for track, kind in tracklets(gameinfo).items()}
    ids, rows = np.unique(lines.numbers[:, 1], return_inverse=True)
    stated = roles_of([kinds.get(track, "") for track in ids.tolist()], gameinfo)[rows]
    return np.where(stated == Role.PLAYER, roles, stated)


def _named(lines: BoxLines, labels: list[str]) -> list[str]:
    """The labels, with the name of each class number that a list beside the file names."""
    numbers = {label: number for label in labels if (number := to_number(label)) is not None}
    classes = {number for number in numbers.values() if number >= 0}
    names: dict[float, str] = {}
    # The eighth column of a table with no header may as well be a place on the court.
    if classes and all(number.is_integer() for number in classes):
        if listing := _class_list(lines):
            # CVAT's MOT export counts from 1, and every detector from 0.
            first = int(listing.name == "labels.txt" and 0 not in classes and not lines.has_corners)
            names.update(class_names(listing, first).items())
        elif len(classes) > 1:
            cure = "from 0, in a classes.txt" if lines.layout.is_named else "from 1, in a labels.txt"
            lines.source.warn(
                "the classes have numbers but no names, so all count as players. "
                f"Add a class_name column, or list the names, {cure} beside the file."
            )
    return [names.get(numbers[label], "") if label in numbers else label for label in labels]


def _class_list(lines: BoxLines) -> Path | None:
    """Only CVAT's list is known to go with the eighth column of MOTChallenge's lines."""
    path = lines.source.path
    if lines.layout.is_named:
        return nearby(path, CLASS_LISTS)
    listing = path.with_name("labels.txt")
    return listing if listing != path and listing.is_file() and lines.in_pixels.any() else None
