"""Pictures small enough for one request to an endpoint."""

import base64

import cv2

from counterplay.core.arrays import Array, Image
from counterplay.io.pictures import encode_jpeg

#: For all the pictures of a question, as text. It keeps a request under 4 MB.
_MOST_BYTES = 3_800_000
_QUALITIES = (90, 80, 70)
#: Pictures are shrunk a little more than seems needed, so that one round is enough.
_UNDERSHOOT = 0.95


def data_urls(pictures: Array) -> list[str]:
    """JPEG files of the best quality that fits. They are shrunk only if the lowest does not."""
    scale = 1.0
    while True:
        for quality in _QUALITIES:
            urls = [_data_url(picture, scale, quality) for picture in pictures]
            if (size := sum(map(len, urls))) <= _MOST_BYTES:
                return urls
        scale *= _UNDERSHOOT * (_MOST_BYTES / size) ** 0.5  # the size goes roughly with the area


def _data_url(picture: Image, scale: float, quality: int) -> str:
    picture = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    jpeg = encode_jpeg(picture, quality, optimize=True)
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
