"""A board remembers the data set, target and model that score it."""

from dataclasses import replace
from typing import Any

from core.store.run_records import StoredRun
from dashboard import frame, state
from dashboard.dataset_choice import SCORER, SHARED_CHOICES
from dashboard.store import Context
from dashboard.views.storyboard.opened import Opened


def choose(row: Any, opened: Opened) -> tuple[Opened, Context, StoredRun]:
    """Draws the choice of model, and saves a changed choice in the board.

    A board opens with its saved model, unless the URL names a data set. Returns `opened` with the
    choice, the data set with its target, and the model's run.
    """
    was_chosen = state.was_changed(*SHARED_CHOICES[SCORER])
    if not state.peek("dataset"):
        state.assume(**opened.board.scored_by)
    context, run = frame.choose_model(row)
    choice = {"dataset": context.built.name, "target": context.target, "model": run.name}
    opened = replace(opened, scored_by=choice)
    if was_chosen and not opened.is_draft:
        with opened.changing():
            pass
    return opened, context, run
