"""The names of the files in a run's folder, and the version of its record."""

VIDEO = "generated.mp4"
COMPARISON = "compare.mp4"
SCRIPTED_BOXES = "boxes.txt"
TRACKED_BOXES = "tracked.txt"
SPACE = "space.png"
RECORD = "run.json"
RECORD_VERSION = 1
