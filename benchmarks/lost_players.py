"""Cut each player's track short, remove them, and count what is left of them and what is taken from others.

python -m benchmarks.lost_players [SCENE...]    real scenes, against their own mattes
python -m benchmarks.lost_players               drawn matches, tracked from cut boxes, against the truth

Half the track is cut from each of 12 players in four drawn matches. The shares are of the frames without a
box: those where over a quarter of the body shows, where that much is taken from others, and that are warned
of.
"""

import copy
import sys
import tempfile
from pathlib import Path

import numpy as np

from counterplay import Play, Scene, check_play, track_clip
from counterplay.core.pictures import eroded
from counterplay.drawn import DrawnMatch
from counterplay.scene.mattes import Matte, Mattes
from counterplay.workflows.render_session import RenderSession

#: A difference, out of 255, at which a pixel counts as another thing.
CHANGED = 30
#: A player shows in a frame with more than this share of a whole body left.
SHOWS = 0.25


def differs(first, second):
    return np.abs(first.astype(int) - second).max(axis=2) > CHANGED


def outcome(scene, player, frames, truth):
    """For each of `frames`: how much of the player is left, how much of others changed, and any warning.

    `truth` gives a frame's masks of the player and of everyone else, and the picture without the player.
    """
    play = Play().remove(player)
    warned = [(found.start, found.end) for found in check_play(scene, play) if found.kind == "lost"]
    rows = []
    for frame, picture in enumerate(RenderSession(scene).frames(play)):
        if frame in frames:
            own, theirs, empty = truth(frame)
            own, changed = own & differs(scene.frames[frame], empty), differs(picture, scene.frames[frame])
            left = own & ~changed & differs(picture, empty)
            is_warned = any(start - 0.01 <= frame / scene.fps <= end + 0.01 for start, end in warned)
            rows.append((own.sum(), left.sum(), (eroded(theirs, 1) & changed).sum(), is_warned))
    whole, left, taken, is_warned = np.array(rows).T
    return np.column_stack([left / whole.max(), taken / whole.max(), is_warned])


def cut(tracks, player, frames):
    return tracks[(tracks.id != player) | ~np.isin(tracks.frame, frames)]


def halves(count, player):
    """The later half for every other player, and the earlier for the rest."""
    return range(count // 2, count) if player % 2 else range(count // 2)


def in_a_real_scene(whole):
    """Where a player is cut from the track, their pixels go to nobody."""
    for player in whole.players:
        if len(whole.tracks.of(player)) == whole.frame_count:
            frames, scene = halves(whole.frame_count, player), copy.copy(whole)
            scene.frames, scene.background = whole.frames, whole.background
            scene.tracks, scene.mattes = cut(whole.tracks, player, frames), Mattes(whole.mattes[0].ids)
            for frame in range(whole.frame_count):
                matte = whole.mattes[frame]
                scene.mattes[frame] = Matte(
                    matte.ids, matte.labels * ~(matte.trace(player) & (frame in frames))
                )

            def truth(frame, player=player):
                matte, empty = whole.mattes[frame], whole.background[frame]
                solid = eroded(matte.bodies() & differs(whole.frames[frame], empty), 1)
                return solid & matte.body(player), solid & ~matte.body(player), empty

            yield outcome(scene, player, frames, truth)


def in_a_drawn_match(seed, folder):
    match = DrawnMatch(seed, size=(624, 360), frames=45)
    clip = match.save(folder / f"{seed}.mp4")
    for player in np.random.default_rng(seed).choice(10, 3, replace=False).tolist():
        player, frames = player + 1, halves(match.frame_count, player + 1)
        scene = track_clip(clip, folder / f"{seed}-{player}", boxes=cut(match.tracks.players, player, frames))

        def truth(frame, player=player):
            ids = match.mattes(frame)
            return ids == player, (ids > 0) & (ids != player), match.with_paths({player: None}).frame(frame)

        yield outcome(scene, player, frames, truth)


def report(name, outcomes):
    left, taken, warned = np.vstack(outcomes).T
    print(
        f"{name}: {len(outcomes)} players, {len(left)} frames. Shown in {(left > SHOWS).mean():.1%}, "
        f"and with no warning in {((left > SHOWS) & (warned == 0)).mean():.1%}. "
        f"As much is taken from others in {(taken > SHOWS).mean():.1%}. Warned of: {warned.mean():.1%}."
    )


if __name__ == "__main__":
    for name in sys.argv[1:]:
        report(name, list(in_a_real_scene(Scene(name))))
    if not sys.argv[1:]:
        with tempfile.TemporaryDirectory() as folder:
            report("drawn", [each for seed in range(5, 9) for each in in_a_drawn_match(seed, Path(folder))])
