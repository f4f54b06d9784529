"""How well the basketball model foresees real play, and whether reactions answer an edit.

    python -m benchmarks.reactions

It reads tracking/sportvu_val.npz, whose games the network never saw.
"""

import argparse
from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from counterplay.core.curves import eased
from counterplay.courts import court_named
from counterplay.courts.human_limits import BODY_WIDTH, strain
from counterplay.motion import predict_players
from counterplay.motion.forecasting.models import model_for
from counterplay.motion.likely_runs import with_likely_runs
from counterplay.motion.passage import Passage
from counterplay.motion.planner import Mover, plan_runs
from counterplay.motion.reactions.reacting import react
from counterplay.motion.sides import own_goals
from tests.support.data import nba_plays

FPS = 1 / 0.12
COURT = court_named("nba")
TEAMS = np.array([0] * 5 + [1] * 5)
#: Frames: about 1 s, and 4 s.
PAST, AHEAD = 8, 33


def windows_of(plays, length, stride):
    return [play[at : at + length] for play in plays for at in range(0, len(play) - length + 1, stride)]


def attack_of(window):
    """The team of whoever is most often nearest to the ball."""
    return np.bincount(TEAMS[np.linalg.norm(window[:, 1:] - window[:, :1], axis=2).argmin(axis=1)]).argmax()


def misses(window, hidden, **options):
    given = window.copy()
    given[PAST:, hidden] = np.nan
    found = predict_players(given, [None, *TEAMS.tolist()], FPS, COURT, **options)
    return (found - window)[PAST:, hidden]


def report(title, errors):
    lengths = np.linalg.norm(errors, axis=-1)
    mean, last = lengths.mean(), lengths[:, -1].mean()
    print(f"{title}: {mean:.3f} m on average, {last:.3f} m at the end ({len(errors)} windows)")


def accuracy(plays, model):
    """On windows that follow each other from the start of each play."""
    windows = windows_of(plays, PAST + AHEAD, PAST + AHEAD)
    defences = [np.r_[False, attack_of(each) != TEAMS] for each in windows]
    pairs = list(zip(windows, defences, strict=True))
    report(
        "Defenders, standing still",
        np.array([(each[PAST - 1] - each)[PAST:, hidden] for each, hidden in pairs]),
    )
    errors = np.array([misses(*pair, model=model) for pair in pairs])
    report("Defenders, given the attack and the ball", errors)
    drawn = np.array([[misses(*pair, seed=seed, model=model) for seed in range(8)] for pair in pairs[::10]])
    spread = np.linalg.norm(drawn - errors[::10, None], axis=-1)
    print(f"Seeded futures end {spread[:, :, -1].mean():.2f} m from the likeliest")
    errors = np.array(
        [misses(each, np.ones(11, bool), model=model) for each in windows_of(plays, PAST + 12, PAST + 12)]
    )
    report("Players, from the past alone", errors[:, :, 1:])
    report("Players and ball, from the past alone", errors)


def passage_of(window):
    places, keepers = window[:, 1:], np.zeros(10, bool)
    gaps = np.linalg.norm(places - window[:, :1], axis=2)
    gaps[:, attack_of(window) != TEAMS] = np.inf
    return Passage(
        fps=FPS, court=COURT, ids=np.arange(10), teams=TEAMS, keepers=keepers, places=places,
        ball=np.pad(window[:, 0], ((0, 0), (0, 1)), constant_values=1.0),
        holders=np.where(gaps.min(axis=1) < 1, gaps.argmin(axis=1), -1),
        goals=own_goals(COURT, places, TEAMS, keepers),
    )  # fmt: skip


def edited(real, random):
    """An attacker off the ball who ends 4 m from their real place, on the court. Also who, and from when."""
    attack = attack_of(np.concatenate([real.ball[:, None, :2], real.places], axis=1))
    if not len(off_the_ball := np.setdiff1d(real.ids[attack == TEAMS], real.holders)):
        return None
    runner, start, angle = (
        random.choice(off_the_ball),
        random.integers(PAST, 17),
        random.uniform(0, 2 * np.pi),
    )
    places = real.places.copy()
    places[:, runner] += np.outer(
        eased((np.arange(len(places)) - start) / (2 * FPS)), [4 * np.cos(angle), 4 * np.sin(angle)]
    )
    return (replace(real, places=places), runner, start) if COURT.contains(places[-1, runner]) else None


def markers_of(real, runner, start):
    """Their marker when the teams are paired to be closest overall, and simply the nearest defender."""
    attackers, defenders = (np.flatnonzero((TEAMS[runner] == TEAMS) == side) for side in (True, False))
    gaps = np.linalg.norm(real.places[start:, attackers, None] - real.places[start:, None, defenders], axis=3)
    gaps, row = gaps.mean(axis=0), runner % 5
    return defenders[linear_sum_assignment(gaps)[1][row]], defenders[gaps[row].argmin()]


def responses(plays, count, model):
    random, windows, rows = np.random.default_rng(0), windows_of(plays, 48, 12), []
    while len(rows) < count:
        real = passage_of(windows[random.integers(len(windows))])
        if (edit := edited(real, random)) is None:
            continue
        play, runner, start = edit
        (reacted,) = react(real, [play], np.ones(10, bool), model_for(COURT, model))
        marker, nearest = markers_of(real, runner, start)
        before, after = (
            np.linalg.norm(each.places[-1] - play.places[-1, runner], axis=1) for each in (play, reacted)
        )
        is_moved = (reacted.places != play.places).any(axis=2)
        planned, strains = (
            np.array(strain(each.places.swapaxes(0, 1), FPS, COURT.top_speed)).max(axis=2)
            for each in (play, reacted)
        )
        rows.append({
            "the marker ends nearer": after[marker] < before[marker],
            "the defender who was nearest ends nearer": after[nearest] < before[nearest],
            "metres from the runner, unchanged": before[marker],
            "metres from the runner, reacting": after[marker],
            "someone moves before the edit": is_moved[: start + 1].any(),
            "players who react": is_moved.any(axis=0).sum(),
            "someone newly passes a human limit": (strains > np.maximum(planned, 1) + 0.05).any(),
            "new collisions, unchanged": collisions(real, play),
            "new collisions, reacting": collisions(real, reacted),
        })  # fmt: skip
    print(f"Means over {count} edits:")
    for name in rows[0]:
        print(f"  {name}: {np.mean([row[name] for row in rows]):.3f}")


def collisions(real, play):
    """Pairs who come within 0.6 of a body's width, though they really never came within one."""
    was, now = (
        np.linalg.norm(each.places[:, None] - each.places[:, :, None], axis=3).min(axis=0)
        for each in (real, play)
    )
    return ((now < 0.6 * BODY_WIDTH) & (was > BODY_WIDTH)).sum() / 2


def goal_runs(plays, count, model):
    """The planner's run to where an attacker really was 4 s later, against their real run."""
    random, windows, errors = np.random.default_rng(0), windows_of(plays, AHEAD + 2, 12), []
    for index in random.choice(len(windows), count):
        window, attack = windows[index][:, 1:], attack_of(windows[index])
        runner = random.choice(np.flatnonzero(attack == TEAMS))
        real, paths = window[1:, runner], {each: window[1:, each] for each in range(10) if each != runner}
        plain = {runner: Mover(real[0], (real[0] - window[0, runner]) * FPS, real[-1])}
        likely = with_likely_runs(plain, paths, dict(enumerate(TEAMS)), FPS, COURT, model_for(COURT, model))
        runs = [
            plan_runs(each, np.zeros((0, *real.shape)), len(real), FPS, COURT.top_speed)
            for each in (plain, likely)
        ]
        errors.append([np.linalg.norm(each[runner] - real, axis=1).mean() for each in runs])
    print(
        "A run to a goal is {:.2f} m from the real one, and {:.2f} m with the model".format(
            *np.mean(errors, 0)
        )
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tune", action="store_true", help="use the training file's last 100 plays instead")
    parser.add_argument("--model", help="an ONNX file in place of the packaged network")
    chosen = parser.parse_args()
    plays = nba_plays("train")[-100:] if chosen.tune else nba_plays("val")
    accuracy(plays, chosen.model)
    responses(plays, 200, chosen.model)
    goal_runs(plays, 200, chosen.model)


if __name__ == "__main__":
    main()
