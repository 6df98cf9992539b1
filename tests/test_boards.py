"""A saved board: its films, what can be undone, and the older format."""

import shutil
import time
from copy import deepcopy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.boards.folder import BoardFolder, list_boards
from core.boards.saved_board import MAX_REMOVALS, SavedBoard, SavedShot, new_key
from core.errors import UserError
from dashboard.views.storyboard import background, script_check
from tests.clips import write_joined
from tests.conftest import ROOT
from tests.pages import draw


def board_of(*films):
    return SavedBoard(shots=[SavedShot(f"k{n}", f"shot {n}", film=f) for n, f in enumerate(films)])


def texts(board):
    return [[shot.text for shot in film] for film in board.films.values()]


FILMS = st.lists(st.sampled_from("abc"), min_size=1, max_size=8)


@given(FILMS, st.integers(0, 7))
def test_a_join_undoes_a_split(films, place):
    board = board_of(*films)
    before, shot = texts(board), board.shots[place % len(films)]
    is_first = board.films[shot.film][0] is shot
    board.split_film(shot.key)
    assert len(board.films) == len(before) + (not is_first)
    if not is_first:
        board.join_film(shot.film)
    assert texts(board) == before


@given(FILMS, st.lists(st.sampled_from("abc"), max_size=3))
def test_removals_are_undone_in_turn_and_only_once(films, removed):
    board = board_of(*films)
    before = deepcopy(board)
    for film in removed:
        board.remove(film, board.films.get(film, []))
    for key in [removal.key for removal in reversed(board.removals)] * 2:
        board.undo(key)
    assert board == before


def test_a_name_that_is_taken_merges_no_films():
    board = board_of("a", "b")
    board.rename_film("b", "a")
    assert list(map(board.name_of, board.films)) == ["a", "a (2)"]


def test_an_undo_after_a_rename_or_a_join_puts_the_shot_back_in_its_film():
    for change, after in (
        (lambda board: board.rename_film("b", "c"), [["shot 0"], ["shot 1", "shot 2"]]),
        (lambda board: board.join_film("b"), [["shot 0", "shot 1", "shot 2"]]),
    ):
        board = board_of("a", "b", "b")
        board.remove("shot 2", board.shots[2:])
        change(board)
        board.undo(board.removals[0].key)
        assert texts(board) == after
    assert board.name == "a"


@pytest.mark.parametrize("typed_again", ["", "A cat sleeps."])
def test_an_undo_after_a_second_drop_doubles_no_film_and_loses_no_text(cache, typed_again):
    folder = BoardFolder(cache.root, new_key())
    with folder.changing(SavedBoard()) as board:
        for text in ("A dog runs.", typed_again):
            board.remove("the film", list(board.shots))
            file = folder.add_file(board, "a.mp4", b"x", board.new_film("a"))
            board.add_cut(file, SavedShot(text=text))
        board.undo(board.removals[0].key)
        assert (texts(board), board.name, len(board.files)) == ([["A dog runs."]], "a", 1)
        for removal in list(board.removals):
            board.undo(removal.key)
    assert texts(board) == [[typed_again or "A dog runs."]]
    assert folder.upload(file).exists()


def test_a_deleted_photo_can_be_dropped_again_and_goes_once_it_cannot_be_undone(cache):
    folder = BoardFolder(cache.root, new_key())
    for _ in range(2):
        with folder.changing(board_of(*"a" * MAX_REMOVALS)) as board:
            file = folder.add_file(board, "me.jpg", b"pixels", "Pictures")
            board.add_cut(file, shot := SavedShot())
        with folder.changing() as board:
            board.remove("shot 1", [shot])
    for _ in range(MAX_REMOVALS):
        assert folder.upload(file).exists()
        with folder.changing() as board:
            board.remove("shot 1", board.shots[:1])
    assert not folder.upload(file).exists()


def test_a_board_of_format_1_opens_whole_and_is_scored_anew(cache, monkeypatch, looks):
    shutil.copytree(ROOT / "tests/fixtures/board-format-1", cache.root, dirs_exist_ok=True)
    (folder,) = list_boards(cache.root)
    while background._look(folder):
        pass
    board = folder.read()
    typed, seen, captioned = board.films["First shots"]
    assert (board.title, typed.text, typed.unscored) == ("Spring", "A frog waits.", ["VO: Soon."])
    assert (seen.struck, len(folder.footage(seen).frames)) == (["snow"], 1)
    assert (captioned.machine_text, captioned.captioned_by) == ("A dog runs.", "a captioner")
    page = draw(cache, monkeypatch, "storyboard", board=folder.id)
    assert page.count("the rest of the picture") == 2
    for part in ("frog", "dog", "machine-written"):
        assert part in page


def test_a_board_of_format_2_opens_whole(cache, monkeypatch, looks):
    shutil.copytree(ROOT / "tests/fixtures/board-format-2", cache.root, dirs_exist_ok=True)
    (folder,) = list_boards(cache.root)
    assert "Check how asked.txt is split" in draw(cache, monkeypatch, "storyboard", board=folder.id)
    with folder.changing() as board:
        board.undo(board.removals[0].key)
        for waiting in list(board.to_check):
            script_check._accept(board, waiting.key)
    board = folder.read()
    assert list(map(board.name_of, board.films)) == ["Long edit", "Pond", "asked", "edited"]
    assert texts(board)[1:] == [
        ["A frog waits.", "A heron lands.", "The frog dives."],
        ["A dog runs."],
        ["A girl waves.\nShe sits."],
    ]
    assert board.shots[-2].unscored == ["Kitchen: a cat sleeps", "VO: Soon."]
    assert all(folder.footage(shot).frames for shot in board.films["Long edit"])


def test_a_split_and_a_merge_read_the_pictures_again(cache, tmp_path, looks):
    write_joined(tmp_path / "a.mp4", 3)
    folder = BoardFolder(cache.root, new_key())

    def after(change):
        with folder.changing(SavedBoard()) as board:
            change(board)
        background.keep_going(folder)
        while any(shot.vector is None for shot in folder.read().shots) or not all(
            file.is_cut for file in folder.read().files
        ):
            time.sleep(0.05)
        return [(s.start, s.end, len(folder.footage(s).frames)) for s in folder.read().shots]

    clip = (tmp_path / "a.mp4").read_bytes()
    whole = after(lambda board: folder.add_file(board, "a.mp4", clip, "a"))
    assert after(lambda board: board.split_shot(board.shots[0].key, 1)) == [(0, 1, 1), (1, 3, 2)]
    assert after(lambda board: board.merge_shots(board.shots[0].key)) == whole == [(0, 3, 3)]
    with pytest.raises(UserError, match="Choose a time inside"):
        after(lambda board: board.split_shot(board.shots[0].key, 3))


def test_a_split_of_a_clip_that_can_no_longer_be_read_ends_with_a_notice(cache, monkeypatch):
    folder = BoardFolder(cache.root, new_key())
    with folder.changing(SavedBoard()) as board:
        file = folder.add_file(board, "a.mp4", b"damaged", "a")
        board.add_cut(file, shot := SavedShot(text="A dog runs.", start=0, end=2))
        file.is_cut = True
        board.split_shot(shot.key, 1)
    assert [background._cut(folder) for _ in range(3)] == [True, True, False]
    assert "a.mp4" in folder.read().notices[0]
    assert "dog" in draw(cache, monkeypatch, "storyboard", board=folder.id)
