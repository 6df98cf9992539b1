"""Storyboard: which shots score lowest, and why?"""

import math

import streamlit as st

from core.explain import wording
from core.render.html import render
from core.store.cache import STARTER
from core.storyboard.board import Board, ScoredShot
from dashboard import frame, reports, state, store, ui
from dashboard.uploads import Upload
from dashboard.views.score.page import STARTER_NOTE
from dashboard.views.storyboard import inputs
from dashboard.views.storyboard.inputs import Editable

PAGE = 20
MOST_CAPTION = 500


def show() -> None:
    """Draws the page."""
    # The progress timer may ask for a new run only once this one has drawn the whole page.
    st.session_state["drawn_whole"] = False
    frame.heading("Which shots are likely to be forgotten?")
    lead = st.container()
    context, run = frame.choose_model()
    model = store.model(context.built, run)
    with lead:
        shots, files = inputs.choose()
        if shots:
            _board(Board.of_shots(model, [one.shot for one in shots]), shots, files)
        elif not files:
            ui.say("Drop in a clip, or type what each shot shows.")
    ui.note(wording.SHOTS_ALONE, wording.accuracy_sentence(model.facts[0]))
    ui.note(STARTER_NOTE if context.built.name == STARTER else "")
    st.session_state["drawn_whole"] = True


def _board(board: Board, shots: list[Editable], files: dict[str, Upload]) -> None:
    ui.html(render("storyboard.strip", board, [one.clip for one in shots]), "strip")
    is_ready = not any(file.is_busy for file in files.values())
    clips = {
        key: file
        for key, file in files.items()
        if file.shots and file.shots[0].footage.end is not None
    }
    left, right = st.columns([3, 2], gap="large")
    with left:
        if is_ready:
            ui.html(render("storyboard.finding", board), "finding")
        ui.note(wording.MACHINE_CAPTIONS if files else "")
        if is_ready:
            reports.titled_button(lambda: board)
    with right:
        players = st.container(key="players")
        for key, clip in clips.items():
            if ui.can_play(clip.path):
                with players, st.container(key=f"player-{key}"):
                    ui.player(clip.path)

    ui.html(render("legend", board.facts), "legend")
    start = PAGE * (state.pages(math.ceil(len(shots) / PAGE)) - 1 if len(shots) > PAGE else 0)
    for scored in board.shots[start : start + PAGE]:
        with st.container(border=True):
            _shot(board, scored, shots[scored.number - 1])


def _shot(board: Board, scored: ScoredShot, editable: Editable) -> None:
    shot, name = scored.shot, f"shot-{scored.number}"
    if shot.footage.thumbnail:
        still, place = st.columns([1, 4])
        with still:
            ui.html(render("storyboard.still", scored, editable.clip), f"{name}-still")
    else:
        place = st.container()
    writing, reading = place.columns(2, gap="medium")
    with writing:
        ui.html(render("storyboard.slate", board, scored), f"{name}-slate")
        # With the caption in its key, the box follows Back and the machine.
        key = f"caption {editable.key} {shot.text}"
        st.text_input(
            f"Caption of shot {scored.number}",
            shot.text,
            max(MOST_CAPTION, len(shot.text)),
            key,
            on_change=_edit,
            args=(key, editable),
            placeholder="Captioning…" if editable.is_awaited else "Describe what is seen",
            disabled=editable.is_awaited,
            label_visibility="collapsed",
        )
    if shot.text:
        with reading:
            url = state.link("score", caption=shot.text, model=board.facts.run)
            ui.html(render("storyboard.figures", scored.explanation, url), f"{name}-figures")


def _edit(key: str, editable: Editable) -> None:
    typed = st.session_state[key].strip()
    # If the caption stays as it was, so does the key, and the box must show that caption.
    state.put(key, editable.shot.text)
    for choice, value in editable.with_caption(typed).items():
        state.put(choice, value)
