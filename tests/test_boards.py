"""A saved board: its films, what can be undone, and the older format."""

import shutil
from copy import deepcopy

from hypothesis import given
from hypothesis import strategies as st

from core.store.boards import BoardFolder, list_boards
from core.store.saved_board import MAX_REMOVALS, SavedBoard, SavedShot, new_key
from dashboard.views.storyboard import background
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
    assert list(board.films) == ["a", "a (2)"]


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
