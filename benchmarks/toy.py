"""The toy's figures and its time, for each seed given. Its models and pictures go to runs/toy/.

The scores come from the generated pixels. `fast` makes 24 passes of the model, and `official` 100.
"""

import sys
import time
from dataclasses import asdict

from counterplay import train_toy

if __name__ == "__main__":
    for seed in map(int, sys.argv[1:] or [0]):
        wall, cpu = time.perf_counter(), time.process_time()
        scores = train_toy(f"runs/toy/{seed}", seed=seed)
        print(
            f"seed {seed}: {time.perf_counter() - wall:.0f} s, {time.process_time() - cpu:.0f} s of CPU time"
        )
        for name, value in asdict(scores).items():
            print(f"  {name:22} {value:.3f}", flush=True)
