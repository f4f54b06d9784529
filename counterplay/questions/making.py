"""Writing spatial questions about a calibrated scene."""

import logging
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from counterplay.bodies.storage import Bodies
from counterplay.conditioning import Play
from counterplay.core.arrays import Image
from counterplay.core.boxes import heights
from counterplay.core.errors import ScoringError
from counterplay.core.notices import warning_once
from counterplay.core.pictures import resized, scaled_size, size_of
from counterplay.core.progress import steps
from counterplay.core.tracks import Tracks
from counterplay.courts.calibration.cameras import Calibration
from counterplay.courts.positions import ground_paths
from counterplay.courts.storage import required_calibration
from counterplay.io.digests import digest_of
from counterplay.io.outputs import output_folder
from counterplay.io.pictures import encode_jpeg
from counterplay.overlays.drawing import WHAT_IF, draw_marks
from counterplay.questions.asking import QUESTION_MAKERS
from counterplay.questions.examples import conversation
from counterplay.questions.files import BENCHMARK, SHAREGPT, write_json
from counterplay.questions.frame_facts import FrameFacts
from counterplay.questions.goals import POSITIONS, TYPE, write_goal_questions
from counterplay.questions.sampling import QuestionSampler
from counterplay.questions.wording import FORMATS, axes, preamble
from counterplay.scene.folder import Scene
from counterplay.trackers.ball.storage import ball_of

#: One frame is taken from each such stretch, since its neighbours would give the same questions again.
_SECONDS_APART, _MOST_FRAMES = 0.3, 100
#: Smaller pictures are enlarged, so that the numbers hide less of the players.
_LEAST_SIDE = 1280
#: How many frames of a stretch are tried for one that shows the ball.
_TRIES = 4
_PER_CATEGORY = 10
#: A judge sees the picture shrunk, so the marks get a step bolder for each such share of its longer side that
#: a typical player is tall. Many players share the steps, since large numbers would hide a crowd.
_BOLDER_EACH, _BOLDEST, _BOLDNESS_FOR_ALL = 0.04, 3, 12
#: In body heights round the ball's centre, which no number covers.
_BALL_ROOM = 0.1

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class QuestionSet:
    """What `make_questions` wrote.

    Example:
        `make_questions("scene", "quiz").counts`
    """

    file: Path
    counts: dict[str, int]
    """How many questions each category has."""
    not_asked: dict[str, str]
    """The categories, or a play's goals, that have no question, each with the reason."""


@warning_once()
def make_questions(
    scene: Scene | str | Path,
    output: str | Path,
    *,
    play: Play | str | Path | None = None,
    per_category: int | None = None,
    seed: int = 0,
) -> QuestionSet:
    """Write questions of CourtSI's 13 categories about a scene, with their pictures and answers.

    Args:
        scene: A calibrated scene.
        output: The folder to write.
        play: Instead, write SVI-Bench T8's position questions about this play's goals.
        per_category: At most so many of each category. By default, 10.
        seed: Chooses the questions and their wording.

    Returns:
        The file of questions, and what was and was not asked.

    Example:
        ```python
        make_questions("scene", "quiz", per_category=20).counts
        ```
    """
    if per_category is not None and (play is not None or per_category < 1):
        cure = "Give 1 or more." if play is None else "A play gets one question for each goal: leave it out."
        raise ScoringError(f"`per_category=` is {per_category}. {cure}")
    scene = scene if isinstance(scene, Scene) else Scene(scene)
    calibration, folder = required_calibration(scene, "making questions"), Path(output)
    earlier = _sets_in(folder)
    with output_folder(folder, by="questions make", inputs=[play]) as draft:
        if play is None:
            counts, not_asked = _write(
                draft, scene, calibration, per_category or _PER_CATEGORY, QuestionSampler(seed)
            )
            made = QuestionSet(folder / BENCHMARK, counts, not_asked)
        else:
            count, not_asked = write_goal_questions(draft, scene, calibration, play, QuestionSampler(seed))
            made = QuestionSet(folder / POSITIONS, {TYPE: count}, not_asked)
    for file, _ in earlier.items() - _sets_in(folder).items():
        log.warning("These questions replace the different ones of %s. Answers to those no longer fit.", file)
    for subject, reason in made.not_asked.items():
        log.warning("No question on %s: %s.", subject, reason)
    return made


def _sets_in(folder: Path) -> dict[Path, str]:
    with suppress(OSError):  # writing there will say what is wrong
        return {file: digest_of(file) for file in (folder / BENCHMARK, folder / POSITIONS) if file.is_file()}
    return {}


def _write(
    folder: Path, scene: Scene, calibration: Calibration, count: int, sampler: QuestionSampler
) -> tuple[dict[str, int], dict[str, str]]:
    ball, court = ball_of(scene), calibration.court
    by_frame = _facts_by_frame(scene, calibration, ball)
    entries, not_asked, images = [], {}, dict[int, str]()
    for category, (ask, reason) in steps(QUESTION_MAKERS.items(), "Writing questions"):
        candidates = {frame: list(ask(facts)) for frame, facts in by_frame.items()}
        if not any(candidates.values()):
            lacks_the_ball = "_ball" in category and not len(ball)
            not_asked[category] = "the ball was not found" if lacks_the_ball else reason
        for frame, candidate in islice(sampler.chosen(candidates), count):
            lines, answer = sampler.worded(candidate, category, "ABCD")
            opening = [preamble(court), axes(court)] if candidate.form == "position" else [preamble(court)]
            image = images.setdefault(frame, f"images/{scene.folder.resolve().name}_{frame:05d}.jpg")
            question = "\n".join([*opening, *lines, FORMATS[candidate.form]])
            entries.append({"image_id": image, "question": question, "answer": answer, "category": category})
    if not entries:
        raise ScoringError(f"{scene.folder} shows nobody to ask about. Choose a scene with players.")
    (folder / "images").mkdir()
    for frame, image in images.items():
        write_picture(folder / image, scene.frames[frame], by_frame[frame])
    write_json(folder / BENCHMARK, entries)
    write_json(
        folder / SHAREGPT, [conversation(it["image_id"], it["question"], it["answer"]) for it in entries]
    )
    return dict(Counter(entry["category"] for entry in entries)), not_asked


def _facts_by_frame(scene: Scene, calibration: Calibration, ball: Tracks) -> dict[int, FrameFacts]:
    players = scene.tracks.players
    paths = ground_paths(players, calibration, scene.fps)
    stride = int(np.ceil(max(_SECONDS_APART * scene.fps, scene.frame_count / _MOST_FRAMES)))
    chosen = []
    for start in range(0, scene.frame_count, stride):
        frames = range(start, min(start + stride, scene.frame_count), max(1, stride // _TRIES))
        choices = (FrameFacts.at(frame, calibration, scene.fps, players, paths, ball) for frame in frames)
        chosen.append(max(choices, key=lambda facts: (facts.ball is not None, facts.ball_pixel is not None)))
    bodies = Bodies(scene)
    bodies.prepare(sorted({number for facts in chosen for number in facts.standing}), looks=False)
    return {facts.frame: facts.with_bodies(bodies.fit, scene.fps) for facts in chosen}


def write_picture(path: Path, frame: Image, facts: FrameFacts) -> None:
    """With each player boxed and numbered."""
    scale = max(1, _LEAST_SIDE / max(size_of(frame)))
    picture = resized(frame, scaled_size(size_of(frame), scale)).copy()
    marks = [(box * scale, str(number), WHAT_IF) for number, box in facts.boxes.items()]
    tall = np.median([float(heights(box)) for box, _, _ in marks] or [0.0])
    weight = min(
        tall / max(size_of(picture)) / _BOLDER_EACH, _BOLDEST, _BOLDNESS_FOR_ALL / max(len(marks), 1)
    )
    centre = np.reshape([] if facts.ball_pixel is None else facts.ball_pixel * scale, (-1, 2))
    ball = np.hstack([centre - _BALL_ROOM * tall, centre + _BALL_ROOM * tall])
    draw_marks(picture, marks, weight=max(int(weight), 1), clear=ball)
    path.write_bytes(encode_jpeg(picture, quality=95))
