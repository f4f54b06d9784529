"""The most that Counterplay takes on. Each lies well above what real footage brings."""

from counterplay.core.arrays import Size

MIB = 2**20

#: A picture's longer side, and its pixels: twice those of 8K.
LONGEST_SIDE, MOST_PIXELS = 16_384, 8192 * 8192
#: In a scene, or in one read of a video: two minutes at 60 fps.
MOST_FRAMES = 7200
#: In a scene, where each has a matte of their own.
MOST_PLAYERS = 1000

#: In a box file. A whole match at 50 fps has 7 million boxes.
MOST_BOXES, MOST_TRACKS = 10_000_000, 100_000
#: The highest frame number in a box file: 46 hours at 60 fps.
LAST_FRAME = 10_000_000
#: Pixels from the picture's corner to a box's side.
FARTHEST_PIXEL = 1_000_000
#: The marked landmarks of one picture.
MOST_POINTS = 500
#: In a YAML file, once its aliases are expanded.
MOST_VALUES = 250_000
#: Of lists, mappings or elements inside each other, in YAML, JSON or XML.
DEEPEST_NESTING = 32

#: Bytes of a file that people type: a play, or calibration points.
LARGEST_TYPED_FILE = 4 * MIB
#: Bytes of a file that programs write: boxes, captions, tracking data, results.
LARGEST_DATA_FILE = 1024 * MIB
#: Bytes that a zip may expand to, since one of a few kilobytes can hold gigabytes.
LARGEST_UNZIPPED = 256 * MIB

PICTURE_LIMIT = f"the limit of {LONGEST_SIDE} pixels a side and {MOST_PIXELS / 1e6:.0f} megapixels"


def is_too_large(size: Size) -> bool:
    return max(size) > LONGEST_SIDE or size[0] * size[1] > MOST_PIXELS
