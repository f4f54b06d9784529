"""A view's HTML, taken apart."""

import base64
import io
from html.parser import HTMLParser

import av
import numpy as np
import PIL.Image


class Markup(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self._words = [], []
        self.feed(html)

    @classmethod
    def of(cls, thing):
        return cls(thing._repr_html_())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        if self.lasttag != "style":
            self._words += data.split()

    @property
    def text(self):
        return " ".join(self._words)

    def values(self, tag, attribute):
        return [attributes[attribute] for name, attributes in self.tags if name == tag]

    @property
    def pictures(self):
        return [np.asarray(PIL.Image.open(file)).astype(int) for file in self._files("img")]

    @property
    def videos(self):
        return [
            np.array([frame.to_ndarray(format="rgb24") for frame in av.open(file).decode(video=0)])
            for file in self._files("video")
        ]

    @property
    def curves(self):
        """Per cent of the plot, from its top left. The legend's strokes are left out."""
        lines = [points for points in self.values("polyline", "points") if points != "0,6 28,6"]
        return [[tuple(map(float, point.split(","))) for point in line.split()] for line in lines]

    def _files(self, tag):
        return [io.BytesIO(base64.b64decode(source.partition(",")[2])) for source in self.values(tag, "src")]
