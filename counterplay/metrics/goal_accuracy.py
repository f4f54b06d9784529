"""Goal accuracy, by the rules of SVI-Bench task T8: does a judge see the asked-for action in the video?"""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, MutableMapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from pathlib import Path
from statistics import fmean
from typing import Any, Literal

import numpy as np

from counterplay.core.arrays import Boxes
from counterplay.core.errors import ScoringError, VideoError
from counterplay.core.progress import steps
from counterplay.io.digests import digest_of
from counterplay.metrics.judges import Judge, NoAnswer, judge_frames
from counterplay.metrics.judges.asking import Replies, useless
from counterplay.metrics.judges.recorded import RecordedAnswers
from counterplay.metrics.judges.replies import chosen_letter, shortened
from counterplay.metrics.pairing import Protocol
from counterplay.metrics.questions import Question


@dataclass(frozen=True)
class Verdict:
    question: Question
    #: `unparsed` is a reply that the protocol reads as no option; `error` is an unreadable video or a
    #: question without an answer; `missing` is a clip without a video.
    outcome: Literal["right", "wrong", "unparsed", "error", "missing"]
    #: The reply, or what went wrong.
    text: str = ""
    #: The judge was asked and gave no answer, which says nothing about the video.
    is_judges_fault: bool = False

    @property
    def is_reply(self) -> bool:
        return self.outcome not in ("error", "missing")


@dataclass(frozen=True)
class GoalAccuracy:
    #: The official keys, then `chance` and the numbers of questions `unparsed`, in `errors` and `missing`.
    summary: dict[str, Any]
    #: Right answers and questions in the denominator, for each clip that has any.
    clips: dict[str, tuple[int, int]]


def ask_questions(
    questions: Iterable[Question],
    videos: Mapping[str, Path],
    judge: Judge | RecordedAnswers,
    protocol: Protocol,
    *,
    clips: Collection[str],
    to_generated: Callable[[str, Boxes], Boxes] | None = None,
    remember: MutableMapping[str, str] | None = None,
) -> list[Verdict]:
    """Put the questions about `clips`, the split's ids, to the judge.

    `to_generated` maps a clip's boxes into its generated picture. `remember` keeps replies under a digest of
    all that they depend on. Recorded answers can be scored with no `videos` at all.
    """
    official = {"official": True, "strict": False}[protocol]
    split = set(clips)
    asked = sorted((each for each in questions if each.clip in split), key=lambda each: each.clip)
    if not asked:
        raise ScoringError("No question is about a clip of this split. Give the split's own qa_test folder.")
    replies = Replies(judge.name, {} if remember is None else remember)
    is_live = not isinstance(judge, RecordedAnswers)
    present = set(videos if is_live else videos or split)
    video_digest = cache(_video_digest)
    frames = lru_cache(4)(partial(judge_frames, reencode=official))  # three targets, and no box

    def ask(question: Question) -> str:
        """Shows the judge the frames, unless its reply to just that is remembered."""
        if isinstance(judge, RecordedAnswers):
            return judge.reply_to(question)
        video, box = videos[question.clip], question.start_box
        if box and to_generated:
            box = tuple(to_generated(question.clip, np.array([box]))[0].tolist())
        content = [judge.name, video_digest(video), box, official and box is not None, question.text]
        key = hashlib.sha256(json.dumps(content).encode()).hexdigest()
        return replies.get(key, lambda: judge.answer(question, frames(video, box)), question.title)

    verdicts = []
    for question in steps(asked, "Judging"):
        try:
            is_there = question.clip in present
            found = _verdict(question, ask(question), official) if is_there else Verdict(question, "missing")
        except (NoAnswer, VideoError) as error:
            found = Verdict(question, "error", str(error), is_live and isinstance(error, NoAnswer))
        verdicts.append(found)
    if not any(each.is_reply and _names_an_option(each) for each in verdicts):
        replies.forget()
    return verdicts


def accuracy_of(verdicts: list[Verdict], judge: str, protocol: Protocol) -> GoalAccuracy:
    """Raises InstrumentError if the judge gave nothing that the protocol can read."""
    official, answered = protocol == "official", [each for each in verdicts if each.is_reply]
    errors = [each for each in verdicts if each.outcome == "error"]
    if errors and not answered:
        first = max(errors, key=lambda each: each.is_judges_fault)
        raise useless(judge, "answered no question", first.question.title, first.text)
    if official and not answered:
        raise ScoringError("No question is about a clip with a readable video. Check the videos' names.")
    if answered and all(each.outcome == "unparsed" for each in answered):
        cause = f"it replied {shortened(answered[0].text)!r}"
        if any(map(_names_an_option, answered)):
            cause += ", and only `protocol='strict'` reads more than a bare letter"
        raise useless(judge, "gave no reply that reads as an option", answered[0].question.title, cause)
    counted = answered if official else [each for each in verdicts if not each.is_judges_fault]
    return GoalAccuracy(_summary(counted, verdicts, official), _tally(counted, "clip"))


def _video_digest(video: Path) -> str:
    try:
        return digest_of(video)
    except OSError as error:
        raise VideoError(f"Cannot read {video}: {error.strerror}. Check its name and permissions.") from error


def _names_an_option(verdict: Verdict) -> bool:
    return chosen_letter(verdict.text, verdict.question.options) is not None


def _verdict(question: Question, reply: str, official: bool) -> Verdict:
    letter = reply.strip() if official else chosen_letter(reply, question.options)
    if letter not in question.options:
        return Verdict(question, "unparsed", reply)
    return Verdict(question, "right" if letter == question.gold else "wrong", reply)


def _tally(verdicts: Sequence[Verdict], by: Literal["clip", "type"]) -> dict[str, tuple[int, int]]:
    asked = Counter(getattr(each.question, by) for each in verdicts)
    right = Counter(getattr(each.question, by) for each in verdicts if each.outcome == "right")
    return {group: (right[group], asked[group]) for group in sorted(asked)}


def _summary(counted: Sequence[Verdict], verdicts: Sequence[Verdict], official: bool) -> dict[str, Any]:
    per_type = {
        kind: {
            "accuracy": round(right / asked, 4) if official else right / asked,
            "correct": right,
            "total": asked,
        }
        for kind, (right, asked) in _tally(counted, "type").items()
    }
    outcomes = Counter(each.outcome for each in verdicts)
    return {
        "per_type": per_type,
        "micro_accuracy": outcomes["right"] / len(counted),
        "macro_accuracy": fmean(each["accuracy"] for each in per_type.values()),
        "total_correct": outcomes["right"],
        "total_count": len(counted),
        "num_question_types": len(per_type),
        "chance": fmean(1 / len(each.question.options) for each in counted),
        "unparsed": outcomes["unparsed"],
        "errors": outcomes["error"],
        "missing": outcomes["missing"],
    }
