"""Every view draws, on the starter and on built data, whatever its URL holds."""

import pytest
from streamlit.testing.v1 import AppTest

from dashboard.views.runs import VIEWS
from tests.conftest import memlens

CASES = [
    ("score", {"caption": "zzqq"}),
    ("score", {"caption": " "}),
    ("score", {"caption": "?!"}),
    ("score", {"caption": "A clown\nfog by a dog", "several": "True", "word": "99"}),
    ("score", {"model": "semantic", "caption": "A clown"}),
    ("score", {"black_box": "True", "caption": "A clown"}),
    ("score", {"score_view": "Compare", "pin": ["clown", "zzqq", "fog", "dog"]}),
    ("words", {"target": "long"}),
    ("words", {"term": "jester"}),
    ("words", {"term": "woman"}),
    ("words", {"term": "clo("}),
    ("videos", {"search": "nothing like it", "page": "7"}),
    ("videos", {"human": ["x", "y"], "topic_filter": "1", "plot": "Map of topics", "page": "99"}),
    ("videos", {"video": "180"}),
    *(("runs", {"runs_view": view, "split": split}) for view in VIEWS for split in ("oof", "dev")),
    ("topics", {"topic": "999"}),
    ("surprise", {"caption": "My own words"}),
    ("data", {"source": "Public data"}),
    ("data", {"source": "Folder or file on this machine", "path": "no/such/place"}),
]


def draw(cache, monkeypatch, page, /, **choices):
    monkeypatch.setenv("MEMLENS_CACHE", str(cache.root))
    app = AppTest.from_string(f"from dashboard.app import draw\ndraw({page!r})", default_timeout=60)
    app.query_params.update(choices)
    app.run()
    assert [error.value for error in app.exception] == []
    return " ".join(element.proto.body for element in app.get("html"))


@pytest.mark.parametrize("dataset", ["starter", "demo"])
@pytest.mark.parametrize(("page", "choices"), CASES)
def test_view_draws(demo_cache, monkeypatch, dataset, page, choices):
    assert draw(demo_cache, monkeypatch, page, dataset=dataset, **choices)


def test_the_matrix_appears_once_a_run_crosses_data_sets(own_cache, layout, monkeypatch):
    assert "No video is ever predicted" not in draw(
        own_cache, monkeypatch, "runs", runs_view="Across data sets"
    )
    memlens(
        own_cache,
        "build",
        layout,
        "--name",
        "other",
        "--runs",
        "explainable",
        "--train-on",
        "demo",
        "--target",
        "short",
    )
    assert "No video is ever predicted" in draw(
        own_cache, monkeypatch, "runs", runs_view="Across data sets"
    )


@pytest.mark.parametrize("page", ["score", "runs", "data"])
def test_a_damaged_data_set_gets_a_message(own_cache, monkeypatch, page):
    (own_cache.folder("demo") / "manifest.json").write_text("{")
    assert "is damaged" in draw(own_cache, monkeypatch, page, dataset="demo")
