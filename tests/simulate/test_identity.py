import shutil
from pathlib import Path

import pytest

from counterplay.simulate.identity import code_of, identity_of, load_current
from counterplay.simulate.identity.files import NamedFiles, watch_writes
from tests.simulate.plugins import edit, importable, install, write

pytestmark = pytest.mark.slow

CLASS = "class Painter:\n    needs = frozenset()\n    def __init__(self, size=1, weights='w.bin'): ...\n"
LIBRARY = {
    "site-packages/brushes/__init__.py": "WIDTH = 1",
    "site-packages/brushes-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: brushes\nVersion: 1\n",
    "site-packages/brushes-1.dist-info/top_level.txt": "brushes",
}
FROM_A_FOLDER = {"site-packages/brushes-1.dist-info/direct_url.json": '{"url": "file:///brushes"}'}


@pytest.fixture
def home(tmp_path, monkeypatch):
    """`site-packages` and `src` are both on the import path, as with an editable install."""
    monkeypatch.chdir(tmp_path)
    with importable(tmp_path / "site-packages", tmp_path / "src"):
        install("site-packages", {})
        yield tmp_path


def digests(**settings):
    load_current("painter")
    return identity_of("painter", settings).digests()


@pytest.mark.parametrize(
    ("files", "changed"),
    [
        ({"src/painter.py": CLASS}, "src/painter.py"),
        ({"site-packages/painter.py": CLASS}, "site-packages/painter.py"),
        ({"src/painter.py": f"import a\n{CLASS}", "src/a.py": "from b import *", "src/b.py": ""}, "src/b.py"),
        ({"src/painter.py": f"def later():\n    import a.b\n{CLASS}", "src/a/b.py": ""}, "src/a/b.py"),
        ({"src/painter/__init__.py": CLASS, "src/painter/parts/net.py": ""}, "src/painter/parts/net.py"),
        ({"src/painter.py": f"__import__('a')\n{CLASS}", "src/a.py": ""}, "src/a.py"),
        ({"src/painter.py": f"CONFIG = 'net.yaml'\n{CLASS}", "src/net.yaml": "a: 1"}, "src/net.yaml"),
        (
            {"src/painter/__init__.py": f"A = 'nets'\n{CLASS}", "src/painter/nets/a": "1"},
            "src/painter/nets/a",
        ),
        ({"src/painter.py": CLASS, "w.bin": "1"}, "w.bin"),
        (
            {"src/painter.py": f"import brushes\n{CLASS}", **LIBRARY, **FROM_A_FOLDER},
            "site-packages/brushes/__init__.py",
        ),
    ],
)
def test_a_change_to_anything_that_it_uses_shows(home, files, changed):
    write(home, files)
    before = digests()
    write(home, {"src/unrelated.py": "A = 1", "notes.txt": "Tried it."})
    assert digests() == before
    Path(changed).write_text(Path(changed).read_text() + "\nA = 2")
    assert digests() != before


def test_a_published_library_counts_by_its_version(home):
    write(home, {"src/painter.py": f"import brushes\n{CLASS}", **LIBRARY})
    before = digests()
    edit("site-packages/brushes-1.dist-info/METADATA", "\nVersion: 1", "\nVersion: 2")
    assert digests() != before


def test_neither_line_endings_nor_the_place_count(home):
    write(home, {"src/painter.py": CLASS, "a/net.bin": "1"})
    before = digests(weights="a")
    Path("src/painter.py").unlink()
    Path("site-packages/painter.py").write_bytes(CLASS.replace("\n", "\r\n").encode())
    assert digests(weights=shutil.move("a", "b")) == before


def test_our_generators_are_known_by_what_they_import():
    codes = {name: code_of(name, {}).digest for name in ("frozen", "cutout", "composite")}
    assert len({*codes.values()}) == 3


def test_edited_code_is_imported_again(home):
    write(home, {"src/painter.py": f"from a import A\n{CLASS}    level = A", "src/a.py": "A = 1"})
    digests()
    edit("src/a.py", "1", "2")
    assert load_current("painter").level == 2


@pytest.mark.parametrize("value", ["a/net.bin", Path("a"), ["x", "a"], {"net": "a"}, "x,a/net.bin", "~/a"])
def test_files_are_found_in_any_kind_of_setting(home, monkeypatch, value):
    monkeypatch.setenv("HOME", str(home))
    write(home, {"src/painter.py": CLASS, "a/net.bin": "1"})
    before = digests(weights=value)
    edit("a/net.bin", "1", "2")
    assert digests(weights=value) != before


@pytest.mark.parametrize("text", ["", ".", "/", "~nobody-at-all", "a\0b", "long " * 2000, "\udce9"], ids=len)
def test_text_that_names_no_weights_is_passed_over(home, text):
    write(home, {"src/painter.py": CLASS})
    assert digests(size=text)["files"] == {}


@pytest.mark.parametrize("count", [2, 101])
def test_a_folder_changes_with_any_file_but_a_hidden_or_empty_one(home, count):
    write(home, {f"model/{number}.bin": "1" for number in range(count)})
    before = NamedFiles.at({"model": "model"}, None).digests
    write(home, {"model/.cache/a": "1", "model/lock": ""})
    assert NamedFiles.at({"model": "model"}, None).changed_since(before, {}) == []
    write(home, {"model/new.bin": "1"})
    assert NamedFiles.at({"model": "model"}, None).changed_since(before, {}) == ["model"]


def test_what_the_generator_writes_beside_its_weights_is_no_change(home):
    write(home, {"work/net.bin": "1", "work/log": "a"})
    watch_writes()
    first = NamedFiles.at({"work": "work"}, None)
    write(home, {"work/log": "ab", "work/debug.txt": "c"})
    writes = first.writes()
    assert NamedFiles.at({"work": "work"}, None).changed_since(first.digests, writes) == []
    edit("work/net.bin", "1", "2")
    assert NamedFiles.at({"work": "work"}, None).changed_since(first.digests, writes) == ["work"]
