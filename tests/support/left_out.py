"""What the tests share with `benchmarks/left_out.py`."""

import cv2
import numpy as np

from counterplay.core.pictures import resized, size_of


def dissolve(old, new, share):
    return cv2.addWeighted(old, 1 - share, new, share, 0)


def fade(old, new, share):
    return cv2.convertScaleAbs(old if share < 0.5 else new, alpha=abs(2 * share - 1))


def wipe(old, new, share):
    edge = round(share * old.shape[1])
    return np.hstack([new[:, :edge], old[:, edge:]])


def push(old, new, share):
    edge = round(share * old.shape[1])
    return np.hstack([old[:, edge:], new[:, :edge]])


def iris(old, new, share):
    middle = np.array(old.shape[:2]) / 2
    distance = np.linalg.norm(np.indices(old.shape[:2]).transpose(1, 2, 0) - middle, axis=2)
    return np.where(distance[..., None] < share * np.linalg.norm(middle), new, old)


def sting(old, new, share):
    """A logo slides over the picture, and the shot changes behind it."""
    width, height = size_of(old)
    logo = np.full_like(old, (20, 40, 140))
    cv2.circle(logo, (width // 2, height // 2), height // 3, (250, 210, 40), -1)
    cv2.putText(logo, "TV", (width // 2 - height // 5, height * 3 // 5), 0, height / 90, (0, 0, 0), 6)
    return wipe(old, logo, min(3 * share, 1)) if share < 2 / 3 else wipe(logo, new, 3 * share - 2)


def slowed(frames, speed, *, blend=False):
    """As many frames as before, from the start of the shot."""
    places = (divmod(index * speed, 1) for index in range(len(frames)))
    return [dissolve(frames[int(at)], frames[int(at) + 1], past * blend) for at, past in places]


def zoomed(frames, score=None):
    """The middle of the picture, which has none of the broadcaster's graphics, with a score if given."""
    width, height = size_of(frames[0])
    middle = np.s_[height // 6 : height * 3 // 4, width // 5 : width * 47 // 60]
    frames = [resized(frame[middle], (width, height)) for frame in frames]
    for frame in frames if score else ():
        cv2.rectangle(frame, (16, 10), (150, 28), (20, 20, 60), -1)
        cv2.putText(frame, f"HOM {score} AWY", (20, 24), 0, 0.45, (255, 255, 255), 1, cv2.LINE_AA)
    return frames


def joined(shots, replays=(), effect=None, overlap=0):
    """The frames, and for each whether it belongs to a transition or to a shot numbered in `replays`."""
    frames, unwanted = [], []
    for number, shot in enumerate(shots):
        count = overlap if number else 0
        for index in range(count):
            frames[index - count] = effect(frames[index - count], shot[index], (index + 1) / (count + 1))
            unwanted[index - count] = True
        frames += shot[count:]
        unwanted += [number in replays] * (len(shot) - count)
    return frames, np.array(unwanted)
