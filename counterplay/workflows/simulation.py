"""Making the what-if video."""

import json
import logging
import shutil
from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from counterplay.conditioning.inputs import generator_inputs
from counterplay.core.arguments import Seed, checked
from counterplay.core.errors import CounterplayError, OutputError, SceneError
from counterplay.core.notices import silently, warning_once
from counterplay.core.parallel import together
from counterplay.core.progress import steps
from counterplay.core.showing import Shown
from counterplay.core.tracks import Tracks
from counterplay.courts.storage import OVERLAY
from counterplay.evaluate.what_if import Scores, score_play, watch
from counterplay.io.boxes import write_boxes
from counterplay.io.digests import digest_of
from counterplay.io.inputs import parse_json
from counterplay.io.outputs import check_output, locked, output_folder
from counterplay.io.outputs.ownership import no_newer_than
from counterplay.io.pictures import read_picture, write_png
from counterplay.io.scene_files import MANIFEST
from counterplay.io.video import read_clip, write_video
from counterplay.io.video.writing import recorded
from counterplay.motion.field import Field
from counterplay.motion.problems import Problem
from counterplay.motion.resolve import resolve_play, resolve_players
from counterplay.overlays.previews import side_by_side
from counterplay.overlays.space import draw_space
from counterplay.plays.naming import roster_of
from counterplay.plays.opening import OpenPlay, open_play
from counterplay.plays.play import Play
from counterplay.scene.folder import ROSTER, Scene
from counterplay.simulate.base import Generator, frames_from, settings_of
from counterplay.simulate.identity import identity_of, load_current
from counterplay.simulate.origins import recorded_name
from counterplay.simulate.run_files import (
    COMPARISON,
    RECORD,
    RECORD_VERSION,
    SCRIPTED_BOXES,
    SPACE,
    TRACKED_BOXES,
    VIDEO,
)
from counterplay.simulate.scene_requests import request_for
from counterplay.tactics.verdict import Verdict, verdict_of
from counterplay.trackers import Detector, load_detector
from counterplay.trackers.detectors import load_recorded_detector
from counterplay.workflows.calibrating import calibrate_new
from counterplay.workflows.calibration_files import CalibrationFiles
from counterplay.workflows.scene_folders import new_scene
from counterplay.workflows.tracking import track_clip

_FILES = [VIDEO, COMPARISON, SCRIPTED_BOXES, RECORD]
_COMPARISON_CRF = 22

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Simulation(Shown):
    """What `simulate_play` made.

    Attributes:
        video: The generated video.
        comparison: The real clip beside the generated one, with the paths drawn.
        tracks: Where the play asked each player to be.
        scores: None unless they were asked for.
        problems: What is impossible or suspect in the play.
        verdict: Whether the what-if is the better play.
        space: A picture of the space that each team controls. None without a court that has goals.

    Example:
        `simulate_play("scene", "play.yaml", "what_if").video`
    """

    video: Path
    comparison: Path
    tracks: Tracks = field(repr=False)
    scores: Scores | None
    problems: list[Problem] = field(default_factory=list, repr=False)
    verdict: Verdict | None = field(default=None, repr=False)
    space: Path | None = field(default=None, repr=False)


@warning_once()
@checked
def simulate_play(
    scene: Scene | str | Path,
    play: Play | Tracks | str | Path,
    output: str | Path,
    *,
    generator: str = "composite",
    settings: Mapping[str, Any] | None = None,
    seed: Seed = 0,
    score: bool = False,
    detector: Detector | str | Path | None = None,
    roster: str | Path | None = None,
) -> Simulation:
    """Generate the video of a play.

    Args:
        scene: A scene or its folder; or a clip, which is tracked into `output/scene` unless it already is.
        play: A play or complete tracks; or a YAML file, `run.json`, `captions.json#ID` or box file.
        output: The folder to write.
        generator: "composite", "ghost", "wan" on a GPU, another registered name, or your own as
            "file.py:Class" or "module:Class".
        settings: The generator's, such as `{"lora": path}` for `wan`.
        seed: For generators that draw random numbers.
        score: Whether to track the result afresh and compare it with the play.
        detector: For tracking a clip, and for the score, which by default uses the scene's own.
        roster: A CSV file that gives the players' names, in place of the play's or the scene's.

    Returns:
        The videos, the scripted tracks, the play's problems, its verdict and any scores.

    Example:
        ```python
        print(simulate_play("scene", Play().delay(3, 0.5), "what_if").video)
        ```
    """
    # Open the inputs, the quickest to fail first.
    folder, opened = Path(output), open_play(play)
    if isinstance(opened, Play):
        opened = opened.with_roster(roster) if roster else opened
        roster_of(opened)
    sources = [play, *([] if isinstance(scene, Scene) or Path(scene).is_dir() else [scene])]
    check_run(folder, sources, score=score)
    maker = load_current(generator, settings)
    if score and getattr(maker, "keeps_real_players", False):
        raise CounterplayError(
            f"{generator} leaves the real players in the video, so its score would be theirs. "
            "Leave out `score=True`, or use `generator='composite'`."
        )
    if not isinstance(scene, Scene):
        scene = _open_or_track(Path(scene), folder / "scene", opened, detector)
    setup = _describe_generator(generator, maker, settings, seed, folder)

    # Resolve the play into trajectories.
    sport = (settings or {}).get("sport") or Field.of(scene).sport or setup["settings"].get("sport")
    resolved = resolve_play(scene, opened, sport=sport)
    resolved.warn()
    if not (resolved.stored_changes or resolved.changed_ball):
        log.warning("The play leaves every player on or next to their real path, so nothing changes.")
    verdict = verdict_of(resolved)
    if (space := draw_space(verdict)) is not None:
        # Only now is it known to be written.
        check_output(folder, by="simulate", inputs=sources, names=[SPACE], recognise=_recognised)

    # Turn those into the generator's request.
    together(lambda: scene.frames, lambda: scene.background)
    request = request_for(generator_inputs(resolved), maker, seed)
    judge = None
    if score:
        judge = load_detector(detector) if detector else load_recorded_detector(scene.manifest.detector)

    # Generate, score and record.
    with output_folder(folder, by="simulate", inputs=sources, recognise=_recognised) as draft:
        write_boxes(draft / SCRIPTED_BOXES, resolved.tracks)
        if space is not None:
            write_png(draft / SPACE, space)
        frames, fps = steps(frames_from(maker, request), "Generating", scene.frame_count), scene.manifest.fps
        # Its pixels are scored, so only the comparison has the mark in them.
        with closing(recorded(draft / VIDEO, frames, fps, generated=True)) as generated:
            pairs = side_by_side(scene, resolved, generated)
            write_video(
                draft / COMPARISON, pairs, fps, crf=_COMPARISON_CRF, preset="ultrafast", generated=True
            )
        scores = scored = None
        if judge:
            found, realism = watch(read_clip(draft / VIDEO), judge, sport=resolved.sport)
            write_boxes(draft / TRACKED_BOXES, found)
            scores = score_play(scene.tracks.players, resolved, found).with_realism(realism)
            scored = asdict(scores) | {"detector": judge.name}
        _write_record(draft, scene, setup, verdict, scored)
    picture = None if space is None else folder / SPACE
    return Simulation(
        folder / VIDEO, folder / COMPARISON, resolved.tracks, scores, resolved.problems, verdict, picture
    )


def _describe_generator(
    name: str, generator: Generator, settings: Mapping[str, Any] | None, seed: int, output: Path
) -> dict[str, Any]:
    """The generator's part of the record."""
    chosen = settings_of(generator, settings)
    identity = identity_of(name, chosen, output=output)
    return {
        "generator": recorded_name(name),
        "settings": chosen,
        "identity": identity.digests() | {"writes": identity.files.writes()},
        "seed": seed,
        "sees_real_clip": "scene" in generator.needs,
    }


def _write_record(
    draft: Path, scene: Scene, setup: Mapping[str, Any], verdict: Verdict, scores: dict[str, Any] | None
) -> None:
    resolved = verdict.resolved
    # With ids alone, so that it can be run again whatever becomes of the roster.
    play = resolved.play.with_roster("").content(scene)
    record = {
        "version": RECORD_VERSION,
        "counterplay": version("counterplay"),
        "scene": str(scene.folder.resolve()),
        "fingerprint": scene.tracks.players.fingerprint(),
        **setup,
        "play": SCRIPTED_BOXES if resolved.is_boxes else play,
        "named": resolved.play.named,
        "problems": [asdict(problem) for problem in resolved.problems],
        "scores": scores,
        "verdict": verdict.content(),
    }
    (draft / RECORD).write_text(json.dumps(record, indent=2, default=str) + "\n", encoding="utf-8")


def check_run(folder: Path, inputs: Iterable[object] = (), *, score: bool) -> None:
    """Raise, before any long work, if a run could not be written to `folder`."""
    # A scene first, since its box file would otherwise be refused as a stranger's.
    check_output(folder, by="simulate", names=[])
    if (folder / MANIFEST).exists() and (folder / SCRIPTED_BOXES).exists():
        raise OutputError(
            f"{folder} is a scene, and its {SCRIPTED_BOXES} would be replaced. Choose another output folder."
        )
    names = [*_FILES, TRACKED_BOXES] if score else _FILES
    check_output(folder, by="simulate", inputs=inputs, names=names, recognise=_recognised)


def _recognised(folder: Path) -> list[str]:
    with suppress(OSError, ValueError, TypeError, KeyError):
        record = parse_json((folder / RECORD).read_bytes())
        if {"counterplay", "fingerprint", "generator", "play", "scores"} <= set(record):
            names = [*_FILES, TRACKED_BOXES] if record["scores"] else _FILES
            has_space = "verdict" in record and record["verdict"]["real"]["space"]
            return no_newer_than(folder, [*names, SPACE] if has_space else names, last=[RECORD])
    return []


def _open_or_track(
    path: Path, scene_folder: Path, play: OpenPlay, detector: Detector | str | Path | None
) -> Scene:
    if path.is_dir():
        return Scene(path)
    if not path.exists():
        raise CounterplayError(f"{path} does not exist. Give a scene folder from `track_clip()`, or a video.")
    if not (scene_folder / MANIFEST).exists():
        log.info("Tracking %s into %s.", path, scene_folder)
        # The scene stays even if the play does not fit it, since its preview shows the ids.
        return track_clip(path, scene_folder, detector=detector)
    finder = load_detector(detector) if detector else None
    with suppress(SceneError):
        earlier = Scene(scene_folder)
        same_detector = finder is None or finder.name == earlier.manifest.detector
        if same_detector and earlier.manifest.source.digest == digest_of(path):
            log.info("%s is already tracked, in %s.", path, scene_folder)
            return earlier
    log.info("Tracking %s, to replace %s.", path, scene_folder)
    if isinstance(play, Play) and not play.roster and (scene_folder / ROSTER).is_file():
        play = play.with_roster(scene_folder / ROSTER)
    with new_scene(scene_folder, inputs=[path]) as draft:
        # An earlier scene only gives way to one that the play fits.
        track_clip(path, draft, detector=finder, court="none")
        with TemporaryDirectory() as scratch:  # a calibration is not among the files of `track`
            trial = Scene(shutil.copytree(draft, Path(scratch, "scene")))
            with silently():
                calibrate_new(trial, None)
            resolve_players(trial, play)
            camera = CalibrationFiles.in_scene(trial).present()
            found = (camera, read_picture(trial.folder / OVERLAY)) if camera else None
    files = CalibrationFiles.in_scene(Scene(scene_folder))
    with locked(scene_folder), suppress(OutputError):
        if found and not files.camera.exists():
            files.write(*found)
    calibrate_new(Scene(scene_folder), None)  # if there is still no camera, it says why
    return Scene(scene_folder)
