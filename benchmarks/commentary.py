"""Does any number in 50 commentaries disagree with the positions?

python -m benchmarks.commentary [--writer NAME --count N]

They are of a drawn match's scene with nine what-ifs, and of real NBA plays in tracking/sportvu_val.npz. Each
is worded by the template, and by a writer that spoils the template's numbers at random.
The first N of a shuffle are also worded by a real model, whose lines are printed. Every figure is worked out
again from the positions by tests/commentary/oracle.py.
"""

import argparse
import logging
import re
from collections import Counter
from itertools import chain, islice
from random import Random

from num2words import num2words

from benchmarks.verdicts import passage_of
from counterplay import Play, Scene, track_clip
from counterplay.commentary.events import events_of
from counterplay.commentary.writing import Writer, lines_about, load_writer
from counterplay.courts.storage import CALIBRATION, write_calibration
from counterplay.drawn import DrawnMatch
from counterplay.motion.resolve import passages_of, resolve_play
from counterplay.tactics.sports import sport_of
from counterplay.tactics.verdict import first_change, moved_by
from tests.commentary.oracle import disagreements, figures_of
from tests.support.data import RUNS, nba_plays

COMMENTARIES = 50


def real_plays():
    passages = map(passage_of, nba_plays("val"))
    return ((each, events_of(each)) for each in passages)


def drawn_plays():
    match, folder = DrawnMatch(size=(416, 240), frames=45), RUNS / "commentary" / "scene"
    if not (folder / CALIBRATION).exists():
        track_clip(match.save(folder.with_name("clip.mp4")), folder, boxes=match.tracks.players)
        write_calibration(folder / CALIBRATION, match.calibration)
    scene = Scene(folder)
    for player in range(1, 10):
        play = Play(units="metres").offset(player, (2, 3 * (-1) ** player), start=0.3)
        resolved = resolve_play(scene, play.pass_to(player, t=1.5) if player % 2 else play)
        real, (what_if, *_) = passages_of(resolved)
        yield what_if, events_of(what_if, first_change(real, what_if), moved_by(resolved))
    yield real, events_of(real)


def liar(random):
    """Three times in four it changes a number, a unit, or which number or name stands where."""

    def reply(prompt):
        text = prompt.rpartition("\n")[2]
        numbers, names = re.findall(r"\d+\.\d", text), re.findall(r"(?<=layer )\d+", text)
        one, other = random.choice(numbers), random.choice(numbers)
        spoiled = [
            text.replace(one, f"{float(one) + random.choice([0.1, 1, 10]):.1f}"),
            text.replace(one, num2words(round(float(one)) + 2)),
            re.sub(r"\d+\.\d", lambda found: {one: other, other: one}.get(found[0], found[0]), text),
            re.sub(r" m\b(?!/)", random.choice([" feet", " seconds"]), text, count=1),
            re.sub(r"(?<=layer )\d+", lambda _: names.pop(), text),
            f"{text[:-1]}, for the third time.",
        ]
        return random.choice([text, text, *spoiled])

    return Writer("a liar", reply)


def check(title, plays, writer, *, show=False):
    counts = Counter()
    for passage, events in plays:
        ids = passage.ids.tolist()
        paths = dict(zip(ids, passage.places.swapaxes(0, 1).tolist(), strict=True))
        scene = paths, dict(zip(ids, passage.teams, strict=True)), set(passage.ids[passage.keepers])
        counts["commentaries"] += 1
        for event in events:
            (line,) = lines_about([event], "player {}".format, sport_of(passage.court), writer)
            (plain,) = lines_about([event], "player {}".format, sport_of(passage.court))
            truth = figures_of(event, *scene, passage.goals[::-1], passage.fps)
            numbers, wrong = disagreements(line, [f"player {each}" for each in event.players], truth)
            counts.update(lines=1, numbers=numbers, rejected=len(line.rejected), disagreeing=len(wrong))
            counts.update(kept=line.source == "model", reworded=line.text != plain.text)
            counts["figures off"] += sum(
                not abs(truth[name] - it) < 1e-6 for name, it in event.figures.items()
            )
            if show or wrong:
                print(f"  {plain.text}\n    {line.source}: {line.text} {wrong or ''}", flush=True)
                print(*(f"    rejected: {text!r}: {why}\n" for text, why in line.rejected), end="", sep="")
    print(f"{title}: {', '.join(f'{count:d} {name}' for name, count in counts.items())}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--writer", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--count", type=int, default=COMMENTARIES)
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    eventful = (play for play in chain(drawn_plays(), real_plays()) if play[1])
    plays = list(islice(eventful, COMMENTARIES))
    Random(0).shuffle(plays)
    print(Counter(passage.court.name for passage, _ in plays))
    check("The template", plays, None)
    check("A liar", plays, liar(Random(0)))
    if options.count:
        check(options.writer, plays[: options.count], load_writer(options.writer), show=True)


if __name__ == "__main__":
    main()
