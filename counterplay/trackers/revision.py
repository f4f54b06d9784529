"""The tracker's revision. Each is the release that first gave today's results."""

#: Runs are ranked together only if this is the same. Change it when the same clip would give other tracks.
TRACKER_REVISION = "0.1.0+dc41e7"
#: A scene's ball is looked for again when this changes.
BALL_REVISION = "0.1.0"
