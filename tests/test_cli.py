"""The command line and the Python API, as their docs describe them."""

import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import memlens as api
from tests import synthetic
from tests.conftest import memlens

VIDEOS = synthetic.videos()


def predictions(path, shift=0, rows=VIDEOS):
    noise = np.random.default_rng(0).normal(0, 0.03, len(rows))
    pd.DataFrame({"id": rows["id"].astype(int) + shift, "score": rows["score"] + noise}).to_csv(
        path, index=False, header=False
    )
    return path


def test_json_has_the_documented_fields(demo_cache):
    runs = memlens(demo_cache, "runs", "--format", "json").json
    assert {
        "run",
        "target",
        "split",
        "n",
        "spearman",
        "ci_low",
        "ci_high",
        "pearson",
        "mse",
    } <= set(runs[0])
    words = memlens(demo_cache, "words", "--target", "long", "--top", "3", "--format", "json").json
    assert [len(words), words[0]["term"]] == [3, "clown"]
    assert words[0]["videos"] > 4
    scored, unknown = memlens(demo_cache, "score", "A CLOWN waits", "zzqq", "--format", "json").json
    assert scored["low"] < scored["score"] < scored["high"]
    assert scored["percentile"] > 50
    assert {"text": "CLOWN", "start": 2, "end": 7, "known": True}.items() <= scored["words"][
        1
    ].items()
    assert "clown" in scored["similar"][0]["caption"]
    assert (unknown["score"], unknown["words"][0]["known"]) == (None, False)


def test_a_file_is_scored_in_order_and_formulas_stay_text(demo_cache, tmp_path):
    (tmp_path / "in.txt").write_text("fog\n=clown()\nzzqq\n")
    lines = memlens(
        demo_cache, "score", "--file", tmp_path / "in.txt", "--format", "csv"
    ).out.splitlines()
    assert [line.split(",")[0] for line in lines] == ["text", "fog", "'=clown()", "zzqq"]


def test_control_characters_do_not_reach_the_terminal(demo_cache):
    result = memlens(demo_cache, "score", "clown \x1b[2J [bold]")
    assert "\x1b" not in result.out
    assert "[bold]" in result.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["score"], "nothing to score"),
        (["score", "x" * 50_001], "the limit is 50,000"),
        (["score", "a", "--dataset", "nope"], "Choose from: demo, starter"),
        (["score", "a", "--run", "lda-svr"], "cannot score new text"),
        (["words", "--of", "errors", "--against", "semantic"], "Choose one"),
        (["runs", "--target", "score"], "Choose from: short, long"),
        (["build", "missing.csv"], "missing.csv. Check the path"),
        (["build", "--name", "demo", "--runs", "best"], "There is no run 'best'"),
        (
            ["build", "--name", "demo", "--runs", "fusion-tv"],
            "needs visual features, and demo has none",
        ),
        (["build", "--name", "demo", "--runs", "fusion-combined"], "--train-on"),
        (["build", "--name", "demo", "--features", "x.npz"], "NAME=FILE"),
        (["build", "--name", "../demo"], "cannot name a data set"),
        (["remove", ".."], "cannot name a data set"),
        (["remove", "starter"], "never changed"),
        (["import-run", "x.csv", "--dataset", "demo", "--run", "../x"], "cannot name a run"),
        (["import-run", "x.csv", "--dataset", "demo", "--run", "lexicon"], "built-in run"),
        (["export", "--dataset", "starter"], "holds no videos"),
        (["fetch", "memento10k"], "memento.csail.mit.edu"),
        (["report", "--out", "data.csv"], "a name that ends in .html"),
    ],
)
def test_a_mistake_exits_with_2_and_one_message(demo_cache, arguments, message):
    result = memlens(demo_cache, *arguments)
    assert (result.code, result.out, result.err.count("Error: ")) == (2, "", 1)
    assert message in result.err


def test_export(demo_cache, demo):
    rows = [
        line.split(",")
        for line in memlens(demo_cache, "export", "--run", "explainable").out.splitlines()
    ]
    assert {row[0] for row in rows} == set(VIDEOS["id"][150:])
    assert [float(row[1]) for row in rows] == demo.run("explainable").predictions[150:].tolist()
    assert all(0 < float(row[2]) < 1 for row in rows)
    assert memlens(demo_cache, "export", "--folds").out.splitlines()[:2] == [
        "video_id,fold",
        f"1,{demo.items.dataset.folds[0]}",
    ]


def test_shifted_ids_need_the_option_and_change_nothing(own_cache, tmp_path):
    command = [
        "import-run",
        predictions(tmp_path / "p.csv", 100_000),
        "--dataset",
        "demo",
        "--run",
        "theirs",
        "--format",
        "json",
    ]
    before = own_cache.open("demo").manifest
    assert "180 of the 180 ids" in memlens(own_cache, *command).err
    assert own_cache.open("demo").manifest == before
    row = memlens(own_cache, *command, "--id-offset", "100000").json[0]
    assert row["spearman"] > 0.7
    assert "Not out-of-fold" in row["note"]


def test_only_out_of_fold_imports_are_blended(own_cache, tmp_path):
    command = [
        "import-run",
        predictions(tmp_path / "p.csv"),
        "--dataset",
        "demo",
        "--run",
        "theirs",
    ]
    blend = ["build", "--name", "demo", "--blend", "theirs,lda-ridge", "--format", "json"]
    memlens(own_cache, *command)
    assert "cannot be blended" in memlens(own_cache, *blend).err
    memlens(own_cache, *command, "--out-of-fold")
    row = next(row for row in memlens(own_cache, *blend).json if row["run"] == "blend")
    assert "not strictly held out" in row["note"]
    assert own_cache.open("demo").run("blend").shares["theirs"] > 0.8

    predictions(tmp_path / "p.csv", rows=VIDEOS[:100])
    assert "--replace" in memlens(own_cache, *command).err
    assert memlens(own_cache, *command, "--replace").code == 0
    assert "out of date" in own_cache.open("demo").unusable_runs["run/blend/short"]


def test_a_blend_builds_its_members(cache, tmp_path):
    command = [
        "build",
        synthetic.write_table(tmp_path / "d.csv"),
        "--blend",
        "explainable,lda-ridge",
    ]
    assert {row["run"] for row in memlens(cache, *command, "--format", "json").json} == {
        "blend",
        "explainable",
        "lda-ridge",
    }


@pytest.mark.parametrize(("address", "printed"), [("10.1.2.3", True), ("0.0.0.0", False)])
def test_serve_prints_the_address_that_it_listens_on(cache, monkeypatch, address, printed):
    monkeypatch.setenv("MEMLENS_CACHE", "")
    flags = []
    monkeypatch.setattr("streamlit.web.cli.main", lambda: flags.extend(sys.argv))
    memlens(cache, "serve", "--address", address)
    assert f"--server.address={address}" in flags
    assert (f"--browser.serverAddress={address}" in flags) == printed


def test_listing_and_removing(own_cache):
    assert memlens(own_cache, "remove", "demo", "--run", "lexicon").code == 0
    listed = memlens(own_cache, "datasets", "--format", "json").json
    assert "lexicon" not in listed[0]["runs"]
    assert "explainable" in listed[0]["runs"]
    assert memlens(own_cache, "remove", "demo").code == 0
    assert own_cache.names() == ["starter"]


def test_a_report_is_self_contained_and_keeps_the_data_private(demo_cache, demo, tmp_path):
    command = [
        "report",
        "A woman <script>x</script> by a café clown",
        "fog",
        "--out",
        tmp_path / "r.html",
    ]
    memlens(demo_cache, *command)
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "café" in page
    assert not re.search(r"<script|src=|href=|url\(", page)
    assert not any(caption in page for video in demo.items.dataset.captions for caption in video)
    memlens(demo_cache, *command, "--include-captions", "--replace")
    assert any(
        video[0] in (tmp_path / "r.html").read_text("utf-8")
        for video in demo.items.dataset.captions
    )


def test_python_api(demo_cache):
    model = api.load("demo", cache=demo_cache.root)
    table = model.score(pd.Series(["A clown", "fog", "zzqq"], index=[7, 8, 9]))
    assert table.loc[7, "score"] > table.loc[8, "score"]
    assert np.isnan(table.loc[9, "score"])
    explanation = model.explain("A <b>clown</b>")
    assert explanation.baseline + model.contributions("A <b>clown</b>")[
        "contribution"
    ].sum() == pytest.approx(explanation.score)
    assert "&lt;" in explanation._repr_html_()
    assert model.words()["weight"].is_monotonic_decreasing
    assert "lexicon" in set(api.leaderboard(cache=demo_cache.root)["run"])
    with pytest.raises(api.UserError, match="Caption 1 is nan"):
        model.score(["a", np.nan])


def test_scoring_imports_nothing_heavy(demo_cache):
    line = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "memlens",
        "score",
        "clown",
        "--cache",
        demo_cache.root,
    ]
    imported = set(
        re.findall(
            r"\| +([\w.]+)$",
            subprocess.run(line, capture_output=True, text=True, check=True).stderr,
            re.M,
        )
    )
    assert "numpy" in imported
    assert imported.isdisjoint({"torch", "sklearn", "gensim", "scipy.stats", "streamlit"})


def test_a_missing_extra_names_its_install_command(demo_cache, monkeypatch):
    monkeypatch.setattr("core.errors.find_spec", lambda name: None)
    assert 'pip install ".[neural]"' in memlens(demo_cache, "perplexity", "a dog").err


def test_a_report_compares_no_kinds_of_people(cache, tmp_path):
    text = "A kettle stands against a white background."
    assert memlens(cache, "report", text, "--out", tmp_path / "r.html").code == 0
    page = (tmp_path / "r.html").read_text("utf-8").lower()
    assert "background" in page
    assert not re.search(r"\b(asian|african|caucasian|hispanic|woman|black man)\b", page)
    assert "asian" not in {row["term"] for row in memlens(cache, "words", "--format", "json").json}
    search = ["words", "--search", "asian", "--format", "json"]
    assert memlens(cache, *search, "--run", "explainable").json


def test_confidence_follows_held_out_error(own_cache, tmp_path):
    def confidence(name, noise, *options):
        guesses = VIDEOS["score"] + np.random.default_rng(0).normal(0, noise, len(VIDEOS))
        VIDEOS[["id"]].assign(score=guesses).to_csv(tmp_path / "p.csv", index=False)
        memlens(
            own_cache,
            "import-run",
            tmp_path / "p.csv",
            "--dataset",
            "demo",
            "--run",
            name,
            *options,
        )
        return float(memlens(own_cache, "export", "--run", name).out.split()[0].split(",")[2])

    assert confidence("close", 0.01, "--out-of-fold") == pytest.approx(1 - 2.56 * 0.01, abs=0.01)
    assert confidence("far", 0.5) < 0.9
