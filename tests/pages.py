"""Draws a page with no browser."""

import html
import json
import re

from streamlit.testing.v1 import AppTest


def draw(cache, monkeypatch, page, /, **choices):
    """The text of the page."""
    monkeypatch.setenv("MEMLENS_CACHE", str(cache.root))
    app = AppTest.from_string(
        f"from dashboard.app import draw\ndraw({page!r})", default_timeout=300
    )
    app.query_params.update(choices)
    app.run()
    assert [error.value for error in app.exception] == []
    markup = [element.proto.body for element in app.get("html")]
    markup = [body for body in markup if not body.startswith("<style>")]
    markup += [json.loads(block.proto.json).get("html", "") for block in app.get("bidi_component")]
    markup += [element.value for element in app.markdown]
    return html.unescape(re.sub(r"<[^>]*>", "", " ".join(markup)))
