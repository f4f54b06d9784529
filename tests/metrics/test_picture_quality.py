"""PSNR and SSIM by region, against scikit-image and sums done on paper."""

import cv2
import numpy as np
import pytest
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

from counterplay import Tracks
from counterplay.metrics.picture_quality import picture_quality

SIZE = (64, 48)
NOBODY = Tracks([], [], [])
STANDARD = {
    "gaussian_weights": True,
    "sigma": 1.5,
    "use_sample_covariance": False,
    "data_range": 255,
    "channel_axis": 2,
}


def boxed(frames, box=(10, 10, 30, 40)):
    return Tracks.from_pixels(frames, 1, [box] * len(frames), SIZE)


def plain(*levels):
    return np.array([np.full((*SIZE[::-1], 3), level, np.uint8) for level in levels])


def speckled(count, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (count, *SIZE[::-1], 3), np.uint8)


@pytest.fixture(scope="module", params=["next frame", "blurred", "nearly white"])
def pair(request, match):
    real = match.frame(0)
    if request.param == "nearly white":
        return 255 - real // 64, 255 - match.frame(1) // 64
    return real, match.frame(1) if request.param == "next frame" else cv2.blur(real, (3, 3))


def test_a_whole_picture_scores_as_in_scikit_image(pair):
    assert picture_quality(pair[0][None], pair[1][None], NOBODY) == pytest.approx(
        {
            "psnr_background": peak_signal_noise_ratio(*pair),
            "ssim_background": structural_similarity(*pair, **STANDARD),
        },
        abs=1e-4,
    )


def test_regions_are_means_of_scikit_images_map(pair, match):
    players = Tracks.from_pixels(0, [1, 2], [(50, 60, 150, 200), (100, 60, 200, 200)], match.size)
    inside = np.zeros(match.size[::-1], bool)
    inside[60:200, 50:200] = True
    similarities = structural_similarity(*pair, full=True, **STANDARD)[1]
    scores = picture_quality(pair[0][None], pair[1][None], players)
    for region, mask in (("players", inside), ("background", ~inside)):
        ssim = similarities[5:-5, 5:-5][mask[5:-5, 5:-5]].mean()
        assert scores[f"ssim_{region}"] == pytest.approx(ssim, abs=1e-4)
        assert scores[f"psnr_{region}"] == pytest.approx(peak_signal_noise_ratio(*(p[mask] for p in pair)))


def test_an_exact_copy_scores_the_cap():
    video = speckled(2)
    assert picture_quality(video, video, boxed([0, 1])) == {
        "psnr_players": 60,
        "psnr_background": 60,
        "ssim_players": 1,
        "ssim_background": 1,
    }


def test_a_region_is_averaged_over_the_frames_that_have_it():
    # Errors of a fifth and of all of the range are 13.98 dB and 0 dB.
    scores = picture_quality(plain(0, 0, 0), plain(51, 0, 255), boxed([0, 2, 7]))
    assert scores["psnr_players"] == pytest.approx(20 * np.log10(5) / 2)
    assert scores["psnr_background"] == pytest.approx((20 * np.log10(5) + 60) / 3)


@pytest.mark.parametrize(
    ("box", "keys"),
    [
        ((-9, -9, 99, 99), {"psnr_players", "ssim_players"}),
        ((70, 0, 90, 20), {"psnr_background", "ssim_background"}),
        ((9, 9, 9.2, 9.2), {"psnr_background", "ssim_background"}),
        ((0, 0, 3, 20), {"psnr_players", "psnr_background", "ssim_background"}),
    ],
)
def test_an_empty_region_has_no_key(box, keys):
    assert picture_quality(plain(0), plain(9), boxed([0], box)).keys() == keys


def test_a_short_video_has_no_value_and_extra_frames_are_ignored():
    video, players = speckled(5), boxed(range(4))
    assert [picture_quality(video[:4], video[:count], players) for count in range(4)] == [{}] * 4
    assert picture_quality(video[:4], video, players)["psnr_players"] == 60


@pytest.mark.parametrize("generated", [plain(0)[:, :40], plain(0) / 255])
def test_videos_that_are_not_alike_are_refused(generated):
    with pytest.raises(ValueError, match="uint8 and of one size"):
        picture_quality(plain(0), generated, NOBODY)
