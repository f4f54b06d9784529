"""`counterplay bench` on a local Ray against one process: undisturbed, and with its processes killed.

There are six drawn clips and two workers on CPUs. After a restart, no finished clip may be made again.
"""

import tempfile
from pathlib import Path

from counterplay.io.user_folders import cache_folder
from tests.support.bench_trials import CLIPS, Trial, write_split


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_split(folder, frames=16)
        trials = {name: Trial(folder, name) for name in ("one", "two", "killed", "lethal")}
        for trial in trials.values():  # the detector is converted once
            (cache_folder() / "onnx").mkdir(parents=True, exist_ok=True)
            (trial.folder / "cache").mkdir()
            (trial.folder / "cache" / "onnx").symlink_to(cache_folder().absolute() / "onnx")
        one, two, killed, lethal = trials.values()

        def report(title, trial):
            (expected,), runs = one.stored(), trial.stored()
            same = sum(runs[0].clips[clip] == expected.clips[clip] for clip in CLIPS)
            print(
                f"{title}: {len(runs)} run stored, {runs[0].summary['evaluated']} clips evaluated, "
                f"{runs[0].summary['failed']} failed; {same} of {len(CLIPS)} clips "
                f"{'and all else ' * (runs[0] == expected)}as in one process. Of {len(trial.processes)} "
                f"processes {len(trial.orphans())} left. Beyond loopback: {trial.beyond_loopback()}."
            )

        print(f"One process: Video mIoU {one.run()['summary']['holistic_video_miou_mean']:.6f}.")
        two.run("--workers", "2")
        report("Two workers", two)

        before = {clip: len(killed.journal.begun(clip)) for clip in killed.interrupt()}
        killed.run("--workers", "2")
        report("A worker killed, then the driver", killed)
        again = sum(len(killed.journal.begun(clip)) - count for clip, count in before.items())
        print(f"  Of the {len(before)} clips finished when the driver was killed, {again} were made again.")

        lethal.journal.order("die", CLIPS[2]).touch()
        lethal.run("--workers", "2")
        report("One clip kills every worker that takes it", lethal)


if __name__ == "__main__":
    main()
