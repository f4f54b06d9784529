"""The whole job, on the drawn match."""

from contextlib import suppress
from pathlib import Path

from counterplay.conditioning.suggestion import suggest_play
from counterplay.core.errors import SceneError
from counterplay.drawn import DrawnMatch
from counterplay.io.digests import digest_of
from counterplay.io.outputs import check_output, output_file
from counterplay.io.outputs.ownership import no_newer_than
from counterplay.io.scene_files import FILES
from counterplay.scene.folder import Scene
from counterplay.simulate.run_files import RECORD
from counterplay.trackers import Detector, load_detector
from counterplay.workflows.simulation import Simulation, check_run, simulate_play
from counterplay.workflows.tracking import track_clip

_CLIP, _PLAY = "drawn_match.mp4", "demo_play.yaml"


def run_demo(output: str | Path = "demo", *, detector: Detector | str | Path | None = None) -> Simulation:
    """Draw a match, track it like any clip, send two players elsewhere, and score the result.

    Args:
        output: The folder to write.
        detector: A detector or its name, instead of the default one.

    Returns:
        The scored simulation.

    Example:
        ```python
        print(run_demo("demo").scores.video_miou)
        ```
    """
    folder = Path(output)
    check_run(folder, score=True)
    # Only an earlier demo is replaced, never the user's own run or scene.
    others = [] if (folder / _CLIP).exists() else [RECORD, *(f"scene/{name}" for name in FILES)]
    check_output(folder, by="demo", names=[_CLIP, _PLAY, *others], recognise=_recognised)
    finder = load_detector(detector)
    with output_file(folder / _CLIP, by="demo", recognise=_recognised) as draft:
        DrawnMatch().save(draft)
    scene = track_clip(folder / _CLIP, folder / "scene", detector=finder)
    with output_file(folder / _PLAY, by="demo") as draft:
        suggest_play(scene, players=2).save(draft, scene)
    return simulate_play(scene, folder / _PLAY, folder, score=True, detector=finder)


def _recognised(folder: Path) -> list[str]:
    with suppress(OSError, SceneError):
        if Scene(folder / "scene").manifest.source.digest == digest_of(folder / _CLIP):
            return no_newer_than(folder, [_CLIP, _PLAY], last=[RECORD])
    return []
