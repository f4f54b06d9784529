"""How a play names a spot of ground."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, WrapValidator

Units = Literal["pixels", "metres"]
#: In pixels or metres. What is merely far away is refused later, by a message that knows the scene.
Coordinate = Annotated[float, Field(gt=-1e100, lt=1e100)]
Pair = tuple[Coordinate, Coordinate]
#: A landmark or a zone of the scene's court.
Name = Annotated[str, Field(pattern=r"^[^\W\d]")]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Beside(Strict):
    """A landmark or a zone's middle, plus metres along the court's axes.

    Example:
        `Beside(at="centre", offset=(2, -1))`
    """

    at: Name
    offset: Pair = (0.0, 0.0)


def _with_one_error(value: Any, validate: Any, info: ValidationInfo) -> Any:
    try:
        return validate(value)
    except ValidationError:
        key = info.field_name
        raise ValueError(
            f"`{key}` must be two numbers, as in `{key}: [420, 310]`, the name of a landmark or a zone, "
            f"or a name with metres added, as in `{key}: {{at: centre, offset: [2, -1]}}`"
        ) from None


Place = Annotated[Pair | Name | Beside, WrapValidator(_with_one_error)]


def written(place: Place) -> str:
    """As a message quotes it."""
    if isinstance(place, Beside):
        return f"{place.at} + {written(place.offset)}"
    return place if isinstance(place, str) else f"[{place[0]:g}, {place[1]:g}]"


def rounded(place: Place) -> str:
    """As a description gives it."""
    return written((round(place[0], 1), round(place[1], 1)) if isinstance(place, tuple) else place)
