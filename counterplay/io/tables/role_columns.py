"""How a table of boxes or of positions says who is the ball and who a referee."""

import re

from counterplay.core.tracks import Role
from counterplay.io.tables.headings import plain

#: What a column such as `is_ball` holds where it applies, in lower case.
TRUE = ("1", "1.0", "true", "yes", "wahr", "vrai")

_HEADING = re.compile(
    r"(object|obj|entity|agent|player|person|track|detection|class)?"
    r"(role|class|cls|label|category|type|kind|position|group)(name)?"
    r"|object|entity|objekt|rolle|rol|ruolo|klasse|classe|clase|kategorie|categorie|categoria|typ|tipo"
)
_FLAGS = {"isball": Role.BALL, "isreferee": Role.REFEREE, "isref": Role.REFEREE}
_NAMES = {
    Role.BALL: r"(sports|soccer|foot|basket|tennis|volley)?ball(on|e)?|balon|pelota|palla|pallone|bola"
    r"|(hockey)?puck|shuttle(cock)?",
    Role.REFEREE: r"(main|assistant|side|fourth|match)?"
    r"(referee|ref|official|umpire|lines(m[ae]n|wom[ae]n|person)|schiedsrichter|arbitr[eo])s?"
    r"(main|side|team)?",
}


def holds_roles(heading: str) -> bool:
    return bool(_HEADING.fullmatch(plain(heading)))


def role_flagged_by(heading: str) -> Role | None:
    return _FLAGS.get(plain(heading))


def role_called(name: str) -> Role | None:
    """For a player's or a team's name. All of it must fit, since people are called LaMelo Ball."""
    word = plain(name).rstrip("0123456789")
    return next((role for role, known in _NAMES.items() if re.fullmatch(known, word)), None)
