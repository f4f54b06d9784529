import csv
import io
import math
import random

import numpy as np
import pytest

from counterplay.core.errors import CourtError
from counterplay.io.tables import Table
from counterplay.io.tables.headings import name_and_unit

NAMES = {"player": "player name", "x": "x", "y": "y"}
CLEAN = "player,x,y\n#7,50.5,20\nKeeper,-5,1300.25\n"
SAVED_AS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "aligned": CLEAN.replace(",", "   "),
    "stated separator": "sep=:\n" + CLEAN.replace(",", ":"),
    "titles": 'Final; first half, 2026\n"Home" side,,\n\n,,\n' + CLEAN,
    "comments": '# by hand, "roughly\n' + CLEAN.replace("Keeper", "#later\n# A,1,2\nKeeper"),
    "header as a comment": "# " + CLEAN.replace(",", " "),
    "header again": CLEAN.replace("Keeper", "player,x,y\nKeeper"),
    "spelt otherwise": CLEAN.replace("player,x,y", " Name , X (m),y_m"),
    "quotes": 'player,x,y\n"#7", "50,5" ,20\n"Keeper",\N{MINUS SIGN}5,"1.300,25"\n',
    "thousands": CLEAN.replace(",", "\t").replace("1300", "1,300"),
    "thousands by spaces": CLEAN.replace(",", ";").replace("1300", "1\u202f300"),
    "totals": CLEAN + "Total,45.5,1320.25\nAverage:,22.75,660.125\n",
    "fenced": f"```csv\n{CLEAN}```",
    "trailing separators": CLEAN.replace("\n", ",,\n"),
}


def read(text):
    table = Table(text, "t.csv", NAMES, error=CourtError)
    header = table.header("player", "x", "y")
    rows = table.below(header)
    places = table.numbers(rows, [header.columns["x"], header.columns["y"]])
    return [row.cell(header.columns["player"].place) for row in rows], places.tolist()


@pytest.mark.parametrize("text", SAVED_AS.values(), ids=SAVED_AS)
def test_however_it_is_saved_it_reads_the_same(text):
    assert read(text) == (["#7", "Keeper"], [[50.5, 20], [-5, 1300.25]])


def test_what_the_csv_module_writes_is_read_back():
    chance = random.Random(0)
    words = ["a", "van Dijk", "1, 2, 3, 4", "x;y;z", 'the "9"', "two\n# lines", "a|b", "#9"]
    for _ in range(200):
        names = [" ".join(chance.sample(words, chance.randint(1, 2))) for _ in range(chance.randint(1, 5))]
        places = [[round(chance.uniform(-2000, 2000), 2) for _ in "xy"] for _ in names]
        mark, text = chance.choice(".,"), io.StringIO()
        rows = [
            [name, *(str(n).replace(".", mark) for n in xy)] for name, xy in zip(names, places, strict=True)
        ]
        quoting = chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        writer = csv.writer(text, delimiter=chance.choice(",;\t|"), quoting=quoting, lineterminator="\n")
        writer.writerows([["player", "x", "y"], *rows])
        assert read(text.getvalue()) == (names, places), text.getvalue()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("player,x,depth\nA,1,2", "line 1: no column is named y; it has player, x, depth"),
        ("A,1,2", "no line names the columns"),
        ("player,x (px),x (m),y\nA,1,2,3", r"line 1: the columns x \(px\), x \(m\) have one name"),
        ("player,x,y\n\nA,1,5,2,5", "line 3: it has 5 values for 3 columns"),
        ('player,x,y\n"A,1,2\nB,1,2', "line 2: a quote opens here"),
        ("player,x,y\nA,1,2\nB,one,2", "line 3: x is 'one'"),
        ("player,x,y\nA,1_0,2", "line 2: x is '1_0'"),
        ("player,x,y\nA,1,inf", "line 2: y is 'inf'"),
        ("player\tx\ty\nA\t5,050\t2,000", "line 2: 5,050 may be a decimal, or over a thousand"),
        ("player;x;y\nA;950;8\nB;1.050;9", "line 3: 1.050 may be"),
        ("player;x;y\nA;1.050;8,5", "line 2: 1.050 may be"),
    ],
)
def test_what_cannot_be_decided_is_refused_by_name(text, words):
    with pytest.raises(CourtError, match=rf"^t\.csv.*{words}"):
        read(text)


@pytest.mark.parametrize(
    ("row", "place"),
    [("A;5,050;2,125", [5.05, 2.125]), ("A;5.050;2.125", [5.05, 2.125]), ("A;5,050;2,125.5", [5050, 2125.5])],
)
def test_three_digits_after_a_mark_are_read_as_the_rest_of_the_table_shows(row, place):
    assert read(f"player;x;y\n{row}")[1] == [place]


def test_a_blank_is_not_a_number():
    np.testing.assert_equal(read("player,x,y\nA,,N/A\nB,1")[1], [[math.nan, math.nan], [1, math.nan]])


def test_rows_without_a_header_keep_their_lines_and_leading_blanks():
    rows = Table(";;Home;;\n\n1;0,04;0,401\n", "t.csv").rows()
    assert list(rows) == [(1, ["", "", "Home"]), (3, ["1", "0,04", "0,401"])]


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("Time [s]", ("time", "s")),
        ("time_ms", ("time", "ms")),
        ("Höhe in px", ("hohe", "px")),
        ("x %", ("x", "percent")),
        ("<bb_left>", ("bbleft", "")),
        ("m", ("m", "")),
    ],
)
def test_a_heading_is_split_from_its_unit(label, expected):
    assert name_and_unit(label) == expected


def test_a_player_may_be_called_mean():
    assert read("player,x,y\nMean,1,2\nMean,3,4\n")[0] == ["Mean", "Mean"]


def test_a_spaced_shirt_number_is_read_and_a_row_put_aside_is_told(caplog):
    assert read("player,x,y\n# 7,1,2\nKeeper,3,4\n")[0] == ["# 7", "Keeper"]
    assert not caplog.text
    assert read("player,x,y\n# 7,1,2\n8,3,4\n")[0] == ["8"]
    assert "t.csv, line 2: rows that start with # are left out" in caplog.text
