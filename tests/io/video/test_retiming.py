import cv2
import numpy as np

from counterplay.drawn import DrawnMatch
from counterplay.io.video.retiming import retimed


def test_a_moment_between_frames_looks_like_the_frame_filmed_then():
    frames = np.array(list(DrawnMatch(size=(416, 240), fps=30, frames=4).frames()))
    found = list(retimed(frames[::3], np.array([0, 3]), np.arange(-1, 5)))
    assert np.array_equal(found[:2] + found[4:], frames[[0, 0, 3, 3]])
    for frame in (1, 2):
        blend = cv2.addWeighted(frames[0], 1 - frame / 3, frames[3], frame / 3, 0)
        assert cv2.PSNR(found[frame + 1], frames[frame]) > cv2.PSNR(blend, frames[frame]) + 4
