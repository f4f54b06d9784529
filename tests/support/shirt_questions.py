"""What the tests share with `benchmarks/judge.py`."""

from fractions import Fraction

import cv2
import numpy as np

from counterplay.core.boxes import heights
from counterplay.drawn import DrawnMatch
from counterplay.io.video import write_video
from counterplay.metrics.questions import Question

JUDGE = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"
SHIRT = "What color is the boxed player's shirt?"
#: Who wears each colour in the drawn match. Black is the referee's.
WEARERS = {"red": [1, 2, 4], "blue": [7, 6, 10], "black": [11]}


def question(clip, kind, text, options, right, box, *, lettered):
    by_letter = dict(zip("ABCDE", options, strict=False))
    listing = "".join(f"\n{letter}: {option}" for letter, option in by_letter.items())
    text += f"{listing}\nAnswer with the letter." if lettered else " Answer in one word."
    gold = "ABCDE"[options.index(right)]
    return Question(f"{clip}_player0", clip, kind, text, gold, by_letter, box)


def shirt_questions(folder, count, *, close, lettered=False):
    """Questions and their videos. In each nine, every colour is right once under every letter, so no
    liking for a letter or a colour beats a third. A close view follows the boxed person with nobody else."""
    questions, videos = [], {}
    for number in range(count):
        colour, turn = list(WEARERS)[number % 3], number // 3
        person = WEARERS[colour][turn % len(WEARERS[colour])]
        match = DrawnMatch(seed=turn, fps=3, frames=16)
        frames, box = _followed(match, person) if close else (match.frames(), match.tracks.of(person).box[0])
        clip = f"{number:07d}"
        videos[clip] = folder / f"{clip}.mp4"
        write_video(videos[clip], frames, Fraction(3))
        options = np.roll(list(WEARERS), turn).tolist()
        questions.append(question(clip, "shirt", SHIRT, options, colour, tuple(box), lettered=lettered))
    return questions, videos


def _followed(match, person, side=256):
    match = match.with_paths({other: None for other in match.teams if other != person})
    track = match.tracks.of(person)
    boxes = track.pixels(match.size)
    centres, reach = (boxes[:, :2] + boxes[:, 2:]) / 2, round(1.3 * heights(boxes).max())
    views = [
        cv2.resize(cv2.getRectSubPix(match.frame(frame), (reach, reach), centre), (side, side))
        for frame, centre in zip(track.frame, centres, strict=True)
    ]
    return views, (boxes[0] - np.tile(centres[0], 2)) / reach + 0.5
