import re
from fractions import Fraction

import av
import cv2
import numpy as np
import PIL.Image
import pytest

from counterplay.core.errors import VideoError
from counterplay.io.pictures import write_png
from counterplay.io.video import read_clip, stream_frames, write_video
from tests.support import transcode


def gradient(width, height):
    x, y = np.meshgrid(np.linspace(40, 200, width), np.linspace(60, 180, height))
    return np.stack([x, y, 240 - x], axis=-1).astype(np.uint8)


def test_a_browser_can_play_it(tmp_path):
    path = tmp_path / "but: é 50%d.mp4"
    write_video(path, [np.full((32, 32, 3), (255, 0, 0), np.uint8)] * 3, Fraction(25))
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")
    with av.open(f"file:{path}") as container:
        assert container.streams.video[0].codec_context.name == "h264"
        frame = next(container.decode(video=0))
    assert frame.format.name == "yuv420p"
    assert (frame.colorspace, frame.color_primaries, frame.color_trc, frame.color_range) == (6, 1, 1, 1)
    # Red in BT.601's limited range.
    np.testing.assert_allclose([bytes(plane)[0] for plane in frame.planes], [81, 90, 240], atol=1)


@pytest.mark.parametrize("size", [(64, 48), (1280, 720)])
def test_decoders_that_follow_the_colour_tag_and_those_that_ignore_it_agree(tmp_path, size):
    write_video(tmp_path / "a.mp4", [gradient(*size)] * 2, Fraction(25), crf=8)
    with av.open(str(tmp_path / "a.mp4")) as container:
        frame = next(container.decode(video=0))
    ignoring = cv2.cvtColor(frame.to_ndarray(), cv2.COLOR_YUV2RGB_I420)  # BT.601, like OpenCV before 4.13
    for picture in (ignoring, frame.to_ndarray(format="rgb24")):
        assert cv2.PSNR(picture, gradient(*size)) > 40


def test_a_round_trip_has_no_colour_bias(tmp_path):
    colours = np.random.default_rng(0).integers(20, 236, (400, 1, 1, 3), np.uint8)
    frames = np.tile(colours, (1, 16, 16, 1))
    write_video(tmp_path / "a.mp4", frames, Fraction(25), crf=0)
    error = read_clip(tmp_path / "a.mp4").frames.astype(int) - frames
    assert np.abs(error).max() <= 2
    assert np.abs(error.mean(axis=(0, 1, 2))).max() < 0.1


@pytest.mark.parametrize(
    ("size", "fps", "count"),
    [
        ((64, 48), Fraction(15), 1),
        ((65, 48), Fraction(30000, 1001), 2),
        ((64, 49), Fraction(7, 3), 5),
        ((65, 49), Fraction(60000, 1001), 30),
    ],
)
def test_size_rate_and_count_come_back(tmp_path, size, fps, count):
    path = tmp_path / "a.mp4"
    write_video(path, (gradient(*size) for _ in range(count)), fps, crf=8)
    clip = read_clip(path)
    assert (clip.size, clip.fps, len(clip)) == (size, fps, count)
    np.testing.assert_allclose(clip.frames[-1], gradient(*size), atol=7)
    np.testing.assert_array_equal(list(stream_frames(path)), clip.frames)
    assert read_clip(path, size=(21, 30)).size == (21, 30)


def test_views_and_reused_buffers_are_written_as_they_were(tmp_path):
    def frames():
        canvas = np.zeros((32, 32, 3), np.uint8)
        for level in range(0, 250, 25):
            canvas[:] = level
            canvas.flags.writeable = False
            yield canvas if level % 2 else canvas[:, ::-1]
            canvas.flags.writeable = True

    write_video(tmp_path / "a.mp4", frames(), Fraction(25))
    np.testing.assert_allclose(read_clip(tmp_path / "a.mp4").frames[:, 9, 9, 0], range(0, 250, 25), atol=2)


@pytest.mark.parametrize(
    ("name", "frames", "words"),
    [
        ("a.mp4", [], "no frames"),
        ("a.mp4", [gradient(32, 32), gradient(34, 32)], "frame 1 is"),
        ("a.mp4", [gradient(32, 32) / 255], "frame 0 is float64"),
        ("absent/a.mp4", [gradient(32, 32)], "No such file"),
    ],
)
def test_what_cannot_be_written(tmp_path, name, frames, words):
    with pytest.raises(VideoError, match=f"a.mp4.*{words}"):
        write_video(tmp_path / name, frames, Fraction(25))


def test_png(tmp_path):
    path = tmp_path / "新しい" / "aperçu.png"
    write_png(path, gradient(33, 17))
    with PIL.Image.open(path) as picture:
        np.testing.assert_array_equal(picture, gradient(33, 17))
    assert list(path.parent.iterdir()) == [path]


def test_the_speed_benchmarks_baseline_encodes_as_we_do(tmp_path):
    ours, theirs = tmp_path / "ours.mp4", tmp_path / "theirs.mp4"
    write_video(ours, np.zeros((3, 64, 64, 3), np.uint8), Fraction(15))
    transcode.main(ours, theirs)
    # x264 writes all its settings into the stream, threads included.
    settings = [re.search(rb"options: [^\0]+", video.read_bytes())[0] for video in (ours, theirs)]
    assert settings[0] == settings[1]


def test_a_scenes_videos_have_the_same_pixels_without_cabac(tmp_path):
    frames = np.random.default_rng(0).integers(100, 140, (6, 64, 64, 3), np.uint8)
    for cabac in (0, 1):
        write_video(tmp_path / f"{cabac}.mp4", frames, Fraction(15), crf=12, preset="superfast", cabac=cabac)
        assert f"cabac={cabac}".encode() in (tmp_path / f"{cabac}.mp4").read_bytes()
    assert np.array_equal(*(read_clip(tmp_path / f"{cabac}.mp4").frames for cabac in (0, 1)))
