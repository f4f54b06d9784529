import re
from random import Random

import pytest
from num2words import num2words

from counterplay.commentary.checking import fault_in
from counterplay.commentary.events import Event
from counterplay.commentary.numbers import quantities_in
from counterplay.commentary.templates import plain_words
from counterplay.tactics.sports import Sport

NAMES = {1: "red 7", 2: "Bukayo Saka"}
PASS = Event("pass", 1, 2, 2, 1, {"pass": 12.34, "room": 3.1})
OFFSIDE = Event("pass", 1, 2, 2, 1, {"pass": 12.34, "offside": 1.5})
LOOSE = Event("pass", 1, 2, 1, None, {"pass": 12.34})
RUN = Event("run", 0, 2, 1, None, {"run": 21.0, "duration": 3.1, "speed": 7.0})
SHOT = Event("shot", 2, 2, 2, None, {"goal": 18.3, "room": 0.52})
CHANCE = Event("chance", 2, 2, 1, None, {"goal": 18.3, "room": 2.0})


@pytest.mark.parametrize(
    ("event", "text"),
    [
        (PASS, "Red 7 threads a 12-metre pass to Saka, who has 3.1 m of space!"),
        (PASS, "Red 7 finds Bukayo Saka with a twelve point three metre ball."),
        (
            PASS,
            "Saka collects a 40 ft pass from red 7. Saka is about three metres from the nearest defender.",
        ),
        (PASS, "Red 7 passes just over 12 m to Saka."),
        (OFFSIDE, "Red 7 picks out Saka with a 12 m pass, but Saka is offside by one and a half metres."),
        (RUN, "Red 7 sprints twenty-one metres in three seconds, reaching 25 km/h."),
        (RUN, "A 23-yard run by red 7!"),
        (RUN, "Red 7 bursts forward and covers 21m, with a top speed of 7 metres per second."),
        (SHOT, "Saka lets fly from 20 yards, with half a metre of room."),
        (SHOT, "Saka fires from nearly 19 m out, the nearest defender just 52 cm away."),
        (CHANCE, "Red 7 is on the ball, 18 m from goal."),
    ],
)
def test_true_words_pass(event, text):
    assert fault_in(text, event, NAMES) is None


@pytest.mark.parametrize(
    ("event", "text", "why"),
    [
        (PASS, "Red 7 passes 12.4 m to Saka.", 'the length of the pass is 12.3 m, not "12.4 m"'),
        (PASS, "Red 7 passes fourteen metres to Saka.", "the length of the pass"),
        # Each of these numbers is somewhere among the facts.
        (PASS, "Red 7 passes 3.1 m to Saka, who has 12.3 m of room.", "the length of the pass"),
        (PASS, "Red 7 passes 12.3 yards to Saka.", "the length of the pass"),
        (PASS, "Red 7 passes to Saka in 3.1 seconds.", "not plainly said of anything"),
        (PASS, "Red 7 runs 12.3 m and passes to Saka.", "not plainly said of anything"),
        (PASS, "Red 7 passes to Saka, 12.3 m from goal.", "not plainly said of anything"),
        (PASS, "Red 7 passes 12.3 m behind Saka.", "not plainly said of anything"),
        (PASS, "Red 7 passes to Saka, who is 3.1 m from the touchline.", "not plainly said of anything"),
        (PASS, "Red 7 passes to Saka, who runs 3.1 m.", "not plainly said of anything"),
        (PASS, "Saka passes 12.3 m to red 7.", "from red 7 to Bukayo Saka"),
        (PASS, "Red 7 receives a 12.3 m pass from Saka.", "from red 7 to Bukayo Saka"),
        (PASS, "Red 7, with 3.1 m of room, finds Saka.", "said of Bukayo Saka"),
        (PASS, "Red 7 passes to Saka and has 3.1 m of room.", "said of Bukayo Saka"),
        (PASS, "Red 7 passes to Saka with 3.1 m of room.", "said of Bukayo Saka"),
        (PASS, "Red 7 passes to red 7 metres away.", "not plainly"),
        (PASS, "Red 7 passes less than 12 m to Saka.", "the length of the pass"),
        (PASS, "Red 7 passes over 2 m to Saka.", "the length of the pass"),
        (PASS, "Red 7 doesn't pass 12.3 m to Saka.", "doesn't"),
        (PASS, "Red 12 passes 12.3 m to Saka.", '"12" is an amount'),
        (PASS, "Red 7 passes 12.3 to Saka.", '"12.3" is an amount'),
        (PASS, "Red 7 passes 12.3 m to Saka, who scores!", "scores"),
        (PASS, "Red 7's 12.3 m pass to Saka is intercepted.", "intercepted"),
        (PASS, "Red 7 passes 12.3 m to Saka, but it is cut out.", "cut out"),
        (PASS, "Red 7 passes 12.3 m to Saka, who loses it.", "loses"),
        (PASS, "Red 7 passes 12.3 m to Saka, who is offside.", "offside"),
        (RUN, "Red 7 runs 7 m at up to 21 m/s.", "the length of the run"),
        (RUN, "Red 7 runs 21 m at up to 7 km/h.", "the top speed"),
        (RUN, "Red 7 runs 21 m at an average of 7 m/s.", "not plainly said of anything"),
        (RUN, "Red 7 runs 21 m after 3.1 s.", "not plainly"),
        (RUN, "Red 7 runs 21 m in 3.1 minutes.", "is an amount"),
        (RUN, "Red 7 watches as a defender runs 21 m.", "said of red 7"),
        (RUN, "Messi runs 21 m, and red 7 follows.", "said of red 7"),
        (RUN, "Red 7 waits and Messi runs 21 m.", "Messi"),
        (RUN, "Red 7 lets the ball run 21 m.", "said of red 7"),
        (CHANCE, "Red 7 has point two metres of room.", "is an amount"),
        (RUN, "Red 7 runs.", "no figure"),
        (SHOT, "Saka shoots from 0.5 m, with 18.3 m of room.", "the distance from goal"),
        (SHOT, "Saka shoots 18.3 m wide.", "not plainly said of anything"),
        (CHANCE, "Red 7 shoots from 18.3 m.", "shoots"),
    ],
)
def test_false_words_fail(event, text, why):
    assert why in fault_in(text, event, NAMES)


@pytest.mark.parametrize(
    "amount",
    [
        *(
            "1-0",
            "two",
            "a dozen",
            "a hundred and twenty-one metres",
            "the third time",
            "twice",
            "½ m",
            "٢١ m",
        ),
        *("1,021 m", "10-21 m", "-21 m", "2e1 m", "40%", "a few metres", "a couple of steps", "the nineties"),
        *("21 m²", "21 km", "the 21st", "twenty-first", "a split second", "a yard"),
    ],
)
def test_no_other_amount_slips_through(amount):
    assert fault_in(f"Red 7 runs 21 m, and runs {amount}.", RUN, NAMES)


def test_numbers_in_words_are_read():
    for number in [*range(100), *(Random(0).sample(range(1, 1000), 50))]:
        value = number if number < 100 else number / 10
        (found,) = quantities_in(f"runs {num2words(value)} metres")
        assert (found.value, found.unit) == (value, "m")


@pytest.mark.parametrize("shape", [PASS, OFFSIDE, LOOSE, RUN, SHOT, CHANCE])
def test_the_template_passes_and_fails_once_a_number_is_changed_or_two_are_swapped(shape):
    random = Random(0)
    for _ in range(30):
        values = random.sample(range(3, 400, 3), len(shape.figures))
        figures = {
            name: value / 10 + random.uniform(-0.04, 0.04)
            for name, value in zip(shape.figures, values, strict=True)
        }
        event = Event(shape.kind, 0, 1, shape.player, shape.passer, figures)
        names = dict(
            zip(
                (1, 2),
                random.sample(["red 7", "red 71", "player A", "#1", "de Jong", "id 3"], 2),
                strict=True,
            )
        )
        sport = random.choice([Sport(), Sport(name="hockey", ball="puck"), Sport(goal="basket")])
        text = plain_words(event, names, sport)
        assert fault_in(text, event, names) is None
        numbers = re.findall(r"\d+\.\d", text)
        assert sorted(numbers) == sorted(f"{value / 10:.1f}" for value in values)
        one, other = random.choice(numbers), random.choice(numbers)
        changes = {one: other, other: one} if one != other else {one: f"{float(one) + 0.1:.1f}"}
        assert fault_in(
            re.sub(r"\d+\.\d", lambda found, new=changes: new.get(found[0], found[0]), text), event, names
        )
