"""Which rows of a table are the ball's, an official's or a goalkeeper's, wherever the table says it."""

import logging
import re
from collections.abc import Callable

import pandas as pd

from counterplay.core.tracks import Role, role_of
from counterplay.io.tables.headings import Column, plain
from counterplay.io.tables.numerals import to_number
from counterplay.io.tables.role_columns import TRUE, holds_roles, role_called, role_flagged_by
from counterplay.recordings.sheet import Sheet

BALL, REFEREE, KEEPER, PLAYER = "ball", "referee", "keeper", "player"

_WORDS = {Role.BALL: BALL, Role.REFEREE: REFEREE, Role.PLAYER: PLAYER, None: ""}
_KEEPER_FLAGS = dict.fromkeys(("isgoalkeeper", "iskeeper", "isgk"), KEEPER)
_KEEPER = re.compile(
    r"keeper|goalie|goaltender|torwart|gardien|portero|portiere|goleiro|(?<![a-z])gk(?![a-z])"
)

log = logging.getLogger(__name__)


def role_named(name: str) -> str:
    """The role that the name of a player or a team stands for, or an empty string."""
    return _WORDS[role_called(name)] or (KEEPER if _KEEPER.search(name.lower()) else "")


def roles_in(sheet: Sheet, player: pd.Series, team: pd.Series) -> pd.Series:
    """For each row. A column of roles counts before the names of teams and players."""
    sources: list[pd.Series] = []
    for place, heading in enumerate(sheet.header.cells):
        if flag := _WORDS[role_flagged_by(heading)] or _KEEPER_FLAGS.get(plain(heading)):
            is_set = sheet.labels(Column(place, heading)).str.lower().isin(TRUE)
            sources.insert(0, is_set.map({True: flag, False: ""}))
        elif holds_roles(heading):
            sources.append(_each(sheet.text(Column(place, heading)), _role_labelled))
    if not any((source != "").any() for source in sources):
        _notice_numbered_classes(sheet)
    # As in SportVU's data, under whatever headings.
    sources.append(((player == "-1") & (team == "-1")).map({True: BALL, False: ""}))
    roles = pd.Series("", sheet.lines, str)
    for source in [*sources, _each(team, role_named), _each(player, role_named)]:
        roles = roles.mask((roles == "") | ((roles == PLAYER) & (source == KEEPER)), source)
    return roles.mask(roles == "", PLAYER)


def _role_labelled(label: str) -> str:
    role = role_of(label) if any(map(str.isalpha, label)) else None
    if role == Role.BALL and not label.isalpha():  # a player may be "on the ball"
        role = None
    return role_named(label) or _WORDS[role]


def _each(texts: pd.Series, role_for: Callable[[str], str]) -> pd.Series:
    return texts.map({text: role_for(text) for text in texts.unique()})


def _notice_numbered_classes(sheet: Sheet) -> None:
    for place, heading in enumerate(sheet.header.cells):
        if plain(heading) in ("class", "classid", "cls", "categoryid"):
            classes = sheet.text(Column(place, heading)).unique()
            if len(classes) > 1 and all(to_number(each) is not None for each in classes):
                log.warning(
                    "%s: its classes have numbers but no names, so all count as players. "
                    "Add a class_name column that says ball and referee.",
                    sheet.table.name,
                )
