"""Decoding text files, in whichever encoding they come.

A file that cannot be read raises an OSError, which `counterplay.io.inputs.why_unread` puts into words.
"""

import logging
import math
import re
from pathlib import Path

from charset_normalizer import from_bytes

from counterplay.core.limits import LARGEST_DATA_FILE
from counterplay.io.inputs import NotTextError, read_bytes

log = logging.getLogger(__name__)

#: A few names among numbers are too little to tell more code pages apart: each one added garbles the others.
_CODE_PAGES = {"cp1252": "Windows-1252 (Western)", "cp1251": "Windows-1251 (Cyrillic)"}
#: The encodings in which text holds zero bytes.
_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]


def read_text(path: Path, limit: int = LARGEST_DATA_FILE, *, guess: bool = True) -> str:
    """The `decode`d text of a file of at most `limit` bytes."""
    return decode(read_bytes(path, limit), path, guess=guess)


def decode(data: bytes, name: object, *, guess: bool = True) -> str:
    """Text whose lines end in `\\n`, with no byte-order marks.

    A code page can only be guessed, so its letters get a notice that starts with `name`. Without `guess`,
    they become U+FFFD instead, for the caller to refuse where they matter.
    """
    # A stray zero byte must not turn a narrow text into pairs of bytes.
    encodings = _WIDE if 10 * data.count(0) > len(data) else ["utf_8", "utf_16", *_CODE_PAGES]
    # No threshold, since a table of numbers looks like noise to a detector that expects prose.
    matches = from_bytes(data, cp_isolation=encodings, threshold=math.inf, preemptive_behaviour=False)
    # They come best first, but bytes are not valid UTF-8 by chance.
    match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if match is None or "\0" in (text := str(match)):
        raise NotTextError
    if match.encoding in _CODE_PAGES and not guess:
        text = re.sub(r"[^\0-\x7f\xa0]", "\N{REPLACEMENT CHARACTER}", text)
    elif match.encoding in _CODE_PAGES and (word := re.search(r"\w{0,20}[^\0-\x7f]\w{0,20}", text)):
        notice = "%s is not in UTF-8, and is read as %s. If %r is misspelt, save the file as UTF-8."
        log.warning(notice, name, _CODE_PAGES[match.encoding], word[0])
    # Files that were joined end to end keep their marks, and DOS ends a file with Ctrl-Z.
    text = text.replace("\ufeff", "").replace("\x1a", "")
    return re.sub(r"\r{1,3}\n|\r", "\n", text) if "\r" in text else text
