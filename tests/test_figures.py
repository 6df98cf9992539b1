"""Charts and tables that go on a slide as they are."""

import json
from xml.etree import ElementTree

import pytest
from streamlit.testing.v1 import AppTest

import memlens as api
from core.render.latex import leaderboard_latex
from tests.conftest import memlens

# A view, how many charts it offers, and what each one's heading names.
VIEWS = [
    ("score", {"caption": "A clown \x0b<&> waits"}, 1, "lexicon"),
    ("score", {"score_view": "Compare", "pin": ["A clown waits", "Fog rolls"]}, 1, "lexicon"),
    ("storyboard", {}, 1, "lexicon"),
    ("words", {}, 3, "demo"),
    ("words", {"term": "clown"}, 1, "demo"),
    ("words", {"words_view": "Test a hypothesis", "words": "clown"}, 2, "demo"),
    ("videos", {}, 1, "lexicon"),
    ("runs", {}, 1, "explainable"),
    ("runs", {"runs_view": "One run", "run": "bow-svr"}, 1, "bow-svr"),
    ("runs", {"runs_view": "In words", "run": "lexicon"}, 1, "lexicon"),
    ("runs", {"runs_view": "Folds and agreement"}, 1, "explainable"),
    ("topics", {}, 1, "demo"),
    ("surprise", {}, 1, "roberta"),
    ("paper", {}, 1, "Memento10k"),
    ("paper", {"finding": "perplexity"}, 2, "perplexity"),
]


@pytest.mark.parametrize(("page", "choices", "count", "named"), VIEWS, ids=range(len(VIEWS)))
def test_each_chart_downloads_with_a_title(demo_cache, monkeypatch, page, choices, count, named):
    monkeypatch.setenv("MEMLENS_CACHE", str(demo_cache.root))
    app = AppTest.from_string(
        f"from dashboard.app import draw\ndraw({page!r})", default_timeout=300
    )
    app.query_params.update(choices)
    keys = [button.key for button in app.run().button if "SVG" in button.label]
    assert len(keys) == count
    for key in keys:
        blocks = app.button(key).click().run().get("bidi_component")
        (file,) = filter(None, (json.loads(block.proto.json).get("file") for block in blocks))
        svg = ElementTree.fromstring(file["text"])
        assert svg.find("{*}title").text
        assert named in " ".join(svg.itertext())
        assert "nan" not in file["text"].replace("dominant", "")


def test_latex_has_readable_names_and_no_empty_column(demo_cache, tmp_path):
    board = api.leaderboard("demo", cache=demo_cache.root).head(2)
    table = leaderboard_latex(board.assign(run=["a<b_1", "c>d"], note="", mse=None), "demo")
    assert r"a\textless{}b\_1 & $0." in table
    assert "Data: demo.\nTarget: short-term.\nSplit: train (out-of-fold)." in table
    assert r"c\textgreater{}d" in table
    assert "Note" not in table
    assert "MSE" not in table
    assert memlens(demo_cache, "findings", "--out", tmp_path / "f.tex").code == 0
    findings = (tmp_path / "f.tex").read_text("utf-8")
    assert findings.count(r" \\") == len(api.findings(demo_cache.root)) + 1
    assert findings.isascii()
