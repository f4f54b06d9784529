import json
import shutil
import zipfile
from dataclasses import dataclass

import numpy as np
import pytest

from counterplay import Scene
from counterplay.core.errors import SceneError
from counterplay.core.tracks import Tracks


@pytest.fixture
def folder(scene, tmp_path):
    return shutil.copytree(scene.folder, tmp_path / "moved é")


def change_manifest(folder, **values):
    (folder / "scene.json").write_text(json.dumps(json.loads((folder / "scene.json").read_text()) | values))


def load_all(folder):
    scene = Scene(folder)
    return scene.tracks, scene.ground, scene.graphics, scene.mattes, scene.frames, scene.background


def test_a_moved_scene_describes_its_match(match, folder):
    scene, true = Scene(folder), match.tracks.players
    assert (scene.size, scene.fps, scene.frame_count, scene.duration) == ((416, 240), 15, 45, 3)
    assert (scene.players, scene.referees) == (list(range(1, 11)), [])
    assert scene.teams in (match.teams, {player: 1 - team for player, team in match.teams.items()})
    np.testing.assert_array_equal(scene.tracks.players.box, true.box)
    listed = np.loadtxt(folder / "boxes.txt", delimiter=",")
    np.testing.assert_allclose(listed[:, :6], np.column_stack([true.frame, true.id, true.box]), atol=1e-6)


def test_its_pictures_are_the_match_with_and_without_players(match, scene):
    bodies = np.isin(match.mattes(20), range(1, 11))
    assert np.abs(scene.frames[20] - match.frame(20).astype(int)).mean() < 4
    assert np.abs(scene.background[20] - match.background(20).astype(int))[bodies].mean() < 15
    assert scene.mattes[20].bodies_of(scene.players)[bodies].mean() > 0.7


def test_a_later_column_is_read_if_stored_and_else_takes_its_default(folder, monkeypatch):
    @dataclass(frozen=True, eq=False, init=False)
    class LaterTracks(Tracks):
        number: np.ndarray

        def __init__(self, number=-1, **columns):
            super().__init__(**columns)
            vars(self)["number"] = np.full(len(self), number)

    monkeypatch.setattr("counterplay.scene.folder.Tracks", LaterTracks)
    assert set(Scene(folder).tracks.number) == {-1}
    with np.load(folder / "geometry.npz") as stored:
        arrays = dict(stored)
    np.savez(folder / "geometry.npz", tracks_number=arrays["tracks_id"] + 20, **arrays)
    assert set(Scene(folder).tracks.number) == set(range(21, 31))
    monkeypatch.undo()
    assert Scene(folder).tracks.ids == list(range(1, 11))


def test_opening_reads_only_the_manifest(folder):
    for name in ("clip.mp4", "background.mp4", "mattes.zip", "geometry.npz", "boxes.txt"):
        (folder / name).write_bytes(b"")
    assert Scene(folder).frame_count == 45


def test_a_folder_that_is_no_scene(tmp_path):
    with pytest.raises(SceneError, match=r"not a scene.*track_clip"):
        Scene(tmp_path)


@pytest.mark.parametrize("name", ["scene.json", "clip.mp4", "background.mp4", "mattes.zip", "geometry.npz"])
@pytest.mark.parametrize("share", [None, 0, 0.5])
def test_a_missing_or_truncated_part_is_named(folder, name, share):
    data = (folder / name).read_bytes()
    (folder / name).unlink()
    if share is not None:
        (folder / name).write_bytes(data[: int(share * len(data))])
    with pytest.raises(SceneError, match=rf"{name}.*track_clip"):
        load_all(folder)


@pytest.mark.parametrize(("name", "member"), [("geometry.npz", "other"), ("mattes.zip", "ids.json")])
def test_an_archive_with_other_contents_is_named(folder, name, member):
    with zipfile.ZipFile(folder / name, "w") as archive:
        archive.writestr(member, "{")
    with pytest.raises(SceneError, match=name):
        load_all(folder)


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"version": 2, "size": "new"}, "version 2.*Upgrade"),
        ({"version": "one"}, "scene.json is missing or damaged"),
        ({"fps": "0"}, "scene.json is missing or damaged"),
        ({"fps": "1/0"}, "scene.json is missing or damaged"),
        ({"frames": 44}, "clip.mp4 is missing or damaged"),
    ],
)
def test_a_manifest_that_cannot_be_right(folder, values, words):
    change_manifest(folder, **values)
    with pytest.raises(SceneError, match=words):
        load_all(folder)


@pytest.mark.parametrize(("column", "change"), [(0, 1), (1, 20), (2, -0.01)], ids=["frames", "ids", "boxes"])
def test_edited_boxes_are_not_silently_ignored(folder, column, change):
    rows = np.loadtxt(folder / "boxes.txt", delimiter=",")
    rows[:, column] += change
    np.savetxt(folder / "boxes.txt", rows, "%.6f", ",")
    with pytest.raises(SceneError, match=r"changed after tracking.*boxes="):
        load_all(folder)
