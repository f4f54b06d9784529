"""1,000 clips of 10 players and 81 frames, from files to summary, against the plain-Python reading.

That reading is also the tests' oracle. Ours is `score_method` on two threads, without Python's start-up, the
store or the report's videos.
"""

import json
import tempfile
import time
from pathlib import Path

import numpy as np

from counterplay import score_method
from tests.support import plain_scoring

CLIPS, PLAYERS, FRAMES = 1000, 10, 81
REPEATS = 3


def write_split(folder):
    """Players who wander, some out of the picture, and a tracker with its own ids that jitters about them."""
    rng = np.random.default_rng(0)
    frames, players = np.divmod(np.arange(FRAMES * PLAYERS), PLAYERS)
    captions = {}
    for side in ("gt", "pred"):
        (folder / side).mkdir()
    for clip in (f"{number:07}" for number in range(CLIPS)):
        corner = rng.uniform(0.02, 0.8, (PLAYERS, 2)) + rng.normal(0, 0.006, (FRAMES, PLAYERS, 2)).cumsum(
            axis=0
        )
        real = np.concatenate(
            [corner, corner + rng.uniform((0.04, 0.15), (0.07, 0.25), (PLAYERS, 2))], axis=-1
        )
        for side, boxes in (("gt", real), ("pred", real + rng.normal(0, 0.004, real.shape))):
            ids = rng.permutation(60)[players] + 1
            rows = zip(frames.tolist(), ids.tolist(), boxes.reshape(-1, 4).tolist(), strict=True)
            lines = (
                "{},{},{:.6f},{:.6f},{:.6f},{:.6f},0.9,-1,-1,-1\n".format(*row[:2], *row[2]) for row in rows
            )
            (folder / side / f"{clip}.txt").write_text("".join(lines))
        ends = [
            [dict(zip(("x1", "y1", "x2", "y2"), box, strict=True)) for box in real[at, :2].tolist()]
            for at in (0, -1)
        ]
        players_asked = [{"start_bbox": start, "end_bbox": end} for start, end in zip(*ends, strict=True)]
        captions[clip] = {"refined_instruction": "Drive.", "player_specifications": players_asked}
    (folder / "captions.json").write_text(json.dumps(captions))


def ours(task, protocol, reference, predictions):
    run = score_method(task, reference, tracks=predictions, tracker="drawn", protocol=protocol, exhibits=0)
    return run.reference, run.summary


def timed(score, *arguments):
    """The summary, and the seconds on the clock and on the processor."""
    wall, cpu = time.perf_counter(), time.process_time()
    _, summary = score(*arguments)
    return summary, (time.perf_counter() - wall, time.process_time() - cpu)


def main():
    print(f"Seconds on the clock (on the processor). Ours is the median of {REPEATS} runs.")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_split(folder)
        for task, reference in (("t7", folder / "gt"), ("t8", folder / "captions.json")):
            for protocol in ("official", "strict"):
                arguments = task, protocol, reference, folder / "pred"
                summaries, times = zip(*(timed(ours, *arguments) for _ in range(REPEATS)), strict=True)
                wall, cpu = np.median(times, axis=0)
                expected, (plain_wall, plain_cpu) = timed(plain_scoring.score, *arguments)
                difference = max(abs(summaries[0][key] - value) for key, value in expected.items())
                print(
                    f"{task} {protocol:<8}  plain {plain_wall:5.2f} ({plain_cpu:5.2f})  "
                    f"ours {wall:4.2f} ({cpu:4.2f})  {plain_wall / wall:4.1f} ({plain_cpu / cpu:4.1f}) times "
                    f"faster  summaries differ by {difference:.0e}"
                )


if __name__ == "__main__":
    main()
