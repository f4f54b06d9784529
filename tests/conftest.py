"""A small drawn match and its scene, shared by all tests. None of it needs the network or torch."""

import gc
import os
import shutil
from fractions import Fraction

import cv2
import numpy as np
import pytest

from counterplay import Scene, track_clip
from counterplay.courts.storage import CALIBRATION, write_calibration
from counterplay.drawn import DrawnMatch
from counterplay.io.video import write_video
from counterplay.trackers import Detections
from tests.remembering import AFRESH, Memory
from tests.support.bench_trials import write_split


class BlobDetector:
    """Finds the drawn match's figures as upright blobs that are neither grass nor a line on it."""

    name = "blobs"

    def detect(self, image):
        red, green, blue = np.moveaxis(image, 2, 0).astype(np.int16, order="C")
        greenness = green - np.maximum(red, blue)
        grass = greenness >= 0.2 * green
        # Paint blurs into the grass, so it stays greenish; socks and shorts are plain white.
        paint = (np.minimum(np.minimum(red, green), blue) > 110) & (greenness > 14)
        _, pieces, stats, _ = cv2.connectedComponentsWithStats((~grass & ~paint).astype(np.uint8))
        narrow = stats[:, cv2.CC_STAT_WIDTH] < image.shape[1] / 10  # not the stands, nor the graphic
        reach = 2 * round(image.shape[1] / 170) + 1
        joined = cv2.morphologyEx(narrow[pieces].astype(np.uint8), cv2.MORPH_CLOSE, np.ones((reach, 3)))
        left, top, width, height, area = cv2.connectedComponentsWithStats(joined)[2][1:].T
        upright = (
            (height > image.shape[1] / 28)
            & (height > width)
            & (height < 7 * width)
            & (area > 0.15 * width * height)
        )
        boxes = np.column_stack([left, top, left + width, top + height])[upright].astype(float)
        return Detections(boxes, np.full(len(boxes), 0.95), np.zeros(len(boxes), bool))


def pytest_configure(config):
    """Before the hub's library reads it. Downloads stay in the checkout, from one run to the next."""
    os.environ["HF_HUB_CACHE"] = str(config.rootpath / ".models_cache")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if any(map(item.get_closest_marker, ("network", "browser", "ray", "training", "thorough"))):
            item.add_marker("slow")
        if "scene" in getattr(item, "fixturenames", ()):
            item.add_marker("tracked")
    # Files of slow tests go first, so that no worker is left alone with one at the end.
    slow_files = {item.path for item in items if item.get_closest_marker("slow")}
    items.sort(key=lambda item: item.path not in slow_files)


def pytest_collection_finish():
    """Or each full collection of garbage would go through all of torch and the tests."""
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def memory(tmp_path_factory):
    own = tmp_path_factory.getbasetemp()
    with Memory((own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "stages").in_use() as memory:
        yield memory


@pytest.fixture(scope="module", autouse=True)
def remembered_stages(memory, request):
    memory.is_on = request.path.relative_to(request.config.rootpath / "tests").parts[0] not in AFRESH


@pytest.fixture(scope="session", autouse=True)
def away_from_the_users_files(tmp_path_factory):
    """For the fixtures that outlive a test, too."""
    home = tmp_path_factory.mktemp("user")
    os.environ |= {"COUNTERPLAY_CACHE": str(home / "cache"), "COUNTERPLAY_STORE": str(home / "store.db")}


@pytest.fixture(autouse=True)
def own_store(tmp_path, monkeypatch):
    monkeypatch.setenv("COUNTERPLAY_STORE", str(tmp_path / "default-store.db"))


@pytest.fixture(scope="session")
def blob_detector():
    return BlobDetector()


@pytest.fixture(scope="session")
def match():
    return DrawnMatch(size=(416, 240), fps=15, frames=45)


@pytest.fixture(scope="session")
def clip(match, tmp_path_factory):
    path = tmp_path_factory.mktemp("clip") / "match.mp4"
    write_video(path, match.frames(), Fraction(match.fps))
    return path


@pytest.fixture(scope="session")
def scene(match, clip, tmp_path_factory):
    """Made from the true boxes, so its ids are the match's. Copy its folder before changing it."""
    return track_clip(clip, tmp_path_factory.mktemp("scene"), boxes=match.tracks.players)


@pytest.fixture(scope="session")
def calibrated_scene(match, scene, tmp_path_factory):
    """`scene` with the match's true camera."""
    folder = shutil.copytree(scene.folder, tmp_path_factory.mktemp("calibrated") / "scene")
    write_calibration(folder / CALIBRATION, match.calibration)
    return Scene(folder)


@pytest.fixture(scope="session")
def small_wan(tmp_path_factory):
    """A folder laid out like the hub's, with tiny random models of Wan's real classes."""
    from tests.simulate.wan.small_models import write_small_model

    folder = tmp_path_factory.mktemp("small-wan")
    write_small_model(folder)
    return folder


@pytest.fixture(scope="session")
def trials(tmp_path_factory):
    """A folder with a split of six clips in data/, and the `witness` generator in plugins/."""
    write_split(folder := tmp_path_factory.mktemp("trials"), frames=6)
    return folder
