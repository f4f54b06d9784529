import random

import pytest

from counterplay.io.inputs import NotTextError, TooLargeError, why_unread
from counterplay.io.text import decode, read_text

WESTERN = ["Müller", "Möller", "Özil", "Kanté", "Núñez", "João", "Ødegaard", "Håland", "Große", "Çelik"]
CYRILLIC = ["Иванов", "Петров", "Дзюба", "Головин", "Шевченко", "Зінченко", "Ёлкин"]
ANY = [*WESTERN, *CYRILLIC, "Modrić", "三笘", "손흥민", "Γιάννης", "محمد", "⚽", "→", "7"]


def short_tables(names):
    chance = random.Random(0)
    for _ in range(60):
        players, separator = chance.sample(names, chance.randint(1, 3)), chance.choice(",;\t")
        rows = [
            (time, name, chance.randint(0, 99)) for time in range(chance.choice([1, 30])) for name in players
        ]
        yield "".join(separator.join(map(str, row)) + "\n" for row in [("time", "player", "x"), *rows])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_unicode_is_read_exactly_and_with_no_notice(encoding, caplog):
    for text in short_tables(ANY):
        assert decode(text.encode(encoding), "t.csv") == text
    assert not caplog.text


@pytest.mark.parametrize("text", ["", "7", "0,1,0,0,1,1", ";;;\n", *ANY])
def test_a_few_bytes_of_utf8_are_not_taken_for_anything_else(text):
    assert decode(text.encode(), "t.csv") == text


def test_western_names_as_excel_saves_them_come_out_right():
    for text in short_tables(WESTERN):
        assert decode(text.encode("cp1252"), "t.csv") == text


def test_cyrillic_names_of_one_length_come_out_right():
    text = "time;player;x\n0;Иванов;50,5\n0;Петров;60\n"
    assert decode(text.encode("cp1251"), "t.csv") == text


@pytest.mark.parametrize(
    ("encoding", "names"), [("cp1251", CYRILLIC), ("cp1250", ["Modrić", "Modrič", "Čech"])]
)
def test_a_code_page_that_may_be_mistaken_keeps_names_apart_and_gets_a_notice(encoding, names, caplog):
    for text in short_tables(names):
        caplog.clear()
        assert len(set(decode(text.encode(encoding), "t.csv"))) == len(set(text))
        assert "t.csv is not in UTF-8" in caplog.text


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", "\r\r\n"])
def test_line_ends_and_marks_are_evened_out(ending):
    assert decode(f"\ufeffa{ending}\ufeffb{ending}\x1a".encode(), "t.csv") == "a\nb\n"


def test_what_is_not_text_or_is_too_large_is_refused_with_its_cure(tmp_path):
    path = tmp_path / "picture.png"
    path.write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    with pytest.raises(NotTextError) as refusal:
        read_text(path)
    assert why_unread(refusal.value, "Split it").startswith("it is not a text file. Unpack it")
    with pytest.raises(TooLargeError):
        read_text(path, limit=4)


@pytest.mark.parametrize("padding", ["", " "])
def test_a_stray_zero_byte_does_not_make_a_text_utf16(padding):
    with pytest.raises(NotTextError):
        decode(f"id,note\n0000001,good one\0\n0000002,Müller{padding}\n".encode(), "t.csv")
