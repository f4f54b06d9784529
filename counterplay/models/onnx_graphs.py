"""Running networks through ONNX Runtime on the CPU. It loads no torch."""

from functools import cache
from pathlib import Path
from typing import Any

from counterplay.core.installation import require

#: Counterplay's own networks. `training/` makes them, and each has a card beside it.
PACKAGED = Path(__file__).with_name("packaged")


def open_session(path: Path, threads: int = 1) -> Any:
    """Several threads may run one session at once, which shares out the cores better than `threads` does."""
    runtime = require("onnxruntime")
    runtime.disable_telemetry_events()
    options = runtime.SessionOptions()
    options.log_severity_level = 3
    options.intra_op_num_threads = threads
    # Pictures differ in size, so a memory plan for each size would seldom be reused.
    options.enable_mem_pattern = False
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # other stages need the cores
    return runtime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])


@cache
def packaged_session(name: str) -> Any:
    return open_session(PACKAGED / f"{name}.onnx")
