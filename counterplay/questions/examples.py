"""Questions to train on, from benchmark files or ShareGPT files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from counterplay.core.arrays import Image
from counterplay.core.errors import ScoringError, TrainingError, VideoError
from counterplay.io.pictures import read_picture
from counterplay.questions.files import BENCHMARK, SHAREGPT, as_text, check_truth, picture_inside, read_rows
from counterplay.results.catalogue import SPATIAL_CATEGORIES

#: Stands in a ShareGPT turn where the picture is shown.
_PICTURE_MARK = "<image>"
_AN_EXAMPLE = (
    'Each is an object with "image_id", "question" and "answer", or with "messages" (a user\'s turn and an '
    'assistant\'s) and one of "images".'
)


@dataclass(frozen=True)
class Example:
    picture: Path
    question: str
    answer: str
    file: Path
    #: The file and the entry, for a message.
    place: str

    def read_picture(self) -> Image:
        try:
            return read_picture(self.picture)
        except VideoError as error:
            raise TrainingError(f"{self.place}: {error}") from error


def conversation(picture: str, question: str, answer: str) -> dict[str, object]:
    """In the ShareGPT layout."""
    turns = {"user": f"{_PICTURE_MARK} {question}", "assistant": answer}
    return {
        "messages": [{"role": role, "content": text} for role, text in turns.items()],
        "images": [picture],
    }


def read_examples(source: Path) -> list[Example]:
    """From a file, or from every benchmark file in a folder and those below it, or else from an export."""
    files = sorted(source.rglob(BENCHMARK)) or sorted(source.glob(SHAREGPT)) if source.is_dir() else [source]
    # Hidden folders hold the drafts of runs that were killed.
    files = [file for file in files if not any(part[0] == "." for part in file.relative_to(source).parts)]
    if not files:
        raise TrainingError(
            f"{source} holds no {BENCHMARK}. Write questions there with `counterplay questions make`, "
            "or give a ShareGPT file."
        )
    try:
        return [
            _example(row, file, f"{file}, entry {number}")
            for file in files
            for number, row in enumerate(read_rows(file, _AN_EXAMPLE), 1)
        ]
    except ScoringError as error:
        raise TrainingError(str(error)) from error


def _example(row: Any, file: Path, place: str) -> Example:
    match row:
        case {
            "image_id": str(picture),
            "question": str(question),
            "answer": str() | int() | float() as answer,
        }:
            pass
        case {
            "images": [str(picture)],
            "messages": [
                {"role": "user", "content": str(question)},
                {"role": "assistant", "content": str(answer)},
            ],
        }:
            pass
        case _:
            raise TrainingError(f"{place} is not a question with its picture and its answer. {_AN_EXAMPLE}")
    question, answer = question.replace(_PICTURE_MARK, "").strip(), as_text(answer).strip()
    if not (question and answer):
        raise TrainingError(
            f"{place}: its {'answer' if question else 'question'} is empty. Write it, or take the entry out."
        )
    if row.get("category") in list(SPATIAL_CATEGORIES):  # its judge would learn replies that score 0
        check_truth(answer, place)
    return Example(picture_inside(file.parent, picture, place), question, answer, file, place)
