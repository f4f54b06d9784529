"""Every place in a play that names a player, and the moment for which it names them."""

from dataclasses import dataclass
from math import inf

from counterplay.plays.play import Play
from counterplay.plays.yaml_files import Key

#: Seconds that a pass may take, if the play does not say.
_USUAL_FLIGHT = 1.0


@dataclass(frozen=True)
class Mention:
    player: int
    #: Where the id stands in the play's content. A key of two parts ends in the id itself.
    key: Key
    #: Seconds between which the player is meant.
    earliest: float
    latest: float
    #: Such as "3 mark 8 at 0.5". It changes when the mention comes to mean something else.
    label: str


def mentions_in(play: Play) -> list[Mention]:
    """In an order that does not depend on the ids. A moved player stays whoever they were at the start."""
    starts = {player: edit.start for player, edit in play.edits.items()} | dict.fromkeys(play.goals, 0.0)
    mentions = []

    def add(player: int, key: Key, earliest: float, latest: float, label: str) -> None:
        moved = starts.get(player, inf)
        mentions.append(Mention(player, key, min(earliest, moved), min(latest, moved), label))

    for player, edit in play.players.items():
        start = edit.start
        add(player, ("players", player), start, start, f"{player} {edit.move} at {start:g}")
        for move, other in edit.others.items():
            until, words = max(start, starts.get(other, 0)), f"{player} {move} {other} at {start:g}"
            add(other, ("players", player, move), start, until, words)
    for player in play.goals:
        add(player, ("goals", player), 0, 0, f"{player} goal")
    for player, copy in play.copies.items():
        add(copy.of, ("copies", player, "of"), 0, 0, f"{player} copy of {copy.of}")
    for index, event in enumerate(play.ball):
        if event.receiver is not None:
            arrival = event.t + (event.flight or _USUAL_FLIGHT)
            # With a flight, only its end counts. Without, the ball may arrive at any time until then.
            earliest, words = arrival if event.flight else event.t, f"pass to {event.receiver} at {event.t:g}"
            add(event.receiver, ("ball", index, "pass"), earliest, arrival, words)
    return mentions


def named_in(play: Play) -> set[int]:
    """The scene's players whom it names anywhere."""
    return {mention.player for mention in mentions_in(play)} - {*play.copies}
