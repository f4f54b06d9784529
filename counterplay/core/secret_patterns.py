"""What a secret looks like: the names that it goes by, and its places in text."""

import re
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import unquote

Span = tuple[int, int]

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
#: These make a name a secret's wherever they stand in it, as in `password_prod`.
_CERTAIN = re.compile(
    r"pass(word|wd|phrase)|secrets?\b|credential|authori[sz]ation|cookie|bearer"
    r"|(api|access|auth|private|refresh) ?(key|token)s?\b|\b(db|user|admin|proxy) ?pass\b"
)
#: These do so only at its end: `hf_token`, but not `token_budget`.
_LIKELY = re.compile(r"token$|\b(key|auth|pwd|pw|sig|signature|jwt|pat|creds)$")
_HARMLESS = re.compile(
    r"\b(file|path|folder|dir|env|var|variable|name|url|type|header)$"  # says where a secret is
    r"|\b(bos|eos|pad|unk|sep|cls|mask|start|end|stop|special|trigger|placeholder|max|min|per) token$"
    r"|\b(cache|sort|chroma|colou?r|public|primary|foreign|low|high) key$"
)
#: What instructions write in a secret's place, and the values of a switch such as `use_auth_token`.
_STAND_INS = frozenset({"", "***", "...", "value", "password", "true", "false", "none", "null"})

_QUOTED = r"""(?P<quote>\\*["'])(?P<quoted>(?:\\.|[^\\\n])*?)(?P=quote)"""
_NAME = re.compile(r"""(?<![\w.%-])(?P<name>[\w.%-]{1,80})(?P<sign>\\*["'] ?: *| ?= ?|: *)""")
_VALUE = re.compile(
    rf"""b?{_QUOTED}|(?P<group>\[[^\]\n]*\]|\([^)\n]*\))"""
    r"""|(?i:(?:bearer|basic|token|key) +)?(?P<bare>[^\s&"'\\]*[^\s&"'\\.,;:)}\]])"""
)
_PARAMETER = re.compile(r"""[?&](?P<name>[\w.%-]+)=(?P<value>[^\s&#"'\\]+)""")
_OPAQUE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w%+/=-]{20,}")
#: The first group of each is the secret.
_SHAPES = [
    re.compile(shape)
    for shape in (
        r"""\w:/{1,2}[^\s:/"']*:(?!\d+[/?])([^\s"]{1,500})@(?=[\w\[/])""",  # pathlib halves a URL's slashes
        r"""\bhttps?:/{1,2}([^\s:/@"'?]+)@""",
        r"""(?<![^\s"'=(])(?:[\w.+-]{0,40}/{1,2})?[\w.-]{2,80}:([^\s/\\"']{1,500})@[\w.-]+[:/]\w""",
        r"\b[Bb]earer +((?![a-z]{1,11}\b)[\w.~+/=-]*[\w=])",
        r"\b(sk-[\w-]{20,}|(?:hf|r8|gh[pos])_[A-Za-z0-9]{30,}|AIza[\w-]{30,}|eyJ[\w-]{8,}\.[\w-]+\.[\w-]+)",
    )
]

_PLAINLY_A_PATH = re.compile(r"(?:\.{1,2}[\\/]|~|/(?!/)|\\\\)(?!.*://)|[A-Za-z]:[\\/]")
_ADDRESS = re.compile(
    r"""
      ://
    | \A\W*(?:jdbc:)?(?:postgres(?:ql)?|pgsql|psql|mysql|mariadb|https?)(?:\+\w+)?(?:[:;]|//|\\\\|/:)
    | :.*@                                      # user:password@host
    | (?:\A|@)[\w.-]+:\d{4,5}(?:[/:]|\Z)        # host:port
    | (?:password|passwd|\bpwd|\bsslmode|\bdbname)\W?\s*[=:]
    | (?:\A|[\s;])(?:host|hostaddr|server|user|database)\s*=[^/\\]*(?:\Z|[\s;])
    | \?[\w-]+=
    """,
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)


def looks_like_url(text: str) -> bool:
    """Whether `text` is a URL or a connection string, however mistyped, and so no name for a file."""
    return not _PLAINLY_A_PATH.match(text) and bool(_ADDRESS.search(text.strip()))


@lru_cache(4096)
def is_secret_name(name: str) -> bool:
    """Whether a setting, header, parameter or variable of this name holds a secret."""
    words = _words(name)
    return bool(_CERTAIN.search(words) or _LIKELY.search(words)) and not _HARMLESS.search(words)


def is_stand_in(text: str) -> bool:
    return text.strip().lower() in _STAND_INS


def secret_spans(text: str) -> list[Span]:
    """Where `text` shows by its own form that it holds a secret. The spans may overlap."""
    shaped = (found.span(1) for shape in _SHAPES for found in shape.finditer(text))
    spans = [*_named(text), *_parameters(text), *shaped]
    return [(start, end) for start, end in spans if not is_stand_in(text[start:end])]


def _named(text: str) -> Iterator[Span]:
    """`api_key=x`, `"token": "x"` and `Authorization: Bearer x`."""
    for label in _NAME.finditer(text):
        name, words = unquote(label["name"]), _words(label["name"])
        # "Unknown key: speed" and "passwords.txt: no such file" are prose.
        is_prose = label["sign"].startswith(":") and (
            "." in name or not (_CERTAIN.search(words) or " " in words)
        )
        if is_secret_name(name) and not is_prose and (value := _VALUE.match(text, label.end())):
            yield value.span(str(value.lastgroup))


def _parameters(text: str) -> Iterator[Span]:
    for parameter in _PARAMETER.finditer(text):
        if parameter["name"] == "code" or _OPAQUE.fullmatch(parameter["value"]):
            yield parameter.span("value")


def _words(name: str) -> str:
    return " ".join(_WORD.findall(name)).lower()
