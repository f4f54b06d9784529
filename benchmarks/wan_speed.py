"""Seconds per clip and peak memory of each preset, on this machine's GPU. Downloads the model if need be."""

import argparse
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import fields, replace
from multiprocessing import get_context

import numpy as np

from benchmarks.wan_full_size import memory
from counterplay.conditioning import control
from counterplay.core.errors import CounterplayError
from counterplay.drawn import DrawnMatch
from counterplay.simulate.wan.pipeline import FunControlPipeline
from counterplay.simulate.wan.settings import DEFAULT_MODEL, DTYPES, PRESETS, Runtime

PROMPT = control.prompt_for_tracks("soccer")


def load(options):
    runtime = Runtime(**{field.name: getattr(options, field.name) for field in fields(Runtime)})
    return FunControlPipeline.load(options.model, lora=options.lora, runtime=runtime)


def encode_prompt(options):
    pipe = load(options)
    started = time.perf_counter()
    pipe.cache_prompts([PROMPT])
    seconds = time.perf_counter() - started
    return f"prompt, once unless cached: {seconds:.1f} s; peak {memory(pipe.placement.device)}"


def measure(options, preset):
    size, count, recipe = tuple(map(int, options.size.split("x"))), options.frames, PRESETS[preset]
    match = DrawnMatch(size=size, fps=15, frames=count)
    frames = np.stack(list(match.frames()))
    boxes = control.control_video(control.track_slots(match.tracks.players, count), size, count)
    inputs = boxes, control.context_video(frames[0], frames, count), PROMPT

    pipe = load(options)
    pipe(*inputs, recipe=replace(recipe, steps=1))  # loads the other models, and compiles
    seconds = []
    for seed in range(options.clips):
        started = time.perf_counter()
        pipe(*inputs, recipe=recipe, seed=seed)
        seconds.append(time.perf_counter() - started)
    return (
        f"{preset}, {recipe.steps} steps: {statistics.median(seconds):.1f} s a clip; "
        f"peak {memory(pipe.placement.device)}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--lora")
    parser.add_argument("--size", default="832x480")
    parser.add_argument("--frames", type=int, default=81)
    parser.add_argument("--clips", type=int, default=1, help="how many to take the median of")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--dtype", choices=DTYPES)
    parser.add_argument("--attention")
    for flag in ("--offload", "--tile", "--compile"):
        parser.add_argument(flag, action="store_true")
    options = parser.parse_args()

    print(f"{options.model}, {options.size}, {options.frames} frames")
    # A process for each line, so that each has a peak of its own.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        try:
            print(pool.submit(encode_prompt, options).result())
            for preset in PRESETS:
                print(pool.submit(measure, options, preset).result())
        except CounterplayError as error:
            raise SystemExit(str(error)) from None


if __name__ == "__main__":
    main()
