"""Draws a page with no browser."""

import html
import json
import re

from streamlit.testing.v1 import AppTest


def draw(cache, monkeypatch, page, /, **choices):
    """The text of the page."""
    return text_of(markup_of(cache, monkeypatch, page, **choices))


def text_of(markup):
    return html.unescape(re.sub(r"<[^>]*>", "", markup))


def run_page(cache, monkeypatch, page, /, **choices):
    """The page as an `AppTest` that has run once."""
    monkeypatch.setenv("MEMLENS_CACHE", str(cache.root))
    app = AppTest.from_string(
        f"from dashboard.app import draw\ndraw({page!r})", default_timeout=300
    )
    app.query_params.update(choices)
    app.run()
    assert not app.exception, [(error.value, error.stack_trace) for error in app.exception]
    return app


def markup_of(cache, monkeypatch, page, /, **choices):
    markup = []
    for element in run_page(cache, monkeypatch, page, **choices).main:
        if element.type == "html" and not element.proto.body.startswith("<style>"):
            markup.append(element.proto.body)
        elif element.type == "bidi_component":
            markup.append(json.loads(element.proto.json).get("html", ""))
        elif element.type == "button":
            markup.append(html.escape(element.label))
        elif element.type == "markdown":
            markup.append(element.value)
    return " ".join(markup)
