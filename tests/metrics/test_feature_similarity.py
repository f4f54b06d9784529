import copy
from dataclasses import replace

import numpy as np
import pytest

from counterplay.core.errors import InstrumentError, ScoringError
from counterplay.core.tracks import Tracks
from counterplay.drawn import DrawnMatch
from counterplay.metrics import feature_similarity
from counterplay.metrics.embedder import Embedder
from counterplay.metrics.feature_similarity import VideoPair

SIGLIP = "google/siglip2-base-patch16-224"
SIZE = (128, 64)
LEFT, RIGHT, TINY = [8, 8, 40, 56], [72, 8, 104, 56], [50, 8, 59, 56]
# The cosine of these two is 0.6.
RED, OLIVE = (200, 0, 0), (120, 160, 0)


class MeanColour:
    """Its cosines can be worked out on paper."""

    name = "mean colour"

    def __init__(self):
        self.crops = []

    def embed(self, crops):
        self.crops += crops
        colours = np.array([crop.mean(axis=(0, 1)) for crop in crops])
        return colours / np.linalg.norm(colours, axis=1, keepdims=True)


def video(left=RED, right=OLIVE, frames=4):
    pictures = np.empty((frames, 64, 128, 3), np.uint8)
    pictures[:, :, :64], pictures[:, :, 64:] = left, right
    return pictures


def tracks(*spans):
    """From (id, frames, pixel box)."""
    rows = [(frame, track_id, box) for track_id, frames, box in spans for frame in frames]
    return Tracks.from_pixels(*zip(*rows, strict=True), SIZE) if rows else Tracks([], [], [])


def fractions(*boxes):
    return [box and np.divide(box, SIZE * 2) for box in boxes]


ALL = range(4)
BOTH = tracks((1, ALL, LEFT), (2, ALL, RIGHT))
LATE = tracks((1, ALL, LEFT), (2, [2, 3], RIGHT))
SMALL = tracks((1, ALL, LEFT), (2, ALL, TINY))
TWINS = tracks((1, ALL, LEFT), (2, ALL, [10, 8, 42, 56]))
ONE = tracks((1, ALL, LEFT))
# name: generated frames, reference, prediction, then (similarity, detection rate) under each protocol.
T7_CASES = {
    "exact": (video(), BOTH, BOTH, (1, 1), (1, 1)),
    "one kit changed": (video(right=RED), BOTH, BOTH, (0.8, 1), (0.8, 1)),
    "short video": (video(frames=1), BOTH, BOTH, (1, 1), (0.25, 0.25)),
    "late entrant missed": (video(), LATE, ONE, (1, 1), (4 / 6, 4 / 6)),
    "one box for two": (video(), TWINS, ONE, (1, 1), (0.5, 0.5)),
    "IoU of a half": (video(), ONE, tracks((1, ALL, [8, 8, 24, 56])), (1, 1), (1, 1)),
    "IoU under a half": (video(), ONE, tracks((1, ALL, [8, 8, 23, 56])), (0, 0), (1, 1)),
    "ids traded": (video(), BOTH, BOTH.replace(id=3 - BOTH.id), (1, 1), (0.6, 1)),
    "tiny in the real clip": (video(), SMALL, SMALL, (0.5, 1), (1, 1)),
    "generated small": (video()[:, ::4, ::4], BOTH, BOTH, (0, 1), (1, 1)),
    "nobody found": (video(), BOTH, tracks(), (0, 0), (0, 0)),
}


def t7_similarity(embedder, real, generated, reference, predicted, protocol, to_generated=None, **options):
    videos = VideoPair(real, generated, protocol == "strict", to_generated)
    return feature_similarity.t7_similarity(embedder, videos, reference, predicted, **options)


def t8_similarity(embedder, real, generated, ends, matched, last_frame, protocol, to_generated=None):
    videos = VideoPair(real, generated, protocol == "strict", to_generated)
    return feature_similarity.t8_similarity(embedder, videos, ends, matched, last_frame)


@pytest.mark.parametrize("case", T7_CASES)
def test_t7_cases_worked_on_paper(case):
    generated, reference, predicted, *expected = T7_CASES[case]
    for protocol, figures in zip(("official", "strict"), expected, strict=True):
        pairs = {each: each for each in predicted.ids}
        result = t7_similarity(MeanColour(), video(), generated, reference, predicted, protocol, pairs=pairs)
        assert (result["iou_gated_siglip_mean"], result["detection_rate"]) == pytest.approx(figures)


def test_t7_gives_the_official_columns_and_embeds_real_crops_once():
    embedder, reference = MeanColour(), Tracks.concatenate([BOTH, tracks((3, ALL, TINY))])
    result = t7_similarity(embedder, video(), video(right=RED), reference, ONE, "official", gt_box=True)
    assert result == pytest.approx(
        {
            "iou_gated_siglip_mean": 1 / 3,
            "detection_rate": 1 / 3,
            "gt_box_siglip_mean": 0.8,
            "iou_gated_num_pairs": 4,
            "gt_box_num_pairs": 8,
            "num_frames": 4,
        }
    )
    assert len(embedder.crops) == 8 + 4 + 8


def test_strict_gt_box_counts_frames_past_the_end():
    result = t7_similarity(MeanColour(), video(), video(frames=2), BOTH, ONE, "strict", pairs={}, gt_box=True)
    assert result["gt_box_siglip_mean"] == pytest.approx(0.5)


@pytest.mark.parametrize("protocol", ["official", "strict"])
def test_frames_after_80_are_ignored(protocol):
    frames, reference = video(frames=90), tracks((1, range(90), LEFT))
    result = t7_similarity(MeanColour(), frames, frames, reference, reference[:81], protocol, pairs={1: 1})
    assert (result["iou_gated_siglip_mean"], result["num_frames"]) == pytest.approx((1, 81))


def test_crops_are_truncated_and_clipped():
    embedder, noise = MeanColour(), np.random.default_rng(0).integers(1, 256, (1, 64, 128, 3), np.uint8)
    boxes = tracks((1, [0], [-5, 20.9, 10.9, 99]))
    t7_similarity(embedder, noise, noise, boxes, boxes, "official")
    assert [crop.tolist() for crop in embedder.crops] == [noise[0, 20:64, 0:10].tolist()] * 2


def test_boxes_follow_a_cropped_picture():
    real = np.random.default_rng(0).integers(1, 256, (4, 64, 128, 3), np.uint8)
    right, embedder = tracks((1, ALL, RIGHT)), MeanColour()
    options = {"to_generated": lambda boxes: boxes * [2, 1, 2, 1] - [1, 0, 1, 0]}
    t7_similarity(embedder, real, real[:, :, 64:], right, right, "official", **options)
    t8_similarity(embedder, real, real[:, :, 64:], fractions(RIGHT), fractions(RIGHT), 3, "strict", **options)
    assert len(embedder.crops) == 10
    assert all(map(np.array_equal, embedder.crops[::2], embedder.crops[1::2]))


def test_strict_reports_no_similarity_where_nothing_is_large_enough():
    tiny = tracks((1, ALL, TINY))
    result = t7_similarity(MeanColour(), video(), video(), tiny, tiny, "strict", pairs={1: 1})
    assert result == {"detection_rate": 1, "iou_gated_num_pairs": 0, "num_frames": 4}


@pytest.mark.parametrize("seed", range(8))
def test_strict_properties(seed):
    rng = np.random.default_rng(seed)
    real, other = rng.integers(0, 256, (2, 4, 4, 8, 3), np.uint8).repeat(16, axis=2).repeat(16, axis=3) | 1
    corners = rng.uniform(-0.1, 0.8, (20, 2))
    boxes = np.hstack([corners, corners + rng.uniform(0.02, 0.5, (20, 2))])
    reference = Tracks(np.arange(20) // 5, np.arange(20) % 5, boxes)[rng.random(20) < 0.8]
    predicted = reference.replace(box=reference.box + rng.normal(0, 0.05, reference.box.shape))

    def score(generated, found, shift=0):
        pairs = {each: each + shift for each in range(5)}
        result = t7_similarity(MeanColour(), real, generated, reference, found, "strict", pairs=pairs)
        return result["iou_gated_siglip_mean"]

    assert score(real, reference) == pytest.approx(1)
    assert 0 <= score(other[:2], predicted) <= score(other, predicted) < 1
    shuffled = predicted.replace(id=predicted.id + 7)[rng.permutation(len(predicted))]
    assert score(other, shuffled, shift=7) == pytest.approx(score(other, predicted))


@pytest.mark.parametrize(
    ("protocol", "expected"),
    [("official", [1.6 / 4, 1.75 / 4, 2 / 4, 4, 2]), ("strict", [1.6 / 3, 2.75 / 4, 3 / 4, 4, 3])],
)
def test_t8_worked_on_paper(protocol, expected):
    ends, matched = fractions(LEFT, RIGHT, TINY, LEFT), fractions([8, 8, 32, 56], RIGHT, TINY, None)
    generated = np.concatenate([video(frames=3), video(right=RED, frames=1)])
    result = t8_similarity(MeanColour(), video(), generated, ends, matched, 3, protocol)
    columns = ["siglip_sim", "last_frame_miou", "detection_rate", "num_gt_players", "num_matched"]
    assert result == pytest.approx(dict(zip(columns, expected, strict=True)))


def test_t8_without_its_last_frame():
    ends = fractions(LEFT)
    with pytest.raises(ScoringError, match="real clip has no frame 3"):
        t8_similarity(MeanColour(), video(frames=3), video(), ends, ends, 3, "strict")
    result = t8_similarity(MeanColour(), video(), video(frames=3), ends, ends, 3, "strict")
    assert (result["siglip_sim"], result["detection_rate"]) == (0, 0)


@pytest.fixture(scope="module")
def siglip():
    return Embedder(SIGLIP)


@pytest.fixture(scope="module")
def still():
    return DrawnMatch(frames=1)


@pytest.mark.slow
def test_equals_the_cosine_from_transformers(siglip, still):
    import torch
    from transformers import AutoImageProcessor, AutoModel

    real, generated = still.frame(0), DrawnMatch(seed=1, frames=1).frame(0)
    player = still.tracks.of(7)
    moved = player.replace(box=player.box + 0.004)
    crops = [
        picture[int(y1 * 480) : int(y2 * 480), int(x1 * 832) : int(x2 * 832)].copy()
        for picture, (x1, y1, x2, y2) in ((real, player.box[0]), (generated, moved.box[0]))
    ]
    with torch.inference_mode():
        inputs = AutoImageProcessor.from_pretrained(SIGLIP)(images=crops, return_tensors="pt")
        first, second = AutoModel.from_pretrained(SIGLIP).vision_model(**inputs).pooler_output
    expected = pytest.approx(float(torch.cosine_similarity(first, second, dim=0)), abs=1e-5)
    t7 = t7_similarity(siglip, [real], [generated], player, moved, "official")
    t8 = t8_similarity(siglip, [real], [generated], player.box, moved.box, 0, "official")
    assert t7["iou_gated_siglip_mean"] == expected
    assert t8["siglip_sim"] == expected


@pytest.mark.thorough
def test_falls_when_two_players_swap_kits(siglip, still):
    swapped = copy.deepcopy(still)
    for player, other in ((2, 7), (7, 2)):
        swapped._looks[player] = replace(still._looks[player], kit=still._looks[other].kit)
        swapped._move(player, still._motions[player])
    two = still.tracks[np.isin(still.tracks.id, [2, 7])]

    def score(generated):
        result = t7_similarity(siglip, [still.frame(0)], [generated], two, two, "strict", pairs={2: 2, 7: 7})
        return result["iou_gated_siglip_mean"]

    assert score(still.frame(0)) == pytest.approx(1)
    assert score(swapped.frame(0)) < 0.98


@pytest.mark.slow
def test_embeds_any_number_of_crops_of_any_shape_with_the_vision_tower_alone(siglip):
    crops = [np.full((*shape, 3), RED, np.uint8) for shape in [(1, 1), (3, 20), (30, 20)]]
    vectors = siglip.embed(crops)
    assert vectors @ vectors.T == pytest.approx(np.ones((3, 3)), abs=1e-4)
    assert siglip.embed([]).shape == (0, 768)
    assert not any("text" in name for name, _ in siglip._model.named_parameters())


@pytest.mark.slow
def test_a_folder_is_named_by_its_content_and_must_be_whole(tmp_path):
    from transformers import SiglipImageProcessor, SiglipVisionConfig, SiglipVisionModel

    with pytest.raises(InstrumentError, match="could not be loaded"):
        Embedder(tmp_path)
    SiglipImageProcessor(size={"height": 32, "width": 32}).save_pretrained(tmp_path)
    config = SiglipVisionConfig(hidden_size=12, intermediate_size=8, num_hidden_layers=1, image_size=32)
    names = set()
    for _ in range(2):
        SiglipVisionModel(config).save_pretrained(tmp_path)
        embedder = Embedder(tmp_path)
        names.add(embedder.name)
    assert len(names) == 2
    crops = list(np.random.default_rng(0).integers(0, 256, (35, 12, 12, 3), np.uint8))
    assert embedder.embed(crops)[-1] == pytest.approx(embedder.embed(crops[-1:])[0], abs=1e-5)
    config.num_hidden_layers = 2
    config.save_pretrained(tmp_path)
    with pytest.raises(InstrumentError, match=r"lacks \d+ of its weights"):
        Embedder(tmp_path)
