"""What the tests share with `benchmarks/joining.py`."""

from counterplay.io.boxes import read_boxes
from counterplay.metrics.tracking import tracking_scores
from counterplay.trackers import join_tracks
from tests.support.data import DATA

#: Sequence, tracker, size, rate, and the tracker file's first frame.
OUTPUTS = [
    ("soccer_women", "botsort", (640, 360), 25, 1),
    ("soccer_women", "bytetrack", (640, 360), 25, 1),
    ("soccer_youth", "botsort", (640, 360), 25, 1),
    ("soccer_youth", "bytetrack", (640, 360), 25, 1),
    ("tud_campus", "test", (640, 480), 25, 1),
    ("basketball_3x3", "botsort", (1280, 720), 30, 0),
]


def measure():
    results = {}
    for sequence, tracker, size, fps, first_frame in OUTPUTS:
        folder = DATA / "mot" / sequence
        truth = read_boxes(folder / "gt.txt", size=size, first_frame=1)
        found = read_boxes(folder / f"{tracker}.txt", size=size, first_frame=first_frame)
        results[f"{sequence}/{tracker}"] = tuple(
            100 * tracking_scores(truth, tracks).hota for tracks in (found, join_tracks(found, size, fps))
        )
    return results
