"""The commented play that a new scene comes with."""

from importlib.resources import files

from counterplay.conditioning.suggestion import suggest_play
from counterplay.plays.places import written
from counterplay.plays.play import FORMAT_VERSION
from counterplay.scene.folder import Scene


def starter_play(scene: Scene) -> str:
    suggested = suggest_play(scene).players
    lines = []
    for player, edit in suggested.items():
        lines += [f"  {player}:", "    path:"]
        lines += [f"      - {{t: {point.t}, to: {written(point.to)}}}" for point in edit.path]
    others = [player for player in scene.players if player not in suggested] or scene.players
    blank = [
        f"  # {scene.players[0]}:",
        "  #   path:",
        f"  #     - {{t: {scene.duration / 2:.2f}, to: [X, Y]}}",
    ]
    template = files(__package__).joinpath("starter_play.txt").read_text(encoding="utf-8")
    return template.format(
        width=scene.size[0],
        height=scene.size[1],
        duration=scene.duration,
        players=", ".join(map(str, scene.players)),
        version=FORMAT_VERSION,
        fingerprint=scene.tracks.players.fingerprint(),
        example="\n".join(lines or blank),
        first=others[0],
        last=others[-1],
    )
