"""One pass of the full-size transformer, with random weights, through the public loader: time and memory.

It runs in bfloat16, and the memory is main memory.
"""

import argparse
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import torch
from safetensors.torch import save_file

from counterplay.simulate.wan.pipeline import FunControlPipeline
from counterplay.simulate.wan.settings import Runtime
from counterplay.simulate.wan.transformer import Conditions, velocity

KEYS = Path(__file__).parents[1] / "tests/golden/wan/full_size_keys.tsv"


def write_random_checkpoint(folder):
    """With the real one's 985 names and shapes."""
    torch.manual_seed(0)
    weights = {}
    for line in KEYS.read_text().splitlines():
        key, shape = line.split("\t")
        weight = torch.empty([int(side) for side in shape.split("x")], dtype=torch.bfloat16)
        is_gain = weight.ndim == 1 and key.endswith("weight")
        weights[key] = weight.fill_(1) if is_gain else weight.uniform_(-0.02, 0.02)
    save_file(weights, folder / "diffusion_pytorch_model.safetensors")


def memory(device):
    """The peaks so far, in words."""
    main = f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9:.2f} GB of main memory"
    if device.type != "cuda":
        return main
    allocated = torch.cuda.max_memory_allocated(device) / 1e9
    return f"{allocated:.2f} GB on {torch.cuda.get_device_name(device)}, {main}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", default="128x80")
    parser.add_argument("--frames", type=int, default=5)
    parser.add_argument("--device")
    options = parser.parse_args()
    width, height = map(int, options.size.split("x"))

    with tempfile.TemporaryDirectory() as folder:
        # In another process, so that making the weights does not count towards the peak.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            pool.submit(write_random_checkpoint, Path(folder)).result()
        started = time.perf_counter()
        pipe = FunControlPipeline.load(folder, runtime=Runtime(options.device, "bfloat16"))
        seconds = time.perf_counter() - started
        print(f"{pipe.transformer.num_parameters():,} parameters, loaded in {seconds:.1f} s")

        device = pipe.placement.device
        noise, control, context = torch.randn(3, 1, 16, options.frames // 4 + 1, height // 8, width // 8)
        image, text = torch.randn(1, 257, 1280), torch.randn(1, 512, 4096)
        conditions = Conditions(control, context, image, text, context[:, :, :1]).to(device)
        started, busy = time.perf_counter(), time.process_time()
        flow = velocity(pipe.transformer, noise.to(device), 700, conditions).cpu()
        seconds, busy = time.perf_counter() - started, time.process_time() - busy

    print(f"One pass at {width}x{height}x{options.frames} in bfloat16: {seconds:.1f} s ({busy:.1f} s of CPU)")
    print(f"Output {tuple(flow.shape)}, standard deviation {flow.std():.2f}; peak {memory(device)}")


if __name__ == "__main__":
    main()
