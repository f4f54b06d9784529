import numpy as np
import pytest

from counterplay.core.box_tables import BoxTable
from counterplay.core.errors import BoxFileError
from counterplay.core.tracks import Tracks
from counterplay.io.boxes import read_boxes
from counterplay.io.svi.bulk_boxes import read_many
from counterplay.io.svi.official_boxes import read_published

CLEAN = "1,4,0.1,0.2,0.3,0.4,0.9,-1,-1,-1\n0,4,-0.000001,1e-05,0.30000000000000004,1,1,-1,-1,-1\n"
PRINTED = "1,4,0.100000,0.200000,0.300000,0.400000,0.9,-1\n0,14,-0.000001,0.000010,0.300000,1.000000,1.0,-1\n"
#: What a mistyped or oddly saved file may hold in place of a field, or of a sign.
ODDITIES = [
    *[
        "",
        "0",
        "1",
        "4",
        "-1",
        "-999",
        "3.0",
        "0x1",
        "1e1",
        "1e999",
        "e",
        "nan",
        "inf",
        "+1",
        "1_0",
        "--1",
        ".",
    ],
    *[".5", "1.", "007", "640", "9" * 20, "referee", '"1"', "\N{ARABIC-INDIC DIGIT ONE}", "#", "/", "\x1a"],
    *[" ", "\t", ";", ",", "\r", "\n", "\r\n", "\n\n", "\0", "\ufeff", "\x0c", "\x1c"],
]


NOTHING = BoxTable.of(Tracks([], [], []))


def careful(path):
    return BoxTable.of(read_boxes(path).players)


def rows(table, clip):
    mine = table.where(table.clip == clip)
    return repr(sorted(zip(mine.frame.tolist(), mine.id.tolist(), mine.box.tolist(), strict=True), key=repr))


def files(folder, texts):
    for number, text in enumerate(texts):
        (folder / f"{number}.txt").write_bytes(text.encode())
    return [folder / f"{number}.txt" for number in range(len(texts))]


@pytest.mark.parametrize("clean", [CLEAN, PRINTED], ids=["any numbers", "fixed point"])
def test_bulk_reading_gives_what_each_reader_gives(tmp_path, clean):
    rng, texts = np.random.default_rng(0), []
    for oddity in ODDITIES:
        at = rng.integers(len(clean))
        texts += [oddity + clean, clean + oddity, clean[:at] + oddity + clean[at + 1 :]]
        for column in (rng.integers(2), rng.integers(2, 6), 6, 7):
            lines = [line.split(",") for line in clean.splitlines()]
            lines[rng.integers(2)][column] = oddity
            texts.append("".join(",".join(line) + "\n" for line in lines))
    first, *paths = files(tmp_path, [clean, *texts])
    for path in paths:
        table, _ = read_many([first, None, path, first], lambda _: NOTHING)
        assert rows(table, 0) == rows(table, 3) != rows(table, 1) == "[]"
        if 2 in table.clip:
            assert rows(table, 2) == rows(read_published(path), 0) == rows(careful(path), 0), (
                path.read_bytes()
            )


@pytest.mark.parametrize("form", ["{:.0f}", "{:.6f}", "{!r}", "{:.25f}", "{:.17e}"])
def test_the_values_are_exactly_floats(tmp_path, form):
    boxes = np.random.default_rng(0).random((500, 4)) * [-1, -1e-9, 1e-3, 1]
    fields = [[form.format(value) for value in box] for box in boxes.tolist()]
    text = "".join(f"{frame},1,{','.join(box)}\n" for frame, box in enumerate(fields))
    table, _ = read_many(files(tmp_path, [text]), lambda _: NOTHING)
    assert table.box.tobytes() == np.array([list(map(float, box)) for box in fields]).tobytes()


def test_only_odd_files_go_to_the_reader(tmp_path):
    clean = [CLEAN, CLEAN.strip(), CLEAN.replace("\n", "\r\n"), CLEAN + "\n\n", "0,1,0,0,1,1"]
    paths, asked = files(tmp_path, [*clean, CLEAN + CLEAN, CLEAN + "1,2\n", ""]), []
    table, errors = read_many(
        [*paths, tmp_path / "absent"], lambda path: asked.append(path) or read_published(path)
    )
    assert asked == [*paths[5:], tmp_path / "absent"]
    assert np.bincount(table.clip).tolist() == [2, 2, 2, 2, 1, 4, 2]
    assert table.frame[table.clip == 5].tolist() == [1, 0, 1, 0]
    assert list(errors) == [8]


@pytest.mark.parametrize("start", [b"3.0,1,0,0,1,1", b"frame,id,x1,y1,x2,y2", b"\xef\xbb\xbf0,1,0,0,1,1"])
def test_the_published_reader_names_the_line(tmp_path, start):
    (tmp_path / "a.txt").write_bytes(start + b"\n0,1,0,0,1,1\n")
    with pytest.raises(BoxFileError, match=r"a\.txt, line 1: .*convert_boxes"):
        read_published(tmp_path / "a.txt")
