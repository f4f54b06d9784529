"""Real, tiny video files, each with one of the oddities that people's files have."""

import struct
import wave
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import PIL.Image
import pytest

from counterplay.core.errors import VideoError
from counterplay.io.video import read_clip, stream_frames

NTSC = Fraction(30000, 1001)
SHARED_CLIPS = Path(__file__).parents[4] / "shared" / "data" / "clips"
QUICK = {
    "libx264": {"preset": "veryfast", "g": "12"},
    "libx265": {"preset": "ultrafast", "x265-params": "log-level=none:pools=none"},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8", "g": "12"},
}


def numbered(count):
    """Pictures that show their own index as twelve black or white bars."""
    bits = (np.arange(count)[:, None] >> np.arange(12)) & 1
    rows = np.repeat(bits * 255, 8, axis=1).astype(np.uint8)
    return np.tile(rows[:, None, :, None], (1, 16, 1, 3))


def numbers(frames):
    return ((np.asarray(frames)[:, 8, 4::8, 1] > 127) @ (1 << np.arange(12))).tolist()


def quadrants(width, height):
    image = np.zeros((height, width, 3), np.uint8)
    image[: height // 2, : width // 2] = 255
    image[height // 2 :, : width // 2] = 170
    image[: height // 2, width // 2 :] = 85
    return image


def encode(
    path,
    images,
    rate=25,
    *,
    codec="libx264",
    pixels="yuv420p",
    times=None,
    muxer=None,
    tags=None,
    matrix=None,
    options=None,
):
    frames = [
        each if isinstance(each, av.VideoFrame) else av.VideoFrame.from_ndarray(each) for each in images
    ]
    tick = 1 / Fraction(rate) if times is None else Fraction(1, 90000)
    with av.open(f"file:{path}", "w", options=muxer or {}) as container:
        stream = container.add_stream(codec, Fraction(rate), QUICK.get(codec, {}) | (options or {}))
        stream.width, stream.height, stream.pix_fmt = frames[0].width, frames[0].height, pixels
        stream.codec_context.time_base = tick
        stream.codec_context.thread_count = 1
        for name, value in (tags or {}).items():
            setattr(stream.codec_context, name, value)
        if matrix:
            a, b, c, d = (value << 16 for value in matrix)
            stream.set_display_matrix([a, b, 0, c, d, 0, 0, 0, 1 << 30])
        for index, frame in enumerate(frames):
            frame.pts, frame.time_base = index if times is None else round(times[index] / tick), tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def flat_yuv(values, size, full_range):
    frame = av.VideoFrame(*size, "yuv420p")
    frame.color_range = 2 if full_range else 1
    for plane, value in zip(frame.planes, values, strict=True):
        plane.update(bytes([value]) * plane.buffer_size)
    return frame


def assert_refused(path, words, **options):
    with pytest.raises(VideoError, match=words) as caught:
        read_clip(path, **options)
    assert path.name in str(caught.value)


FORMATS = [
    ("a.mp4", 25, {}),
    ("a.mp4", NTSC, {}),
    ("a.mp4", Fraction(25, 2), {}),
    ("fragments.mp4", 25, {"muxer": {"movflags": "frag_keyframe+empty_moov"}}),
    ("a.mov", Fraction(24000, 1001), {}),
    ("a.mkv", NTSC, {}),
    ("a.mkv", 30, {}),
    ("a.mkv", 2 * NTSC, {}),
    ("a.webm", NTSC, {"codec": "libvpx-vp9"}),
    ("live.webm", 30, {"codec": "libvpx-vp9", "muxer": {"live": "1"}}),
    ("hevc.mp4", 50, {"codec": "libx265"}),
    ("ten bit.mov", 30, {"codec": "libx265", "pixels": "yuv420p10le"}),
    ("a.avi", 25, {}),
    ("a.avi", 25, {"codec": "mpeg4"}),
    ("a.avi", 25, {"codec": "mjpeg", "pixels": "yuvj420p"}),
    ("a.ts", NTSC, {}),
    ("a.flv", NTSC, {}),
    ("a.h264", 30, {}),
    ("finale: São Paulo 100%d.mp4", 25, {}),
]


@pytest.mark.parametrize(("name", "rate", "options"), FORMATS)
def test_every_frame_comes_once_at_the_exact_rate(tmp_path, name, rate, options):
    path = encode(tmp_path / name, numbered(150), rate, **options)
    clip = read_clip(path)
    assert (clip.fps, clip.size, clip.start) == (rate, (96, 16), 0)
    assert numbers(clip.frames) == numbers(list(stream_frames(path))) == list(range(150))

    late = read_clip(path, start=float(131.2 / rate), duration=float(10 / rate))
    assert numbers(late.frames) == list(range(131, 141))
    assert (late.fps, late.start) == (rate, pytest.approx(131 / rate, abs=1e-3))


@pytest.mark.parametrize("name", ["concat:a.mp4", "pipe:0.mp4", "-a.mp4"])
def test_a_relative_name_is_a_local_file(tmp_path, monkeypatch, name):
    encode(tmp_path / name, numbered(3))
    monkeypatch.chdir(tmp_path)
    assert len(read_clip(Path(name))) == 3


@pytest.mark.parametrize(
    ("name", "rate", "options", "expected"),
    [
        ("a.mp4", 30, {"fps": Fraction(15)}, range(0, 60, 2)),
        ("a.mkv", NTSC, {"fps": NTSC / 2}, range(0, 60, 2)),
        ("a.mp4", 25, {"fps": Fraction(50)}, [index // 2 for index in range(120)]),
        ("a.mp4", 25, {"fps": Fraction(15), "duration": 0.4}, [0, 2, 3, 5, 7, 8]),
        ("a.mp4", 30, {"fps": Fraction(10), "start": 1, "max_frames": 3}, [30, 33, 36]),
        ("a.mkv", NTSC, {"start": 0.5172}, range(15, 60)),
        ("a.mp4", 30, {"start": 1.9, "duration": 60_000}, range(57, 60)),
        ("a.mp4", 30, {"start": 1.995}, [59]),
        ("a.mp4", 30, {"duration": 0.001}, [0]),
    ],
)
def test_selection(tmp_path, name, rate, options, expected):
    clip = read_clip(encode(tmp_path / name, numbered(60), rate), **options)
    assert numbers(clip.frames) == list(expected)
    assert clip.fps == options.get("fps", rate)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        pytest.param(np.arange(40) + 300, range(40), id="late first timestamp"),
        pytest.param(np.arange(40) + 0.1 * np.sin(np.arange(40) * 2), range(40), id="jitter"),
        pytest.param([*range(38), 39, 42], range(40), id="trimmed without re-encoding"),
        pytest.param([*range(20), *range(23, 43)], [*range(20), 19, 19, 19, *range(20, 40)], id="a stall"),
        pytest.param(
            [*range(30), *range(30, 50, 2)], [*range(30), *np.repeat(range(30, 39), 2), 39], id="slows down"
        ),
    ],
)
def test_timestamps_decide(tmp_path, name, steps, expected):
    path = encode(tmp_path / name, numbered(40), 30, times=np.array(steps) / 30)
    clip = read_clip(path)
    assert clip.fps == 30
    assert numbers(clip.frames) == list(expected)
    assert numbers(read_clip(path, start=0.7, max_frames=5).frames) == list(expected)[21:26]


@pytest.mark.parametrize("milliseconds", [100.0, 9e6])
def test_a_wrong_duration_is_ignored(tmp_path, milliseconds):
    path = encode(tmp_path / "a.mkv", numbered(50))
    stated = b"\x44\x89\x88" + struct.pack(">d", 2000.0)
    assert stated in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(stated, stated[:3] + struct.pack(">d", milliseconds)))
    assert numbers(read_clip(path).frames) == list(range(50))
    assert numbers(read_clip(path, start=1).frames) == list(range(25, 50))


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_bytes_after_the_video_are_no_truncation(tmp_path, name):
    path = encode(tmp_path / name, numbered(5))
    path.write_bytes(path.read_bytes() + b"a phone's own trailer")
    assert len(read_clip(path)) == 5


@pytest.mark.skipif(not SHARED_CLIPS.is_dir(), reason="the sample clips in ../shared are absent")
def test_a_real_clip_whose_metadata_claim_182_frames_at_50_28():
    clip = read_clip(SHARED_CLIPS / "badminton_static.mp4", start=3, size=(32, 18))
    assert (clip.fps, len(clip)) == (50, 181 - 150)


@pytest.mark.parametrize(
    ("matrix", "shown"),
    [
        ((0, 1, -1, 0), PIL.Image.Transpose.ROTATE_270),  # A phone held upright; Pillow turns anticlockwise.
        ((-1, 0, 0, -1), PIL.Image.Transpose.ROTATE_180),
        ((0, -1, 1, 0), PIL.Image.Transpose.ROTATE_90),
        ((-1, 0, 0, 1), PIL.Image.Transpose.FLIP_LEFT_RIGHT),
        ((1, 0, 0, -1), PIL.Image.Transpose.FLIP_TOP_BOTTOM),
        ((0, 1, 1, 0), PIL.Image.Transpose.TRANSPOSE),
        ((0, -1, -1, 0), PIL.Image.Transpose.TRANSVERSE),
    ],
)
def test_orientation(tmp_path, matrix, shown):
    path = encode(tmp_path / "a.mov", [quadrants(64, 32)] * 2, matrix=matrix)
    expected = np.asarray(PIL.Image.fromarray(quadrants(64, 32)).transpose(shown))
    np.testing.assert_allclose(read_clip(path).frames[1], expected, atol=12)
    square = expected[16:48] if len(expected) == 64 else expected[:, 16:48]
    np.testing.assert_allclose(read_clip(path, size=(32, 32)).frames[1], square, atol=12)


@pytest.mark.parametrize(
    ("name", "stored", "options", "expected"),
    [
        ("portrait.mp4", (32, 64), {}, (32, 64)),
        ("odd.webm", (33, 17), {"codec": "libvpx-vp9"}, (33, 17)),
        ("odd.mp4", (33, 17), {"pixels": "yuv444p"}, (33, 17)),
        ("wide.mp4", (48, 32), {"tags": {"sample_aspect_ratio": Fraction(4, 3)}}, (64, 32)),
        (
            "both.mp4",
            (48, 32),
            {"tags": {"sample_aspect_ratio": Fraction(2)}, "matrix": (0, 1, -1, 0)},
            (32, 96),
        ),
    ],
)
def test_size_as_shown(tmp_path, name, stored, options, expected):
    assert read_clip(encode(tmp_path / name, [quadrants(*stored)] * 2, **options)).size == expected


@pytest.mark.parametrize("as_folder", [False, True])
def test_size_covers_and_crops_the_centre(tmp_path, as_folder):
    image = np.zeros((32, 128, 3), np.uint8)
    image[:, 48:80] = 255
    source = save_frames(tmp_path, [image] * 2) if as_folder else encode(tmp_path / "a.mp4", [image] * 2)
    frames = read_clip(source, size=(32, 16), fps=Fraction(25)).frames
    assert frames.shape == (2, 16, 32, 3)
    assert (frames[0, 8, :, 0] > 127).tolist() == [False] * 8 + [True] * 16 + [False] * 8


BT601, BT709, BT2020 = (0.299, 0.114), (0.2126, 0.0722), (0.2627, 0.0593)


@pytest.mark.parametrize("full_range", [False, True])
@pytest.mark.parametrize(
    ("tag", "size", "weights"),
    [
        (1, (32, 32), BT709),
        (6, (1280, 16), BT601),
        (9, (32, 32), BT2020),
        (2, (32, 32), BT601),
        (3, (32, 32), BT601),
        (2, (1280, 16), BT709),
        (2, (16, 1280), BT709),
    ],
)
def test_colour_tags(tmp_path, tag, size, weights, full_range):
    red, green, blue = colour = np.array([200, 40, 90])
    luma = weights[0] * red + (1 - sum(weights)) * green + weights[1] * blue
    chroma = np.array([(blue - luma) / (1 - weights[1]), (red - luma) / (1 - weights[0])]) / 2
    values = [luma, *(128 + chroma)] if full_range else [16 + luma * 219 / 255, *(128 + chroma * 224 / 255)]
    frames = [flat_yuv([round(value) for value in values], size, full_range) for _ in range(2)]
    path = encode(tmp_path / "a.mp4", frames, tags={"colorspace": tag, "color_range": 1 + full_range})
    np.testing.assert_allclose(read_clip(path).frames[0, 8, 8], colour, atol=3)


@pytest.mark.parametrize("tag", [8, 10, 11, 12, 13, 14])
def test_colours_that_cannot_be_converted_are_refused(tmp_path, tag):
    frames = [flat_yuv([100, 128, 128], (32, 32), False) for _ in range(2)]
    path = encode(tmp_path / "rare.mp4", frames, tags={"colorspace": tag})
    assert_refused(path, "constant luminance.*BT.709" if tag == 10 else "cannot be converted")


def pq(nits):
    power = (nits / 10_000) ** 0.1593017578125
    return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375


def hlg(nits):
    scene = nits / 1000 * (nits @ [0.2627, 0.678, 0.0593] / 1000) ** (-1 / 6)
    upper = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), upper)


@pytest.mark.parametrize(("transfer", "curve"), [(16, pq), (18, hlg)])
def test_hdr_has_the_colours_of_the_ordinary_video_that_it_was_made_from(tmp_path, transfer, curve):
    colours = np.array(
        [[128] * 3, [60, 140, 60], [200, 40, 40], [30, 60, 180], *[[v] * 3 for v in (250, 300)]]
    )
    to_bt2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]])
    frames = []
    for colour in colours:
        red, green, blue = curve(203 * to_bt2020 @ (colour / 255) ** 2.4)
        luma = 0.2627 * red + 0.678 * green + 0.0593 * blue
        values = [64 + 876 * luma, 512 + 896 * (blue - luma) / 1.8814, 512 + 896 * (red - luma) / 1.4746]
        frames.append(av.VideoFrame(32, 32, "yuv420p10le"))
        for plane, value in zip(frames[-1].planes, values, strict=True):
            plane.update(np.full(plane.buffer_size // 2, round(value), "<u2"))
    tags = {"colorspace": 9, "color_primaries": 9, "color_trc": transfer}
    path = encode(tmp_path / "a.mkv", frames, codec="ffv1", pixels="yuv420p10le", tags=tags)
    read = read_clip(path).frames[:, 8, 8]
    np.testing.assert_allclose(read[:4], colours[:4], atol=4)
    assert 235 < read[4, 0] < read[5, 0]  # What is brighter than white stays so.


def test_interlaced_video_is_not_combed(tmp_path):
    fields = np.zeros((60, 64, 320, 3), np.uint8)
    for index, field in enumerate(fields):
        field[16:48, 4 * index : 4 * index + 24] = 255
    woven = fields[::2].copy()
    woven[:, ::2] = fields[1::2, ::2]
    path = encode(tmp_path / "a.ts", woven, options={"x264-params": "bff=1", "crf": "5"})
    assert np.array_equal(read_clip(path).frames[:, 20:44] > 127, fields[::2, 20:44] > 127)
    assert np.array_equal(read_clip(path, start=0.8).frames[:, 20:44] > 127, fields[40::2, 20:44] > 127)


@pytest.mark.parametrize(("limit", "on_disk"), [(10_000, True), (10**9, False)])
def test_large_clips_go_to_disk(tmp_path, monkeypatch, limit, on_disk):
    monkeypatch.setattr("counterplay.io.video.clip.RESIDENT_BYTES", limit)
    clip = read_clip(encode(tmp_path / "a.mp4", numbered(20)), start=0.2)
    assert hasattr(clip.frames, "pages") == on_disk
    assert clip.frames.flags.writeable
    part = clip.part(5, 8)
    assert (numbers(part.frames), part.start, part.fps) == ([10, 11, 12], pytest.approx(0.4), 25)


def test_a_long_video_must_be_read_in_parts(tmp_path, monkeypatch):
    monkeypatch.setattr("counterplay.io.video.reading.MOST_FRAMES", 1800)
    path = encode(tmp_path / "match.mp4", numbered(1900))
    assert numbers(read_clip(path, start=70, duration=0.2).frames) == list(range(1750, 1755))
    assert len(read_clip(path, max_frames=7)) == 7
    assert len(read_clip(path, fps=Fraction(1))) == 76
    assert len(read_clip(path, start=4)) == 1800
    # Refused before decoding.
    monkeypatch.setattr("counterplay.io.video.decoding.VideoFile.numbered_frames", None)
    for options in ({}, {"start": 3.96}, {"duration": 75}, {"fps": Fraction(50), "duration": 40}):
        assert_refused(path, "more than 1800 frames.*`start=` and `duration=`", **options)


@pytest.mark.parametrize("kept", [0.5, 0.9])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", {}),
        ("a.mp4", {"muxer": {"movflags": "+faststart"}}),
        ("a.mp4", {"muxer": {"movflags": "frag_keyframe+empty_moov"}}),
        ("a.mkv", {}),
        ("a.webm", {"codec": "libvpx-vp9"}),
        ("live.webm", {"codec": "libvpx-vp9", "muxer": {"live": "1"}}),
        ("a.avi", {"codec": "mpeg4"}),
    ],
)
def test_a_truncated_file_is_refused(tmp_path, name, options, kept):
    noise = np.random.default_rng(0).integers(0, 256, (30, 32, 32, 3), np.uint8)
    data = encode(tmp_path / name, noise, **options).read_bytes()
    (tmp_path / name).write_bytes(data[: int(len(data) * kept)])
    assert_refused(tmp_path / name, "truncated")


def write_audio(path):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(1600))


def write_still(path):
    PIL.Image.fromarray(quadrants(32, 32)).save(path)


def write_damaged(path):
    data = bytearray(encode(path, numbered(100)).read_bytes())
    middle = (data.index(b"mdat") + data.index(b"moov")) // 2
    data[middle : middle + 300] = b"\xff" * 300
    path.write_bytes(data)


@pytest.mark.parametrize(
    ("name", "make", "words"),
    [
        ("missing.mp4", lambda path: None, "does not exist"),
        ("empty.mp4", Path.touch, "is empty"),
        ("page.mp4", lambda path: path.write_text("<html>Not found</html>"), "not a video"),
        ("notes.txt", lambda path: path.write_text("Second half, corner kick.\n" * 500), "not a video"),
        ("speech.wav", write_audio, "only audio"),
        ("still.png", write_still, "single still image"),
        ("still%03d.jpg", write_still, "single still image"),
        ("still.gif", write_still, "single still image"),
        ("broken.mp4", write_damaged, "damaged"),
        ("folder", Path.mkdir, "no pictures"),
    ],
)
def test_what_is_not_a_video_is_refused(tmp_path, name, make, words):
    make(tmp_path / name)
    assert_refused(tmp_path / name, words)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts", "frames"])
def test_a_bad_selection_is_refused(tmp_path, name):
    path = (encode if "." in name else save_frames)(tmp_path / name, numbered(25))
    for options, words in [
        ({"start": 1.0}, "past the end, which is at 1.00 s"),
        ({"start": 500.0}, "past the end, which is at 1.00 s"),
        ({"start": 1e300}, "past the end"),
        ({"start": -1.0}, "`start=` of 0 or more"),
        ({"start": float("nan")}, "`start=` of 0 or more"),
        ({"duration": 0.0}, "`duration="),
        ({"duration": -2.0}, "`duration="),
        ({"fps": Fraction(0)}, "`fps="),
        ({"size": (0, 10)}, "size"),
    ]:
        assert_refused(path, words, **({"fps": Fraction(25)} | options))


def save_frames(folder, images):
    folder.mkdir(exist_ok=True)
    for index, image in enumerate(images):
        PIL.Image.fromarray(image).save(folder / f"shot {index}.{'JPG' if index % 2 else 'png'}")
    return folder


def test_a_folder_is_read_in_natural_order(tmp_path):
    folder = save_frames(tmp_path / "défi 100%", numbered(12))
    for stray in ("._shot 1.png", "Thumbs.db", "notes.txt"):
        (folder / stray).write_text("not a picture")
    clip = read_clip(folder, fps=NTSC)
    assert (numbers(clip.frames), clip.fps) == (list(range(12)), NTSC)
    part = read_clip(folder, fps=Fraction(10), start=0.3, duration=0.5, max_frames=4)
    assert (numbers(part.frames), part.start) == ([3, 4, 5, 6], 0.3)
    assert_refused(folder, "`fps=")


def test_pictures_are_turned_upright_and_made_rgb(tmp_path):
    upright = quadrants(32, 64)
    exif = PIL.Image.Exif()
    exif[0x0112] = 6  # Turn clockwise to show.
    PIL.Image.fromarray(np.rot90(upright)).save(tmp_path / "1.jpg", exif=exif)
    PIL.Image.fromarray(upright).convert("RGBA").save(tmp_path / "2.png")
    PIL.Image.fromarray(upright[..., 0].astype(np.uint16) * 257).save(tmp_path / "3.png")
    np.testing.assert_allclose(read_clip(tmp_path, fps=Fraction(25)).frames, [upright] * 3, atol=3)


@pytest.mark.parametrize(
    ("make", "words"), [(write_still, "is 32x32, but shot 0.png is 96x16"), (Path.touch, "cannot be read")]
)
def test_a_bad_frame_in_a_folder_is_named(tmp_path, make, words):
    make(save_frames(tmp_path, numbered(2)) / "shot 2.png")
    assert_refused(tmp_path, f"shot 2.png {words}", fps=Fraction(25))


def test_a_file_that_is_no_picture_is_refused_also_once_ultralytics_has_patched_pillow(tmp_path, monkeypatch):
    def patched(_):
        raise ModuleNotFoundError("No module named 'pi_heif'")

    monkeypatch.setattr("PIL.Image.open", patched)
    for name in ("0.png", "1.png"):
        (tmp_path / name).write_text("words")
    with pytest.raises(VideoError, match=r"0\.png"):
        read_clip(tmp_path, fps=Fraction(10))
