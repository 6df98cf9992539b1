"""Draws one shot of the open board, with its picture, caption and scores.

Its controls edit the caption, strike out wrong tags, and move, split, merge or delete the shot.
Each change is saved at once.
"""

import streamlit as st

from core.boards.saved_board import SavedBoard, SavedShot
from core.digests import digest
from core.render.html import render
from core.storyboard.board import Board, ScoredShot
from dashboard import controls, ui
from dashboard.views.score.compare import split_captions
from dashboard.views.storyboard.opened import Opened

MAX_CAPTION = 2000


def show(board: Board, scored: ScoredShot, saved: SavedShot, opened: Opened) -> None:
    """Draws the shot."""
    shot, number, text = scored.shot, scored.number, saved.text or saved.machine_text
    if shot.footage.thumbnail:
        still, place = st.columns([1, 4])
        with still:
            ui.html(render("storyboard.still", scored, saved), f"{saved.key}-still")
    else:
        place = st.container()
    writing, reading = place.columns(2, gap="medium")
    with writing:
        ui.html(render("storyboard.slate", board, scored, saved.key), f"{saved.key}-slate")
        is_awaited = not saved.text and saved in opened.progress.awaited
        invitation = "Describe what is seen"
        # With the caption in its key, the box follows the machine and other tabs.
        key = f"shot_text {opened.folder.id} {saved.key} {digest(text)}"
        st.text_area(
            f"Caption of shot {number}",
            text,
            "content",
            max(MAX_CAPTION, len(text)),
            key,
            on_change=_edit,
            args=(opened, saved.key, key, text),
            placeholder="Looking…" if is_awaited else invitation,
            disabled=is_awaited,
            label_visibility="collapsed",
        )
        if scored.words_seen:
            _offer_striking(opened, saved, scored.words_seen)
        ui.note(" · ".join(saved.unscored), tone="unscored")
        with st.container(horizontal=True, vertical_alignment="center"):
            can_merge = opened.board.mergeable_with(saved) is not None
            is_first = number == 1
            is_last = number == len(board.shots)
            actions: list[tuple[str, tuple[object, ...], bool]] = [
                ("Move up", (SavedBoard.move, saved.key, -1), is_first),
                ("Move down", (SavedBoard.move, saved.key, 1), is_last),
                ("Start a film here", (SavedBoard.split_film, saved.key), is_first),
                ("Merge with the next", (SavedBoard.merge_shots, saved.key), not can_merge),
                ("Delete", (_delete, saved.key), False),
            ]
            for label, change, is_off in actions:
                name = f"{label} {saved.key}"
                st.button(
                    label, name, None, opened.change, change, type="tertiary", disabled=is_off
                )
            if saved.start is not None and saved.end is not None:
                _offer_split(opened, saved.key, saved.start, saved.end)
            if saved.unscored or "\n" in saved.text:
                _choose_lines(opened, saved)
    if shot.text or shot.picture:
        with reading:
            url = ui.caption_link(shot.text).url
            ui.html(render("storyboard.figures", scored, url), f"{saved.key}-figures")


def _offer_split(opened: Opened, shot: str, start: float, end: float) -> None:
    """Draws the control that cuts a clip's shot in two."""
    popover = st.popover("Split", type="tertiary", key=f"split {shot}", on_change="rerun")
    if not popover.open:
        return
    key = f"split time {shot}"

    def split() -> None:
        opened.change(SavedBoard.split_shot, shot, st.session_state[key])

    with popover, st.form(f"split form {shot}", border=False):
        label = f"Seconds into the clip, from {start:.1f} to {end:.1f}"
        st.number_input(label, value=round((start + end) / 2, 1), step=0.1, key=key)
        st.form_submit_button("Split here", on_click=split)


def _offer_striking(opened: Opened, saved: SavedShot, seen: list[str]) -> None:
    words = list(dict.fromkeys([*seen, *saved.struck]))
    key = f"strike {saved.key} {digest(saved.struck)}"
    st.pills(
        "Strike out a word that is wrong",
        words,
        selection_mode="multi",
        default=saved.struck,
        format_func=lambda word: f"~~{word}~~" if word in saved.struck else word,
        key=key,
        on_change=_strike,
        args=(opened, saved, key),
        wrap=True,
    )


def _strike(opened: Opened, shown: SavedShot, key: str) -> None:
    """Saves that a word seen was struck out, or brought back.

    Only the click is saved, so what another tab has struck out stays so.
    """
    clicked = set(st.session_state[key]) ^ set(shown.struck)
    with opened.changing() as board:
        if shot := board.shot(shown.key):
            shot.struck = sorted(set(shot.struck) - clicked | clicked - set(shown.struck))


def _choose_lines(opened: Opened, saved: SavedShot) -> None:
    popover = st.popover(
        "Choose the lines to score", type="tertiary", key=f"lines {saved.key}", on_change="rerun"
    )
    seen = split_captions(saved.text)
    for place, line in enumerate([*seen, *saved.unscored] if popover.open else []):
        key = f"line {saved.key} {place} {digest(seen, line)}"
        is_seen = place < len(seen)
        arguments = opened, saved.key, line, not is_seen
        popover.checkbox(
            controls.as_label(line), is_seen, key, on_change=_move_line, args=arguments
        )


def _move_line(opened: Opened, key: str, line: str, to_seen: bool) -> None:
    with opened.changing() as board:
        if shot := board.shot(key):
            seen = split_captions(shot.text)
            source, target = (shot.unscored, seen) if to_seen else (seen, shot.unscored)
            if line in source:
                target.append(source.pop(source.index(line)))
            shot.text = "\n".join(seen)


def _edit(opened: Opened, shot_key: str, box: str, before: str) -> None:
    """Saves a shot's edited caption.

    An empty caption brings back the one that a machine wrote, if any.
    """
    with opened.changing() as board:
        if shot := board.shot(shot_key):
            shot.text = st.session_state[box].strip()
    # If the caption stays as it was, so does the key, and the box must show that caption.
    st.session_state[box] = before


def _delete(board: SavedBoard, key: str) -> None:
    if shot := board.shot(key):
        board.remove(f"shot {board.films[shot.film].index(shot) + 1}", [shot])
