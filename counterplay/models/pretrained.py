"""Loading a transformers model from the hub or a folder, and naming it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from counterplay.core.errors import InstrumentError
from counterplay.core.installation import broken_library
from counterplay.io.digests import digest_of, short_digest
from counterplay.models.devices import choose_device, first_line


def instrument_name(source: str) -> str:
    """A hub model is known by its name; a folder by its content, so that retraining makes it another."""
    folder = Path(source)
    if not folder.is_dir():
        return source
    digests = "".join(digest_of(path) for path in sorted(folder.iterdir()) if path.is_file())
    return f"{folder.resolve().name}@{short_digest([digests])}"


@contextmanager
def loading(role: str, source: str, cure: str) -> Iterator[None]:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except Exception as error:  # the hub, the network and the weight readers each have their own errors
        cause = _folders_fault(source) or first_line(error)
        failure = InstrumentError(f"The {role} {source} could not be loaded: {cause}. {cure}")
        raise broken_library(error) or failure from error


def _folders_fault(source: str) -> str | None:
    """transformers takes a missing folder for a bad hub name, and an empty one for an unknown model."""
    if Path(source).is_dir():
        return None if any(Path(source).glob("*config.json")) else "the folder has no config.json"
    is_hub_name = re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", source)
    return None if is_hub_name or Path(source).exists() else "there is no such folder"


def whole_model(model_class: Any, source: str, *, device: str | None = None, **options: Any) -> Any:
    """By default on the best device. transformers would fill missing weights at random, and only warn."""
    model, report = model_class.from_pretrained(
        source, output_loading_info=True, trust_remote_code=False, **options
    )
    if missing := report["missing_keys"]:
        raise ValueError(f"it lacks {len(missing)} of its weights, such as {min(missing)}")
    return model.eval().to(device or choose_device())
