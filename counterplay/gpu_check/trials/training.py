"""Fine-tuning on the drawn clips."""

import gc
import json
import socket
import subprocess
import sys
from functools import partial

from counterplay.core.progress import quietly
from counterplay.finetune.job import finetune_lora
from counterplay.finetune.needs import gpu_gigabytes
from counterplay.finetune.settings import TrainingSettings
from counterplay.gpu_check.plan import Figures, NotTried, Plan, stage
from counterplay.gpu_check.trials.clips import drawn_frames, drawn_request
from counterplay.gpu_check.trials.generation import wan_of
from counterplay.io.pictures import write_png
from counterplay.models.devices import probe_cuda
from counterplay.simulate.wan.settings import SMALL_MODEL

_STEPS = 3


def finetune(plan: Plan) -> Figures:
    """At full size the recipe is the default one, whose memory `finetune` foresees."""
    run = partial(
        finetune_lora,
        plan.source("clips"),
        plan.scratch / "finetune",
        model=plan.source("wan"),
        size=plan.size,
        frames=plan.frames,
        device=plan.device,
        dtype="bfloat16",
    )
    run(steps=_STEPS, val_clips=0)
    with stage("Resuming and validating"), quietly():
        done = run(steps=_STEPS + 1, val_clips=1, validate_every=_STEPS + 1)
    if done.resumed_from != _STEPS:
        raise RuntimeError(f"The run resumed from step {done.resumed_from}, and not {_STEPS}.")
    gc.collect()  # or the trained model would count towards the next one's peak
    with stage("Generating with the LoRA"), quietly():
        list(wan_of(plan, lora=done.lora, steps=1).generate(drawn_request(plan)))
    foreseen = {"foreseen_gpu_gigabytes": gpu_gigabytes(TrainingSettings(), plan.size, plan.frames)}
    return {"loss": round(done.loss, 4)} | ({} if plan.small else foreseen)


def judge(plan: Plan) -> Figures:
    from counterplay.judge_training.job import finetune_judge

    folder = plan.scratch / "questions"
    folder.mkdir()
    write_png(folder / "frame.png", drawn_frames(plan)[0])
    question = {"image_id": "frame.png", "question": "Which sport is this?", "answer": "soccer"}
    (folder / "questions.json").write_text(json.dumps([question] * 2), encoding="utf-8")
    done = finetune_judge(
        folder / "questions.json",
        plan.scratch / "judge",
        model=plan.source("judge"),
        picture_side=64 if plan.small else 1024,
        steps=_STEPS,
        batch_size=2,
        accumulation=1,
        device=plan.device,
    )
    return {"loss": round(done.loss, 4)}


def on_two_gpus(plan: Plan) -> Figures:
    if plan.device != "cpu" and sum(not gpu.problem for gpu in probe_cuda().gpus) < 2:
        raise NotTried("It needs two GPUs, and torch can use one.")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launch = f"--multi_gpu --num_processes 2 --main_process_ip 127.0.0.1 --main_process_port {port}"
    command = [sys.executable, "-m", "accelerate.commands.launch", *launch.split(), "-m", "counterplay"]
    command += ["finetune", plan.source("clips"), "-o", str(plan.scratch / "two"), "--json"]
    command += ["--model", SMALL_MODEL, "--steps", str(_STEPS), "--val-clips", "0"]
    with stage("Training in two processes"):
        answer = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    [result] = (json.loads(line) for line in answer.splitlines() if line.startswith("{"))  # NCCL prints too
    return {"loss": round(result["loss"], 4)}
