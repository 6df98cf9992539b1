"""Saves uploaded files in a temporary folder that lasts as long as the browser's session."""

import re
import tempfile
from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

_PREFIX = "memlens-upload-"


def save_upload(upload: UploadedFile) -> Path:
    """Saves an upload to disk, so that the usual reader can read it."""
    path = _session_folder() / upload.file_id / file_name(upload)
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(upload.getvalue())
    return path


def is_upload(path: Path) -> bool:
    """Returns whether `save_upload` made this file, in any session."""
    return path.parent.parent.name.startswith(_PREFIX)


def file_name(upload: UploadedFile) -> str:
    """Returns an upload's name, made safe as a file's."""
    return re.sub(r"[\\/\0]", "_", upload.name)[-120:]


def _session_folder() -> Path:
    """Returns a folder that is private to this browser session, and deleted with it."""
    if "folder" not in st.session_state:
        st.session_state["folder"] = tempfile.TemporaryDirectory(prefix=_PREFIX)
    return Path(st.session_state["folder"].name)
