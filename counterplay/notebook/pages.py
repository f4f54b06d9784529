"""The templates that every view is made from."""

from functools import cache
from typing import Any

from counterplay.results.report import templates

_templates = cache(templates)


def page(template: str, **content: Any) -> str:
    """HTML that brings its own style, has no script and asks nothing of the network."""
    return _templates(__package__).get_template(f"{template}.html").render(content)
