"""A training step from the latent cache, beside one that encodes its clip afresh.

The weights are random, which does not change the time. The VAE and the transformer's blocks are of the real
size. CLIP and umT5 are tiny, which understates what the cache saves. The ratio depends on `--size`.
"""

import argparse
import json
import os
import statistics
import tempfile
import time
from pathlib import Path

import torch
from diffusers import AutoencoderKLWan

from counterplay.cli.options import parse_size
from counterplay.finetune.clips import TrainingClips
from counterplay.finetune.latents import CachedExamples, LatentCache, encode_clip
from counterplay.finetune.objective import Example
from counterplay.finetune.schedule import Schedule
from counterplay.finetune.settings import TrainingSettings
from counterplay.finetune.training import Learner
from counterplay.io.svi.splits import open_split
from counterplay.simulate.wan.pipeline import FunControlPipeline
from counterplay.simulate.wan.settings import Runtime
from counterplay.simulate.wan.transformer import Conditions, FunControlTransformer
from tests.finetune.small_data import write_small_data
from tests.simulate.wan.small_models import WIDTH, write_small_model

REPEATS = 3


def load_pipeline(folder, layers, dtype):
    model = write_small_model(folder)
    AutoencoderKLWan().save_pretrained(model / "vae")
    pipeline = FunControlPipeline.load(model, runtime=Runtime(dtype=dtype))
    with torch.device(pipeline.placement.device):
        wide = FunControlTransformer(num_layers=layers, text_dim=WIDTH, image_dim=WIDTH)
    pipeline.transformer = wide.type(pipeline.placement.dtype)
    return pipeline


def measure(folder, size, frames, layers, dtype):
    os.environ["COUNTERPLAY_CACHE"] = str(folder / "cache")
    pipeline = load_pipeline(folder / "model", layers, dtype)
    clips = TrainingClips(open_split("t7", write_small_data(folder, frames=frames), "val"), size, frames)
    (clip,) = clips.split.clips.values()
    digest, prompt = clips.digest(clip), clips.prompt(clip)
    learner, cache = Learner(pipeline.transformer, TrainingSettings()), LatentCache(pipeline, "random")
    cache.fill(clips, {clip.id: digest})

    def encoded():
        tensors, _ = encode_clip(pipeline, clips, clip)
        return [Example(tensors.pop("latents"), Conditions(**tensors, text=pipeline.encode_text([prompt])))]

    sources = {"cached": lambda: CachedExamples(cache, [(digest, prompt)]), "afresh": encoded}
    seconds, losses = {name: [] for name in sources}, set()
    learner.step(sources["cached"](), Schedule(1, 1, 0), 0, rate=0)  # to warm up
    for _ in range(REPEATS):
        for name, examples in sources.items():
            start = time.perf_counter()
            losses.add(learner.step(examples(), Schedule(1, 1, 0), 0, rate=0))
            seconds[name].append(time.perf_counter() - start)
    cached, afresh = map(statistics.median, seconds.values())
    return {
        "device": str(pipeline.placement.device),
        "cached_seconds": round(cached, 3),
        "afresh_seconds": round(afresh, 3),
        "ratio": round(afresh / cached, 2),
        "loss_difference": max(losses) - min(losses),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=parse_size, default=(96, 64))
    parser.add_argument("--frames", type=int, default=9)
    parser.add_argument("--layers", type=int, default=30, help="Of the transformer. 30 take 6 GB in float32.")
    parser.add_argument("--dtype", choices=["bfloat16", "float32"])
    with tempfile.TemporaryDirectory() as folder:
        print(json.dumps(measure(Path(folder), **vars(parser.parse_args()))))


if __name__ == "__main__":
    main()
