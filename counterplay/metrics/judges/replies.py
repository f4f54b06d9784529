"""Reading a judge's reply: whether it holds an answer, and which option that chooses."""

import re
from collections.abc import Mapping

#: A chat template may open the reasoning itself, so that a reply holds only its end.
_REASONING = re.compile(r"\A.*(?:</(?:think|thinking|thought|reasoning)>|\[/think\]|◁/think▷)", re.I | re.S)
_REASONING_START = re.compile(r"<(?:think|thinking|thought|reasoning)>|\[think\]|◁think▷", re.IGNORECASE)
_REFUSAL = re.compile(
    r"(?:(?:I.m |I am )?sorry,? (?:but )?)?I(?: can.?t| cannot| won.t|(?:.m| am) (?:unable|not able) to) "
    r"(?:help|assist|comply|answer|provide|view|analy[sz]e|process|identify)\b[^\n:]*",
    re.IGNORECASE,
)
_MARKUP = re.compile(r'[*`"${}]|</?answer>|\\boxed|\\text(?:bf)?|\\[()\[\]]|<\|(?:begin|end)_of_box\|>')
_STATEMENT = re.compile(
    r"<answer>(?P<tagged>.*?)</answer>|\\boxed\{(?P<boxed>(?:[^{}]|\{[^{}]*\})*)\}"
    r"|\b(?<!wrong )(?<!incorrect )(?:answer|(?:correct|best|right) (?:option|choice))"
    r"[*\"]*(?: is\b[*:]*| ?[:=]|(?=\n))[*\s]*"
    r"(?=(?P<stated>[^\n]*))",
    re.IGNORECASE | re.DOTALL,
)
_LEAD_IN = re.compile(
    r"^(?:(?:the |my )?(?:correct |final |best |right )?(?:answer|option|choice)\b(?: is\b)?[\s:=-]*)+",
    re.IGNORECASE,
)
_OPENING = re.compile(r"[(\[]?([A-Za-z])\b(.*)", re.DOTALL)
#: What sets a letter apart from the words after it. Without one, "A" is the article.
_MARK = re.compile(
    r"[.:)\]](?![a-z]\b)| ?[-\N{EN DASH}\N{EM DASH}] | ?\N{EM DASH}| [-(]| *\r?\n|,? (?:because|since)\b"
)
_LETTER = re.compile(r"\b[B-Z]\b|\bA\b(?! (?!or |and |is )[a-z])|(?<=\()[a-z](?=\))|(?<=\bor )[b-z]\b")
_NEXT_SENTENCE = re.compile(r"\. (?=(?:\S+ ){3})")
#: How much of each end of a long reply a message quotes.
_END = 100


def why_no_answer(reply: str) -> str | None:
    """What keeps a reply from being an attempt at the question, if anything does."""
    text = without_reasoning(reply)
    if _REASONING_START.search(text):
        return "the reply ends before its reasoning does, so the judge needs more tokens"
    if not text:
        return "the reply is empty" + " after its reasoning" * bool(reply.strip())
    is_refusal = _REFUSAL.fullmatch(text) and not re.search(r"\b[A-H]\b|\d", text)
    return f"the model refused: {text[:200]}" if is_refusal else None


def without_reasoning(reply: str) -> str:
    return _REASONING.sub("", reply).strip()


def shortened(reply: str) -> str:
    """For a message. Both ends stay, since the answer is at one of them."""
    return reply if len(reply) <= 2 * _END else f"{reply[:_END]} ... {reply[-_END:]}"


def stated_answers(reply: str) -> list[str]:
    """Whatever follows "Answer:" or "the answer is" on its line, or stands in `<answer>` or `\\boxed`."""
    found = (each[str(each.lastgroup)] for each in _STATEMENT.finditer(without_reasoning(reply)))
    return [_MARKUP.sub("", text).strip() for text in found]


def chosen_letter(reply: str, options: Mapping[str, str]) -> str | None:
    """The option that a reply chooses once its reasoning is over. None where there is doubt.

    That is the answer that it states, or else the one that it opens with or has alone on its last line.
    """
    if why_no_answer(reply):
        return None
    text = without_reasoning(reply)
    claims = [_NEXT_SENTENCE.split(answer)[0] for answer in stated_answers(text)]
    stated = {letter for claim in claims if (letter := _letter(claim, options)) or _LETTER.match(claim)}
    if stated:
        return stated.pop() if len(stated) == 1 else None
    *earlier, last = text.splitlines()
    if any(_letter(line, options) for line in earlier):  # it may be going through the options
        return _letter(text, options)
    return _letter(text, options) or _letter(last, options)


def _letter(text: str, options: Mapping[str, str]) -> str | None:
    """The letter that `text` opens with, or whose option is all of it."""
    text = _LEAD_IN.sub("", _MARKUP.sub("", text).strip())
    if (opening := _OPENING.fullmatch(text)) and (letter := opening[1].upper()) in options:
        rest = opening[2]
        if _plain(rest) in ("", _plain(options[letter])):
            return letter
        mentioned = {*map(str.upper, _LETTER.findall(rest)), *_quoted(rest, options)} & options.keys()
        if _MARK.match(rest) and mentioned <= {letter}:
            return letter
    quoted = _quoted(text, options)
    return quoted[0] if len(quoted) == 1 else None


def _quoted(text: str, options: Mapping[str, str]) -> list[str]:
    return [letter for letter, option in options.items() if _plain(option) == _plain(text) != ""]


def _plain(text: str) -> str:
    return " ".join(text.split()).strip(" .,:;!()[]-\N{EN DASH}\N{EM DASH}").casefold()
