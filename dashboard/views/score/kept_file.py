"""The Score page's uploaded table. It is kept in the cache, and the URL holds its key."""

import re
import shutil
from pathlib import Path
from typing import Any

import streamlit as st

from core.digests import digest
from core.files import replacing
from core.store.housekeeping import UPLOAD_DAYS, UPLOADS, remove_expired_uploads
from core.tables.reader import SUFFIXES
from dashboard import controls, state, store, ui, uploads
from dashboard.forms import LinkedForm


def choose(row: Any) -> Path | None:
    """Draws the uploader, or a Remove button in `row`, and returns the uploaded file or None.

    It first deletes every upload in the cache that has expired.
    """
    remove_expired_uploads(store.cache().root)
    state.recall("file", LinkedForm.KEY)
    key = state.get("file")
    found = sorted((_root() / key / "table").glob("[!.]*")) if re.fullmatch(r"\w{12}", key) else []
    if found:
        state.get(LinkedForm.KEY)  # The form reads it, and the address must hold it.
        row.button(f"Remove {controls.as_label(found[0].name)}", on_click=_remove, args=(key,))
        return found[0]
    ui.warn("The file of this link was removed. Drop it in again." if key else "")
    st.file_uploader(
        "A table of captions, or a text file with one caption a line",
        list(SUFFIXES),
        key="scored_upload",
        on_change=_keep,
    )
    ui.note(f"A copy stays in the cache until you remove it, or for {UPLOAD_DAYS} days.")
    return None


def _root() -> Path:
    return store.cache().root / UPLOADS


def _keep() -> None:
    upload = st.session_state["scored_upload"]
    if not upload:
        return
    # Named after the upload, since a quick click can send it again.
    key = digest(upload.file_id)[:12]
    _open(key)
    with replacing(_root() / key / "table" / uploads.file_name(upload).lstrip(".")) as draft:
        draft.write_bytes(upload.getvalue())


def _remove(key: str) -> None:
    shutil.rmtree(_root() / key, ignore_errors=True)
    _open("")


def _open(key: str) -> None:
    state.put("file", key)
    state.reset(LinkedForm.KEY)
