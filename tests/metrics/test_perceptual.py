"""LPIPS against the package's own call. The backbone is AlexNet with seeded random weights."""

from fractions import Fraction
from urllib.error import URLError

import numpy as np
import pytest

from counterplay import Tracks
from counterplay.core.errors import InstrumentError
from counterplay.metrics.perceptual import load_lpips
from counterplay.metrics.picture_quality import picture_quality

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::UserWarning:torchvision")]

CACHED = "hub/checkpoints/alexnet-owt-7be5be79.pth"


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch")


@pytest.fixture(scope="module")
def weights(torch, tmp_path_factory):
    """Where torchvision keeps its download, so that the package can load it in its own way."""
    import torchvision

    torch.manual_seed(0)
    path = tmp_path_factory.mktemp("torch") / CACHED
    path.parent.mkdir(parents=True)
    torch.save(torchvision.models.alexnet().state_dict(), path)
    yield path
    path.unlink()  # 240 MB


@pytest.fixture(autouse=True)
def offline(torch, weights, monkeypatch):
    def refuse(*_, **__):
        raise URLError("no network")

    monkeypatch.setenv("TORCH_HOME", str(weights.parents[2]))
    monkeypatch.setattr(torch.hub, "download_url_to_file", refuse)


@pytest.fixture(scope="module")
def model(weights):
    return load_lpips(weights)


def test_it_equals_the_packages_own_call(model, match):
    import lpips

    real, generated = match.frame(0), match.frame(5)
    pair = [lpips.im2tensor(picture) for picture in (real, generated)]
    expected = lpips.LPIPS(spatial=True)(*pair)[0, 0].detach().numpy()
    inside = np.zeros(expected.shape, bool)
    inside[60:200, 50:150] = True
    players = Tracks.from_pixels(0, 1, [(50, 60, 150, 200)], match.size)
    for ours in (model, load_lpips()):
        scores = picture_quality(real[None], generated[None], players, lpips=ours)
        assert scores["lpips_players"] == pytest.approx(expected[inside].mean(), rel=1e-3)
        assert scores["lpips_background"] == pytest.approx(expected[~inside].mean(), rel=1e-3)
    # The map is interpolated from the layers, so its mean is near the package's single number, not equal.
    assert model.distances(real, generated).mean() == pytest.approx(lpips.LPIPS()(*pair).item(), rel=0.01)


def test_a_copy_is_at_no_distance(model, match):
    video = np.array([match.frame(0), match.frame(1)])
    scores = picture_quality(video, video, match.tracks.players, lpips=model)
    assert scores["lpips_players"] == scores["lpips_background"] == 0


def test_other_weights_get_another_name_and_a_warning_but_nothing_is_printed(weights, capfd, caplog):
    assert load_lpips().name == "lpips-0.1-alex"
    assert capfd.readouterr() == ("", "")
    assert load_lpips(weights).name.startswith("lpips-0.1-alex+")
    assert "compares with no published figure" in caplog.text


@pytest.mark.parametrize("damaged", [False, True])
def test_without_weights_there_is_an_error_and_no_number(damaged, tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("TORCH_HOME", str(tmp_path))
    if damaged:
        (tmp_path / CACHED).parent.mkdir(parents=True)
        (tmp_path / CACHED).write_text("<html>")
    with pytest.raises(InstrumentError, match=r"could not be loaded \(.+\)\. Save https://") as raised:
        load_lpips()
    assert str(tmp_path) in str(raised.value)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    "flaw", ["absent", "folder", "empty", "text", "layer missing", "wrong shape", "nan", "object", "list"]
)
def test_a_file_that_is_not_all_of_alexnet_is_refused(flaw, torch, weights, tmp_path):
    path = tmp_path / "weights.pth"
    layers = {key: value for key, value in torch.load(weights, mmap=True).items() if "features" in key}
    contents = {
        "layer missing": dict(list(layers.items())[:-1]),
        "wrong shape": layers | {"features.0.bias": torch.zeros(3)},
        "nan": layers | {"features.0.bias": torch.full((64,), torch.nan)},
        "object": layers | {"note": Fraction(1, 2)},
        "list": list(layers.values()),
    }
    if flaw in contents:
        torch.save(contents[flaw], path)
    elif flaw == "folder":
        path.mkdir()
    elif flaw != "absent":
        path.write_text("" if flaw == "empty" else "<html>")
    with pytest.raises(InstrumentError, match=r"weights\.pth.*Give a copy of"):
        load_lpips(path)


def test_the_smallest_picture(model):
    picture = np.zeros((31, 31, 3), np.uint8)
    assert model.distances(picture, picture).shape == (31, 31)
    with pytest.raises(InstrumentError, match="31x30"):
        model.distances(picture[1:], picture[1:])
