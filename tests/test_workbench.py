"""Any run in words, the user's columns, named runs, and the notebook API."""

import inspect
import json
from dataclasses import fields
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_predict

import memlens as api
from core.evaluation.comparison import PairedComparison
from core.explain.score_format import PERCENT
from core.explain.term_lists import one_form_each
from core.render.figures import Estimate, Heading, forest_svg
from core.render.vocabulary_plot import render_vocabulary
from core.store.cache import Cache
from tests import synthetic
from tests.conftest import ROOT, memlens
from tests.pages import draw

pytestmark = pytest.mark.slow

PLANTED = {"horse": 2, "guitar": 1, "river": -1, "kitchen": -2}


@pytest.fixture(scope="module")
def frame():
    table, rng = synthetic.table(240), np.random.default_rng(0)
    spend, channel = rng.uniform(0, 100, 240).round(1), rng.choice(["tv", "*web*"], 240)
    score = table["score"] + spend / 500 + 0.05 * (channel == "tv")
    return table.assign(score=100 * score, spend=spend, channel=channel, fold="mine", code="007")


@pytest.fixture(scope="module")
def shared(frame, tmp_path_factory):
    """Tests add runs to it, each under names of its own."""
    cache = Cache(tmp_path_factory.mktemp("workbench"))
    runs = ["explainable", "bow-ridge"]
    return cache, api.build(frame, "ads", runs=runs, covariates="Spend,channel", cache=cache.root)


@pytest.fixture
def data(shared):
    return shared[1]


@pytest.fixture
def stored(shared):
    return shared[0]


def planted(data):
    captions = data.videos.set_index("id")["captions"].str[0]
    return sum(effect * captions.str.contains(word) for word, effect in PLANTED.items())


def test_a_planted_run_is_explained_by_its_words(data, stored, monkeypatch):
    data.add_run("planted", planted(data), out_of_fold=True)
    board = data.leaderboard()
    model = data.model("planted")
    assert model.fidelity.ci_low > 0.9
    words = one_form_each(model.words().query("not inferred")).set_index("term")
    assert [*words.index[:2], *words.index[-2:]] == list(PLANTED)
    assert words.loc[["horse", "guitar", "kitchen"], "stable"].all()
    one = model.explain("A horse by a river")
    assert one.baseline + sum(word.contribution for word in one.words) == pytest.approx(one.score)
    assert "its fidelity is" in one._repr_html_()
    assert "human" not in one._repr_html_()

    monkeypatch.delattr("core.models.words.surrogate.fit_surrogate")
    (top,) = memlens(stored, "words", "--run", "planted", "--top", 1, "--format", "json").json
    assert (top["term"], top["fidelity"]) == ("horse", model.fidelity.value)
    assert "rates these higher" in draw(
        stored, monkeypatch, "runs", runs_view="In words", run="planted"
    )
    assert data.leaderboard().equals(board)


def test_random_predictions_have_no_words(data):
    noise = np.random.default_rng(5).random(240)
    data.add_run("random", pd.Series(noise, data.videos["id"]))
    model = data.model("random")
    assert model.fidelity.ci_low < 0 < model.fidelity.ci_high
    assert not model.words()["stable"].any()
    data.add_run("random", planted(data), replace=True)
    assert data.model("random").fidelity.value > 0.9


def test_errors_and_disagreements_name_the_bias(data, stored):
    human = data.videos.set_index("id")["score"]
    data.add_run("fair", human)
    data.add_run("biased", human + 3 * planted(data))
    for options in (["--of", "errors"], ["--against", "fair"]):
        terms = memlens(stored, "words", "--run", "biased", *options, "--format", "json").json
        assert (terms[0]["term"], terms[-1]["term"]) == ("horse", "kitchen")
    assert "do not vary" in memlens(stored, "words", "--run", "fair", "--of", "errors").err


def test_add_run_equals_cross_val_predict_and_compare_the_page(data, stored, monkeypatch):
    X = data.videos[["spend"]].assign(noise=np.random.default_rng(0).random(240))
    assert data.add_run("ridge", Ridge(), X)["note"].tolist() == [""]
    exported = [line.split(",") for line in memlens(stored, "export", "--folds").out.split()[1:]]
    folds = PredefinedSplit([int(fold) for _, fold in exported])
    expected = cross_val_predict(Ridge(), X, data.videos["score"], cv=folds)
    np.testing.assert_allclose(data.predictions()["ridge"], expected)
    data.add_run("by-id", Ridge(), X.assign(id=data.videos["id"]).sample(frac=1, random_state=0))
    np.testing.assert_allclose(data.predictions()["by-id"], expected)

    result = data.compare("ridge", "explainable")
    assert memlens(stored, "compare", "ridge", "explainable", "--format", "json").json == [
        {field.name: getattr(result, field.name) for field in fields(PairedComparison)}
    ]
    choices = {"first": "ridge", "second": "explainable", "slices": "column: channel"}
    page = draw(stored, monkeypatch, "runs", runs_view="Compare two", **choices)
    assert result.verdict in page
    assert "*web*" in page


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X: X.sample(frac=1, random_state=0), "not ids of this data set"),
        (lambda X: X[1:].sample(frac=1, random_state=0), "ids or row numbers"),
        (lambda X: X.to_numpy()[1:], "239 rows, for 240 videos"),
    ],
)
def test_rows_are_never_lined_up_by_guess(data, change, message):
    with pytest.raises(api.UserError, match=message):
        data.add_run("lost", Ridge(), change(data.videos[["spend"]]))


def test_own_columns_are_kept_and_predict_only_when_named(data, frame, stored, monkeypatch):
    kept = data.videos.rename(columns={"fold": "ours", "input_fold": "fold"})
    own = ["spend", "channel", "fold", "code"]
    assert kept[own].to_dict("list") == frame[own].to_dict("list")
    header = memlens(stored, "export", "--videos").out.partition("\n")[0]
    assert header.startswith("id,captions,score,split,fold,spend,channel,input_fold,code,run_")
    assert "spend" in draw(stored, monkeypatch, "videos")

    figures = data.leaderboard().set_index("run")["spearman"]
    assert figures["lexicon+covariates"] > max(figures["covariates"], figures["explainable"]) + 0.1
    for run in ("covariates", "lexicon+covariates"):
        found = data.coefficients(run).set_index("name")
        assert found["ci_low"]["spend"] < 0.2 < found["ci_high"]["spend"]
        assert found["ci_low"]["channel: tv"] < 2.5 < found["ci_high"]["channel: tv"]


def test_changed_columns_remake_only_their_runs(frame, cache):
    options = {"runs": "covariates,bow-ridge", "covariates": "spend", "cache": cache.root}
    api.build(frame[:60], "ads", **options)
    before = {run.name: run.entry.key for run in cache.open("ads").runs}
    api.build(frame[:60].assign(spend=1), "ads", runs="bow-ridge", cache=cache.root)
    same = {run.name: run.entry.key == before[run.name] for run in cache.open("ads").runs}
    assert same == {"bow-ridge": True, "covariates": False}


def test_named_features_and_runs_stand_side_by_side(data, frame, stored, tmp_path):
    def build(*options):
        return memlens(stored, "build", "--name", "ads", *options)

    for seed, name in enumerate(["small", "large"]):
        path = synthetic.write_features(tmp_path / f"{name}.npz", frame, seed)
        assert build("--features", f"{name}={path}", "--runs", f"{name}-ridge").code == 0
    assert build("--blend", "small-ridge,explainable", "--as", "one").code == 0
    assert build("--blend", "large-svr,explainable", "--as", "two").code == 0
    assert {"small-ridge", "large-ridge", "large-svr", "one", "two"} < set(data.predictions())
    other_members = ["--blend", "bow-ridge,explainable", "--as", "two"]
    assert build(*other_members).code == 2
    assert "Replaced the run two (score) of large-svr" in build(*other_members, "--replace").err

    data.add_run("theirs", planted(data))
    for options, message in {
        ("--runs", "bow-svr", "--as", "one"): "take away from 'ads': the run one (score)",
        ("--runs", "bow-svr", "--as", "theirs"): "an import named 'theirs'",
        ("--runs", "bow-svr", "--as", "lexicon"): "built-in run",
        ("--as", "all"): "is for one run",
        ("--features", f"bow={path}"): "taken by built-in",
    }.items():
        assert message in build(*options).err
    with pytest.raises(api.UserError, match="has a built run"):
        data.add_run("one", planted(data), replace=True)


def test_figures_are_well_formed_svg(data):
    label = '<b> & "more"'
    drawn = ElementTree.fromstring(
        forest_svg([Estimate(label, 0.1, -0.1, 0.2)], Heading("A", "B"), "axis")
    )
    assert label in drawn.itertext()
    terms = data.model("explainable").words()
    assert "clown" in ElementTree.fromstring(render_vocabulary(terms, PERCENT)).itertext()


def test_all_of_the_api_has_docstrings():
    for name in api.__all__:
        public = getattr(api, name)
        members = [member for key, member in vars(public).items() if not key.startswith("_")]
        functions = [
            member
            for member in members
            if inspect.isfunction(member) or isinstance(member, property)
        ]
        assert all(member.__doc__ for member in [public, *functions]), name


def test_the_example_notebook(tmp_path, monkeypatch):
    monkeypatch.setenv("MEMLENS_CACHE", str(tmp_path))
    cells = json.loads((ROOT / "docs" / "example.ipynb").read_text())["cells"]
    names, drawn = {}, []
    for cell in filter(lambda entry: entry["cell_type"] == "code", cells):
        *steps, last = cell["source"]
        exec("".join(steps), names)
        shown = eval(last, names)
        drawn.append(shown._repr_html_() if hasattr(shown, "_repr_html_") else "")
    assert sum("<svg" in markup for markup in drawn) == 3
    assert "mine" in names["data"].predictions()


def test_saying_that_nothing_is_missing_keeps_a_category_called_none(cache):
    frame = synthetic.table(60).assign(music=["None", "Pop", "Rock"] * 20)
    options = {"covariates": "music", "runs": "covariates", "cache": cache.root}
    plain, said = (
        api.build(frame, name, **options, **more).leaderboard()["spearman"].tolist()
        for name, more in (("plain", {}), ("said", {"missing": "none"}))
    )
    assert said == plain
    assert "None" in memlens(cache, "coefficients", "--dataset", "said").out
