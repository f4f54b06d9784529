"""What the tests share with `benchmarks/fuzz.py`."""

import json
import random
import re
import warnings

import numpy as np
import yaml

from counterplay import CounterplayError, convert_boxes
from counterplay.courts.calibration.point_files import read_points
from counterplay.courts.calibration.validation import fit_points
from counterplay.io.boxes import FORMATS, read_boxes, write_boxes
from counterplay.io.svi.bulk_boxes import read_many
from counterplay.io.svi.official_boxes import read_published
from counterplay.motion.resolve import resolve_players

NUMBERS = ["0", "-0", "1", "-1", "2", "0.5", "1e-9", "1e-320", "999", "-999", "1e6", "1e18", "1e308", "1e999"]
WORDS = [
    "",
    "null",
    "true",
    "[]",
    "{}",
    "[[1, 2]]",
    '{"a": 1}',
    '"1"',
    "*a",
    "&a",
    "!!binary",
    "\0",
    "\\ud800",
]
VALUES = [None, True, "", "centre", 0, -1, 3, 0.01, 2.9, 1e5, -1e9, 10**30, [], {}, [0, 0], [1e7, 1], [[]]]
_NUMBER, _TOKEN = re.compile(r"-?\d+(?:\.\d+)?"), re.compile(r"[\w.-]+|\S")
PLAYS = [
    "players:\n  3:\n    path:\n    - {t: 1.0, to: [200, 150]}\n    - {t: 2.0, to: [240, 170]}\n"
    "    then: rejoin\n  7: {remove: true, from: 0.5}\n  9: {delay: 0.6}\n  2: {pace: 1.2}\n",
    "version: 1\nunits: metres\nplayers:\n  3: {go_to: {at: centre, offset: [2, 1]}, by: 2.5, from: 0.2}\n"
    "  7: {mark: 3, distance: 1.5, reaction: 0.3, goal_side: centre}\n  4: {hold: true, until: 1.0}\n",
    "copies:\n  20: {of: 3, offset: [0, -20]}\nplayers:\n  1: {swap: 5}\n  2: {offset: [10, 5]}\n",
    "instruction: Run.\ngoals:\n  3: {to: centre, action: Run, jersey: '#3'}\n"
    "  5: {box: [200, 100, 215, 135]}\n"
    "ball:\n- {t: 1.2, pass: 7}\n- {t: 2.0, shoot: [300, 120], flight: 0.5, height: 1.5}\n",
]


def damaged(text, rng):
    """The file after one to three slips, of the kinds that hands, editors and disks make."""
    if rng.random() < 0.4 and text[0] != "<" and isinstance(content := yaml.safe_load(text), dict | list):
        text = json.dumps(_with_another_value(content, rng))
    else:
        for _ in range(rng.randint(1, 3)):
            text = rng.choice([_number, _number, _number, _token, _token, _line, _cut])(text, rng)
    data = bytearray(text.encode(rng.choice(["utf-8"] * 8 + ["utf-8-sig", "utf-16"])))
    if data and rng.random() < 0.05:
        data[rng.randrange(len(data))] = rng.randrange(256)
    return bytes(data)


def _replaced(text, pattern, choices, rng):
    start, stop = rng.choice([found.span() for found in pattern.finditer(text)] or [(0, 0)])
    return text[:start] + rng.choice(choices) + text[stop:]


def _number(text, rng):
    return _replaced(text, _NUMBER, NUMBERS, rng)


def _token(text, rng):
    return _replaced(text, _TOKEN, WORDS + _TOKEN.findall(text)[:30], rng)


def _line(text, rng):
    lines = text.split("\n")
    lines[rng.randrange(len(lines))] = rng.choice(["", rng.choice(lines), " " + rng.choice(lines)])
    return "\n".join(lines)


def _cut(text, rng):
    return text[: rng.randint(0, len(text))]


def _with_another_value(content, rng):
    if not content or not isinstance(content, dict | list) or rng.random() < 0.1:
        return rng.choice(VALUES)
    key = rng.choice(list(content) if isinstance(content, dict) else range(len(content)))
    if rng.random() < 0.1:
        del content[key]
    else:
        content[key] = _with_another_value(content[key], rng)
    return content


class Readers:
    """For each kind of file: its name, sound samples, and what a user would do with it."""

    KINDS = ("boxes", "plays", "captions", "points")

    def __init__(self, match, scene, folder):
        self.match, self.scene, self.folder = match, scene, folder
        self._kinds = {
            "boxes": ("boxes.txt", self._box_files(), self._use_boxes),
            "plays": ("play.yaml", PLAYS, self._use_play),
            "captions": ("captions.json", [self._captions()], self._use_play),
            "points": ("points.json", self._point_files(), self._use_points),
        }

    def use_samples(self, kind):
        name, samples, use = self._kinds[kind]
        for sample in samples:
            (self.folder / name).write_text(sample, "utf-8")
            use(self.folder / name, random.Random(0))

    def outcome(self, kind, seed):
        """ "result" or "refused". Anything else is raised, a library's warning too."""
        name, samples, use = self._kinds[kind]
        rng, path = random.Random(seed), self.folder / name
        path.write_bytes(damaged(rng.choice(samples), rng))
        try:
            with warnings.catch_warnings(action="error"):
                use(path, rng)
        except CounterplayError as error:
            message = str(error)
            assert name in message, f"The message does not name the file: {message}"
            assert len(message) < 2000, f"The message is too long to read: {message[:300]}"
            return "refused"
        return "result"

    def _box_files(self):
        tracks, path = self.match.tracks, self.folder / "sample"
        texts = []
        for format in FORMATS:
            write_boxes(
                path, tracks[(tracks.frame < 3) & (tracks.id < 3)], format=format, size=self.match.size
            )
            texts.append(path.read_text("utf-8"))
        return texts

    def _captions(self):
        track = self.match.tracks.of(3)
        start, end = (
            dict(zip(("x1", "y1", "x2", "y2"), box, strict=True)) for box in track.box[[0, 20]].tolist()
        )
        player = {"jersey_number": "#3", "action": "Run", "start_bbox": start, "end_bbox": end}
        return json.dumps({"a": {"refined_instruction": "Run.", "player_specifications": [player]}}, indent=1)

    def _point_files(self):
        calibration, size = self.match.calibration, self.match.size
        pixels = {name: calibration.project(0, place) for name, place in calibration.court.landmarks.items()}
        seen = {name: at.round(1).tolist() for name, at in pixels.items() if ((at > 0) & (at < size)).all()}
        named = {"court": "drawn", "size": list(size), "points": seen}
        marks = [
            {"name": name, "pixel": at, "world": calibration.court.landmark(name).tolist()}
            for name, at in seen.items()
        ]
        tags = "".join(f'<points label="{name}" points="{x},{y}"/>\n' for name, (x, y) in seen.items())
        cvat = '<annotations><image width="{}" height="{}">\n{}</image></annotations>'.format(*size, tags)
        return [yaml.safe_dump(named), json.dumps(named | {"points": marks}, indent=1), cvat]

    def _use_boxes(self, path, rng):
        read_many([path], read_published)  # The official protocol's reader. It returns its errors.
        tracks = read_boxes(path, size=self.match.size)
        assert np.isfinite(tracks.box).all()
        if len(tracks) < 1000:  # A mistyped key frame can stand for millions, which only take longer.
            convert_boxes(
                path, self.folder / "converted", to_format=rng.choice(FORMATS), size=self.match.size
            )

    def _use_play(self, path, _):
        assert np.isfinite(resolve_players(self.scene, path).tracks.box).all()

    def _use_points(self, path, _):
        fit = fit_points(read_points(path).points("drawn", self.match.size), free_lens=False)
        assert np.isfinite(fit.points.rms(fit.camera, 0))
