import cv2
import numpy as np
import pytest

from counterplay.core.errors import ScoringError
from counterplay.evaluate.resize_mode import PictureFit, find_fits
from counterplay.io.svi.splits import ClipSet, SplitClip
from counterplay.io.svi.tasks import TRACKS_TASK
from counterplay.io.video import write_video


def test_a_crop_of_720p_to_the_benchmarks_size_loses_16_pixels_a_side():
    fit = PictureFit("crop", (1280, 720), (832, 480))  # 720 rows cover 832 * 1.5 = 1248 columns
    assert fit.to_real(np.array([0, 0, 1, 1])) * [1280, 720, 1280, 720] == pytest.approx([16, 0, 1264, 720])
    boxes = np.random.default_rng(0).uniform(-0.2, 1.2, (20, 4))
    assert fit.to_generated(fit.to_real(boxes)) == pytest.approx(boxes)
    assert (PictureFit("stretch", (1280, 720), (832, 480)).to_real(boxes) == boxes).all()


@pytest.fixture
def fits_of(match, clip, tmp_path):
    first = match.frame(0)  # 416x240
    pictures = {
        "narrow": cv2.resize(first[:, 6:-6], (336, 200)),
        "wide": first[8:-8] // 2 + 30,
        "stretched": cv2.resize(first, (336, 200)),
        "half": cv2.resize(first, (208, 120)),
        "black": np.zeros((200, 336, 3), np.uint8),
    }

    def find(names, asked=None, real=clip):
        for name in set(names) & set(pictures):
            write_video(tmp_path / f"{name}.mp4", [pictures[name]] * 2, 15, crf=28)
        split = ClipSet(TRACKS_TASK, "all", {name: SplitClip(name, video=real) for name in names})
        fits, failures = find_fits(split, {name: tmp_path / f"{name}.mp4" for name in names}, asked, None)
        return {name: fit.kind for name, fit in fits.items()} | dict.fromkeys(failures)

    return find


def test_the_first_frame_shows_the_fit(fits_of):
    expected = {"narrow": "crop", "wide": "crop", "stretched": "stretch", "half": "same", "absent": None}
    assert fits_of(expected) == expected


def test_a_clip_that_does_not_show_it_follows_the_others_or_the_flag(fits_of):
    assert fits_of(["black", "stretched"])["black"] == "stretch"
    assert fits_of(["black", "stretched"], "crop") == {"black": "crop", "stretched": "crop"}
    with pytest.raises(ScoringError, match=r"black.mp4 is 336x200.*first frame.*`fit="):
        fits_of(["black"])
    with pytest.raises(ScoringError, match=r"no real clip.*`fit="):
        fits_of(["narrow"], real=None)
