"""A split's box metrics by the rules of its own task."""

from counterplay.evaluate import boxes
from counterplay.evaluate.box_reading import BoxReader
from counterplay.evaluate.tasks import load_task


def score_boxes(split, tracks, protocol, *, failures=None, generated=None, **reading):
    reader = BoxReader(protocol, **reading)
    return boxes.score_boxes(load_task(split.task.name), split, tracks, reader, failures or {}, generated)
