"""A few drawn clips in the benchmark's layout, for both tasks."""

from fractions import Fraction

from counterplay.drawn import DrawnMatch
from counterplay.io.boxes import write_boxes
from counterplay.io.svi.captions import Caption, Target, write_captions
from counterplay.io.video import write_video

TRAIN, VAL = [f"{number:07}" for number in range(5)], ["0000005"]


def write_small_data(folder, size=(208, 120), frames=10):
    """Clips of 10 frames are no 4k+1, and their sides no multiples of 16."""
    match, captions = DrawnMatch(size=size, frames=frames + 5), {}
    real, empty = list(match.frames()), [match.background(frame) for frame in range(match.frame_count)]
    home = folder / "T7" / "soccer"
    for part in ("clips/00", "backgrounds/00", "bboxes/00", "splits"):
        (home / part).mkdir(parents=True)
    for first, clip in enumerate(TRAIN + VAL):
        players = match.tracks.players
        players = players[(players.frame >= first) & (players.frame < first + frames)]
        players = players.replace(frame=players.frame - first)
        write_video(home / f"clips/00/{clip}.mp4", real[first : first + frames], Fraction(15))
        write_video(home / f"backgrounds/00/{clip}.mp4", empty[first : first + frames], Fraction(15))
        write_boxes(home / f"bboxes/00/{clip}.txt", players)
        start, *_, end = players.of(players.at(0).id[0]).sorted().box
        captions[clip] = Caption(f"Run number {first}.", (Target(start, end, "#1", "run"),))
    write_captions(home / "captions.json", captions)
    for name, ids in (("train", TRAIN), ("val", VAL)):
        (home / "splits" / f"{name}.txt").write_text("\n".join(ids))
    return home
