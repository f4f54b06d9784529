"""The rows of T1, T2, T4, T5 and T9. One class reads both a task's data and the predictions for it."""

import json
import re
from collections.abc import Iterable
from typing import Annotated, Any, ClassVar, Self

from pydantic import AliasChoices, AliasPath, BaseModel, ConfigDict, Field, StrictStr, TypeAdapter
from pydantic import field_validator as check_field
from pydantic import model_validator as check_row

from counterplay.io.digests import short_digest
from counterplay.io.svi.json_files import validated

LETTERS = "ABCDE"
_OPTION = re.compile(r"\b([A-E])\s*:(.*?)(?=\b[A-E]\s*:|$)", re.MULTILINE)
_OPTION_LINE = re.compile(r"^ *\(?([A-E])[.)] (.*)", re.MULTILINE)
_Probability = Annotated[float, Field(ge=0, le=1 + 1e-6, allow_inf_nan=False)]
_ATTEMPT = {"prediction", "error", "place", "responses", "score", "option_probabilities", "succeeded", "cost"}


def _under(*keys: str | AliasPath, **options: Any) -> Any:
    return Field(validation_alias=AliasChoices(*keys), **options)


class Item(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)
    #: What a row of the data holds, and what a row of predictions adds to it.
    LAYOUT: ClassVar[str]
    REPLY: ClassVar[str] = '"prediction"'

    id: str = ""
    truth: str = _under("ground_truth", "answer")
    question: str = ""
    video: str | None = _under("video", "video_path", default=None)
    prediction: StrictStr | None = None
    #: Why the method gave no prediction.
    error: str | None = None
    #: The file and row.
    place: str = ""

    @check_field("id", mode="before")
    @classmethod
    def _as_typed(cls, name: Any) -> Any:
        """A table with a gap in it saves 12 as 12.0."""
        return int(name) if isinstance(name, float) and name.is_integer() else name

    @classmethod
    def needs(cls, *, reply: bool) -> str:
        return f"Each row needs {cls.LAYOUT}" + f", {cls.REPLY}" * reply + "."

    @classmethod
    def of_rows(cls, rows: Iterable[tuple[str, Any]], *, reply: bool = False) -> list[Self]:
        shape, cure = TypeAdapter(cls), cls.needs(reply=reply)
        return [validated(shape, row, place, cure).model_copy(update={"place": place}) for place, row in rows]

    def unattempted(self) -> Self:
        return self.model_construct(None, **self.model_dump(exclude=_ATTEMPT, exclude_unset=True))

    def attempt(self, *, strict: bool) -> dict[str, Any]:
        """All that a method may say of an item. The published code also takes its word for the options."""
        return self.model_dump(include=_ATTEMPT if strict else {*_ATTEMPT, "mcq_options"})

    @property
    def choices(self) -> dict[str, str]:
        """The words of each option, by letter."""
        return {}

    @property
    def is_attempted(self) -> bool:
        """Whether it is a row of predictions at all, and not one of the data."""
        return "prediction" in self.model_fields_set or bool(self.error)

    @property
    def failure(self) -> str | None:
        return self.error or ("The prediction is null." if self.prediction is None else None)


class Caption(Item):
    LAYOUT = '"data_source", "ground_truth" (or "caption")'

    id: str = _under("data_source", "id")
    truth: str = _under("ground_truth", "caption")


class ActionQuestion(Item):
    LAYOUT = '"question_type", "ground_truth" (or "answer")'

    question_type: str
    options: list[str] = []
    cost: float | None = Field(None, allow_inf_nan=False)

    @property
    def choices(self) -> dict[str, str]:
        return options_in("\n".join(self.options)) or dict.fromkeys(LETTERS, "")


class StrategyQuestion(Item):
    LAYOUT = '"league", "question", "answer"'
    REPLY = 'the reply as "prediction" or its answers as "responses"'

    league: str
    game_id: str = ""
    question_type: str = ""
    question: str
    #: By model: its answers, and the score that the official script gave them.
    responses: dict[str, list[str]] = {}
    score: dict[str, float] = {}

    @check_row(mode="after")
    def _named(self) -> Self:
        self.id = f"{self.game_id}-{short_digest([self.question])[:6]}"
        return self


class Forecast(Item):
    LAYOUT = '"id", "ground_truth" (or "answer" or "conversations")'

    id: str
    truth: str = _under("ground_truth", "answer", AliasPath("conversations", 1, "value"))
    question: str = _under("question", AliasPath("conversations", 0, "value"), default="")
    mcq_options: list[str] | None = None
    option_probabilities: dict[str, _Probability] | None = None

    @property
    def stated_choices(self) -> dict[str, str]:
        """The question's own come first, since listing more options would lower a Brier score."""
        worded = options_in(self.question)
        return worded if len(worded) > 1 else dict.fromkeys(self.mcq_options or (), "")

    @property
    def choices(self) -> dict[str, str]:
        return self.stated_choices or dict.fromkeys(LETTERS, "")


class SearchQuestion(Item):
    """In results, the question's own row is nested, and `answer` is the agent's."""

    LAYOUT = '"id", "answer"'
    REPLY = '"prediction", or else the first two within "question" and the agent\'s own "answer"'

    id: str
    truth: str = _under("answer")
    succeeded: bool = True

    @check_row(mode="before")
    @classmethod
    def _flattened(cls, row: Any) -> Any:
        if not (isinstance(row, dict) and isinstance(row.get("question"), dict)):
            return row
        reply = {"prediction": row["answer"]} if "answer" in row else {}
        metadata = row["metadata"] if isinstance(row.get("metadata"), dict) else {}
        return row["question"] | reply | {"succeeded": metadata.get("success", True)}

    @check_field("truth", mode="before")
    @classmethod
    def _as_text(cls, truth: Any) -> Any:
        return json.dumps(truth, ensure_ascii=False) if isinstance(truth, bool | list | dict) else truth


def options_in(text: str) -> dict[str, str]:
    """By letter, from `A: Guard`, or from lines such as `A. Guard` and `(A) Guard`."""
    found = max(_OPTION.findall(text), _OPTION_LINE.findall(text), key=len)
    return {letter: words.strip() for letter, words in found}
