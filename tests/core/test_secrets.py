import json
import logging
import pickle
import random
import string
import subprocess
import traceback
from pathlib import Path
from urllib.parse import quote

import httpx
import pytest

from counterplay.core import secrets
from counterplay.core.errors import ModelError
from counterplay.core.secrets import masked, masking_errors, protect

KEY = "Zq7-planted-93kx"


@pytest.fixture(autouse=True)
def nothing_known(monkeypatch):
    monkeypatch.setattr(secrets, "_protected", set())


def test_settings_are_masked_by_name():
    names = """api_key apiKey API-KEY apikey x-api-key key openai_key token hf_token accessToken password
        passwd PGPASSWORD db_pass secret client_secret aws_secret_access_key Authorization auth credentials
        cookie api_key_2 password_prod private_key passphrase api_keys""".split()  # noqa: SIM905
    assert masked(dict.fromkeys(names, "x")) == dict.fromkeys(names, "***")


def test_settings_that_only_sound_like_secrets_stay():
    names = """max_tokens tokenizer keyframes key_frames keep_source monkey author pass second_pass eos_token
        token_budget api_key_file token_env chroma_key cache_key keypoints seed secretary""".split()  # noqa: SIM905
    settings = dict.fromkeys(names, "x") | {"use_auth_token": True, "token": None, "lora": Path("/a/b@2.pt")}
    assert masked(settings) == settings


def test_nested_settings_are_masked_in_a_copy():
    settings = {"service": {"headers": [("X-Api-Key", "a")], "auth": ("me", "b")}, "size": (8, 4)}
    assert masked(settings) == {"service": {"headers": [("X-Api-Key", "***")], "auth": "***"}, "size": (8, 4)}
    assert settings["service"]["auth"] == ("me", "b")


def test_a_secret_is_masked_where_another_setting_repeats_it():
    assert masked({"token": KEY, "url": f"https://h/{KEY}/v1"}) == {"token": "***", "url": "https://h/***/v1"}


@pytest.mark.parametrize(
    "text",
    [
        "postgresql://me:{}@host:5432/db",
        "Cannot read postgresql:/me:{}@host/db.",
        "me:{}@host/db",
        "postgresql//me:{}@host/db",
        "https://{}@github.com/a/b",
        "https://host/v1?model=big&key={}&n=2",
        "https://host/v1?X-Amz-Signature={}",
        "https://host/api?code={}",
        "host=db password={} user=me",
        "host=db password='{}' user=me",
        "Authorization: Bearer {}",
        "Authorization: Basic {}",
        "sent Bearer {}.",
        "X-Api-Key: {}",
        '{{"apiKey": "{}", "steps": 3}}',
        "{{'headers': {{'Authorization': '{}'}}}}",
        r'"{{\"token\": \"{}\"}}"',
        "Client(api_key='{}', retries=2)",
        "--set api_key={}",
        "headers=Authorization: Bearer {}",
    ],
)
def test_secrets_inside_text(text):
    assert masked(text.format(KEY)) == text.format("***")
    assert masked(text.format("***")) == text.format("***")


@pytest.mark.parametrize(
    "text",
    [
        "Give KEY=VALUE, such as steps=30.",
        "Write it as postgresql://user:password@host:port/database, with %40 for an @.",
        "Unknown key: speed. Unexpected token: ]",
        "passwords.txt: no such file",
        "http://localhost:8000/v1?model=big&api-version=2024-02-01",
        "http://localhost:8000/models/me@2",
        r"C:\Users\me@work\results.db and C:/Users/me@work/results.db",
        "/data/12:30@home/clip.mp4",
        "7: {pass: 9, at: 1.5}",
        "a standard bearer runs on",
        "max_tokens=512 tokenizer=t5",
    ],
)
def test_ordinary_text_stays(text):
    assert masked(text) == text


def test_a_known_secret_is_masked_however_it_is_quoted():
    rng = random.Random(0)
    for _ in range(100):
        key = "k1" + "".join(rng.choices(string.ascii_letters + "+/=@:&'\"\\ é", k=rng.randint(5, 30))) + "z"
        secrets._protected.clear()
        protect({"api_key": key})
        for form in (key, quote(key, safe=""), json.dumps(key)[1:-1], repr(key)[1:-1]):
            assert masked(f"refused <{form}> today") == "refused <***> today"


def test_a_weak_secret_does_not_garble_other_text():
    protect({"api_key": "test", "token": "123456", "store": "postgresql://postgres:postgres@host/db"})
    text = "postgres holds the test split: 0.123456"
    assert masked(text) == text
    assert masked("refused 123456.") == "refused ***."


def test_keys_in_the_environment_are_known(monkeypatch, tmp_path):
    monkeypatch.setenv("SOME_SERVICE_TOKEN", KEY)
    monkeypatch.setenv("PWD", str(tmp_path))
    assert masked(f"{KEY} in {tmp_path}") == f"*** in {tmp_path}"


def test_every_loggers_records_are_masked(caplog):
    protect({"api_key": KEY})
    with caplog.at_level(logging.DEBUG):
        logging.getLogger("someone.else").debug("sent %s", {"k": KEY})
        logging.getLogger("someone.else").error("failed", exc_info=ValueError(KEY))
    assert "sent {'k': '***'}" in caplog.text and "ValueError: ***" in caplog.text
    assert KEY not in caplog.text


def test_our_errors_hold_no_secret():
    protect({"api_key": KEY})
    error = pickle.loads(pickle.dumps(ModelError(f"{KEY} was refused")))
    assert error.args == ("*** was refused",)
    assert error._render_traceback_() == ["ModelError: *** was refused"]


class Stubborn(Exception):
    def __str__(self):
        return KEY


@pytest.mark.parametrize(
    ("error", "kind"),
    [
        (KeyError(KEY), KeyError),
        (FileNotFoundError(2, "No such file", f"/keys/{KEY}"), FileNotFoundError),
        (subprocess.CalledProcessError(1, ["curl", "-u", KEY]), subprocess.CalledProcessError),
        (httpx.ConnectError(f"https://host/{KEY}"), httpx.ConnectError),
        (ExceptionGroup("both", [ValueError(KEY), ValueError("b")]), ExceptionGroup),
        (Stubborn(), RuntimeError),
    ],
)
def test_others_errors_lose_their_secrets_and_keep_their_kind_if_they_can(error, kind):
    protect({"api_key": KEY})
    with pytest.raises(kind) as raised, masking_errors():
        raise error from ValueError(f"because of {KEY}")
    shown = "".join(traceback.format_exception(raised.value))
    assert "***" in shown and KEY not in shown
