"""Seeded fuzzing of the readers: each damaged file must give a result, or an error of ours.

    python -m benchmarks.fuzz [CASES [FIRST_SEED]]

A case goes as far as a user's would: a box file is written again in another format, a play or caption is
acted out in a scene, and a camera is fitted to the points.
"""

import logging
import sys
import time
import traceback
from collections import Counter
from fractions import Fraction

from counterplay import Scene, track_clip
from counterplay.courts.storage import CALIBRATION, write_calibration
from counterplay.drawn import DrawnMatch
from counterplay.io.video import write_video
from tests.support.data import RUNS
from tests.support.fuzz import NUMBERS, WORDS, Readers

NUMBERS += ["NaN", "-Infinity", ".inf", "9" * 30, "9" * 5000, "0x10", "1_0", "1,5", "\N{SUPERSCRIPT TWO}"]
WORDS += ["<", "&amp;", '"', "#", ":", ",", "\t", "\r", "\ufeff", "\N{SOCCER BALL}", "%s{0}"]


def main(cases=5000, first_seed=0):
    folder, match = RUNS / "fuzz", DrawnMatch(size=(416, 240), frames=45)
    folder.mkdir(parents=True, exist_ok=True)
    write_video(folder / "clip.mp4", match.frames(), Fraction(match.fps))
    track_clip(folder / "clip.mp4", folder / "scene", boxes=match.tracks.players)
    write_calibration(folder / "scene" / CALIBRATION, match.calibration)
    readers, failed = Readers(match, Scene(folder / "scene"), folder), False
    logging.disable()
    for kind in Readers.KINDS:
        readers.use_samples(kind)
        counts, slowest = Counter(), 0.0
        for seed in range(first_seed, first_seed + cases):
            began = time.process_time()
            try:
                counts[readers.outcome(kind, seed)] += 1
            except Exception as error:
                counts["failed"], failed = counts["failed"] + 1, True
                place = traceback.extract_tb(error.__traceback__)[-1]
                print(f"{kind}, seed {seed}: {place.filename}, line {place.lineno}: {error!r:.200}")
            slowest = max(slowest, time.process_time() - began)
        print(f"{kind}: {dict(counts)}, the slowest in {slowest:.1f} s", flush=True)
    sys.exit(failed)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
