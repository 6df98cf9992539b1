"""The Storyboard page: scores each shot of clips, pictures or scripts, and shows the weakest.

The user's work is a board, which is saved at each change. The page also compares two of its films,
plays its clips, and offers a report.
"""

import math
from functools import partial

import streamlit as st

from core.digests import digest
from core.explain import wording
from core.render.figures import boards_svg
from core.render.html import render
from core.render.report import render_report
from core.store.cache import STARTER
from core.storyboard.board import Board, model_notes
from core.storyboard.reading import boards_of
from dashboard import controls, frame, reports, store, ui
from dashboard.views.score.page import STARTER_NOTE
from dashboard.views.storyboard import films, inputs, model_choice, one_shot
from dashboard.views.storyboard.opened import Opened, choose

PAGE, MAX_NOTE = 20, 5000


def show() -> None:
    """Draws the page."""
    # The progress timer may ask for a rerun only once this one has drawn the whole page.
    st.session_state["drawn_whole"] = False
    row = frame.heading_row("Which shots are likely to be forgotten?")
    above = st.container()
    with st.container():
        opened = choose()
    with above:
        opened, context, run = model_choice.choose(row, opened)
    model = store.model(context.built, run)
    with st.container():
        inputs.show(opened)
    name_of, saved = opened.board.name_of, opened.board.films
    by_film = {name_of(film): list(map(opened.shot, shots)) for film, shots in saved.items()}
    if boards := boards_of(model, store.picture_model(context.built, run), by_film):
        _overview(boards, opened)
        _shots(boards, opened)
    elif not (opened.board.files or opened.board.to_check):
        ui.say("Drop in a clip, or type what each shot shows.")
    ui.note(wording.SHOTS_ALONE, STARTER_NOTE if context.built.name == STARTER else "")
    st.session_state["drawn_whole"] = True


def _overview(boards: list[Board], opened: Opened) -> None:
    """Draws the films with their findings, the report's download and the players."""
    files = opened.board.files
    is_ready = not opened.progress.is_busy
    in_order = (shot for film in opened.board.films.values() for shot in film)
    pages = {shot.key: place // PAGE + 1 for place, shot in enumerate(in_order)}
    with st.container():
        compared = films.show(boards, opened, pages, is_ready)
    clips = {shot.file for shot in opened.board.shots if shot.end is not None}
    left, right = st.columns([3, 2], gap="large")
    with left:
        ui.note("This is an example. Your first shot replaces it." if opened.is_example else "")
        ui.note(wording.scope_sentence(boards[0].facts), *model_notes(boards))
        if is_ready:
            pictures = ", picture" if files else ""
            holds = f"It holds each shot with its caption{pictures}, score and advice."
            chart = partial(boards_svg, boards, opened.board.title or "Each shot's predicted score")
            is_ranked = any(board.ranked for board in boards)
            _note_box(opened)
            title, note = opened.board.title, opened.board.note
            report = partial(render_report, boards, title, note, compared)
            reports.button(report, holds, chart if is_ranked else None)
    with right:
        players = st.container(key="players")
        for file in files:
            if file.key in clips and ui.can_play(path := opened.folder.upload(file)):
                with players, st.container(key=f"player-{file.key}"):
                    ui.player(path)


def _note_box(opened: Opened) -> None:
    """Draws the box for the user's own words in the report."""
    key = f"note {opened.folder.id} {digest(opened.board.note)}"

    def save() -> None:
        with opened.changing() as board:
            board.note = st.session_state[key].strip()

    label = "Your note, for the top of the report"
    st.text_area(label, opened.board.note, "content", MAX_NOTE, key, on_change=save)


def _shots(boards: list[Board], opened: Opened) -> None:
    explanations = [e for board in boards for one in board.shots for e in one.explanations]
    ui.html(render("legend", boards[0].facts, explanations), "legend")
    shots = [
        (board, scored, saved)
        for board, film in zip(boards, opened.board.films.values(), strict=True)
        for scored, saved in zip(board.shots, film, strict=True)
    ]
    start = PAGE * (controls.pages(math.ceil(len(shots) / PAGE)) - 1 if len(shots) > PAGE else 0)
    for place, (board, scored, saved) in enumerate(shots[start : start + PAGE]):
        if len(boards) > 1 and (scored.number == 1 or not place):
            ui.heading(board.name)
        with st.container(border=True):
            one_shot.show(board, scored, saved, opened)
    ui.note(wording.ADVICE_CAVEAT if boards[0].model.origin.guidance.effects else "")
