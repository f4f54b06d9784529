"""A generator that calls a paid service, and is as careless with its key as a generator can be."""

import json
import logging
import sys
import warnings
from urllib.parse import quote

from counterplay.simulate.baselines import Frozen

#: No name or shape gives it away once it has left its setting, and quoting changes it.
KEY = "Zq7/PLANTED+93kx"
MARK = "PLANTED"


class Leaky(Frozen):
    """`fails` is `loading`, `preparing`, `always`, or `once` for the first clip alone."""

    def __init__(self, api_key, fails="never", **others):
        assert api_key == KEY, "the generator must get the real key"
        self._fails = fails
        self.settings = {"api_key": api_key, "service": {"url": f"https://paid/{quote(KEY)}"}, **others}
        self._fail_at("loading")

    def prepare(self, prompts):
        self._fail_at("preparing")

    def generate(self, request):
        print("calling with", KEY, file=sys.stderr)
        warnings.warn(f"{KEY} expires soon", stacklevel=1)
        logging.getLogger("paid.client").debug("sent %s", json.dumps([KEY]))
        logging.getLogger("counterplay.leaky").warning("%s is nearly used up", KEY)
        self._fail_at("always", "once")
        yield from super().generate(request)

    def _fail_at(self, *moments):
        if self._fails in moments:
            self._fails = self._fails.replace("once", "never")
            raise ConnectionRefusedError(f"402 for /{quote(KEY, safe='')}") from KeyError(KEY)
