"""Writing outputs, so that a killed run leaves the old or the new and a user's file is never replaced."""
# ruff: noqa: F401

from counterplay.io.outputs.drafts import scratch_folder
from counterplay.io.outputs.updates import locked
from counterplay.io.outputs.writing import (
    check_output,
    lack_of_room,
    output_file,
    output_folder,
    staged_file,
    unused_name,
    updated_folder,
    write_file,
)
