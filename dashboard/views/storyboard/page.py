"""Storyboard: which shots score lowest, and why?"""

import math

import streamlit as st

from core.explain import wording
from core.render.html import render
from core.store.cache import STARTER
from core.storyboard.board import Board
from dashboard import frame, reports, state, store, ui
from dashboard.views.score.page import STARTER_NOTE
from dashboard.views.storyboard import inputs, one_shot
from dashboard.views.storyboard.opened import Opened, choose

PAGE = 20


def show() -> None:
    """Draws the page."""
    # The progress timer may ask for a new run only once this one has drawn the whole page.
    st.session_state["drawn_whole"] = False
    context, run = frame.start_with_model("Which shots are likely to be forgotten?")
    model = store.model(context.built, run)
    with st.container():
        opened = choose()
    with st.container():
        inputs.show(opened)
    with st.container():
        one_shot.offer_undo(opened)
    if shots := list(map(opened.shot, opened.board.shots)):
        _board(Board.of_shots(model, shots), opened)
    elif not opened.board.files:
        ui.say("Drop in a clip, or type what each shot shows.")
    ui.note(wording.SHOTS_ALONE, wording.accuracy_sentence(model.facts[0]))
    ui.note(STARTER_NOTE if context.built.name == STARTER else "")
    st.session_state["drawn_whole"] = True


def _board(board: Board, opened: Opened) -> None:
    saved, files = opened.board.shots, opened.board.files
    ui.html(render("storyboard.strip", board, [shot.file or "none" for shot in saved]), "strip")
    clips = {shot.file for shot in saved if shot.end is not None}
    left, right = st.columns([3, 2], gap="large")
    with left:
        ui.note("This is an example. Your first shot replaces it." if opened.is_example else "")
        if is_ready := not inputs.is_busy(opened):
            ui.html(render("storyboard.finding", board), "finding")
        ui.note(wording.MACHINE_CAPTIONS if board.captioners else "")
        if is_ready:
            pictures = ", its picture" if files else ""
            holds = f"It holds each shot with its caption{pictures} and its score."
            reports.button(lambda: board, holds, opened.board.title)
    with right:
        players = st.container(key="players")
        for file in files:
            if file.key in clips and ui.can_play(path := opened.folder.upload(file)):
                with players, st.container(key=f"player-{file.key}"):
                    ui.player(path)

    ui.html(render("legend", board.facts), "legend")
    start = PAGE * (state.pages(math.ceil(len(saved) / PAGE)) - 1 if len(saved) > PAGE else 0)
    for scored in board.shots[start : start + PAGE]:
        with st.container(border=True):
            one_shot.show(board, scored, opened)
