"""Space controlled, seen from above: the real play beside the what-if, with the offside line and the ball."""

import cv2
import numpy as np

from counterplay.core.arrays import Array, Image, Size
from counterplay.courts.model import Court
from counterplay.motion.attack import teams_of
from counterplay.motion.ball.holders import NOBODY
from counterplay.overlays import drawing
from counterplay.overlays.drawing import INK, WHAT_IF, WHITE, Colour
from counterplay.overlays.previews import TEAM_COLOURS
from counterplay.overlays.top_view import Overhead
from counterplay.tactics.assessment import Assessment
from counterplay.tactics.space import Grid, Moment
from counterplay.tactics.verdict import Verdict

_PANEL: Size = (800, 560)
#: In pixels.
_GUTTER, _BELOW_TAG = 6, 12
#: Cells along the court for the edge of the view, and how many of those lie along one cell of control.
_COLUMNS, _COARSER = 360, 5
_OFFSIDE: Colour = (235, 60, 50)
#: The most that a team's colour covers the court, how deep it is beside a tag's, and the light out of view.
_COVER, _DEPTH, _DIMMED = 0.62, 0.75, 0.5
#: Seconds of a run that are drawn, and within which a pass or a shot belongs to the moment.
_TRAIL, _SOON = 2.0, 0.15


def draw_space(verdict: Verdict) -> Image | None:
    """None if the scene has no court with goals."""
    if verdict.moments is None or verdict.space is None:
        return None
    resolved, (_, shown) = verdict.resolved, verdict.moments
    court, frame = shown.passage.court, shown.frame
    assert court is not None and shown.sides.goal is not None
    grid, plays = Grid.of(resolved.field, court, frame, _COLUMNS), (verdict.real, verdict.what_if)
    colours = {
        player: TEAM_COLOURS.get(team, TEAM_COLOURS[None])
        for moment in verdict.moments
        for player, team in zip(moment.passage.ids.tolist(), teams_of(moment.passage).tolist(), strict=True)
    }
    ends = [ball.target for play in plays for ball in play.passes]
    places = np.vstack(
        [*(moment.passage.places[frame] for moment in verdict.moments), shown.sides.goal, *ends]
    )
    above = Overhead(court, _PANEL, places, colours, resolved.lineup)

    panels = []
    titles = ("Real", WHITE), ("What if", WHAT_IF)
    for moment, play, space, (title, colour) in zip(
        verdict.moments, plays, verdict.space, titles, strict=True
    ):
        passage, first = moment.passage, max(frame - round(_TRAIL * moment.passage.fps), 0)
        paths = {player: passage.places[:, column] for player, column in passage.columns.items()}
        moved = {player: paths[player] for player in resolved.changes if player in paths}
        panel = above.with_paths({}, {})
        _tint(panel, above, grid, moment, play.team)
        _draw_offside_line(panel, above, court, moment)
        for path in moved.values():
            if np.isfinite(run := above.pixels(path[first : frame + 1])).any():
                drawing.draw_path(panel, run, colour, dashed=True)
        _draw_kicks(panel, above, moment, play, colour)
        panel = above.with_people(panel, paths, frame, moved if moment is shown else {})
        if np.isfinite(ball := above.pixels(moment.ball)).all():
            is_held = passage.holders[frame] != NOBODY  # and so would hide a tag
            drawing.draw_dot(panel, ball + np.array([0, _BELOW_TAG * is_held]), WHITE)
        team = resolved.lineup.team_name(play.team)
        drawing.draw_label(panel, title, np.array([_PANEL[0] / 2, 0]), colour, align=(0.5, 0), points=18)
        key = f"{team}: {space.share:.0%} of the view at {space.t:.1f} s"
        drawing.draw_label(panel, key, np.array([0, _PANEL[1]]), TEAM_COLOURS[play.team], align=(0, 1))
        panels.append(panel)
    return np.hstack([panels[0], np.full((_PANEL[1], _GUTTER, 3), INK, np.uint8), panels[1]])


def _tint(panel: Image, above: Overhead, grid: Grid, moment: Moment, team: int) -> None:
    """Each team's colour where it has control. What the camera does not show is dimmed."""
    coarse = grid.centres[_COARSER // 2 :: _COARSER, _COARSER // 2 :: _COARSER]
    lead = 2 * moment.control(coarse.reshape(-1, 2)).reshape(coarse.shape[:2]) - 1
    lead = _on_panel(lead, coarse, above, cv2.BORDER_REPLICATE)
    on_court, seen = (_on_panel(mask, grid.centres, above) for mask in (grid.on_court, grid.in_view))
    ours, theirs = _DEPTH * np.array([TEAM_COLOURS[team], TEAM_COLOURS[1 - team]], np.float32)
    tinted = panel + _COVER * np.abs(lead) * on_court * (np.where(lead > 0, ours, theirs) - panel)
    panel[:] = tinted * (_DIMMED + (1 - _DIMMED) * seen)


def _on_panel(values: Array, centres: Array, above: Overhead, border: int = cv2.BORDER_CONSTANT) -> Array:
    """The (rows, columns) values of cells with these centres, for each pixel."""
    cells = np.array([(0, 0), (1, 0), (0, 1)])
    pixels = above.pixels(centres[cells[:, 1], cells[:, 0]])
    to_panel = cv2.getAffineTransform(cells.astype(np.float32), pixels.astype(np.float32))
    return cv2.warpAffine(values.astype(np.float32), to_panel, _PANEL, borderMode=border)[..., None]


def _draw_offside_line(panel: Image, above: Overhead, court: Court, moment: Moment) -> None:
    if lines := moment.offside_lines:
        x = lines.call(0, lines.goal).line
        ends = above.pixels(np.array([(x, 0), (x, court.width)]))
        cv2.line(panel, *ends.round().astype(int).tolist(), _OFFSIDE, 2, cv2.LINE_AA)
        drawing.draw_label(panel, "offside line", np.array([ends[0, 0], _PANEL[1] - 24]), _OFFSIDE)


def _draw_kicks(panel: Image, above: Overhead, moment: Moment, play: Assessment, colour: Colour) -> None:
    """The pass or the shot that is played at this moment, or is on its way."""
    now, goal = moment.frame / moment.passage.fps, moment.sides.goal
    ways = [(ball.origin, ball.target) for ball in play.passes if -_SOON <= now - ball.t <= ball.seconds]
    if play.shot and goal is not None and abs(now - play.shot.t) <= _SOON:
        ways.append((play.shot.place, (goal[0], goal[1])))
    for way in ways:
        drawing.draw_path(panel, above.pixels(np.array(way)), colour)
