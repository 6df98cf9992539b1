"""Clips and pictures through the command line and the API, with stand-ins for the two models."""

import re
import time

import numpy as np
import pandas as pd
import pytest

import memlens as api
from core.boards.folder import BoardFolder
from core.boards.saved_board import SavedBoard, SavedShot, new_key
from core.data.sources import read_dataset
from core.errors import UserError
from core.media.cutting import cut
from core.media.pictures import from_jpeg
from core.neural import picture_models
from core.storyboard.keyframe_cache import KeyframeCache
from core.tables.choices import Choices
from dashboard.views.storyboard import background
from tests import clips, synthetic
from tests.conftest import memlens
from tests.pages import draw

pytestmark = pytest.mark.slow

SCRIPT = synthetic.table(400, seed=3)["caption"].tolist()
QUICK = ("--runs", "explainable,visual-ridge", "--format", "json")


@pytest.fixture
def clip(tmp_path):
    return clips.write_joined(tmp_path / "my ad.mp4", 2, 1, 6)


@pytest.fixture
def folder(tmp_path):
    """Redder pictures score higher."""
    (folder := tmp_path / "shoot").mkdir()
    rows = []
    for number in range(1, 41):
        (picture := clips.scene(number)).save(folder / f"{number:03}.png")
        rows.append((f"{number:03}.png", round(np.asarray(picture)[..., 0].mean() / 255, 3)))
    pd.DataFrame(rows, columns=["file", "score"]).to_csv(folder / "scores.csv", index=False)
    return folder


def test_score_gives_a_row_a_shot(cache, clip, looks, tmp_path):
    clips.scene(9).save(tmp_path / "still.jpg")
    result = memlens(cache, "score", clip, "A frog.", tmp_path / "still.jpg", "--format", "json")
    times = [(0, 2), (2, 3), (3, 6), (6, 9), (None, None), (None, None)]
    assert [(row["start"], row["end"]) for row in result.json] == times
    assert [bool(row["captioned_by"]) for row in result.json] == [True] * 4 + [False, True]
    assert [row["board"] for row in result.json] == ["my ad"] * 4 + ["Typed shots", "Pictures"]
    assert result.err.count("unmeasured on video") == 1
    assert len({row["baseline"] for row in result.json}) == 1
    for row in result.json:
        added = sum(word["contribution"] for word in row["words"])
        assert (row["baseline"] + added, row["chance_weakest"]) == (
            pytest.approx(row["score"]),
            None,
        )
    *seen, rest = result.json[0]["words"]
    assert (result.json[0]["text"], rest["status"]) == (", ".join(w["text"] for w in seen), "rest")
    model, copy = api.load("starter", cache=cache.root), tmp_path / "copy.mp4"
    copy.write_bytes(clip.read_bytes())
    assert model.score(str(copy))["score"].tolist() == [row["score"] for row in result.json[:4]]
    assert len(looks) == 2 + 1 + 3 + 3 + 1


def test_a_named_captioner_writes_captions(cache, clip, looks):
    result = memlens(cache, "score", clip, "--caption-model", "mine", "--format", "json")
    assert "machine-written, by mine" in result.err
    model = api.load("starter", cache=cache.root)
    assert [row["score"] for row in result.json] == [
        model.explain(row["text"]).score for row in result.json
    ]


@pytest.mark.parametrize("captioner", [None, "mine"])
def test_a_blank_ending_has_no_score(cache, looks, tmp_path, captioner):
    black = [np.zeros((64, 96, 3), np.uint8)] * 10
    path = clips.write(tmp_path / "a.mp4", clips.take(0, 1) + black)
    board = api.load("starter", cache=cache.root).storyboard([path], captioner)
    assert [one.score is None for one in board.explanations] == [False, True]
    assert (len(looks), board.finding[:13]) == (1 + bool(captioner), "Shot 1 scores")


def test_a_struck_word_goes_into_the_rest(cache, clip, looks):
    board = api.load("starter", cache=cache.root).storyboard([clip])
    before = board.explanations[0]
    first, *others, rest = before.words
    after = board.strike(1, first.text).explanations[0]
    assert after.score == before.score
    assert [word.contribution for word in after.words] == pytest.approx(
        [*(word.contribution for word in others), rest.contribution + first.contribution]
    )
    with pytest.raises(UserError, match="not among the words seen"):
        board.strike(1, "zzqq")


def test_descriptions_rank_a_film_once_every_shot_has_one(cache, clip, looks):
    model = api.load("starter", cache=cache.root)
    board = model.storyboard([clip])
    by_pictures = board.table()["score"].tolist()
    for shot, text in enumerate(SCRIPT[:4], 1):
        assert board.table()["score"].tolist() == by_pictures
        board = board.edit(shot, text)
        assert board.table()["description_score"][shot - 1] == model.explain(text).score
    table = board.table()
    assert table["score"].tolist() == model.score(SCRIPT[:4])["score"].tolist()
    assert table["picture_score"].tolist() == by_pictures
    assert table["chance_weakest"].sum() == pytest.approx(1)


def test_two_edits_are_two_films(cache, looks, tmp_path):
    red, green, blue = (np.full((64, 96, 3), 30) + 200 * colour for colour in np.eye(3))
    for name, colours in {"long.mp4": [red, green, blue], "short.mp4": [blue, red]}.items():
        frames = [
            (colour * (0.6 + 0.4 * frame.mean(axis=2, keepdims=True) / 255)).astype(np.uint8)
            for colour in colours
            for frame in clips.take(int(colour[0, 0].argmax()), 1)
        ]
        clips.write(tmp_path / name, frames)
    films = api.load("starter", cache=cache.root).storyboard(sorted(tmp_path.glob("*.mp4")))
    # Either of the two shots that change places may be the one that moved.
    assert films.changes("long", "short")["change"].tolist() == ["dropped", "moved"]
    assert f"drops shot 2 of “long” ({films.table()['score'][1]:.0%})." in films.finding
    assert films.edit(4, "Fog.").table().equals(films.edit(1, "Fog.", board="short").table())
    films.report(tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert page.index("<h1") < page.index("makes 2 changes") < page.index('ml-reel"')


def test_a_data_set_of_pictures_scores_new_ones_by_its_own_ridge(cache, folder, looks):
    table = pd.read_csv(folder / "scores.csv").assign(split=["train"] * 36 + ["test"] * 4)
    table.assign(score=100 * table["score"]).to_csv(folder / "scores.csv", index=False)
    own = api.build(folder, scores=folder / "scores.csv", runs=QUICK[1], cache=cache.root)
    result = memlens(cache, "score", *(folder / name for name in table["file"][36:]), *QUICK[2:])
    assert {row["model"]["run"] for row in result.json} == {"visual-ridge"}
    expected = own.predictions()["visual-ridge"][36:].tolist()
    assert [row["score"] for row in result.json] == pytest.approx(expected, abs=0.01)

    api.build(synthetic.table(60), "words", runs="explainable", cache=cache.root)
    result = memlens(cache, "score", folder / "001.png", *QUICK[2:])
    assert "words was not built from pictures, so the starter's picture model" in result.err


def test_a_path_is_never_scored_as_words(cache, tmp_path):
    (tmp_path / "dog.csv").write_text("caption\nA dog\n")
    assert "no file dog.mp4" in memlens(cache, "score", "A cat", "dog.mp4").err
    assert "say --file" in memlens(cache, "score", tmp_path / "dog.csv").err
    model = api.load("starter", cache=cache.root)
    with pytest.raises(UserError, match="no file"):
        model.score("dog.mp4")
    with pytest.raises(UserError, match="storyboard"):
        model.explain("dog.mp4")
    assert model.score(["A cat", "dog.mp4"])["text"].tolist() == ["A cat", "dog.mp4"]


def test_without_torch_shots_have_empty_captions(cache, clip, monkeypatch):
    monkeypatch.setattr("core.errors.find_spec", lambda name: None)
    result = memlens(cache, "score", clip, "--format", "json")
    assert [(row["text"], row["score"]) for row in result.json] == [("", None)] * 4
    assert 'pip install ".[neural]"' in result.err
    assert memlens(cache, "report", clip, "--out", clip.with_suffix(".html")).code == 0


def test_the_report_of_a_clip(cache, clip, looks):
    out, title = clip.with_suffix(".html"), "<b>Spring</b> & more"
    assert memlens(cache, "report", clip, "--out", out, "--title", title).code == 0
    page = out.read_text()
    assert page.count("&lt;b&gt;Spring&lt;/b&gt; &amp; more") == 2
    assert [source[:15] for source in re.findall('src="([^"]*)', page)] == ["data:image/jpeg"] * 8
    assert str(clip.parent) not in page
    assert not re.search("80% interval|8 in 10|Higher than", page)
    parts = [
        "<h1",
        'ml-reel"',
        "Shot by shot",
        "Method and terms",
        "no interval or chance",
        "non-comm",
    ]
    assert sorted(parts, key=page.index) == parts


def test_the_finding_and_an_edit():
    model = api.load("starter")
    board = model.storyboard(["A baby eats a lemon.", "Clouds over a mountain.", "zzqq"])
    assert re.match(r"Shot 2 scores lowest .* shot 1 highest", board.finding)
    assert "Shots 2 and 3 score lowest" in board.edit(3, "Clouds over a mountain").finding
    assert "cannot be told apart" in board.edit(2, "A baby eats an orange.").finding
    assert "no other scored shot" in board.edit(2, "").finding
    assert board.finding in board._repr_html_()


def test_a_build_from_pictures(cache, folder, looks, monkeypatch):
    (folder / "040.png").write_text("broken")
    clips.write_joined(folder / "film.mp4", 1, 1)
    with (scores := folder / "scores.csv").open("a") as table:
        table.write("film.mp4,0.5\ngone.png,0.5\n")
    files = sorted(folder.iterdir())
    result = memlens(cache, "build", folder, "--scores", scores, *QUICK)
    assert (result.json[0]["run"], result.json[0]["spearman"] > 0.9) == ("visual-ridge", True)
    assert "Skipped 040.png" in result.err
    assert "file is not there: gone.png" in result.err
    assert sorted(folder.iterdir()) == files
    built = cache.open("shoot")
    assert len(built.items.dataset.captions[-1]) == 2
    assert from_jpeg(built.items.thumbnail(0)).size == clips.SIZE
    assert "machine-written" in draw(cache, monkeypatch, "videos", video="001.png")
    assert "Human 50%" in draw(cache, monkeypatch, "videos")

    # Corrected captions make a rebuild of the same items, and nothing is looked at again.
    table = pd.read_csv(scores)
    table.assign(caption=["", *SCRIPT[: len(table) - 1]]).to_csv(scores, index=False)
    assert memlens(cache, "build", folder, "--scores", scores, *QUICK).code == 0
    dataset = cache.open("shoot").items.dataset
    assert dataset.captions[:2] == [built.items.dataset.captions[0], SCRIPT[:1]]
    assert dataset.machine_captioned.tolist() == [True] + [False] * 39
    assert len(looks) == 41


@pytest.mark.parametrize(
    "change",
    [
        lambda t: t.assign(file=t["file"].str.upper()).rename(columns={"file": "Image"}),
        lambda t: t.assign(file="C:\\shoot\\" + t["file"], remark="looks fine"),
        lambda t: t.assign(file=range(1, 41)).rename(columns={"file": "id"}),
        lambda t: t.assign(id=range(500, 540)),
    ],
)
def test_rows_find_their_files(folder, tmp_path, change):
    (folder / "README.txt").write_text("Taken in May.\nDo not share them.\n")
    clean = read_dataset(folder, folder / "scores.csv")
    change(pd.read_csv(folder / "scores.csv")).to_csv(tmp_path / "t.csv", sep=";", index=False)
    read = read_dataset(folder, tmp_path / "t.csv")
    assert read.videos[["file", "score"]].equals(clean.videos[["file", "score"]])
    assert read.captions == [[]] * 40


def test_doubt_about_a_file_is_named(folder, tmp_path):
    clips.scene(0).save(folder / "001.jpg")
    (tmp_path / "t.csv").write_text("id,score\n001,0.5\n")
    with pytest.raises(UserError, match=r"may be 001\.jpg or 001\.png"):
        read_dataset(folder, tmp_path / "t.csv")
    (tmp_path / "t.csv").write_text("id,score\nx1,0.5\n")
    with pytest.raises(UserError, match="No row of"):
        read_dataset(folder, tmp_path / "t.csv", Choices(id_column="id"))


def test_a_rambling_answer_is_cut_at_a_clause():
    assert picture_models.first_sentence("A dog, wet.\nIt runs.") == "A dog, wet."
    assert picture_models.first_sentence("A dog runs, and then in") == "A dog runs."


@pytest.mark.parametrize("captioner", [None, "HuggingFaceTB/SmolVLM-256M-Instruct"])
def test_the_real_models(cache, shared_data, captioner):
    footage = next(cut(shared_data / "clips" / "flower.webm"))
    try:
        (shot,) = KeyframeCache(cache.root, captioner).read([footage])
    except UserError:
        pytest.skip("the model cannot be downloaded")
    assert "flower" in (shot.text[:60] if captioner else " ".join(shot.picture.words))


def test_a_long_file_gets_a_report_of_its_two_ends(cache, tmp_path):
    synthetic.table(500).assign(id=[f"ad-{n}" for n in range(500)]).to_csv(
        tmp_path / "a.csv", index=False
    )
    assert (
        memlens(cache, "report", "--file", tmp_path / "a.csv", "--out", tmp_path / "r.html").code
        == 0
    )
    page = (tmp_path / "r.html").read_text()
    scores = api.load("starter").score(synthetic.table(500)["caption"])["score"]
    assert "the top and the bottom of 500 scored rows" in page
    assert page.count('<section class="ml ml-card">') == 200
    assert f"Row {scores.idxmin() + 2}, <bdi>ad-{scores.idxmin()} " in page
    assert '<td class="number">500</td>' in page


def test_a_long_report_counts_the_rows_that_have_no_score(cache, tmp_path):
    captions = [*synthetic.table(190)["caption"], *["???"] * 25]
    pd.DataFrame({"caption": captions}).to_csv(tmp_path / "a.csv", index=False)
    memlens(cache, "report", "--file", tmp_path / "a.csv", "--out", tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text()
    assert page.count('<section class="ml ml-card">') == 190
    assert "Rows with no score are left out of this report: 25." in page


def test_work_on_a_board_goes_on_after_a_restart(cache, clip, looks):
    board = BoardFolder(cache.root, new_key())
    with board.changing(SavedBoard(shots=[SavedShot(text="A frog.")])) as saved:
        board.add_file(saved, clip.name, clip.read_bytes(), "ad")
    background._cut(board)
    background._decoders.clear()
    while background._cut(board) or background.progress(board, board.read()).awaited:
        time.sleep(0.01)
    shots = board.read().shots
    assert [(shot.start, shot.text) for shot in shots] == [
        (None, "A frog."),
        (0, ""),
        (2, ""),
        (3, ""),
        (6, ""),
    ]
    assert all(shot.vector for shot in shots[1:])


@pytest.mark.parametrize("reads", range(3))
def test_a_model_that_fails_while_the_page_is_drawn_is_not_missed(cache, clip, monkeypatch, reads):
    class FailingLate(dict):
        """The failure arrives just after the page has asked for it `reads` times."""

        asked = 0

        def get(self, folder, default=None):
            self.asked += 1
            return "The hub refused." if self.asked > reads else default

        def __contains__(self, folder):
            return bool(self.get(folder))

    monkeypatch.setattr(background._LOOKER, "keep_going", lambda _: None)
    board = BoardFolder(cache.root, new_key())
    with board.changing(SavedBoard()) as saved:
        board.add_file(saved, clip.name, clip.read_bytes(), "ad")
    while background._cut(board):
        pass
    monkeypatch.setattr(background, "looking_problems", FailingLate())
    page = draw(cache, monkeypatch, "storyboard", board=board.id)
    # While it says that it is loading, a timer draws it again.
    assert ("The hub refused." in page) != ("Loading the picture model" in page)


def test_a_model_with_no_skill_offers_the_starter(cache, tmp_path, monkeypatch):
    synthetic.table(40, noise=9).assign(score=np.arange(40)).to_csv(tmp_path / "d.csv", index=False)
    memlens(cache, "build", tmp_path / "d.csv", "--runs", "lexicon")
    for page in ("score", "storyboard"):
        assert "Use the starter" in draw(cache, monkeypatch, page)
