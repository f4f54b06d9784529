import base64
import io
import json
import logging
import socket
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import cv2
import httpx
import numpy as np
import PIL.Image
import pytest

from counterplay.core.errors import InstrumentError
from counterplay.metrics.judges import NoAnswer, endpoint, load_judge
from counterplay.metrics.questions import Question
from tests.judge_server import KEY, Refusal, completion, server, waits  # noqa: F401

# ruff: noqa: F811

QUESTION = Question("1_player0", "1", "hand", "Which?\nA: left\nB: right", "B", {"A": "left", "B": "right"})
FRAMES = np.tile(np.random.default_rng(0).integers(0, 256, (16, 1, 1, 3), np.uint8), (1, 12, 20, 1))


def ask(server, *script):
    server.script += script
    return load_judge(server.url, model="seer").answer(QUESTION, FRAMES)


def pictures_in(body, count=16):
    urls = [part["image_url"]["url"] for part in body["messages"][1]["content"][:-1]]
    files = [base64.b64decode(url.removeprefix("data:image/jpeg;base64,")) for url in urls[:count]]
    return np.array([PIL.Image.open(io.BytesIO(file), formats=["JPEG"]) for file in files], int)


def test_the_server_receives_the_frames_in_order(server):
    assert ask(server) == "B"
    ((path, authorization, body),) = server.requests
    assert (path, authorization) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert (body["model"], body["temperature"]) == ("seer", 0)
    system, user = body["messages"]
    assert system == {"role": "system", "content": "You are a helpful assistant."}
    assert user["content"][-1] == {"type": "text", "text": QUESTION.text}
    assert np.abs(pictures_in(body) - FRAMES).max() <= 2


@pytest.mark.slow
@pytest.mark.parametrize(("grain", "is_shrunk"), [(2, False), (16, True)])
def test_a_question_stays_under_4_mb_with_its_outline_red(server, grain, is_shrunk):
    grass = np.random.default_rng(0).normal((70, 130, 60), grain, (720, 1280, 3))
    frame = grass.clip(0, 255).astype(np.uint8)
    cv2.rectangle(frame, (601, 301), (660, 420), (255, 0, 0), 2)  # 3 px wide
    load_judge(server.url, model="seer").answer(QUESTION, np.stack([frame] * 16))
    body = server.requests[0][2]
    assert len(json.dumps(body)) < 4e6
    seen = pictures_in(body, 1)[0]
    scale = len(seen) / 720
    assert (scale < 1) == is_shrunk
    across = seen[int(310 * scale) : int(410 * scale), int(595 * scale) : int(608 * scale)]
    assert (across[..., 0] - across[..., 1]).max(axis=1).min() > 190


def test_a_whole_url_with_a_query_and_no_key(server, monkeypatch):
    monkeypatch.delenv(endpoint.KEY_VARIABLE)
    judge = load_judge(f"{server.url}/chat/completions/?token=abc", model="seer")
    judge.answer(QUESTION, FRAMES)
    assert judge.name == "seer"
    assert server.requests[0][:2] == ("/v1/chat/completions?token=abc", None)


def test_passing_trouble_is_retried_with_longer_waits(server, waits):
    assert ask(server, 500, 429, "drop", 503) == "B"
    assert waits == [1, 7, 4, 8]


@pytest.mark.parametrize(
    ("headers", "wait"),
    [
        ({"Retry-After": "12.5"}, 12.5),
        ({"Retry-After": "120"}, 120),
        ({"Retry-After": "Wed, 21 Oct 2015 07:28:30 GMT", "Date": "Wed, 21 Oct 2015 07:28:00 GMT"}, 30),
        ({"Retry-After": "Wed Oct 21 07:28:30 2015", "Date": "Wed, 21 Oct 2015 07:28:00 GMT"}, 30),
        ({"Retry-After": "Wed, 21 Oct 2015 07:28:30 GMT"}, 1),
        *(({"Retry-After": nonsense}, 1) for nonsense in ("soon", "-5", "nan", "inf", "")),
    ],
)
def test_retry_after_in_every_form(server, waits, headers, wait):
    assert ask(server, Refusal(429, headers=headers)) == "B"
    assert waits == [wait]


def test_a_wait_of_hours_is_told_and_not_sat_out(server, waits):
    later = format_datetime(datetime.now(UTC) + timedelta(hours=5), usegmt=True)
    with pytest.raises(InstrumentError, match=r"a wait of \d{3} minutes"):
        ask(server, Refusal(503, headers={"Retry-After": later}))
    assert waits == []


def test_a_reasoning_model_is_asked_without_a_temperature(server):
    words = "Unsupported value: 'temperature' does not support 0 with this model."
    server.script += [Refusal(400, json.dumps({"error": {"message": words, "param": "temperature"}}))]
    judge = load_judge(server.url, model="seer")
    assert [judge.answer(QUESTION, FRAMES) for _ in range(2)] == ["B", "B"]
    sent = [set(body) - {"model", "messages"} for _, _, body in server.requests]
    assert sent == [{"temperature"}, set(), set()]  # and never max_tokens, which they also refuse


def test_a_reply_in_parts(server):
    parts = [{"type": "thinking", "thinking": "A?"}, {"type": "text", "text": "B"}]
    assert ask(server, completion(parts)) == "B"


@pytest.mark.parametrize("query", ["key={}", "k={}", "api-version=2024-02-01&code={}", "{}"])
@pytest.mark.parametrize("key", ["Zq7-planted", "plantedword", "pl%2Fanted%2B7%3D"])
def test_a_key_in_the_url_is_sent_but_neither_quoted_nor_logged(server, caplog, query, key):
    server.script += [
        Refusal(401, f"Bad key {httpx.URL('?k=' + key).params['k']} in /v1?{query.format(key)}")
    ]
    with caplog.at_level(logging.DEBUG), pytest.raises(InstrumentError, match=r"Bad key \*\*\* in") as raised:
        load_judge(f"{server.url}?{query.format(key)}", model="seer").answer(QUESTION, FRAMES)
    assert server.requests[0][0].endswith(key)
    assert "HTTP Request: POST" in caplog.text
    assert "anted" not in caplog.text + str(raised.value)


@pytest.mark.parametrize(
    ("step", "error", "cause", "requests"),
    [
        (503, NoAnswer, "HTTP 503", 2),
        ("drop", NoAnswer, "disconnected", 2),
        (400, NoAnswer, "HTTP 400", 1),
        (b"<html>", NoAnswer, "<html>", 1),
        (b'{"choices": [{"message": {"content": null}}]}', NoAnswer, "null", 1),
        (completion("", "length"), NoAnswer, "more tokens", 1),
        (completion("A", "length"), NoAnswer, "cut off", 1),
        (completion(None, "content_filter"), NoAnswer, "content filter", 1),
        (completion(None, refusal="Not allowed"), NoAnswer, "refused: Not allowed", 1),
        (401, InstrumentError, endpoint.KEY_VARIABLE, 1),
        (404, InstrumentError, "model's name", 1),
        (307, InstrumentError, "redirects", 1),
    ],
)
def test_failures_never_show_the_key(server, step, error, cause, requests, monkeypatch):
    monkeypatch.setattr(endpoint, "_RETRIES", 1)
    with pytest.raises(error, match=cause) as raised:
        ask(server, step, step)
    assert len(server.requests) == requests
    assert KEY[:7] not in str(raised.value)


def test_a_silent_server_times_out(server, waits, monkeypatch):
    monkeypatch.setattr(endpoint, "_TIMEOUT", 0.2)
    monkeypatch.setattr(endpoint, "_RETRIES", 1)
    with pytest.raises(NoAnswer, match=r"no reply within 0\.2 s"):
        ask(server, "hang", "hang")
    assert waits == [1]


def test_an_unreachable_server_stops_the_run(waits):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        judge = load_judge(f"http://127.0.0.1:{unheard.getsockname()[1]}/v1", model="seer")
        with pytest.raises(InstrumentError, match="cannot be reached"):
            judge.answer(QUESTION, FRAMES)
    assert waits == [1, 2, 4, 8]


def test_mistakes_are_refused_before_any_request(server, monkeypatch):
    for url, options, cause in [
        (server.url, {}, "needs a model name. .* `judge_model=`"),
        (server.url.replace("//", f"//me:{KEY}@"), {"model": "seer"}, "password"),
        ("http://", {"model": "seer"}, "not valid"),
        (server.url.removeprefix("http://"), {"model": "seer"}, "Mend the URL"),
        (server.url.replace("://", "//") + f"?k={KEY}", {}, "Mend the URL"),
        ("org/model", {"model": "seer"}, "has no use"),
    ]:
        with pytest.raises(InstrumentError, match=cause) as raised:
            load_judge(url, **options)
        assert KEY not in str(raised.value)
    monkeypatch.setenv(endpoint.KEY_VARIABLE, "two\nlines")
    with pytest.raises(InstrumentError, match="character"):
        ask(server)
    assert server.requests == []
