"""Whether every number in a text is true of an event: of the right thing, of the right player, in its unit.

It reads only a few plain ways to say each figure. A text that it cannot read fails, though it may be true.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from counterplay.commentary.events import Event, Measure
from counterplay.commentary.numbers import Quantity, quantities_in, stray_amount
from counterplay.scene.player_names import surname

LONGEST = 200  # letters
#: Each name is replaced by one of these before the text is read, since "red 7" holds no amount.
_PASSER, _PLAYER = "\ue000", "\ue001"
_NAME = f"[{_PASSER}{_PLAYER}]"
#: "Over 12 m" may stand for up to so many times that, and "under 12 m" for so many times less.
_LOOSEST = 1.25


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{pattern})(?!\w)", re.IGNORECASE)


_OPPONENT = r"(?:the |an?y? |their |his |her )?(?:nearest |closest )?(?:defender|opponent|marker)"
_TARGET = r"(?:the )?(?:goal|basket|hoop|rim|net)(?![- ]?(?:line|keeper))"
_ADJECTIVES = r"(?:(?:long|lofted|through|diagonal|square|low|jump|forward) )?"
_SHOOTS = r"shoots?|shooting|shot|strikes?|effort|fires|lets fly|jumper"
#: What follows a length and says what it is of.
_AFTER: dict[Measure, re.Pattern[str]] = {
    "room": _words(rf"of (?:open |clear |free )?(?:room|space)|(?:away |clear )?(?:from|of|to) {_OPPONENT}"),
    "offside": _words("offside"),
    "goal": _words(rf"(?:away |out )?from {_TARGET}|out(?! \w)|out(?= with| and)|{_ADJECTIVES}(?:{_SHOOTS})"),
    "pass": _words(rf"{_ADJECTIVES}(?:pass|ball|cross|delivery)"),
    "run": _words(rf"{_ADJECTIVES}(?:run|sprint|dash|burst|surge)"),
}
#: What comes before one and says so, where nothing follows that does.
_BEFORE: dict[Measure, re.Pattern[str]] = {
    "room": _words(rf"(?:room|space) of|{_OPPONENT}(?= (?:is |just |only )*$)"),
    "offside": _words("offside by"),
    "goal": _words(rf"(?:{_SHOOTS})(?: it| the \w+)?(?: at {_TARGET})? from"),
    "pass": _words(
        r"pass(?:es|ed|ing)?|finds|feeds|picks out|(?:plays|sends|slides|threads) (?:it|the \w+)|travels"
    ),
    "run": _words(
        r"runs?|running|ran|sprint(?:s|ed|ing)?|cover(?:s|ed|ing)?|races|dashes|bursts|surges|skates"
    ),
}
#: All that may stand between those words and the number.
_LINK = re.compile(
    rf"(?: |{_NAME}|\b(?:it|the|ball|puck|to|of|for|over|an?|is|full|forward)\b)*", re.IGNORECASE
)
#: What may follow a length without making it one of something else, as "from the touchline" would.
_END = re.compile(
    rf" ?(?:$|[.,;:!]|(?:to|to find|for) {_NAME}|(?:in|with|at|and|as|before)\b(?! front))", re.I
)
_AWAY = re.compile(r" away(?= ?(?:$|[.,;:!]))", re.IGNORECASE)
_LASTS = re.compile(r"\b(?:in|over|for|lasts|lasting|takes|taking) $", re.IGNORECASE)
_TOP_SPEED = re.compile(
    r"\b(?:up to|(?:top|peak|maximum) speeds? (?:of|is)|(?:peak(?:s|ing)?|top(?:s|ping) out) at"
    r"|(?:reach(?:es|ing)?|hit(?:s|ting)?)(?: (?:a )?speeds? of)?) $",
    re.IGNORECASE,
)
_HEDGE = re.compile(
    r"\b(?:just |only |fully |exactly |about |around |roughly |some |approximately )*"
    r"(?:(?P<more>more than|over|at least) |(?P<less>less than|under|nearly|almost|within|at most) )?$",
    re.IGNORECASE,
)
_NEGATION = _words(
    r"not|never|nor|neither|\w+n['\N{RIGHT SINGLE QUOTATION MARK}]t|cannot|fails?|instead|if|would|could"
)
#: Between a name and a number, these may bring in someone else.
_SOMEONE_ELSE = _words(
    r"as|while|when|after|before|whose|them|another|other|someone|everyone|(?:team-?)?mates?|\w*keeper|goalie"
    r"|players?|defenders?|opponents?|markers?|strikers?|wingers?|attackers?|referee"
)
_BACK_TO_THE_SUBJECT = _words("and|but|then|he|she|they")
_OUTCOME = _words(
    r"scor(?:e|es|ed|ing)|sav(?:e|es|ed)|miss(?:es|ed)?|wins?|won|a goal|goal(?=!)|foul\w*|penalty"
    r"|intercept\w*|block(?:s|ed)?|steals?|stolen?|deflect\w*|tackl\w+|cuts? (?:it )?out|picked off"
    r"|turnover|los(?:es?|t)|astray|incomplete|out of (?:play|bounds)|off target"
    r"|(?:goes|flies|is) (?:wide|in)(?=[.,!])"
)
_RECEIVER = "(?:to|for|finds?|finding|feeds|picks out|reaches) {0}|{0} (?:receives|collects|gets|takes)"
_RECEIVES = _RECEIVER.format(_PLAYER)
_SWAPPED = rf"{_RECEIVER.format(_PASSER)}|(?:from|by) {_PLAYER}|{_PLAYER}(?:'s)? pass"
_TITLES: dict[Measure, str] = {
    "pass": "the length of the pass",
    "room": "the room",
    "offside": "the distance offside",
    "goal": "the distance from goal",
    "run": "the length of the run",
    "duration": "the time of the run",
    "speed": "the top speed",
}


@dataclass(frozen=True)
class _Claim:
    """A quantity, with the words of its sentence on each side."""

    quantity: Quantity
    before: str
    after: str


def fault_in(text: str, event: Event, names: Mapping[int, str]) -> str | None:
    """Why the text may not stand for the event, as the end of a sentence. None if it may."""
    if len(text) > LONGEST or not text.isprintable():
        return f"it is not one line of at most {LONGEST} letters"
    masked = _masked(" ".join(text.split()), event, names)
    if word := stray_amount(masked):
        return f'"{word}" is an amount that was not measured, or has no unit'
    if found := _NEGATION.search(masked) or _OUTCOME.search(masked) or _other_event(masked, event):
        return f'"{found[0]}" says what was not measured'
    if found := re.search(r"(?<![.!?] )(?<!^)\b[A-Z][a-z]+", masked):
        return f'"{found[0]}" is not in this event'
    claims = [
        _Claim(each, sentence[: each.span[0]], sentence[each.span[1] :])
        for sentence in re.split(r"(?<=[.!?;]) ", masked)
        for each in quantities_in(sentence)
    ]
    if not claims:
        return "it gives no figure"
    return next(filter(None, (_fault_of(claim, event, names) for claim in claims)), None)


def _masked(text: str, event: Event, names: Mapping[int, str]) -> str:
    marks = {names[each].lower(): _PLAYER if each == event.player else _PASSER for each in event.players}
    surnames = [surname(name) for name in marks]
    for (name, mark), short in zip(list(marks.items()), surnames, strict=True):
        if surnames.count(short) == 1 and len(short) > 2 and not any(map(str.isdigit, name)):
            marks[short] = mark
    for name in sorted(marks, key=len, reverse=True):
        # In "red 7.5 m" and "red 7 metres" the number is a length.
        pattern = rf"(?<!\w){re.escape(name)}(?!\w|[.,]\d|[- ](?:m|met(?:re|er)s?|yards?|feet|s|seconds)\b)"
        text = re.sub(pattern, marks[name], text, flags=re.IGNORECASE)
    return text


def _other_event(text: str, event: Event) -> re.Match[str] | None:
    unmeasured = [_SHOOTS] * (event.kind != "shot") + ["offside"] * ("offside" not in event.figures)
    return _words("|".join([*unmeasured, "onside"])).search(text)


def _fault_of(claim: _Claim, event: Event, names: Mapping[int, str]) -> str | None:
    said = claim.quantity
    hedge = _HEDGE.search(claim.before)
    lead = claim.before[: hedge.start()] if hedge else claim.before
    measure = _measure_of(said, lead, claim.after)
    if measure not in event.figures:
        return f'"{said.written}" is not plainly said of anything that was measured'
    if measure == "pass" and not _is_this_pass(claim.before + claim.after, event):
        return f"it does not say that the pass is {_parties(event, names)}"
    if measure != "pass" and not _is_of_the_player(lead, claim.after, measure):
        return f'"{said.written}" is not plainly said of {names[event.player]}'
    true, low, high = event.figures[measure], said.value - said.rounding, said.value + said.rounding
    if hedge and hedge["more"]:
        low, high = said.value, max(high, said.value * _LOOSEST)
    elif hedge and hedge["less"]:
        low, high = min(low, said.value / _LOOSEST), said.value
    if said.value == 0 or not low - 1e-9 <= true <= high + 1e-9:
        written = f"{hedge[0] if hedge else ''}{said.written}"
        return f'{_TITLES[measure]} is {true:.1f} {said.unit}, not "{written}"'
    return None


def _measure_of(said: Quantity, before: str, after: str) -> Measure | None:
    if said.unit == "s":
        is_of_a_run = _BEFORE["run"].search(before) and _LASTS.search(before) and _END.match(after)
        return "duration" if is_of_a_run or _AFTER["run"].match(after, 1) else None
    if said.unit == "m/s":
        return "speed" if _TOP_SPEED.search(before) else None
    for measure, cue in _AFTER.items():
        if cue.match(after, 1):
            return measure
    for measure, cue in _BEFORE.items():
        is_ended = _END.match(after) or (measure in ("room", "goal") and _AWAY.match(after))
        if is_ended and any(_LINK.fullmatch(before, found.end()) for found in cue.finditer(before)):
            return measure
    return None


def _is_this_pass(sentence: str, event: Event) -> bool:
    is_whole = re.search(_RECEIVES, sentence, re.I) and (event.passer is None or _PASSER in sentence)
    return bool(is_whole) and not re.search(_SWAPPED, sentence, re.IGNORECASE)


def _parties(event: Event, names: Mapping[int, str]) -> str:
    return ("" if event.passer is None else f"from {names[event.passer]} ") + f"to {names[event.player]}"


def _is_of_the_player(before: str, after: str, measure: Measure) -> bool:
    """They must be the last who is named before it, or else be named right after, as in "a 9 m run by"."""
    *earlier, since = re.split(f"(?<={_NAME})", before)
    if not earlier:
        return bool(re.match(rf" (?:[\w-]+ ){{1,3}}(?:by|from|for) {_PLAYER}", after))
    if measure in ("run", "duration", "speed") and re.search("ball|puck", since, re.IGNORECASE):
        return False
    if measure == "room":
        since = re.sub(rf"{_OPPONENT} (?:is )?$", "", since, flags=re.IGNORECASE)
    # In "A passes to B and has 3 m of room" it is A's, and in "A passes to B with 3 m of room" it may be.
    is_second = _PASSER in before and (
        _BACK_TO_THE_SUBJECT.search(since) or since.startswith((" with", ", with"))
    )
    return earlier[-1].endswith(_PLAYER) and not (is_second or _SOMEONE_ELSE.search(since))
