"""Telling a store's file from a database's URL that was mistyped."""

import random
import traceback

import pytest

from counterplay.core.errors import StoreError
from counterplay.core.secret_patterns import looks_like_url
from counterplay.results import Store

MISTYPED = [
    *(
        "me:hunter@host/db",
        "me:hunter@host",
        "me:hun/ter@host/db",
        "me:hunter@host:5432/db",
        "me:hun ter@host",
    ),
    *("//me:hunter@host/db", "://me:hunter@host/db", ":hunter@host/db", "me/hunter@host:5432/db"),
    *("postgresql//me:hunter@host/db", "postgresql/me:hunter@host/db", "postgresql:me:hunter@host/db"),
    *("postgresql;//me:hunter@host/db", "postgresql:\\\\me:hunter@host\\db", "postgers//me:hunter@host/db"),
    *(
        "postgresql+psycopg//me:hunter@host/db",
        "postgresql :// me:hunter@host",
        "'postgresql://me:hunter@host'",
    ),
    *("postgresql://me;hunter@host/db", "postgresql://me@hunter@host/db", "postgresql:///me:hunter@host/db"),
    *(
        "postgresql://host/db password=hunter",
        "postgresql://host/db&password=hunter",
        "postgresql//me:hunter/db",
    ),
    *("jdbc:postgresql://host/db?password=hunter", "DATABASE_URL=postgresql://me:hunter@host/db"),
    *("host=db password=hunter", "host = db password = hunter", "host=/run/pg dbname=db pasword=hunter"),
    *("Host=db;Username=me;Password=hunter", "Server=db;Uid=me;Pwd=hunter", "host=db user=me pass=hunter"),
    *("host:5432:db:me:hunter", "host/db?user=me&pw=hunter", "PGPASSWORD=hunter", '{"password": "hunter"}'),
]
FILES = [
    *("me@work/results.db", "runs@2024.db", "postgresql/results.db", "postgres.db", "at 12:30:05.db"),
    *("2024-05-01T12:30/results.db", "user=bob/results.db", "./v1:a@b/results.db", "passwords/results.db"),
]


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("location", MISTYPED)
def test_a_mistyped_url_is_refused_without_an_echo_or_a_file(location, tmp_path, monkeypatch):
    monkeypatch.setenv("COUNTERPLAY_STORE", location)
    for given in (location, None):
        with pytest.raises(StoreError, match="Cannot read the store's URL") as raised:
            Store(given)
        assert "hun" not in "".join(traceback.format_exception(raised.value))
    assert not list(tmp_path.iterdir())


def test_no_slip_in_a_urls_scheme_makes_it_a_file():
    rng = random.Random(0)
    for _ in range(500):
        scheme = list("postgresql://")
        for _ in range(rng.randint(1, 3)):
            scheme[rng.randrange(1, len(scheme))] = rng.choice(["", *"abc:;/\\ "])
        assert looks_like_url("".join(scheme) + "me:hunter@host/db"), scheme


@pytest.mark.parametrize("name", FILES)
def test_a_file_with_an_odd_name_is_a_file(name, tmp_path):
    Store(name)
    assert str(Store(tmp_path / name, create=False)) == str(tmp_path / name)


@pytest.mark.parametrize(
    "path", [r"C:\Users\me@work\results.db", "D:/me@work/r.db", r"\\nas\me@work\r.db", "C:r.db", "~/a@b/r.db"]
)
def test_the_paths_of_other_systems_are_not_urls(path):
    assert not looks_like_url(path)
