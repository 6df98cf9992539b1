"""The table that is being scored. It is kept in the cache, and the address holds its key."""

import re
import shutil
import time
from pathlib import Path
from typing import Any

import streamlit as st

from core.digests import digest
from core.files import replacing
from core.tables.reader import SUFFIXES
from dashboard import commands, state, store, ui

KEPT_DAYS = 30


def choose(row: Any) -> Path | None:
    """Draws the uploader, or in `row` the kept file's button, and returns that file."""
    key = state.hidden("file")
    found = sorted((_root() / key / "table").glob("[!.]*")) if re.fullmatch(r"\w{12}", key) else []
    if found:
        row.button(f"Remove {state.as_label(found[0].name)}", on_click=_remove, args=(key,))
        return found[0]
    ui.warn("The file of this link was removed. Drop it in again." if key else "")
    st.file_uploader(
        "A table of captions, or a text file with one caption a line",
        list(SUFFIXES),
        key="scored_upload",
        on_change=_keep,
    )
    ui.note(
        f"A copy stays in the cache's uploads folder until you remove it, or for {KEPT_DAYS} days."
    )
    return None


def answers_file(path: Path) -> Path:
    """Where the choices for reading a kept file are."""
    return path.parent.parent / "answers.json"


def _root() -> Path:
    return store.cache().root / "uploads"


def _keep() -> None:
    if not (upload := st.session_state["scored_upload"]):
        return
    for table in _root().glob("*/table"):
        if table.stat().st_mtime < time.time() - KEPT_DAYS * 24 * 3600:
            shutil.rmtree(table.parent, ignore_errors=True)
    # Named after the upload, since a quick click can send it again.
    state.put("file", key := digest(upload.file_id)[:12])
    with replacing(_root() / key / "table" / commands.file_name(upload).lstrip(".")) as draft:
        draft.write_bytes(upload.getvalue())


def _remove(key: str) -> None:
    shutil.rmtree(_root() / key, ignore_errors=True)
    state.put("file", "")
