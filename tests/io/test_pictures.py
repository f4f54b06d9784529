import numpy as np
import PIL.Image
import PIL.ImageOps
import pytest

from counterplay.io.pictures import read_picture

NOISE = np.random.default_rng(0).integers(0, 256, (6, 10, 4), np.uint8)


@pytest.mark.parametrize(
    "kind", ["RGB.jpg", "L.jpg", "CMYK.jpg", "P.png", "RGBA.png", "LA.png", "1.png", "RGB.tif", "RGBA.webp"]
)
def test_every_exif_orientation_is_shown_as_pillow_shows_it(kind, tmp_path):
    path, exif = tmp_path / kind, PIL.Image.Exif()
    for orientation in range(9):
        exif[274] = orientation
        PIL.Image.fromarray(NOISE if "A" in kind else NOISE[..., :3]).convert(path.stem).save(path, exif=exif)
        with PIL.Image.open(path) as stored:
            shown = PIL.ImageOps.exif_transpose(stored).convert("RGB")
        np.testing.assert_array_equal(read_picture(path), shown, strict=True)


@pytest.mark.parametrize(("name", "order"), [("grey.png", "<"), ("grey.tif", ">")])
def test_sixteen_bits_are_scaled(name, order, tmp_path):
    PIL.Image.fromarray(np.array([[0, 0x80FF, 0xFFFF]], f"{order}u2")).save(tmp_path / name)
    assert read_picture(tmp_path / name).tolist() == [[[0] * 3, [128] * 3, [255] * 3]]
