"""Two edits of a film: each change is reported as it was made."""

from random import Random

import pytest

import memlens as api
from core.queries.loading import load_explainer, load_picture_model
from core.storyboard.edits import compare_films
from core.storyboard.reading import boards_of
from core.storyboard.shot import Shot
from tests import synthetic
from tests.clips import take, write, write_joined
from tests.conftest import memlens

LINES = [f"A {thing} stands in a field." for thing in synthetic.THINGS[:8]]


def edited(random, film, spare):
    """Returns one random edit of the film, and the change that it makes."""
    at, kind = random.randrange(len(film)), random.choice(["added", "dropped", "replaced", "moved"])
    rest, shot = film[:at] + film[at + 1 :], [at + 1]
    to = random.choice([place for place in range(len(film)) if abs(place - at) > 1])
    return {
        "added": ([*film[:at], spare, *film[at:]], (kind, [], shot)),
        "dropped": (rest, (kind, shot, [])),
        "replaced": ([*rest[:at], spare, *rest[at:]], (kind, shot, shot)),
        "moved": ([*rest[:to], film[at], *rest[to:]], (kind, shot, [to + 1])),
    }[kind]


def test_each_change_to_a_script_is_reported_as_it_was_made(cache):
    model = load_explainer(built := cache.open("starter"), built.model("lexicon", None))
    for seed in range(60):
        spare, *film = (random := Random(seed)).sample(LINES, 6)
        second, made = edited(random, film, spare)
        films = {name: [Shot((line,)) for line in f] for name, f in (("a", film), ("b", second))}
        (change,) = compare_films(boards_of(model, load_picture_model(built, model), films)).changes
        numbers = ([one.number for one in side] for side in (change.before, change.after))
        assert (change.kind, *numbers) == made


def test_the_user_chooses_two_films_and_adds_a_note(cache, tmp_path):
    scripts = []
    for name, lines in (("a", LINES[:3]), ("b", LINES[3:6]), ("c", [LINES[7], *LINES[4:6]])):
        (tmp_path / f"{name}.txt").write_text("\n".join(lines))
        scripts += ["--script", tmp_path / f"{name}.txt"]
    assert "“c” replaces an opening of" in memlens(cache, "score", *scripts).err
    assert "share no shot" in memlens(cache, "score", *scripts, "--compare=a", "--compare=b").err
    assert "Name two films" in memlens(cache, "score", *scripts, "--compare=a").err
    options = ["--compare=c", "--compare=b", "--note", "<b>Mine", "--out", tmp_path / "r.html"]
    assert memlens(cache, "report", *scripts, *options).code == 0
    page = (tmp_path / "r.html").read_text("utf-8")
    assert page.index("&lt;b&gt;Mine") < page.index("“b” replaces") < page.index('"ml ml-film"')
    assert page.count('class="ml-change-mark"') == 2


def test_a_long_take_that_is_trimmed_is_one_change(cache, tmp_path, looks):
    write(tmp_path / "a.mp4", take(0, 8))
    write(tmp_path / "b.mp4", take(0, 4))
    board = api.load("starter", cache=cache.root).storyboard(sorted(tmp_path.glob("*.mp4")))
    assert board.changes("a", "b")["text"].tolist() == [
        "“b” shortens shots 1, 2 and 3 of “a” from 8.0 to 4.0 seconds."
    ]


def test_a_cut_that_only_one_film_has_is_no_change(cache, tmp_path, looks):
    for name in "ab":
        write_joined(tmp_path / f"{name}.mp4", 2, 2)
    board = api.load("starter", cache=cache.root).storyboard(sorted(tmp_path.glob("*.mp4")))
    split = board.split(1, 0.5).split(2, 1.2)
    assert len(split.table()) == 6
    assert split.changes("a", "b").empty
    assert split.changes("b", "a").empty


def test_a_shot_is_split_and_merged_in_python(cache, tmp_path, looks):
    write_joined(tmp_path / "a.mp4", 2, 2)
    board = api.load("starter", cache=cache.root).storyboard([tmp_path / "a.mp4"])
    split = board.edit(1, "A dog runs.").split(1, 0.5)
    assert split.table()["end"].tolist() == [0.5, 2, 4]
    merged = split.merge(1).merge(1).table()
    assert merged[["start", "end", "description"]].to_numpy().tolist() == [[0, 4, "A dog runs."]]
    with pytest.raises(api.UserError, match="last of its film"):
        board.merge(2)
