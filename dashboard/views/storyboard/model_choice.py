"""A board remembers the data set, target and model that score it."""

from dataclasses import replace
from typing import Any

import streamlit as st

from core.store.run_records import StoredRun
from dashboard import frame, state, store, ui
from dashboard.store import Context
from dashboard.views.storyboard.opened import Opened


def choose(row: Any, opened: Opened) -> tuple[Opened, Context, StoredRun]:
    """Draws the choice of model. A board opens on its own, unless a link names another."""
    board, remembered = opened.folder.id, opened.board.scored_by
    last_board, last_choice = st.session_state.get("board_scored_by", (None, None))
    is_opening = board != last_board or state.came_by_menu() or state.came_by_link()
    is_named = state.came_by_link() and "dataset" in st.query_params
    if is_opening and remembered and not is_named:
        _restore(remembered)
    context, run = frame.choose_model(row)
    choice = {"dataset": context.built.name, "target": context.target, "model": run.name}
    opened = replace(opened, scored_by=choice)
    if not (is_opening or opened.is_draft) and choice != last_choice:
        with opened.changing():
            pass
    st.session_state["board_scored_by"] = board, choice
    return opened, context, run


def _restore(remembered: dict[str, str]) -> None:
    if remembered["dataset"] not in store.cache().names():
        ui.warn(f"This board was scored with {remembered['dataset']}, which is no longer here.")
        return
    st.session_state.update(remembered, scored_with=remembered["dataset"])
