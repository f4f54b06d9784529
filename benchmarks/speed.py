"""`track` and the first `simulate`, as whole commands, against the stock recipe's detection alone.

The stock recipe is DETR with its default processor on every frame, timed on a third of them. Ours includes
start-up. The figures are for `soccer_counter_pan basketball_rebound`.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import torch
from transformers import AutoImageProcessor, AutoModelForObjectDetection

from counterplay import Scene
from counterplay.conditioning.suggestion import suggest_play
from counterplay.io.video import read_clip
from tests.support.data import DETR, clip_path


def command_seconds(*arguments):
    started = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "counterplay", *map(str, arguments)], check=True, capture_output=True
    )
    return time.perf_counter() - started


def stock_seconds(frames, model, processor):
    started = time.perf_counter()
    with torch.inference_mode():
        for frame in frames:
            processor.post_process_object_detection(model(**processor(images=frame, return_tensors="pt")))
    return time.perf_counter() - started


def main():
    stock = (
        AutoModelForObjectDetection.from_pretrained(DETR).eval(),
        AutoImageProcessor.from_pretrained(DETR),
    )
    for name in sys.argv[1:] or ["soccer_counter_pan"]:
        frames = read_clip(clip_path(name)).frames
        # Every frame costs the stock recipe the same, so a third are timed: half before and half after,
        # so that a machine that speeds up or slows down favours neither side.
        stock_seconds(frames[:1], *stock)
        baseline = stock_seconds(frames[::6], *stock)
        with tempfile.TemporaryDirectory() as temporary:
            scene, play = Path(temporary) / "scene", Path(temporary) / "play.yaml"
            tracking = command_seconds("track", clip_path(name), "-o", scene)
            runs = []
            for players in (2, 1):
                suggest_play(Scene(scene), players).save(play)
                runs.append(command_seconds("simulate", scene, "--play", play, "-o", Path(temporary) / "out"))
        baseline = (baseline + stock_seconds(frames[3::6], *stock)) * len(frames) / len(frames[::3])
        print(
            f"{name}: stock {baseline:.0f} s; track {tracking:.1f} s, {baseline / tracking:.1f} times; "
            f"with the first simulate ({runs[0]:.1f} s) {baseline / (tracking + runs[0]):.1f} times; "
            f"a second play {runs[1]:.1f} s"
        )


if __name__ == "__main__":
    main()
