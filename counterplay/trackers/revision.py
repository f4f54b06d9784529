"""The tracker's revision. Each is the release that first gave today's results."""

#: Runs are ranked together only if this is the same. Change it when the same clip would give other tracks,
#: as when a packaged network is trained again.
TRACKER_REVISION = "0.2.0"
#: A scene's ball is looked for again when this changes.
BALL_REVISION = "0.2.0"
