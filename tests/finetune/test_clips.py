"""From a data set's files to the videos that training sees."""

import shutil
import sys
from dataclasses import replace
from fractions import Fraction

import av
import numpy as np
import pytest

from counterplay.core.errors import TrainingError
from counterplay.finetune.clips import TrainingClips
from counterplay.finetune.readers import reader_named
from counterplay.io.svi.splits import open_split
from counterplay.io.video import read_clip, write_video

BOX = '{"x1": 0.4, "y1": 0.25, "x2": 0.5, "y2": 0.75}'


@pytest.fixture
def home(tmp_path):
    """One 128x32 clip of 11 frames, each 20 brighter than the last, with a white player in its box."""
    home = tmp_path / "T7/hockey"
    for part in ("clips", "backgrounds", "bboxes"):
        (home / part).mkdir(parents=True)
    frames = np.arange(0, 220, 20, np.uint8)[:, None, None, None] * np.ones((32, 128, 3), np.uint8)
    write_video(home / "backgrounds/1.mp4", frames[:6], Fraction(15), crf=0)
    frames[:, 8:24, 51:64] = 255
    write_video(home / "clips/1.mp4", frames, Fraction(15), crf=0)
    (home / "bboxes/1.txt").write_text("".join(f"{frame},9,0.4,0.25,0.5,0.75\n" for frame in range(4)))
    (home / "captions.json").write_text(
        f'{{"1": {{"player_specifications": [{{"start_bbox": {BOX}, "end_bbox": {BOX}}}]}}}}'
    )
    return home


def opened(task, home):
    split = open_split(task, home)
    return TrainingClips(split, size=(32, 16)), split.clips["1"]


def frames_shown(video):
    return np.rint((video[:, 0, 0, 0] + 1) * 127.5 / 20).tolist()


@pytest.mark.slow
def test_t7_is_cut_to_4k_plus_1_frames_and_cropped_with_its_boxes(home):
    footage, clip = opened("t7", home)
    real, control, context, fps = footage.videos(clip)
    assert real.shape == control.shape == context.shape == (9, 16, 32, 3)
    assert (frames_shown(real), fps) == (list(range(9)), 15)
    assert frames_shown(context) == [0, 1, 2, 3, 4, 5, 5, 5, 5]
    assert np.array_equal(context[0], real[0])
    assert context[1:].max() < 0
    # Halved, columns 51 to 63 are 25 to 31, of which the crop takes 16 off.
    player = np.zeros((16, 32), bool)
    player[4:12, 9:16] = True
    assert not control[0].any()
    assert (control[1:].any(axis=-1) == player).all()
    assert np.array_equal(real[0].min(axis=-1) > -0.5, player)
    assert footage.prompt(clip) == "a realistic hockey game video"


@pytest.mark.slow
def test_t8_keeps_the_last_frame_which_its_goal_describes(home):
    footage, clip = opened("t8", home)
    real, control, _, fps = footage.videos(clip)
    assert (frames_shown(real)[::4], fps) == ([0, 5, 10], 12)
    assert control.any(axis=(1, 2, 3)).tolist() == [True, *[False] * 7, True]


def test_the_digest_follows_the_content_and_not_the_place(home, tmp_path):
    footage, clip = opened("t7", home)
    digests = [footage.digest(clip)]
    assert TrainingClips.digest(*opened("t7", shutil.copytree(home, tmp_path / "T7/copy"))) == digests[0]
    for change in ({"size": (16, 32)}, {"frames": 9}):
        digests.append(replace(footage, **change).digest(clip))
    for file in (clip.video, clip.background, clip.boxes):
        file.write_bytes(file.read_bytes() + b"\n")
        digests.append(footage.digest(clip))
    digests.append(TrainingClips.digest(*opened("t8", home)))
    (home / "captions.json").write_text((home / "captions.json").read_text().replace("0.75", "0.8"))
    digests.append(TrainingClips.digest(*opened("t8", home)))
    assert len(set(digests)) == 8


@pytest.mark.slow
@pytest.mark.parametrize("cut", [0, 1])
def test_decord_gives_the_same_frames_as_pyav(match, tmp_path, cut):
    pytest.importorskip("decord")
    path = tmp_path / "clip.mp4"
    write_video(path, (match.frame(4 * index)[cut:, cut:] for index in range(10)), Fraction(15))
    theirs, ours = reader_named("decord")(path, max_frames=9), read_clip(path, max_frames=9)
    assert (theirs.frames.shape, theirs.fps) == (ours.frames.shape, ours.fps)
    with av.open(path) as container:
        plain = np.stack([frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)])
    assert np.array_equal(theirs.frames, plain[:9, : 240 - cut, : 416 - cut])
    # Our own reader interpolates colour more finely than FFmpeg does by default.
    assert np.abs(theirs.frames.astype(int) - ours.frames).mean() < 3


def test_decord_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "decord", None)
    with pytest.raises(TrainingError, match=r"pip install '\.\[decord\]'"):
        reader_named("decord")
