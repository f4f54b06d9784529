"""Box files as people have them. Each format has one module, with a `read` and a `render`."""

from counterplay.io.boxes.formats import FORMATS, read_boxes, write_boxes

__all__ = ["FORMATS", "read_boxes", "write_boxes"]
