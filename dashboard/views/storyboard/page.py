"""Storyboard: which shots score lowest, and why?"""

import math

import streamlit as st

from core.explain import wording
from core.render.html import render
from core.store.cache import STARTER
from core.storyboard.board import Board
from core.storyboard.finding import finding
from dashboard import frame, reports, state, store, ui
from dashboard.views.score.page import STARTER_NOTE
from dashboard.views.storyboard import inputs, one_shot
from dashboard.views.storyboard.opened import Opened, choose

PAGE = 20


def show() -> None:
    """Draws the page."""
    # The progress timer may ask for a new run only once this one has drawn the whole page.
    st.session_state["drawn_whole"] = False
    context, run = frame.choose_model(frame.heading_row("Which shots are likely to be forgotten?"))
    model = store.model(context.built, run)
    with st.container():
        opened = choose()
    with st.container():
        inputs.show(opened)
    with st.container():
        one_shot.offer_undo(opened)
    boards = [
        Board.of_shots(model, list(map(opened.shot, saved)), name or "First shots")
        for name, saved in opened.board.scripts.items()
    ]
    if boards:
        _overview(boards, opened)
        _shots(boards, opened)
    elif not opened.board.files:
        ui.say("Drop in a clip, or type what each shot shows.")
    ui.note(wording.SHOTS_ALONE, wording.accuracy_sentence(model.facts[0]))
    ui.note(STARTER_NOTE if context.built.name == STARTER else "")
    st.session_state["drawn_whole"] = True


def _overview(boards: list[Board], opened: Opened) -> None:
    files, is_ready = opened.board.files, not inputs.is_busy(opened)
    strips = [
        render("storyboard.strip", board, saved, boards)
        for board, saved in zip(boards, opened.board.scripts.values(), strict=True)
    ]
    if len(boards) > 1:
        strips = [
            render("heading", board.name)
            + strip
            + render("notes", [finding(board)] * is_ready, "plain")
            for board, strip in zip(boards, strips, strict=True)
        ]
    ui.html("".join(strips), "strip")
    clips = {shot.file for shot in opened.board.shots if shot.end is not None}
    left, right = st.columns([3, 2], gap="large")
    with left:
        ui.note("This is an example. Your first shot replaces it." if opened.is_example else "")
        if is_ready:
            ui.note(wording.NO_WINNER if len(boards) > 1 else finding(boards[0]), tone="verdict")
        ui.note(wording.scope_sentence(boards[0].facts.target))
        ui.note(wording.MACHINE_CAPTIONS if any(board.captioners for board in boards) else "")
        ui.note(wording.WORDS_SEEN if any(board.has_words_seen for board in boards) else "")
        if is_ready:
            pictures = ", picture" if files else ""
            holds = f"It holds each shot with its caption{pictures}, score and advice."
            reports.button(lambda: boards, holds, opened.board.title)
    with right:
        players = st.container(key="players")
        for file in files:
            if file.key in clips and ui.can_play(path := opened.folder.upload(file)):
                with players, st.container(key=f"player-{file.key}"):
                    ui.player(path)


def _shots(boards: list[Board], opened: Opened) -> None:
    explanations = [one for board in boards for one in board.explanations]
    ui.html(render("legend", boards[0].facts, explanations), "legend")
    shots = [
        (board, scored, saved)
        for board, film in zip(boards, opened.board.scripts.values(), strict=True)
        for scored, saved in zip(board.shots, film, strict=True)
    ]
    start = PAGE * (state.pages(math.ceil(len(shots) / PAGE)) - 1 if len(shots) > PAGE else 0)
    for place, (board, scored, saved) in enumerate(shots[start : start + PAGE]):
        if len(boards) > 1 and (scored.number == 1 or not place):
            ui.heading(board.name)
        with st.container(border=True):
            one_shot.show(board, scored, saved, opened)
    ui.note(wording.ADVICE_CAVEAT if boards[0].model.origin.guidance.effects else "")
