"""The model that a LoRA is trained on: what it is, and keeping only its transformer in memory."""

import gc
from pathlib import Path

import torch

from counterplay.finetune.processes import shared_map
from counterplay.io.digests import digest_of, short_digest
from counterplay.models.files import shards
from counterplay.simulate.wan.codec import WanCodec
from counterplay.simulate.wan.image_encoder import ClipEncoder
from counterplay.simulate.wan.pipeline import FunControlPipeline
from counterplay.simulate.wan.sources import fetch, model_parts


def part_digests(model: Path | str) -> dict[str, str]:
    """By content, so that a run can be resumed with the model in another place."""

    def digest(part: str) -> str:
        main = fetch(model, part)
        files = [*shards(main), main.with_name("config.json")]
        return short_digest(digest_of(file) for file in files if file.is_file())

    parts = list(model_parts(model))
    return dict(zip(parts, shared_map(digest, parts, "Checking the model"), strict=True))


def free_encoders(pipeline: FunControlPipeline, model: Path | str) -> None:
    """They load again when next used. The text encoder is never kept."""
    pipeline.codec = WanCodec(model, pipeline.placement)
    pipeline.image_encoder = ClipEncoder(model, pipeline.placement)
    gc.collect()
    torch.cuda.empty_cache()
