"""The Data page's form that adds a data set from an upload, a path or a public source."""

from pathlib import Path

import streamlit as st

from core.data.public import PUBLIC
from core.planning.requests import FetchRequest
from core.tables.reader import SUFFIXES
from dashboard import access, controls, forms, job_controls, store, ui
from dashboard.uploads import save_upload
from dashboard.views.data import build_form

UPLOAD, LOCAL, FETCH = "Upload a table", "Folder or file on this machine", "Public data"


def show() -> None:
    """Draws the three ways to add a data set."""
    ui.heading("Add a data set, or build one again")
    sources = [UPLOAD, FETCH] if access.is_shared() else [UPLOAD, LOCAL, FETCH]
    source = controls.switch("Source", "source", sources)
    ui.note(access.SHARED if access.is_shared() else "")
    with ui.problems_in_view(), forms.asking():
        {UPLOAD: _upload, LOCAL: _local, FETCH: _public}[source]()
    job_controls.show("build", *([] if source == FETCH else PUBLIC))


def _upload() -> None:
    left, right = st.columns(2)
    captions = left.file_uploader("A table with captions and scores", list(SUFFIXES))
    scores = right.file_uploader(
        "Optional: scores in a second table that shares an id", list(SUFFIXES)
    )
    if captions:
        build_form.show(save_upload(captions), save_upload(scores) if scores else None)


def _local() -> None:
    label = (
        "Path of a table, or a folder of clips, pictures, MediaEval, Memento10k or VideoMem data"
    )
    typed = controls.text(label, "path").strip(" \"'")
    scores = st.file_uploader(
        "Table of scores, if the folder or table does not hold them", list(SUFFIXES)
    )
    if typed:
        path = Path(typed).expanduser().absolute()
        build_form.show(path, save_upload(scores) if scores else None)


def _public() -> None:
    for name, public in PUBLIC.items():
        ui.say(
            f"{public.holds}, from github.com/{public.repository}. Please cite: {public.citation}"
        )
        if access.is_shared() and name in store.cache().names():
            ui.note(f"There is a data set “{name}” already.")
        elif job_controls.button(f"Fetch {public.title}", name):
            job_controls.start(f"Fetching {public.title}", name, FetchRequest(name))
        job_controls.show(name)
    ui.note(
        "Memento10k may not be passed on. Get it from memento.csail.mit.edu, then name its "
        "folder here."
    )
