"""What the tests share with `benchmarks/drawn.py`."""

import numpy as np

from counterplay.core.boxes import grown, window
from tests.support.data import psnr


def background_psnr(match, background):
    """Inside the removed regions: wherever a player or his shadow changes the true picture."""
    errors = []
    for index, picture in enumerate(background):
        clean = match.background(index).astype(float)
        removed = np.abs(match.frame(index) - clean).max(axis=2) > 2
        errors.append(((picture - clean)[removed] ** 2).ravel())
    return psnr(np.concatenate(errors))


def stride(match, frames, track):
    """Steps a second, and how far the feet part in body heights, read from the pictures alone."""
    spreads = []
    for index, box in zip(track.frame, track.pixels(match.size), strict=True):
        legs = window(grown(box, 0.25, -0.72, 0.03), match.size)
        picture, ground = frames[index][legs].astype(float), match.background(index)[legs]
        ratios = (picture + 10) / (ground + 10.0)
        columns = np.flatnonzero((np.ptp(ratios, axis=2) > 0.3).any(axis=0))
        spreads.append(np.ptp(columns) / (box[3] - box[1]) if len(columns) else 0)
    swing = np.array(spreads) - np.mean(spreads)
    rates, power = np.fft.rfftfreq(512, 1 / match.fps), np.abs(np.fft.rfft(swing, 512))
    return rates[rates > 1][power[rates > 1].argmax()], np.ptp(np.percentile(spreads, [15, 85]))
