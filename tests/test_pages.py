"""What each view shows, on the starter and on built data, whatever its address holds."""

import pytest
from streamlit.testing.v1 import AppTest

from core.text.search import Query
from tests import synthetic
from tests.conftest import memlens, quick_build
from tests.pages import draw

NEEDS_VIDEOS = "This view needs videos"
NO_SCORE = "so it gives no score"
# A page, its address, and what it shows for built data and for the starter, if that is tested.
CASES = [
    ("score", {}, "average video", "non-commercial research"),
    ("score", {"caption": "zzqq"}, NO_SCORE, None),
    ("score", {"caption": " "}, "Type a caption", None),
    ("score", {"caption": "?!"}, NO_SCORE, None),
    (
        "score",
        {"caption": "A clown\nfog", "several": "True", "word": "99"},
        "From 2 captions",
        None,
    ),
    ("score", {"caption": "No dog by a clown", "word": "1"}, "this is not shown", None),
    (
        "score",
        {"caption": "A Jewish clown", "word": "1"},
        "can categorise people",
        "can categorise people",
    ),
    ("score", {"caption": "A clown in Nike boots"}, "Describe what is seen instead", None),
    ("score", {"caption": "A clown\nA clown."}, "a repeat, so left out", None),
    (
        "score",
        {"model": "semantic", "caption": "A clown"},
        "Approximate",
        "'contextual' was fitted",
    ),
    ("score", {"model": "explainable", "caption": "A dog"}, "before any word", None),
    ("score", {"black_box": "True", "caption": "A clown"}, "'semantic' was", "Higher than"),
    ("score", {"score_view": "Compare", "pin": ["clown", "zzqq", "fog"]}, "than video 3", None),
    ("score", {"score_view": "Compare", "pin": ["x" * 50_001, "fog"]}, "the limit is 50,000", None),
    ("storyboard", {"shots": "A clown\n\nzzqq\nfog"}, "Shot 3 scores lowest", None),
    ("storyboard", {"shots": "fog\nFog."}, "cannot be told apart", "cannot be told apart"),
    ("storyboard", {"shots": " "}, "Drop in a clip, or type", None),
    ("words", {"target": "long"}, "Training videos that use the term", None),
    ("words", {"term": "jester"}, "estimated from similar words", None),
    ("words", {"term": "woman"}, "casting changes recall", "1,116 videos"),
    ("words", {"term": "clow("}, "has no weight for", None),
    ("videos", {}, "180 videos. Mean human score", "The starter holds no videos"),
    ("videos", {"search": "nothing like it", "page": "7"}, "No video matches", "No example"),
    ("videos", {"search": "clowns jumping"}, "Search: clowns jumping", "Meanwhile"),
    ("videos", {"topic_filter": "1", "page": "99"}, "Topic: 1. ", "Meanwhile"),
    ("videos", {"plot": "Map of topics", "picked": "9e9 9e9 0 1"}, "No video matches", "Meanwhile"),
    ("videos", {"video": "180"}, "It has no human score", "Meanwhile"),
    ("videos", {"video": "1", "run": "bow-svr"}, "Explained by bow-svr", "Meanwhile"),
    ("videos", {"video": "1", "run": "lda-svr"}, "lda-svr predicts 73%", "Meanwhile"),
    ("runs", {}, "the paper's run 1", None),
    ("runs", {"runs_view": "Compare two", "split": "dev"}, "on 30 common", "on 1,500 common"),
    ("runs", {"runs_view": "One run", "run": "lexicon"}, "One exact weight a word", None),
    ("runs", {"runs_view": "One run", "slices": "length"}, "words a caption", None),
    ("runs", {"runs_view": "In words", "run": "lexicon"}, "lexicon rates these higher", None),
    (
        "runs",
        {"runs_view": "In words", "of": "Where it errs", "run": "authors-i3d"},
        "can fit a",
        "i3d overrates these",
    ),
    ("runs", {"runs_view": "In words", "run": "lda-svr"}, "can fit a word model", NEEDS_VIDEOS),
    ("words", {"words_view": "Test a hypothesis", "words": "clowns"}, "score higher", NEEDS_VIDEOS),
    ("words", {"words_view": "Test a hypothesis", "words": "zzqq"}, "has 0 videos with", None),
    ("runs", {"runs_view": "Folds and agreement"}, "Spearman on 120 videos", NEEDS_VIDEOS),
    ("runs", {"runs_view": "Across data sets"}, "To fill a cell", "Tested on memento10k"),
    ("runs", {"runs_view": "Add a run"}, "Upload a video id", NEEDS_VIDEOS),
    ("paper", {}, "The evidence cannot tell", "word models explain"),
    ("paper", {"finding": "audio"}, "This fetches TRECVid", "your own copy of Memento10k"),
    ("paper", {"finding": "gone"}, "Click a claim", None),
    ("words", {"term": "man, woman"}, "a weight of its own", "casting changes recall"),
    ("runs", {"runs_view": "In words", "of": "Where it errs"}, "largest errors", None),
    ("topics", {"topic": "999"}, "Coherence", "Model-written examples"),
    ("surprise", {}, "These words add up to", None),
    ("surprise", {"caption": "My own words"}, "needs the language model", None),
    ("data", {"source": "Public data"}, "2,204 short videos", None),
    ("data", {"source": "Folder or file on this machine", "path": "no/such"}, "no folder", None),
]


VIEWS = [("demo", page, choices, shown) for page, choices, shown, _ in CASES]
VIEWS += [("starter", page, choices, shown) for page, choices, _, shown in CASES if shown]


@pytest.mark.parametrize(("dataset", "page", "choices", "expected"), VIEWS, ids=range(len(VIEWS)))
def test_what_a_view_shows(demo_cache, monkeypatch, dataset, page, choices, expected):
    assert expected in draw(demo_cache, monkeypatch, page, dataset=dataset, **choices)


def test_the_matrix_appears_once_a_run_crosses_data_sets(own_cache, tmp_path, monkeypatch):
    assert "Tested on" not in draw(own_cache, monkeypatch, "runs", runs_view="Across data sets")
    table = synthetic.write_table(tmp_path / "other.csv", seed=4)
    memlens(own_cache, "build", table, "--runs", "explainable", "--train-on", "demo")
    page = draw(own_cache, monkeypatch, "runs", dataset="other", runs_view="Across data sets")
    assert "Tested on demo (short)Tested on other\n" in page


@pytest.mark.parametrize("page", ["score", "runs", "data"])
def test_a_damaged_data_set_gets_a_message(own_cache, monkeypatch, page):
    (own_cache.folder("demo") / "manifest.json").write_text("{")
    assert "is damaged" in draw(own_cache, monkeypatch, page, dataset="demo")


@pytest.mark.parametrize(
    ("page", "key", "noun"),
    [
        ("runs", "dataset", "data set"),
        ("topics", "target", "target"),
        ("topics", "topic", "topic"),
        ("score", "model", "model"),
        ("videos", "run", "run"),
        ("videos", "attribute", "attribute"),
        ("videos", "columns", "column"),
        ("paper", "finding", "claim"),
    ],
)
def test_a_link_to_what_is_gone_says_so(demo_cache, monkeypatch, page, key, noun):
    assert f"no {noun} 'gone' here" in draw(demo_cache, monkeypatch, page, **{key: "gone"})


def test_a_filter_on_a_column_outlasts_a_rebuild(cache, tmp_path, monkeypatch):
    for videos in (60, 90):
        frame = synthetic.table(videos).assign(brand=["a", "b", "c"] * (videos // 3))
        frame.to_csv(tmp_path / "d.csv", index=False)
        quick_build(cache, "d", tmp_path / "d.csv")
        text = draw(cache, monkeypatch, "videos", columns="brand", **{"column:brand": "b"})
        assert f"{videos // 3} videos. Mean" in text


def test_a_training_video_with_no_known_word(cache, tmp_path, monkeypatch):
    frame = synthetic.table(60)
    frame.loc[0, "caption"] = "qwzx vbnmk"
    frame.to_csv(tmp_path / "d.csv", index=False)
    quick_build(cache, "d", tmp_path / "d.csv")
    text = draw(cache, monkeypatch, "videos", video="1")
    assert "is what it gives any such text" in text
    assert "No training video is much like" in text
    assert NO_SCORE not in text


def test_surprise_without_torch_keeps_its_result(cache, monkeypatch):
    monkeypatch.setattr("core.errors.find_spec", lambda name: None)
    text = draw(cache, monkeypatch, "surprise", caption="My own words")
    assert 'pip install ".[neural]"' in text
    assert "downloaded" not in text
    assert "between surprise and human scores" in text


@pytest.mark.parametrize(
    ("query", "caption", "matches"),
    [
        ("cat", "Two CATS sleep", True),
        ("cat", "A boy catches a located ball", False),
        ("babies dancing", "A baby dances", True),
        ("dog, cat, horse", "A horse waits", True),
        ("playing guitar", "He plays his guitar", True),
        ('"cats"', "A cat sleeps", False),
        ("dog, “cats”", "Two cats sleep", True),
        ("saw", "A man is seen", False),
        ("bear", "A calf is born", False),
        ("no people", "No cars, and some people", False),
        ("no people", "A street with no people", True),
        ("people", "A street with no people", False),
        ("people", "No cars, and some people", True),
        ("fire truck", "They light a fire. Trucks wait.", False),
    ],
)
def test_search_matches_whole_words_in_any_inflection(query, caption, matches):
    assert bool(Query(query).count_in(caption)) == matches


def test_a_block_may_have_any_name():
    script = """
from dashboard import ui
ui.begin()
for name in ("./clips/a__b", "./clips/a--b"):
    ui.html("<p>A clip</p>", name)
"""
    app = AppTest.from_string(script, default_timeout=300).run()
    assert [error.value for error in app.exception] == []
    assert len(app.get("bidi_component")) == 2
