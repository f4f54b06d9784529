"""Keeping secrets out of a run."""

from dataclasses import replace

from counterplay.core.secrets import masked
from counterplay.results.runs import Run

_TEXT_FIELDS = ("name", "split", "protocol", "generator", "source", "settings", "instruments", "summary")


def without_secrets(run: Run) -> Run:
    """The run with its text masked. A key among its settings is also found where an error quotes it."""
    said = [*run.notes]
    for clip in run.clips.values():
        said += filter(None, [clip.note, *clip.replies.values()])
    said = [*dict.fromkeys(said)]
    # Numbered, since a clip's id or a neighbouring note might be taken for the name of a secret.
    safe = masked({"said": dict(enumerate(said)), **{key: getattr(run, key) for key in _TEXT_FIELDS}})
    text = dict(zip(said, safe.pop("said").values(), strict=True))
    # A figure is no secret, whatever its metric is called.
    safe["summary"] |= {key: value for key, value in run.summary.items() if isinstance(value, int | float)}
    clips = {
        name: replace(
            clip,
            note=clip.note and text[clip.note],
            replies={question: reply and text[reply] for question, reply in clip.replies.items()},
        )
        if clip.note or clip.replies
        else clip
        for name, clip in run.clips.items()
    }
    return replace(run, **safe, notes=[text[note] for note in run.notes], clips=clips)
