"""The memory of a full-size training step, traced with fake tensors, beside what `finetune` foresees."""

import argparse
import weakref

import torch
from torch._subclasses import FakeTensorMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from counterplay.finetune.adapters import trainable_weights
from counterplay.finetune.needs import gpu_gigabytes
from counterplay.finetune.settings import TrainingSettings
from counterplay.simulate.wan.transformer import Conditions, FunControlTransformer, velocity


class Peak(TorchDispatchMode):
    """The most bytes that the results of torch's operations have held at once."""

    def __init__(self):
        super().__init__()
        self.live, self.bytes = {}, 0

    def __torch_dispatch__(self, operation, types, arguments=(), options=None):
        result = operation(*arguments, **options or {})
        for storage in (leaf.untyped_storage() for leaf in tree_leaves(result) if torch.is_tensor(leaf)):
            if id(storage) not in self.live:
                self.live[id(storage)] = storage.nbytes()
                weakref.finalize(storage, self.live.pop, id(storage))
        self.bytes = max(self.bytes, sum(self.live.values()))
        return result


def traced_gigabytes(settings, size, frames, dtype):
    """The weights, the LoRA's gradients and the activations. The optimiser's moments are left out."""
    with torch.device("meta"):
        transformer = torch.nn.Module.to(FunControlTransformer(), dtype)
        trainable_weights(transformer, settings)
    if settings.gradient_checkpointing:
        transformer.enable_gradient_checkpointing()
    with FakeTensorMode(allow_non_fake_inputs=True), Peak() as peak:
        fakes = {
            name: torch.empty(tensor.shape, dtype=tensor.dtype, requires_grad=tensor.requires_grad)
            for name, tensor in [*transformer.named_parameters(), *transformer.named_buffers()]
        }
        for name, fake in fakes.items():
            home, _, attribute = name.rpartition(".")
            module = transformer.get_submodule(home)
            (module._parameters if attribute in module._parameters else module._buffers)[attribute] = fake
        latents = torch.empty(1, 16, frames // 4 + 1, size[1] // 8, size[0] // 8)
        conditions = Conditions(latents, latents, torch.empty(1, 257, 1280), torch.empty(1, 512, 4096))
        with torch.autocast("cpu", torch.bfloat16, enabled=dtype == torch.bfloat16):
            loss = velocity(transformer, latents, 500, conditions).square().mean()
        loss.backward()
    return peak.bytes / 1e9


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", default="832x480")
    parser.add_argument("--frames", type=int, default=81)
    options = parser.parse_args()
    size = tuple(map(int, options.size.split("x")))
    for dtype in ("bfloat16", "float32"):
        for checkpointing in (True, False):
            settings = TrainingSettings(gradient_checkpointing=checkpointing)
            traced = traced_gigabytes(settings, size, options.frames, getattr(torch, dtype))
            asked = gpu_gigabytes(settings, size, options.frames, dtype)
            print(f"{dtype}, checkpointing {checkpointing}: {traced:.1f} GB traced, {asked} GB asked for")


if __name__ == "__main__":
    main()
